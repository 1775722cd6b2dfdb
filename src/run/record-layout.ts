import type { Model } from '../model/ir/model.ts';
import { USUAL_NAMES } from '../scenario/data/roles.ts';
import { survivesAsLabels, survivesAsLevels } from '../scenario/data/typing.ts';
import { formulaLevels } from '../scenario/plan/formula/columns.ts';
import type { PointPlan } from '../scenario/scenario.ts';
import { COMPARTMENT, LEFT_AT, LEVEL_SUFFIX, OBSERVED_COMPARTMENT, SIDE_SUFFIXES } from '../trial/records-file.ts';
import type { ColumnShape, TrialShape } from '../trial/shape.ts';
import type { Trial } from '../trial/trial.ts';
import { type IntervalReads, intervalReads } from './record-items.ts';

export interface Field {
  readonly header: string;
  /** The name of the trial's column that fills this field. */
  readonly name: string;
}

/** Which of a trial's columns goes where in records.csv. */
export interface RecordLayout {
  /** The columns that NONMEM, Monolix and nlmixr2 know by name. */
  readonly standard: readonly string[];
  /** Those of them that get a `_`, because the model reads a data item of that name. */
  readonly displaced: readonly string[];
  /** The items that records and doses carry. One that is no column of the trial has the value `between` on other lines. */
  readonly items: readonly (Field & { readonly between?: number })[];
  /** Absent if no line need be added for what the model reads between the lines. */
  readonly intervals?: IntervalReads;
  /** Whether the model's language takes each line strictly in its turn, even at one time. */
  readonly inTurn: boolean;
  /** Covariates, regressors and outputs without error, each under its own name. */
  readonly plain: readonly Field[];
  /** What only `fit` needs: when subjects left, the ranks of levels that their spelling would not give back, and `sided`. */
  readonly added: readonly string[];
  /** By a column's name, the place from 1 that formulas give each of its levels. */
  readonly ranks: ReadonlyMap<string, readonly number[]>;
  /** The variables that a window reads on both sides of the doses. */
  readonly sided: readonly Field[];
  /** The observations, which share the column DV and have a line each. */
  readonly observations: readonly (Pick<ColumnShape, 'name' | 'items'> & {
    readonly isEvent: boolean;
    readonly type: number;
  })[];
  readonly perSubject: readonly Field[];
  /** The fields that change from row to row. One that `holds` keeps its value on the lines between the rows. */
  readonly perRow: readonly (Field & { readonly holds: boolean })[];
}

/** The standard columns that give way to a data item of the same name. */
const LABEL_COLUMNS = ['DVID', 'YTYPE', 'OCC', 'GROUP', 'TRIAL'];
/** Names that would be taken for a role when the file is read back, whether or not it has them. */
const ROLE_NAMES = ['POINT', 'REPLICATE', 'TRIAL', 'DVID', 'YTYPE', 'AMT', 'CENS', 'OCC', ...USUAL_NAMES.date];
/** The columns that stand for roles. */
const DESIGN_ROLES = ['id', 'group', 'trial', 'time', 'occasion'];

/** What a design point's trials have that calls for standard columns. */
interface Contents {
  readonly observed: readonly ColumnShape[];
  readonly dosed: boolean;
  readonly limits: boolean;
  /** The model that is simulated. */
  readonly model?: Model;
}

const takesLinesInTurn = (model: Model | undefined): boolean => Boolean(model && model.conventions.sameTime !== 'rows');

/** Whether subjects can leave or miss visits. A file could not otherwise tell the one from the other. */
function canBeAbsent({ source }: PointPlan): boolean {
  if (source.kind !== 'simulated') {
    return false;
  }
  return source.simulation.groups.some(
    ({ dropout, intercurrent, visits, followed }) =>
      dropout !== undefined ||
      intercurrent.length > 0 ||
      visits.some(({ skip }) => skip > 0) ||
      followed.some(({ terminal }) => terminal),
  );
}

function isSeenOnBothSides({ source }: PointPlan, name: string): boolean {
  const outputs = source.kind === 'simulated' ? source.simulation.outputs : [];
  return outputs.some((output) => output.name === name && output.kind === 'variable' && output.bothSides);
}

