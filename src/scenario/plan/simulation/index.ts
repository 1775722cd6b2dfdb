import type { Site } from '../../../errors/site.ts';
import type { Files } from '../../../formats/files.ts';
import type { Model } from '../../../model/ir/model.ts';
import { DEFAULT_TOLERANCES } from '../../../model/kernel/kernel.ts';
import { windowedOutputs } from '../../../outcomes/values/records/records.ts';
import { type Period, type SimulationPlan, totalSize } from '../../../sim/plan.ts';
import { shapeOf } from '../../../sim/shape.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import { columnsNamedIn } from '../../data/named-columns.ts';
import { usageOf } from '../../data/usage.ts';
import type { WrittenEvaluation } from '../../schema/evaluation.ts';
import type { WrittenSimulation } from '../../schema/simulation.ts';
import { planOccasions, planRegimenParameters, planSequences, type Regimen } from './crossover.ts';
import { checkPool, checkSizes, planAccrual, planRandomisation } from './enrolment.ts';
import { type GroupParts, planGroups, type SharedPlan } from './groups.ts';
import { withIntercurrent } from './intercurrent.ts';
import { planItems } from './items.ts';
import { farthestLooks } from './open-follow-up.ts';
import { listOutputs } from './outputs.ts';
import { planParameters } from './parameters.ts';
import { type Population, planPopulation } from './population.ts';
import { checkResponses, withResponseOutputs } from './responses.ts';
import { planTraits } from './traits.ts';
import { type FullGroup, fullGroups, namesAt } from './written.ts';

export { planRerandomisation } from './rerandomise.ts';

interface Context {
  readonly model: Model;
  /** The models that the analyses fit, which may read other items. */
  readonly fitted: readonly Model[];
  readonly files: Files;
}

type Written = WrittenSimulation & Pick<WrittenEvaluation, 'outcomes' | 'looks' | 'adapt'>;

export function planSimulation(
  written: Written,
  site: Site,
  context: Context,
): { plan: SimulationPlan; shape: TrialShape } {
  const { responses } = context.model;
  const stated = fullGroups(written, site);
  const listed = responses ? withResponseOutputs(stated, responses, site) : stated;
  checkPool(written, site, listed);
  const { shared, parts } = planShared(written, site, listed, context);
  const { groups, dropouts } = planGroups(listed, site, shared, parts, farthestLooks(written));
  checkSizes(listed, groups, written.randomisation !== undefined);
  // Outcomes can be made of covariates and individual parameters alone.
  if (shared.outputs.length + shared.events.length === 0 && !('outcomes' in written)) {
    const example = shared.model.outputs[0] ?? shared.model.observations[0]?.name ?? 'NAME';
    site
      .at('outputs')
      .fail(`nothing is recorded: say what and when under 'outputs', as in {${example}: {times: [0, 12]}}`);
  }
  const { randomisation, accrual } = written;
  const design: SimulationPlan = {
    ...shared,
    groups,
    dropouts,
    randomisation:
      randomisation && planRandomisation(randomisation, site.at('randomisation'), { ...shared, groups }, listed),
    accrual: accrual && planAccrual(accrual, site.at('accrual'), totalSize(groups)),
  };
  if (responses) {
    checkResponses(design, responses);
  }
  const plan = withIntercurrent(
    design,
    written,
    site.at('intercurrent'),
    reservedNames(written, listed),
    context.files,
  );
  return { plan, shape: shapeOf(plan) };
}

/** What depends on all the groups together: above all, which of the model's inputs are parameters. */
function planShared(
  written: Written,
  site: Site,
  groups: readonly FullGroup[],
  { model, fitted, files }: Context,
): { shared: SharedPlan; parts: GroupParts[] } {
  const occasions = planOccasions(written, site);
  const occasionCount = occasions?.starts.length ?? 1;
  const sequences = planSequences(written, site, groups, occasions?.starts.length);
  const reserved = reservedNames(written, groups);
  const named = columnsNamedIn(written, site);
  const usage = usageOf(named, [model]);
  const carried = planItems({ groups, sequences }, [model, ...fitted]);
  const values = written.parameters?.values ?? {};
  const population = planPopulation(groups, site, {
    model,
    files,
    usage,
    sequences,
    values,
    carried,
    named: named.mentioned,
    reserved,
  });
  const parameters = planParameters(written.parameters ?? {}, site.at('parameters'), population.model, files);
  const parts = sequences.map((sequence, group) => ({
    sequence,
    file: population.files[group],
    periods: planPeriods(sequence, group, population, occasionCount),
  }));
  const traits = planTraits(population, {
    covariates: sequences.flat().flatMap(({ covariates }) => [...covariates.keys()]),
    periods: parts.flatMap(({ periods }) => periods),
    effects: parameters.randomEffects && occasionCount > 1,
  });
  const shared: SharedPlan = {
    model: population.model,
    tolerances: { ...DEFAULT_TOLERANCES, ...written.solver },
    parameters,
    levels: { id: 'subject', occasion: 'occasion', ...written.levels },
    sameSubjects: written.sameSubjects ?? false,
    traits,
    covariateCount: population.covariates.length,
    ...listOutputs(groups, { model: population.model, traits }, reserved, windowedOutputs(written)),
    occasions,
    regimens: written.regimens && [...namesAt(written.regimens, site.at('regimens')).keys()],
  };
  return { shared, parts };
}

/** The columns that the trial makes for itself, which no covariate or output can be named for. */
function reservedNames(
  { occasions, regimens, intercurrent = {} }: WrittenSimulation,
  groups: readonly FullGroup[],
): string[] {
  const treatments = [
    ...groups.flatMap((group) => group.treatments?.value ?? []),
    ...Object.values(regimens ?? {}).flatMap((regimen) => regimen.treatments ?? []),
  ];
  const canStop =
    [...groups, ...Object.values(intercurrent)].some(({ stopTreatment }) => stopTreatment) ||
    treatments.some(({ titration }) => titration?.rules.some(({ action }) => action === 'stop' || action === 'delay'));
  return [
    ...['id', 'group', 'trial', 'time', 'nominalTime'],
    ...(occasions ? ['occasion'] : []),
    ...(regimens ? ['period', 'treatment'] : []),
    ...(canStop ? ['onTreatment'] : []),
  ];
}

function planPeriods(
  sequence: readonly Regimen[],
  group: number,
  { model, plans }: Population,
  count: number,
): Period[] {
  if (sequence.length === 0) {
    return Array.from({ length: count }, () => ({ covariates: plans[group][0], parameters: [] }));
  }
  return sequence.map((regimen, period) => ({
    covariates: plans[group][period],
    parameters: planRegimenParameters(regimen, model),
    regimen: regimen.index,
  }));
}
