import { type Cells, isNumber } from '../../formats/table/cells.ts';
import { LEFT_AT, SIDE_SUFFIXES } from '../../trial/records-file.ts';
import { constantRows } from './layout.ts';
import { masked } from './observations.ts';
import type { RecordKinds } from './records.ts';
import type { Selection } from './selection.ts';
import type { Subjects } from './subjects.ts';
import { expectation, type Orders, type Typing } from './typing.ts';
import { isUsed, namesOf, type Usage } from './usage.ts';

/** One column of the trial, and where its values come from. */
export interface Source {
  readonly names: readonly string[];
  readonly cells: Cells;
  readonly typing: Typing;
  readonly observed: boolean;
}

/** Which of a file's cells are observations. */
interface Observations {
  readonly subjects: Subjects;
  readonly kinds: RecordKinds;
  readonly observed: readonly Cells[];
  readonly longForm: readonly Cells[];
}

/** The file's one column of observations is also that of a model with one, whatever either calls it. */
function observationNames({ table }: Selection, usage: Usage): string[] {
  const taken = table.columns.flatMap((cells) => namesOf(cells, table.columns, usage));
  const lone = usage.models.flatMap(({ observations }) => (observations.length === 1 ? [observations[0].name] : []));
  return [...new Set(['observation', ...lone])].filter((name) => !taken.includes(name));
}

/**
 * Whether MDV and EVID speak for a column: one of observations, or defined from one. Where no column is known to hold
 * the observations, any that changes within a subject may.
 */
function isMasked(cells: Cells, { roles }: Selection, { observed, subjects, kinds }: Observations): boolean {
  if (observed.length > 0) {
    return [cells, ...(cells.inputs ?? [])].some((input) => observed.includes(input));
  }
  if (!(roles.ignore || roles.event || kinds.hasPlaceholders) || Object.values(roles).includes(cells)) {
    return false;
  }
  return subjects.count === subjects.rows.length || !constantRows(subjects, cells, false);
}

/** Where no column is known to hold the observations: those that the scenario reads, and that change within a subject. */
export function likelyObservations({ table, roles }: Selection, subjects: Subjects, usage: Usage): Cells[] {
  const isRead = (cells: Cells): boolean => isUsed(namesOf(cells, table.columns, usage), usage);
  const read = new Set(table.columns.filter(isRead).flatMap((cells) => cells.inputs ?? cells));
  const taken = Object.values(roles);
  return [...read].filter((cells) => !cells.inputs && !taken.includes(cells) && !constantRows(subjects, cells, false));
}

/** The columns that a model will read as regressors, by those names. */
export function regressorColumns(sources: readonly Source[], subjects: Subjects, usage: Usage): Map<string, Cells> {
  return new Map(
    sources.flatMap(({ names, cells, observed }) => {
      const isRegressor = (name: string): boolean =>
        usage.regressors.has(name) || (usage.otherInputs.has(name) && !constantRows(subjects, cells, observed));
      return names.filter(isRegressor).map((name) => [name, cells] as const);
    }),
  );
}

/** Past this many cells, a file's idle columns would take more memory and time than all the rest. */
const MOST_CELLS_KEPT_WHOLE = 5_000_000;

const isReadUnasked = (name: string): boolean =>
  name === 'nominalTime' || name === LEFT_AT || SIDE_SUFFIXES.some((suffix) => name.endsWith(suffix));

/** The columns that go into a trial. Those that nothing reads go too, for its records, unless the file is large. */
export function keptColumns({ table, roles }: Selection, usage: Usage): Cells[] {
  const isSmall = table.rowCount * table.columns.length <= MOST_CELLS_KEPT_WHOLE;
  const needed = Object.values(roles).filter((cells) => cells !== roles.date);
  const isRead = (cells: Cells): boolean =>
    needed.includes(cells) || isReadUnasked(cells.name) || isUsed(namesOf(cells, table.columns, usage), usage);
  return table.columns.filter((cells) => (isSmall && !cells.hasTwin) || isRead(cells));
}

/** One source for each of the file's own columns. */
export function ownSources(selection: Selection, observations: Observations, orders: Orders, usage: Usage): Source[] {
  const { table, roles } = selection;
  const { kinds, observed, longForm } = observations;
  const labels = [roles.group, roles.trial, roles.occasion, roles.observationId];
  return keptColumns(selection, usage).map((cells) => {
    const names = namesOf(cells, table.columns, usage);
    if (cells === roles.observationId) {
      names.push('observationId');
    }
    const isSplit = cells === roles.observation && longForm.length > 0;
    if (cells === roles.observation && !isSplit) {
      names.push(...observationNames(selection, usage));
    }
    const isObserved = observed.includes(cells);
    const own = isObserved ? names.filter((name) => !longForm.some((split) => split.name === name)) : names;
    // Words alone, such as yes and no, are categories for a formula, even in a column named Y.
    const measures = isObserved && !isSplit && (usage.models.length > 0 || cells.spellings.some(isNumber));
    const expect = cells === roles.id ? 'ids' : labels.includes(cells) ? 'labels' : expectation(own, usage, measures);
    return {
      names: own,
      cells: isMasked(cells, selection, observations) ? masked(cells, kinds.observes) : cells,
      observed: isObserved && !isSplit,
      typing: { expect, order: orders.get(cells) },
    };
  });
}

/** One observation of the long form. */
export function splitSource(cells: Cells, usage: Usage): Source {
  return { names: [cells.name], cells, observed: true, typing: { expect: expectation([cells.name], usage, true) } };
}
