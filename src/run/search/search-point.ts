import type { Tally } from '../../result/fold.ts';
import type { TallyLayout } from '../../result/layout.ts';
import { comparisonCounts } from '../../result/point.ts';
import { type Counts, countsOf } from '../../result/rate.ts';
import { lastStepOf, valueAtStep } from '../../scenario/range.ts';
import type { Search } from '../../scenario/scenario.ts';
import { readSeries } from '../collect.ts';
import type { Computer } from '../computer.ts';
import type { Journal } from '../journal.ts';
import { type Series, searchEntry } from '../series.ts';
import type { Study } from '../study.ts';
import { searchExpected } from './expected-search.ts';
import { searchGrid } from './search.ts';

function countsFor(search: Search, layout: TallyLayout, tally: Tally): Omit<Counts, 'replicates'> | undefined {
  if (search.rows) {
    const family = tally.families[layout.families?.findIndex(({ name }) => name === search.comparison) ?? -1];
    return family && { successes: family[search.rows], undecided: 0 };
  }
  const row = comparisonCounts(layout, tally).find(
    ({ name, group }) => name === search.comparison && group === search.group,
  );
  return row && countsOf(row);
}

/** Searches within one design point, journals the outcome, and gives the series that the point's tables are made of. */
export async function searchPoint(study: Study, point: number, journal: Journal, compute: Computer): Promise<Series> {
  const { points, replicates } = study.scenario;
  const search = study.scenario.search as Search;
  const grid = { from: search.between[0], to: search.between[1], by: search.by };
  const valueAt = (step: number): number => valueAtStep(grid, step);
  const seriesAt = (step: number): Series => ({
    point,
    variables: { ...points[point - 1], [search.variable]: valueAt(step) },
  });
  const measured = new Map<number, number>();

  const { step, lower, upper, shown, probes } = await (search.expected ? searchExpected : searchGrid)({
    lastStep: lastStepOf(grid),
    power: search.power,
    replicates,
    async measure(at, count) {
      await compute(seriesAt(at), { replicates: count, counted: measured.get(at) });
      measured.set(at, count);
      const stored = readSeries(journal, seriesAt(at), count);
      const counts = stored && countsFor(search, stored.head.layout, stored.tally);
      if (!counts) {
        throw new Error(`the comparison '${search.comparison}' has no counts at ${valueAt(at)}`);
      }
      return counts;
    },
  });

  const orNull = (at: number | null): number | null => (at === null ? null : valueAt(at));
  const tried = probes.map(({ step: at, ...counts }) => ({ value: valueAt(at), ...counts }));
  const outcome = { search, value: orNull(step), lower: orNull(lower), upper: orNull(upper), tried };
  const answer = seriesAt(shown);
  const entry = searchEntry(study, point);
  if (!journal.has(entry)) {
    journal.write(entry, { outcome, variables: answer.variables });
  }
  return answer;
}
