import { subjectColumn } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';
import { addRanked, type Distribution, mergeDistributions, noDistribution, spreadOf } from '../distribution.ts';
import type { OutputLayout } from '../layout/records.ts';
import type { Layout } from '../layout.ts';
import { finite, type RecordTables } from '../result.ts';
import { mergeCounts, zeros } from './counts.ts';
import type { Ranks } from './replicate.ts';

/** One output in one group, time by time. */
interface Series {
  readonly values: Distribution[];
  readonly censored: number[];
  /** The count of each category at the first time, then at the second, and so on. */
  readonly categories: number[];
}

export type OutputTally = Series[];

export function noOutput({ times, categories }: OutputLayout): OutputTally {
  return times.map((own) => ({
    values: own.map(() => noDistribution()),
    censored: zeros(own.length),
    categories: zeros(own.length * categories.length),
  }));
}

/** The latest time that is nearest to each of `times`. */
function binEnds(times: readonly number[]): Float64Array {
  return Float64Array.from(times, (time, bin) => (bin + 1 < times.length ? (time + times[bin + 1]) / 2 : Infinity));
}

/** This loop sees every record of every replicate. */
export function outputAdder(output: OutputLayout, tally: OutputTally): (trial: Trial, ranks: Ranks) => void {
  const endsByGroup = output.times.map(binEnds);
  const categories = output.categories.map(({ value }) => value);
  return (trial, { subjects: ranks, reach }) => {
    const column = trial.rows.get(output.name);
    if (!column) return;
    const { values, censored } = column;
    const { firstRow, subjectCount } = trial;
    const times = trial.rows.get('nominalTime')?.values ?? trial.time;
    const groups = subjectColumn(trial, 'group').values;
    for (let subject = 0; subject < subjectCount; subject++) {
      const group = groups[subject] | 0;
      const series = tally[group];
      const cells = series.values;
      const ends = endsByGroup[group];
      const rank = ranks[subject];
      let bin = 0;
      for (let row = firstRow[subject], end = firstRow[subject + 1]; row < end; row++) {
        const value = values[row];
        if (Number.isNaN(value)) continue;
        const time = times[row];
        while (time > ends[bin]) bin++;
        // In real data, time may restart with an occasion.
        while (bin > 0 && time <= ends[bin - 1]) bin--;
        addRanked(cells[bin], value, rank, reach);
        if (censored !== undefined && censored[row] !== 0) series.censored[bin]++;
        if (categories.length > 0) series.categories[bin * categories.length + categories.indexOf(value)]++;
      }
    }
  };
}

export function mergeOutput(tally: OutputTally, later: OutputTally): void {
  tally.forEach((series, group) => {
    for (const [bin, cell] of series.values.entries()) mergeDistributions(cell, later[group].values[bin]);
    mergeCounts(series.censored, later[group].censored);
    mergeCounts(series.categories, later[group].categories);
  });
}

export function outputTables(layout: Layout, tallies: OutputTally[]): Pick<RecordTables, 'outputs' | 'categories'> {
  const tables: Pick<RecordTables, 'outputs' | 'categories'> = { outputs: [], categories: [] };
  layout.outputs.forEach(({ name, times, categories }, output) => {
    tallies[output].forEach((series, group) => {
      series.values.forEach((values, bin) => {
        if (values.n === 0 && !layout.simulated) return;
        const key = { output: name, group: layout.groups[group].name, time: times[group][bin] + 0 };
        tables.outputs.push({ ...key, ...spreadOf(values), censored: series.censored[bin] });
        categories.forEach((category, index) => {
          const share = finite(series.categories[bin * categories.length + index] / values.n);
          tables.categories.push({ ...key, category: category.name, share });
        });
      });
    });
  });
  return tables;
}
