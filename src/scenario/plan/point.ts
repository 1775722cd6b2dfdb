import type { Site } from '../../errors/site.ts';
import type { Files } from '../../formats/files.ts';
import { refuseKeys } from '../../keys/checks.ts';
import { namesOf } from '../../keys/variants.ts';
import type { Model } from '../../model/ir/model.ts';
import { DEFAULT_TOLERANCES } from '../../model/kernel/kernel.ts';
import type { TrialShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';
import { columnsNamedIn } from '../data/named-columns.ts';
import { planData } from '../data/trial.ts';
import { usageOf } from '../data/usage.ts';
import type { LoadOptions, PointPlan, Variables } from '../scenario.ts';
import type { WrittenPoint } from '../schema/scenario.ts';
import { SIMULATION_KEYS } from '../schema/simulation.ts';
import { planAnalysis } from './analyses.ts';
import { planEscalation, planEscalationDesign, withDoseSizes } from './escalation.ts';
import { withCombinations } from './evaluation/combination.ts';
import { outcomeColumns, planEvaluation } from './evaluation/index.ts';
import { checkGrowth } from './growth.ts';
import { isSameModel, planModel, remarkOnUnusedResults } from './model.ts';
import { planRerandomisation, planSimulation } from './simulation/index.ts';
import { planResponses } from './simulation/responses.ts';

interface PointContext {
  readonly command: LoadOptions['command'];
  readonly files: Files;
  /** Whether the scenario has a null check. */
  readonly nullCheck: boolean;
}

interface Origin {
  readonly source: PointPlan['source'];
  readonly shape: TrialShape;
  readonly trial?: Trial;
}

/** These keys of a simulation also say how real data are to be understood, and so apply without one. */
const ALSO_FOR_DATA = ['levels', 'sameSubjects', 'solver'];

/** The scenario's own model and the analyses' own, as they are fitted. */
interface FittedModels {
  readonly own: Model | undefined;
  readonly all: readonly Model[];
}

/** A model that is only simulated need not be one that can be fitted. */
function planFittedModels(written: WrittenPoint, site: Site, files: Files): FittedModels {
  const analyses = site.at('analyses').entries(written.analyses);
  const isFitted =
    written.model !== undefined &&
    (written.data ||
      analyses.some(([, { method, model }, at]) =>
        model === undefined ? method : isSameModel(at.at('model'), site.at('model'), files),
      ));
  const own = isFitted ? planModel(site.at('model'), files) : undefined;
  const others = analyses.flatMap(([, { model }, at]) =>
    model === undefined ? [] : [planModel(at.at('model'), files)],
  );
  return { own, all: own ? [own, ...others] : others };
}

function planRealTrial(
  written: WrittenPoint,
  site: Site,
  models: readonly Model[],
  { command, files }: PointContext,
): Origin {
  const data = written.data as NonNullable<WrittenPoint['data']>;
  const { outcomes, analyses, comparisons, groups } = written;
  const named = columnsNamedIn({ outcomes, analyses, comparisons, groups }, site);
  const usage = usageOf(named, models);
  const levels = { id: 'subject', occasion: 'occasion', ...written.levels } as const;
  const { trial, shape } = planData(data, site.at('data'), {
    files,
    usage,
    levels,
    sameSubjects: written.sameSubjects,
  });
  const simulating = namesOf<keyof typeof SIMULATION_KEYS, object>(SIMULATION_KEYS).filter(
    (key) => !ALSO_FOR_DATA.includes(key),
  );
  if (groups) {
    if (command === 'fit') {
      const unwanted = [...simulating, 'looks', 'adapt'].filter((key) => key in written);
      site
        .at('groups')
        .failAtKey(
          "'groups' re-randomises the subjects, which is for 'trialsim run'; 'fit' takes its groups from the file" +
            (unwanted.length > 1 ? `. To analyse it, take out these keys: ${unwanted.join(', ')}` : ''),
        );
    }
    const planned = planRerandomisation(written, site, { trial, shape, sampling: data.sampling });
    return { source: { kind: 'rerandomised', rerandomisation: planned.plan }, shape: planned.shape, trial };
  }
  if (command === 'run') {
    site
      .at('data')
      .failAtKey(
        "to analyse these data as they are, use 'trialsim fit'; 'run' needs 'groups' to re-randomise the subjects into",
      );
  }
  refuseKeys(data, site.at('data'), ['sampling'], "is for 'trialsim run', with 'groups'");
  refuseKeys(written, site, simulating, "describes a simulation, but this trial comes from 'data'");
  return { source: { kind: 'data', trial }, shape, trial };
}

function planOrigin(written: WrittenPoint, site: Site, fitted: readonly Model[], context: PointContext): Origin {
  if (written.data) {
    return planRealTrial(written, site, fitted, context);
  }
  if (context.command === 'fit') {
    site.fail("'fit' needs 'data', a real trial; to simulate this scenario, use 'trialsim run'");
  }
  if (written.model === undefined && !written.responses) {
    site.fail("the scenario needs 'responses' or a 'model' to simulate, or 'data' to analyse");
  }
  if (!written.responses) {
    refuseKeys(written, site, ['responseCorrelations'], "joins 'responses', and has no effect on a 'model'");
  }
  const { files } = context;
  const model = written.responses ? planResponses(written, site) : planModel(site.at('model'), files, 'simulation');
  if (model.records?.columns && written.parameters?.from === undefined) {
    remarkOnUnusedResults(site.at('model'), files);
  }
  const { plan, shape } = planSimulation(written, site, { model, fitted, files });
  return { source: { kind: 'simulated', simulation: plan }, shape };
}

/** Checks one design point in full: where its trials come from, and then all that is done with each. */
export function planPoint(written: WrittenPoint, site: Site, variables: Variables, context: PointContext): PointPlan {
  const { files } = context;
  const { own: model, all } = planFittedModels(written, site, files);
  const design = planEscalationDesign(written, site);
  const sized = design ? withDoseSizes(written, design) : written;
  const { source, shape, trial } = planOrigin(sized, site, all, context);
  const outcomes = outcomeColumns(written, site, shape);
  const unshadowed = shape.columns.filter((column) => !outcomes.some(({ name }) => name === column.name));
  const analysisContext = {
    shape: { ...shape, columns: [...unshadowed, ...outcomes] },
    model,
    trial,
    isRun: source.kind !== 'data',
    tolerances: { ...DEFAULT_TOLERANCES, ...written.solver },
    files,
    whyNoDraws:
      source.kind === 'data'
        ? written.looks && "cannot go with 'looks', whose bounds rest on the fit's own standard errors"
        : "is for 'trialsim fit'; in a run, the spread of the estimates over the replicates does its job",
  };
  const analyses = site
    .at('analyses')
    .entries(written.analyses)
    .map(([name, analysis, at]) => planAnalysis(name, analysis, at, analysisContext));
  const pooled = planEvaluation(
    written,
    site,
    {
      shape,
      analyses: analyses.map(({ outline }) => outline),
      accrual: written.accrual !== undefined,
      nullCheck: context.nullCheck,
      files,
      data: trial,
    },
    analyses,
  );
  if (pooled.adapt && source.kind === 'simulated') {
    checkGrowth(source.simulation, pooled.adapt, site.at('adapt'));
  }
  const evaluation = withCombinations(pooled, written, site, { analyses, shape, files });
  const escalation = design && planEscalation(design, site, { analyses, evaluation, shape }, outcomes);
  return { variables, source, shape, analyses, evaluation, escalation };
}

/** How many rows the point adds to the result's tables. */
export function summaryRows({ shape, analyses, evaluation }: PointPlan): number {
  const total = (counts: readonly number[]): number => counts.reduce((sum, count) => sum + count, 0);
  const outputs = shape.columns.filter(({ role }) => role === 'output').flatMap(({ times = [] }) => times);
  return (
    total(outputs.map(({ length }) => length)) +
    evaluation.endpoints.length * shape.groups.length +
    total(analyses.map(({ outline }) => outline.terms.length)) +
    total(evaluation.comparisons.map(({ rows }) => rows.length))
  );
}