export function recordLayout(plan: PointPlan): RecordLayout {
  const { columns } = plan.shape;
  const contents = contentsOf(plan);
  const standard = standardColumns(columns, contents);
  const taken = [
    ...standard,
    ...ROLE_NAMES,
    ...(plan.shape.simulated ? [LEFT_AT.toUpperCase()] : []),
    ...(contents.dosed ? [...USUAL_NAMES.duration, ...USUAL_NAMES.additional] : []),
    ...(standard.includes('CENS') ? ['LIMIT'] : []),
  ];
  const { model } = contents;
  const inTurn = takesLinesInTurn(model);
  const carried = itemsCarried(plan.shape, standard);
  // The model finds an item by its name alone.
  const itemNames = [...(model?.covariates ?? []), ...(model?.regressors ?? [])].flatMap(({ name, item }) =>
    item ? name : [],
  );
  const ownNames = [...itemNames, ...(inTurn ? carried : [])]
    .filter(
      (name) => carried.includes(name) || columns.some((column) => column.name === name && column.role !== 'design'),
    )
    .filter((name) => !standard.includes(name.toUpperCase()) || LABEL_COLUMNS.includes(name.toUpperCase()));
  const displaced = standard.filter((header) => ownNames.some((name) => name.toUpperCase() === header));
  const standardHeader = (header: string): string => (displaced.includes(header) ? `${header}_` : header);
  const isTaken = (name: string): boolean => taken.includes(name.toUpperCase()) && !ownNames.includes(name);
  const isFirstOfName = (column: ColumnShape): boolean => columns.find(({ name }) => name === column.name) === column;
  const others = columns.filter(
    (column) => isFirstOfName(column) && !contents.observed.includes(column) && isPlain(column, isTaken),
  );
  const fieldOf = ({ name }: { name: string }): Field => ({ header: isTaken(name) ? `${name}_` : name, name });
  const isRowwise = ({ perSubject, role }: ColumnShape): boolean => !perSubject || role === 'data';
  const levels = new Map(columns.map((column) => [column.name, formulaLevels(column, plan.shape)]));
  const needsRanks = ({ name }: ColumnShape): boolean => !survivesAsLevels(levels.get(name) ?? []);
  const ranked = [
    // A file's groups are labels in their order of appearance, so only their spelling matters.
    ...(survivesAsLabels(plan.shape.groups.map(({ name }) => name)) ? [] : [standardHeader('GROUP')]),
    ...(contents.observed.some(needsRanks) ? ['DV'] : []),
    ...others.filter(needsRanks).map((column) => fieldOf(column).header),
  ];
  const sided = others.filter(({ name }) => isSeenOnBothSides(plan, name) && contents.dosed).map(fieldOf);
  const items = carried.map((name) => {
    const fallback = model?.regressors.find((regressor) => regressor.name === name)?.item?.fallback ?? 0;
    const field = name === COMPARTMENT ? { name, header: name } : fieldOf({ name });
    return { ...field, between: others.some((column) => column.name === name) ? undefined : fallback };
  });
  const readsEnds = model?.conventions.regressorsFrom === 'intervalEnd';
  return {
    standard: standard.map(standardHeader),
    displaced,
    items,
    intervals: model && (readsEnds || items.length > 0) ? intervalReads(model) : undefined,
    inTurn,
    sided,
    plain: others.map(fieldOf),
    added: [
      ...(canBeAbsent(plan) ? [LEFT_AT] : []),
      ...ranked.map((header) => header + LEVEL_SUFFIX),
      ...sided.flatMap(({ header }) => SIDE_SUFFIXES.map((suffix) => header + suffix)),
    ],
    ranks: new Map(
      columns
        .filter(({ name }) => name !== 'id')
        .map(({ name, levels: own = [] }) => [name, ranksIn(own, levels.get(name))]),
    ),
    observations: contents.observed.map(({ name, variable = name, items, role }, index) => {
      // Such a language numbers its endpoints itself, if it has several.
      const isNumbered = inTurn && model && model.observations.length > 1;
      const type = isNumbered ? model.observations.findIndex((observation) => observation.name === variable) : index;
      return { name, items, isEvent: role === 'event', type: type + 1 };
    }),
    perSubject: [
      ...['id', 'group', 'trial'].map((name) => ({ header: standardHeader(name.toUpperCase()), name })),
      ...others.filter((column) => !isRowwise(column)).map(fieldOf),
    ],
    perRow: [
      ...(standard.includes('OCC') ? [{ header: standardHeader('OCC'), name: 'occasion', holds: true }] : []),
      ...others.filter(isRowwise).map((column) => ({ ...fieldOf(column), holds: holdsBetweenRows(column) })),
    ],
  };
}

