import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import type { EscalationPlan } from '../conduct/escalation/plan.ts';
import { tryEnrolment } from '../conduct/planned-trials.ts';
import { InputError } from '../errors/input-error.ts';
import { isProjectFile } from '../formats/monolix/project.ts';
import { isStreamFile } from '../formats/nonmem/run.ts';
import { decodeText } from '../formats/text.ts';
import { LIBRARY_PREFIX } from '../languages/library/library.ts';
import type { Model } from '../model/ir/model.ts';
import { DISK } from '../node/disk.ts';
import type { EvaluationPlan, LookClock } from '../outcomes/plan.ts';
import { searchGoal } from '../report/criterion.ts';
import { graphRows } from '../result/layout/graph.ts';
import { allSeries } from '../run/series.ts';
import { readModel, whyNoRun } from '../scenario/load.ts';
import type { PointPlan, Scenario } from '../scenario/scenario.ts';
import { OBSERVED_COMPARTMENT } from '../trial/records-file.ts';
import type { TrialShape } from '../trial/shape.ts';
import type { Pins } from './arguments.ts';
import { columns, counted, print } from './messages.ts';
import { findFile, openScenario } from './open-scenario.ts';

const SCENARIO_ENDINGS = ['.yaml', '.yml', '.json'];
const MOST_VALUES = 8;

type Line = readonly [label: string, items: readonly string[]];

const namesOf = (items: readonly { readonly name: string }[]): string[] => items.map(({ name }) => name);

function table(lines: readonly Line[]): string {
  return columns(lines.filter(([, items]) => items.length > 0).map(([label, items]) => [label, items.join(', ')]));
}

function modelLines(model: Model): Line[] {
  const withCategories = ({ name, categories }: Model['covariates'][number]): string =>
    categories ? `${name} (${categories.join(', ')})` : name;
  // A scenario need not give what each record has by itself, or what has a value anyway.
  const needed = model.covariates.filter(
    ({ item }) => item && item.fallback === undefined && (item.field ?? 'adm') === 'adm',
  );
  const routes = model.routes
    .filter(({ adm }) => adm > 0)
    .map(({ adm }) => {
      const name = model.admNames?.[adm - 1];
      return name ? `adm ${adm} (${name})` : `adm ${adm}`;
    });
  return [
    ['Parameters', namesOf(model.parameters)],
    ['Covariates', model.covariates.filter(({ item }) => !item).map(withCategories)],
    ['Data items', namesOf(needed)],
    ['Regressors', namesOf(model.regressors)],
    ['Doses', [...new Set(routes)]],
    ['Random effects', model.effects.map(({ name, level }) => (level === 'id' ? name : `${name} (by occasion)`))],
    ['Observations', model.observations.map(({ name, type }) => `${name} (${type})`)],
    ['Outputs', model.outputs],
    ['Variables', namesOf(model.records ? [...model.subjectVariables, ...model.variables] : model.variables)],
  ];
}

function sweepLines({ axes, points, search, nullCheck }: Scenario): Line[] {
  const swept = axes
    .flatMap(({ variables }) => variables)
    .map((name): Line => {
      const values = [...new Set(points.map((point) => `${point[name]}`))];
      const shown =
        values.length > MOST_VALUES ? [...values.slice(0, MOST_VALUES - 2), '…', ...values.slice(-1)] : values;
      return [`Sweep of ${name}`, shown];
    });
  const searched = search && [
    `the smallest ${search.variable} from ${search.between.join(' to ')} that ${searchGoal(search)}`,
  ];
  return [
    ...swept,
    ['Search', searched ?? []],
    ['Null check', Object.entries(nullCheck ?? {}).map(([name, value]) => `${name} = ${value}`)],
  ];
}

function escalationWords(
  { design, outcome, start, cohort, subjects }: EscalationPlan,
  { groups }: TrialShape,
): string[] {
  return [
    `${design} on ${outcome}`,
    `from ${groups[start].name}`,
    `in cohorts of ${cohort}`,
    `up to ${counted(subjects, 'subject')}`,
  ];
}

