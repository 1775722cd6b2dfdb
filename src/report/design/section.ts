import { InputError } from '../../errors/input-error.ts';
import { fileSource } from '../../errors/source.ts';
import type { Wording } from '../../keys/wording.ts';
import { remembered } from '../../numerics/cache.ts';
import { groupBy } from '../../numerics/group-by.ts';
import type { FitResult, PointResult, Result, RunResult } from '../../result/result.ts';
import { asTyped, readDesign } from '../../scenario/design.ts';
import { conform, type Schema } from '../../scenario/document/conform.ts';
import { fromObject, type Mapping, toPlain, withKeys } from '../../scenario/document/written.ts';
import { parseYaml } from '../../scenario/document/yaml.ts';
import type { Variables } from '../../scenario/scenario.ts';
import { SCENARIO, VARIABLE_KEYS, type WrittenPoint } from '../../scenario/schema/scenario.ts';
import { type Facts, paragraph, type Section } from '../document.ts';
import { counted, distinct, listOf, shorten } from '../format.ts';
import { labelled, labelsIn } from '../labelled.ts';
import { formatValue, sweepOf } from '../run/sweep.ts';
import { describeDecisions, describeEscalation, describeGraph, describeLooks, describeRules } from './conduct.ts';
import { describeDropout, describeIntercurrent, describeRecords } from './course.ts';
import { describeDoses } from './dosing.ts';
import { describeAnalyses, describeComparisons, describeEndpoints, describeOutcomes } from './evaluation.ts';
import { describeAccrual, describeData, describeGroups, describeSubjects } from './subjects.ts';
import { defined, enrolling, type Sentences, type Statements, type Topic } from './trial.ts';
import { describeModel, describeParameters, describeResponses, describeUncertainty } from './truth.ts';
import { merged } from './varying.ts';
import { createWording } from './wording.ts';

const HEADING = 'Design and assumptions';
const MOST_STATEMENTS = 40;
const MOST_LEVELS = 12;

const PARTS: Readonly<Record<string, Readonly<Record<string, Topic>>>> = {
  'The trial': {
    Data: describeData,
    'Groups and sizes': describeGroups,
    Subjects: describeSubjects,
    Treatment: describeDoses,
    Escalation: describeEscalation,
    Accrual: describeAccrual,
    Measurements: describeRecords,
    Looks: describeLooks,
    Adaptation: describeRules,
  },
  'What is assumed': {
    Model: describeModel,
    Responses: describeResponses,
    Parameters: describeParameters,
    Uncertainty: describeUncertainty,
    'Intercurrent events': describeIntercurrent,
    Dropout: describeDropout,
  },
  'The analysis': {
    Outcomes: describeOutcomes,
    Endpoints: describeEndpoints,
    'Models fitted': describeAnalyses,
    Success: describeComparisons,
    Multiplicity: describeGraph,
    Decisions: describeDecisions,
  },
};

/** Reads the stored scenario as the command did, but opens no file. Without `variables`, it gives the first design point. */
function createReader({ inputs }: Result): (variables?: Variables) => WrittenPoint {
  const root = (
    inputs.text ? parseYaml(fileSource('scenario', inputs.text)) : fromObject(inputs.scenario, 'scenario')
  ) as Mapping;
  const design = readDesign(root, asTyped(inputs.set));
  const body = withKeys(root, (key) => !Object.hasOwn(VARIABLE_KEYS, key));
  return (variables = design.points[0]) =>
    toPlain(conform(body, SCENARIO as Schema, design.lookupAt(variables))) as WrittenPoint;
}

const made = (statements: Sentences): string[] => statements.filter((text): text is string => Boolean(text));

function factsOf(title: string, topics: readonly (readonly [string, Sentences])[]): Facts[] {
  const items = topics.flatMap(([topic, own]) => {
    const all = made(own);
    const rest = all.length > MOST_STATEMENTS ? ['The scenario has the rest.'] : [];
    return all.length > 0 ? { topic, statements: [...all.slice(0, MOST_STATEMENTS), ...rest] } : [];
  });
  return items.length > 0 ? [{ kind: 'facts', title, items }] : [];
}

function describeAll(describe: (topic: Topic) => Sentences): Facts[] {
  return Object.entries(PARTS).flatMap(([title, topics]) =>
    factsOf(
      title,
      Object.entries(topics).map(([name, topic]) => [name, describe(topic)]),
    ),
  );
}

function settings(variables: Variables, say: Wording): string {
  return say.list(
    Object.entries(variables).map(([name, value]) => `${defined(name, say)} = ${shorten(`${value}`, 200)}`),
  );
}

function describePinned({ inputs: { set } }: Result, say: Wording): [string, Sentences] {
  return [
    'Set for this run',
    [Object.keys(set).length > 0 && `The command set ${settings(set, say)}, in place of what the scenario says.`],
  ];
}