/** The items of doses and observations. A dose's compartment is one, where the language has no other column for it. */
function itemsCarried({ columns, doseItems = [], routes }: TrialShape, standard: readonly string[]): string[] {
  const names = [
    ...(routes && !standard.includes('ADM') ? [COMPARTMENT] : []),
    ...doseItems,
    ...columns.flatMap(({ items = {} }) => Object.keys(items)),
  ];
  return [...new Set(names.map((name) => (name === OBSERVED_COMPARTMENT ? COMPARTMENT : name)))];
}

function doseColumns(model: Model | undefined): string[] {
  // In a language where a rate and a duration are not the same, each needs its column.
  const hasBoth = model && model.conventions.rateKeeps !== model.conventions.durationKeeps;
  return ['AMT', 'RATE', ...(hasBoth ? ['DUR'] : []), ...(takesLinesInTurn(model) ? [] : ['ADM']), 'SS', 'II'];
}

function ranksIn(levels: readonly string[], order: readonly string[] = []): number[] {
  const ranks = new Map(order.map((level, at) => [level, at + 1]));
  return levels.map((level) => ranks.get(level) ?? Number.NaN);
}

function contentsOf({ source, shape }: PointPlan): Contents {
  if (source.kind === 'simulated') {
    const { model, occasions } = source.simulation;
    const observed = shape.columns.filter(({ name, variable = name }) =>
      model.observations.some((observation) => observation.name === variable),
    );
    return { observed, dosed: Boolean(shape.routes || occasions?.washout), limits: false, model };
  }
  const trial = source.kind === 'data' ? source.trial : source.rerandomisation.trial;
  const observed = observedInFile(shape.columns, trial);
  return { observed, dosed: Boolean(trial.doses), limits: observed.some(({ name }) => trial.rows.get(name)?.limit) };
}

function standardColumns(columns: readonly ColumnShape[], { observed, dosed, limits, model }: Contents): string[] {
  const design = (name: string): ColumnShape | undefined =>
    columns.find((column) => column.name === name && column.role === 'design');
  return [
    ...['ID', 'TIME', 'DV'],
    ...(observed.some(({ name }) => name !== 'observation') ? ['DVID', 'YTYPE'] : []),
    ...(observed.some(({ censored }) => censored) ? ['CENS'] : []),
    ...(limits ? ['LIMIT'] : []),
    ...['EVID', 'MDV'],
    ...(dosed ? doseColumns(model) : []),
    ...(design('occasion') ? ['OCC'] : []),
    ...(design('trial')?.levels?.length === 1 ? [] : ['TRIAL']),
    'GROUP',
  ];
}

/** Individual parameters and latent classes are left out: a fit of the file would take them as known. */
function isPlain({ name, role }: ColumnShape, isTaken: (name: string) => boolean): boolean {
  if (role === 'design') {
    return !DESIGN_ROLES.includes(name);
  }
  if (role === 'data') {
    return !isTaken(name) && name !== 'observation';
  }
  return role === 'covariate' || role === 'regressor' || role === 'output';
}

function holdsBetweenRows({ role, perSubject }: ColumnShape): boolean {
  return role === 'data' ? perSubject : role !== 'output';
}

/** A file's censored columns need lines of their own, each once, whatever names it goes by. Otherwise, its DV. */
function observedInFile(columns: readonly ColumnShape[], { rows }: Trial): ColumnShape[] {
  const censored = columns.filter(
    ({ name, censored }) => censored && name !== 'observation' && name.toUpperCase() !== 'DV',
  );
  const distinct = [...new Map(censored.map((column) => [rows.get(column.name), column])).values()];
  return distinct.length > 0 ? distinct : columns.filter(({ name }) => name === 'observation');
}