function planLines({ shape, analyses, evaluation, escalation }: PointPlan, swept: boolean): Line[] {
  const outputs = shape.columns.filter(({ role }) => role === 'output' || role === 'event');
  return [
    [
      swept ? 'Groups at first' : 'Groups',
      shape.groups.map(({ name, size }) => (escalation ? name : `${name} (${size})`)),
    ],
    [swept ? 'Escalation at first' : 'Escalation', escalation ? escalationWords(escalation, shape) : []],
    ['Outputs', namesOf(outputs)],
    [
      'Data columns',
      namesOf(shape.columns.filter(({ role, name }) => role === 'data' && name !== OBSERVED_COMPARTMENT)),
    ],
    ['Outcomes', namesOf(evaluation.outcomes)],
    ['Endpoints', namesOf(evaluation.endpoints)],
    ['Analyses', namesOf(analyses)],
    ['Comparisons', namesOf(evaluation.comparisons)],
    ['Rules', evaluation.adapt?.rules.map(({ kind }) => kind) ?? []],
    ['Decisions', namesOf(evaluation.decisions ?? [])],
    [
      'Graph, with weights',
      graphRows(evaluation).map(({ node, weight }) => `${node} (${Number(weight.toPrecision(3))})`),
    ],
    ...(evaluation.looks?.clocks ?? []).map((clock) => looksLine(clock, evaluation)),
  ];
}

/** A dash stands for a look that does not wait for this clock. */
function looksLine(clock: LookClock, { outcomes, looks }: EvaluationPlan): Line {
  const isOneOfSeveral = clock.by === 'events' && looks?.clocks.length !== 1;
  const outcome = isOneOfSeveral && 'outcome' in clock.counted ? ` of ${outcomes[clock.counted.outcome].name}` : '';
  return [`Looks by ${clock.by}${outcome}`, clock.at.map((count) => String(count || '-'))];
}

function whatWouldRun(scenario: Scenario, { source }: PointPlan): string {
  if (source.kind === 'data') {
    const { subjectCount, time } = source.trial;
    return `"trialsim fit" would analyse ${counted(subjectCount, 'subject')} in ${counted(time.length, 'row')}.`;
  }
  const { points, replicates, search, seed } = scenario;
  const start = `"trialsim run" would ${source.kind === 'rerandomised' ? 're-randomise' : 'simulate'}`;
  const where = `at ${counted(points.length, 'design point')}`;
  if (search) {
    return `${start} up to ${counted(replicates, 'trial')} for each value tried, ${where}, with seed ${seed}.`;
  }
  const trials = replicates * allSeries({ scenario }).length;
  return `${start} ${counted(trials, 'trial')}: ${counted(replicates, 'replicate')} ${where}, with seed ${seed}.`;
}

/** A Monolix project or a control stream that names its data is also the scenario that refits it. */
function isAlsoScenario(file: string): boolean {
  if (!isStreamFile(file, { fileSystem: DISK })) {
    return isProjectFile(file) && decodeText(readFileSync(file)).includes('<DATAFILE>');
  }
  const obstacle = whyNoRun(DISK, file);
  if (obstacle) {
    print(`A scenario can name it as its model. It is no run to fit: ${obstacle}.`);
  }
  return !obstacle;
}

export async function checkCommand(written: string, { set }: { readonly set?: Pins }): Promise<void> {
  const file = written.startsWith(LIBRARY_PREFIX) ? written : findFile(written);
  const ending = extname(file).toLowerCase();
  if (!SCENARIO_ENDINGS.includes(ending)) {
    if (set) {
      throw new InputError(`--set pins a scenario's variables, and ${file} is a model`);
    }
    print(`${file} has a valid model.\n${table(modelLines(readModel(DISK, file)))}`);
    if (!isAlsoScenario(file)) {
      return;
    }
  }
  const scenario = await openScenario(file, { command: 'check', set });
  const plan = scenario.plan(scenario.points[0]);
  if (plan.source.kind === 'simulated') {
    tryEnrolment(plan.source.simulation, scenario.seed);
  }
  const lines = [...sweepLines(scenario), ...planLines(plan, scenario.points.length > 1)];
  print(
    `${written} is valid${scenario.title === scenario.name ? '.' : `: ${scenario.title}`}\n${table(lines)}\n${whatWouldRun(scenario, plan)}`,
  );
  for (const difference of scenario.run?.differences ?? []) {
    print(difference);
  }
}
