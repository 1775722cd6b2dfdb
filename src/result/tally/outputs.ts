import { groupRuns } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import {
  addRanked,
  addSubjects,
  type Distribution,
  mergeDistributions,
  noDistribution,
  type Ranks,
  rankOf,
  reserveSamples,
  settled,
  spreadOf,
} from '../distribution.ts';
import type { OutputLayout } from '../layout/records.ts';
import type { TallyLayout } from '../layout.ts';
import { addValue } from '../moments.ts';
import { type PackedSamples, packSamples, sampleAt } from '../packed-samples.ts';
import { finite, type RecordTables } from '../result.ts';
import { mergeCounts, zeros } from './counts.ts';

/** One output, with a cell for each time of the first group, then for each of the second, and so on. */
export interface OutputTally {
  readonly cells: Distribution[];
  readonly censored: number[];
  /** Cell by cell, the count of each category. */
  readonly categories: number[];
}

export interface StoredOutput extends Omit<OutputTally, 'cells'> {
  /** Journals of earlier versions have a list. */
  readonly cells: PackedSamples | Distribution[];
}

export function storedOutput(tally: OutputTally): StoredOutput {
  return { ...tally, cells: packSamples(tally.cells) };
}

export function noOutput({ times, categories }: OutputLayout): OutputTally {
  const cells = times.flat().map(() => noDistribution());
  return { cells, censored: zeros(cells.length), categories: zeros(cells.length * categories.length) };
}

/** Where each time's bin ends: half way to the next time. */
function binEnds(times: readonly number[]): number[] {
  return times.map((time, bin) => (bin + 1 < times.length ? (time + times[bin + 1]) / 2 : Infinity));
}

/** One output's column in one trial, and how its records are sorted into cells. */
interface OutputRecords extends Column {
  readonly firstRow: Int32Array;
  readonly times: Float64Array;
  readonly ends: Float64Array;
  readonly categories: readonly number[];
  readonly ranks: Ranks;
}

/** This loop sees every record of every replicate, so it calls `addRanked` only for those that may be sampled. */
function addSubject(tally: OutputTally, records: OutputRecords, subject: number, firstCell: number): void {
  const { firstRow, times, ends, values, censored, categories, ranks } = records;
  const { cells } = tally;
  const rank = rankOf(ranks, subject);
  const counting = censored !== undefined || categories.length > 0;
  let bin = firstCell;
  for (let row = firstRow[subject], end = firstRow[subject + 1]; row < end; row++) {
    const value = values[row];
    if (Number.isNaN(value)) {
      continue;
    }
    const time = times[row];
    if (time > ends[bin]) {
      do {
        bin++;
      } while (time > ends[bin]);
    } else {
      // In real data, time may restart with an occasion.
      while (bin > firstCell && time <= ends[bin - 1]) {
        bin--;
      }
    }
    const cell = cells[bin];
    if (rank < cell.floor) {
      addValue(cell.moments, value);
    } else {
      addRanked(cell, values[row], ranks, subject);
    }
    if (!counting) {
      continue;
    }
    if (censored?.[row]) {
      tally.censored[bin]++;
    }
    if (categories.length > 0) {
      tally.categories[bin * categories.length + categories.indexOf(value)]++;
    }
  }
}

function haveOneRowEach({ firstRow }: Trial, first: number, end: number): boolean {
  let subject = first;
  while (subject < end && firstRow[subject + 1] === firstRow[subject] + 1) {
    subject++;
  }
  return subject === end;
}

function firstCells({ times }: OutputLayout): number[] {
  let count = 0;
  return times.map(({ length }) => {
    count += length;
    return count - length;
  });
}

export function outputAdder(output: OutputLayout, tally: OutputTally): (trial: Trial, ranks: Ranks) => void {
  const ends = Float64Array.from(output.times.flatMap(binEnds));
  const firstCell = firstCells(output);
  const categories = output.categories.map(({ value }) => value);
  return (trial, ranks) => {
    const column = trial.rows.get(output.name);
    if (!column) {
      return;
    }
    const { values, censored } = column;
    const times = trial.rows.get('nominalTime')?.values ?? trial.time;
    const records = { firstRow: trial.firstRow, times, ends, values, censored, categories, ranks };
    const isPlain = !censored && categories.length === 0;
    for (const { group, subjects } of groupRuns(trial)) {
      const [first, end] = subjects;
      if (isPlain && output.times[group].length === 1 && haveOneRowEach(trial, first, end)) {
        addSubjects(tally.cells[firstCell[group]], values, ranks, subjects, trial.firstRow[first] - first);
        continue;
      }
      for (let subject = first; subject < end; subject++) {
        addSubject(tally, records, subject, firstCell[group]);
      }
    }
  };
}

export type CellFilter = (cell: number) => boolean;

/** Makes room in empty cells for the number of values that each group has at a time. */
export function reserveCells(
  { cells }: OutputTally,
  output: OutputLayout,
  counts: readonly number[],
  isReserved: CellFilter,
): void {
  for (const [group, first] of firstCells(output).entries()) {
    const own = cells.slice(first, first + output.times[group].length).filter((_, at) => isReserved(first + at));
    reserveSamples(own, counts[group]);
  }
}

export function mergeCells(
  { cells }: OutputTally,
  { cells: later }: StoredOutput,
  isMerged: CellFilter = () => true,
): void {
  for (const [index, cell] of cells.entries()) {
    if (isMerged(index)) {
      mergeDistributions(cell, Array.isArray(later) ? later[index] : sampleAt(later, index));
    }
  }
}

export function settleCells({ cells }: OutputTally, isSettled: CellFilter): void {
  for (const [index, cell] of cells.entries()) {
    if (isSettled(index)) {
      cells[index] = settled(cell);
    }
  }
}

/** Merges the samples of the cells that `isMerged` picks, and the counts of every cell. */
export function mergeOutput(tally: OutputTally, later: StoredOutput, isMerged?: CellFilter): void {
  mergeCells(tally, later, isMerged);
  mergeCounts(tally.censored, later.censored);
  mergeCounts(tally.categories, later.categories);
}

export function outputTables(
  layout: TallyLayout,
  tallies: OutputTally[],
): Pick<RecordTables, 'outputs' | 'categories'> {
  const tables: Pick<RecordTables, 'outputs' | 'categories'> = { outputs: [], categories: [] };
  layout.outputs.forEach(({ name, times, categories }, output) => {
    const tally = tallies[output];
    let cell = 0;
    for (const [index, own] of times.entries()) {
      const group = layout.groups[index].name;
      for (const time of own.map((planned) => planned + 0)) {
        const at = cell++;
        const { n, mean, sd, p5, p25, p50, p75, p95 } = spreadOf(tally.cells[at]);
        if (n === 0 && !layout.simulated) {
          continue;
        }
        // The fields are listed, since a row that is made by spreading two objects takes six times the memory.
        tables.outputs.push({
          output: name,
          group,
          time,
          n,
          mean,
          sd,
          p5,
          p25,
          p50,
          p75,
          p95,
          censored: tally.censored[at],
        });
        for (const [level, category] of categories.entries()) {
          const share = finite(tally.categories[at * categories.length + level] / n);
          tables.categories.push({ output: name, group, time, category: category.name, share });
        }
      }
    }
  });
  return tables;
}
