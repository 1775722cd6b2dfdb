import { createCompacter } from '../result/compact.ts';
import { mergeBlocks, type Tally } from '../result/fold.ts';
import { pointResult, type SearchOutcome } from '../result/point.ts';
import type { PointResult, RunResult } from '../result/result.ts';
import { runResult } from '../result/run-result.ts';
import type { Journal } from './journal.ts';
import {
  blocksOf,
  headEntry,
  nullSeriesOf,
  type ReplicateBlock,
  type ReplicateLines,
  recordsEntry,
  type Series,
  type SeriesHead,
  searchEntry,
  settledEntry,
  summaryEntry,
} from './series.ts';
import type { Study } from './study.ts';

/** From this many points on, their tables are most of a run's memory. */
const FEWEST_COMPACTED_POINTS = 5000;

/** Merges, in order, as much as the journal has of a series' first so many replicates. */
export function readSeries(
  journal: Journal,
  series: Series,
  replicates: number,
  onBlock?: (lines: ReplicateLines) => void,
): { head: SeriesHead; tally: Tally } | undefined {
  const head = journal.read(headEntry(series));
  if (!head) {
    return undefined;
  }
  const settled = journal.read(settledEntry(series, replicates));
  if (settled) {
    onBlock?.(settled.lines);
    return { head, tally: settled.tally };
  }
  const tally = mergeBlocks(head.layout, replicates, function* (pass) {
    for (const block of blocksOf(head.blockSize, replicates)) {
      const summary = journal.readAtMost(summaryEntry(series, block));
      if (!summary) {
        continue;
      }
      yield summary.tally;
      if (pass === 0) {
        onBlock?.(summary.lines);
      }
    }
  });
  return tally.count > 0 ? { head, tally } : undefined;
}

/** The series behind one design point's tables. */
export interface PointSeries {
  readonly series: Series;
  readonly nullSeries?: Series;
  readonly search?: SearchOutcome;
}

/** The series of every design point, except the points whose search has not ended. */
export function* pointSeries(study: Study, journal: Journal): Generator<PointSeries> {
  const nullOf = nullSeriesOf(study);
  for (const [index, declared] of study.scenario.points.entries()) {
    const point = index + 1;
    const searched = study.scenario.search && journal.read(searchEntry(study, point));
    if (study.scenario.search && !searched) {
      continue;
    }
    const variables = searched?.variables ?? declared;
    yield { series: { point, variables }, nullSeries: nullOf?.(variables), search: searched?.outcome };
  }
}

/** Whether the journal has the summary of one block of a series of so many replicates. */
export function isSummarised(journal: Journal, series: Series, block: ReplicateBlock, replicates: number): boolean {
  return journal.has(settledEntry(series, replicates)) || journal.has(summaryEntry(series, block));
}

export function isComplete(study: Study, journal: Journal): boolean {
  const holds = (series: Series, records: boolean): boolean => {
    const head = journal.read(headEntry(series));
    if (!head) {
      return false;
    }
    for (const block of blocksOf(head.blockSize, study.scenario.replicates)) {
      if (!isSummarised(journal, series, block, study.scenario.replicates)) {
        return false;
      }
      if (records && !journal.has(recordsEntry(series, block))) {
        return false;
      }
    }
    return true;
  };
  const complete = [...pointSeries(study, journal)].filter(
    ({ series, nullSeries }) => holds(series, study.records) && (!nullSeries || holds(nullSeries, false)),
  );
  return complete.length === study.scenario.points.length;
}

/** The result of what the journal has, marked as partial if that is not all. `onBlock` sees the points' blocks in order. */
export function collect(study: Study, journal: Journal, onBlock?: (lines: ReplicateLines) => void): RunResult {
  const { scenario, version } = study;
  const points: PointResult[] = [];
  const compact = scenario.points.length >= FEWEST_COMPACTED_POINTS ? createCompacter() : undefined;
  let done = 0;
  for (const { series, nullSeries, search } of pointSeries(study, journal)) {
    const own = readSeries(journal, series, scenario.replicates, onBlock);
    if (own) {
      const atNull = nullSeries && readSeries(journal, nullSeries, scenario.replicates);
      done += own.tally.count + (atNull?.tally.count ?? 0);
      const point = pointResult(own.head.layout, own.tally, {
        point: series.point,
        intercepts: own.head.prepared?.intercepts,
        nullCheck: atNull && { layout: atNull.head.layout, tally: atNull.tally },
        search,
      });
      points.push(compact?.(point) ?? point);
    }
  }
  const wanted = scenario.points.length * scenario.replicates * (scenario.nullCheck ? 2 : 1);
  return runResult(scenario, { version, points, partial: done < wanted ? { done, wanted } : undefined });
}
