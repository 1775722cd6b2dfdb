import type { PointPlan } from '../scenario/scenario.ts';
import type { ColumnShape } from '../trial/shape.ts';
import type { Trial } from '../trial/trial.ts';

interface Field {
  readonly header: string;
  /** The trial's column. */
  readonly name: string;
}

/** Which of a trial's columns goes where in records.csv. */
export interface RecordLayout {
  /** The columns that NONMEM, Monolix and nlmixr2 know by name. */
  readonly standard: readonly string[];
  /** Covariates, regressors and outputs without error, each under its own name. */
  readonly plain: readonly Field[];
  /** These share DV, on a line each. */
  readonly observations: readonly { readonly name: string; readonly isEvent: boolean }[];
  readonly perSubject: readonly Field[];
  /** `holds`: it has a value between rows too. */
  readonly perRow: readonly (Field & { readonly holds: boolean })[];
}

const DOSE_COLUMNS = ['AMT', 'RATE', 'ADM', 'SS', 'II'];
/** Names that would be taken for a role when the file is read back, whether or not it has them. */
const ROLE_NAMES = ['POINT', 'REPLICATE', 'TRIAL', 'DVID', 'YTYPE', 'AMT', 'CENS', 'OCC'];

/**
 * Individual parameters and latent classes are left out. A real trial has none, and a fit of the file would take them
 * as known.
 */
export function recordLayout({ source, shape }: PointPlan): RecordLayout {
  const real = source.kind === 'simulated' ? undefined : source.kind === 'data' ? source.trial : source.deal.trial;
  const observed =
    source.kind === 'simulated'
      ? shape.columns.filter(({ name }) =>
          source.simulation.model.observations.some((observation) => observation.name === name),
        )
      : observedInFile(shape.columns, real as Trial);
  const has = (name: string): boolean =>
    shape.columns.some((column) => column.name === name && column.role === 'design');
  const dosed =
    source.kind === 'simulated' ? Boolean(shape.routes || source.simulation.occasions?.washout) : Boolean(real?.doses);
  const several = (shape.columns.find(({ name }) => name === 'trial')?.levels?.length ?? 1) > 1;
  const standard = [
    ...['ID', 'TIME', 'DV'],
    ...(observed.some(({ name }) => name !== 'observation') ? ['DVID', 'YTYPE'] : []),
    ...(observed.some(({ censored }) => censored) ? ['CENS'] : []),
    ...(observed.some(({ name }) => real?.rows.get(name)?.limit) ? ['LIMIT'] : []),
    ...['EVID', 'MDV'],
    ...(dosed ? DOSE_COLUMNS : []),
    ...(has('occasion') ? ['OCC'] : []),
    ...(several ? ['TRIAL'] : []),
    'GROUP',
  ];
  const taken = [
    ...standard,
    ...ROLE_NAMES,
    ...(dosed ? ['TINF', 'ADDL'] : []),
    ...(standard.includes('CENS') ? ['LIMIT'] : []),
  ];
  const isTaken = (name: string): boolean => taken.includes(name.toUpperCase());
  const others = shape.columns.filter(
    (column) =>
      shape.columns.find(({ name }) => name === column.name) === column &&
      !observed.includes(column) &&
      !['parameter', 'outcome', 'timeToEvent'].includes(column.role) &&
      !(column.role === 'design' && ['id', 'group', 'trial', 'time', 'occasion'].includes(column.name)) &&
      !(column.role === 'data' && (isTaken(column.name) || column.name === 'observation')),
  );
  const fieldOf = ({ name }: ColumnShape): Field => ({ header: isTaken(name) ? `${name}_` : name, name });
  const isRowwise = ({ perSubject, role }: ColumnShape): boolean => !perSubject || role === 'data';
  return {
    standard,
    plain: others.map(fieldOf),
    observations: observed.map(({ name, role }) => ({ name, isEvent: role === 'event' })),
    perSubject: [
      ...['id', 'group', 'trial'].map((name) => ({ header: name.toUpperCase(), name })),
      ...others.filter((column) => !isRowwise(column)).map(fieldOf),
    ],
    perRow: [
      ...(has('occasion') ? [{ header: 'OCC', name: 'occasion', holds: true }] : []),
      ...others.filter(isRowwise).map((column) => ({ ...fieldOf(column), holds: holdsBetweenRows(column) })),
    ],
  };
}

function holdsBetweenRows({ name, role, perSubject }: ColumnShape): boolean {
  return role === 'data' ? perSubject : role !== 'output' && name !== 'nominalTime';
}

/** A file's censored columns need lines of their own, each once, whatever names it goes by. Otherwise, its DV. */
function observedInFile(columns: readonly ColumnShape[], { rows }: Trial): ColumnShape[] {
  const censored = columns.filter(
    ({ name, censored }) => censored && name !== 'observation' && name.toUpperCase() !== 'DV',
  );
  const distinct = [...new Map(censored.map((column) => [rows.get(column.name), column])).values()];
  return distinct.length > 0 ? distinct : columns.filter(({ name }) => name === 'observation');
}