/** The values along one axis of the sweep, on which several variables may move together. */
function describeAxis(variables: readonly string[], points: readonly PointResult[]): string | false {
  const steps = [
    ...groupBy(points, (point) => JSON.stringify(variables.map((name) => point.variables[name]))).values(),
  ];
  const moving = variables.flatMap((name) => {
    const values = steps.map(([point]) => point.variables[name]);
    const texts = values.map((value) => formatValue(typeof value === 'number' ? value : `${value}`));
    // A list or a map is stored as its JSON, and the statements above have put it in words.
    const isPlain = values.every((value) => !/^[[{]/.test(`${value}`));
    const listed =
      texts.length > MOST_LEVELS
        ? `${texts.length} values, from ${texts[0]} to ${texts.at(-1)}`
        : `the values ${listOf(texts, MOST_LEVELS)}`;
    return distinct(values).length > 1 ? `${name} takes ${isPlain ? listed : `${texts.length} forms`}` : [];
  });
  return moving.length > 0 && `${moving.join('; in step with it, ')}.`;
}

function describeStudy(result: RunResult, { optimize }: WrittenPoint, hasBraces: boolean, say: Wording): Facts[] {
  const shown = labelled(result);
  const { points, axes } = sweepOf(shown);
  const search = points[0].search.at(0);
  const trials = result.partial
    ? 'The run is unfinished. It is to simulate'
    : search
      ? 'The run simulates up to'
      : 'The run simulates';
  const where = search ? ' at each value that it tries' : axes.length > 0 ? ' at each design point' : '';
  return factsOf('The simulation', [
    ['Replicates', [`${trials} ${counted(result.replicates, 'trial')}${where}, from the seed ${result.seed}.`]],
    [
      'What varies',
      [
        ...shown.axes.map(({ variables }) => describeAxis(variables, points)),
        axes.length > 0 &&
          `That makes ${counted(points.length, 'design point')}.${hasBraces ? ' Numbers in braces take one of their values at each.' : ''}`,
      ],
    ],
    [
      'Search',
      [
        search &&
          `The least value of ${search.variable} is sought at which ${search.comparison} succeeds${search.group ? ` for ${search.group}` : ''} in ${say.percent(search.power)} of trials. The design above is that of the value found, or else of the best one tried.`,
      ],
    ],
    [
      'Sampling times',
      [
        optimize &&
          `The times of ${say.name(optimize.output)} above are only a start. They are replaced by those from ${say.time(optimize.between[0])} to ${say.time(optimize.between[1])} that make ${say.name(optimize.analysis)} most precise.`,
      ],
    ],
    [
      'No effect',
      [result.nullCheck && `False positives are counted in further trials with ${settings(result.nullCheck, say)}.`],
    ],
    describePinned(result, say),
  ]);
}

function describeRun(result: RunResult, say: Wording): Facts[] {
  const read = createReader(result);
  const { points, axes } = sweepOf(labelled(result));
  if (points.length === 0) {
    return [];
  }
  const said = new Map(
    Object.values(PARTS)
      .flatMap(Object.values)
      .map((topic: Topic) => [topic, [] as Statements[]]),
  );
  const known = new Map<string, Statements>();
  const enrolled = result.points.map(({ variables, groups }, at) => {
    const { files } = result.inputs;
    const trial = { written: read(variables), groups, tables: points[at], files, isSimulated: true, say };
    // Most points say what others do, so a large sweep keeps each list of statements once, and no point's scenario.
    for (const [topic, own] of said) {
      const statements = topic(trial);
      const key = JSON.stringify(
        statements.map((statement) => (statement instanceof Map ? [...statement] : statement)),
      );
      own.push(remembered(known, key, () => statements));
    }
    return enrolling(trial);
  });
  const describe = (topic: Topic): Sentences =>
    merged(
      (said.get(topic) as Statements[]).map((statements, at) => ({
        point: points[at],
        groups: enrolled[at],
        statements,
      })),
      axes,
      say,
    );
  const parts = describeAll(describe);
  const hasBraces = parts.some(({ items }) => items.some(({ statements }) => statements.join().includes('{')));
  return [...parts, ...describeStudy(result, read(result.points[0].variables), hasBraces, say)];
}

function describeFit(result: FitResult, say: Wording): Facts[] {
  const written = createReader(result)();
  const { groups, inputs } = result;
  const trial = { written, groups, tables: labelled(result), files: inputs.files, isSimulated: false, say };
  // With no axes, nothing reads the point.
  const describe = (topic: Topic): Sentences =>
    merged([{ point: {} as PointResult, groups: enrolling(trial), statements: topic(trial) }], [], say);
  return [...describeAll(describe), ...factsOf('The command', [describePinned(result, say)])];
}

/** The design and the assumptions in words, from a result that still has its names and `labels`. */
export function designSection(result: Result): Section {
  const say = createWording(labelsIn(result), result.timeUnit);
  if (result.command === 'fit' && (result.interrupted || result.evaluated)) {
    // The scenario would speak of fits that were not made.
    return { heading: 'Data and analysis', blocks: [] };
  }
  try {
    return result.command === 'run'
      ? { heading: HEADING, blocks: describeRun(result, say) }
      : { heading: 'Data and analysis', blocks: describeFit(result, say) };
  } catch (error) {
    if (!(error instanceof InputError)) {
      throw error;
    }
    return {
      heading: HEADING,
      blocks: [paragraph('The scenario, under Inputs, states the design and the assumptions.')],
    };
  }
}
