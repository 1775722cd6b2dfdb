import { groupBy } from '../numerics/group-by.ts';
import { referencesIn } from '../scenario/document/substitute.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { type Computer, createComputer } from './computer.ts';
import { replicateCost, threadsThatFit } from './cost.ts';
import type { RunHost } from './host.ts';
import type { Journal } from './journal.ts';
import { recordColumns } from './records.ts';
import { createScheduler, inLanes } from './scheduler.ts';
import { USUAL_COST } from './search/search.ts';
import { searchPoint } from './search/search-point.ts';
import { allSeries, finishedEntry, keyOf, nullSeriesOf, type Series, type Shard } from './series.ts';
import type { Study } from './study.ts';

/** How far a run has come, counted in replicates over all design points. */
export interface Progress {
  readonly done: number;
  /** How many of those done were found in the journal. */
  readonly reused: number;
  /** For a search or a shard, an estimate until the end. */
  readonly total: number;
}

export interface ComputeOptions {
  readonly threads: number;
  readonly shard?: Shard;
  readonly signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** May refuse the run. It is called before anything is computed, and not at all if the journal has everything. */
  beforeComputing?(): void;
}

interface Work {
  readonly scenario: Scenario;
  readonly study: Study;
  readonly journal: Journal;
  readonly compute: Computer;
  readonly lanes: number;
  readonly columns: readonly string[] | undefined;
}

/**
 * A point's samples of subjects take about 100 kB, however few its replicates. From this many points on, storing them
 * costs more than a longer run gains by going on from a part of one block.
 */
const FEWEST_SETTLED_POINTS = 100;

function expectedReplicates(study: Study): number {
  const { search, nullCheck, points, replicates } = study.scenario;
  return replicates * (search ? points.length * (USUAL_COST + (nullCheck ? 1 : 0)) : allSeries(study).length);
}

/** One file holds the records of all points, whose columns may differ. */
function allRecordColumns(scenario: Scenario): string[] {
  return [...new Set(scenario.points.flatMap((variables) => recordColumns(scenario.plan(variables))))];
}

/** Series with the same model follow one another, so that its kernel is compiled and optimised once. */
function byModel(series: readonly Series[], { scenario }: Study): Series[] {
  const names = referencesIn({ value: (scenario.inputs.scenario as { model?: unknown }).model });
  return [...groupBy(series, ({ variables }) => JSON.stringify(names.map((name) => variables[name]))).values()].flat();
}

function computeSweep({ study, compute, lanes, columns }: Work): Promise<void> {
  const { replicates, points } = study.scenario;
  const mayBeSettled = points.length >= FEWEST_SETTLED_POINTS;
  return inLanes(byModel(allSeries(study), study), lanes, (series) =>
    compute(series, { replicates, recordColumns: series.point > 0 ? columns : undefined, mayBeSettled }),
  );
}

/** Each round of a search depends on the one before, so shards take whole design points. */
function computeSearches({ scenario, study, journal, compute, lanes, columns }: Work, shard?: Shard): Promise<void> {
  const { replicates, points } = scenario;
  const nullOf = nullSeriesOf(study);
  const nullsBegun = new Set<string>();
  const own = [...points.keys()].filter((index) => !shard || index % shard.of === shard.index - 1);
  return inLanes(own, lanes, async (index) => {
    const answer = await searchPoint(study, index + 1, journal, compute);
    if (columns) {
      await compute(answer, { replicates, recordColumns: columns, counted: replicates });
    }
    const nullSeries = nullOf?.(answer.variables);
    if (!nullSeries || nullsBegun.has(keyOf(nullSeries))) {
      return;
    }
    nullsBegun.add(keyOf(nullSeries));
    await compute(nullSeries, { replicates });
  });
}

/** Brings the journal up to all that the study needs, or to one shard's share of it. */
export async function computeStudy(
  scenario: Scenario,
  study: Study,
  journal: Journal,
  host: RunHost,
  options: ComputeOptions,
): Promise<void> {
  const { shard, signal, onProgress, beforeComputing } = options;
  signal?.throwIfAborted();
  // Sizes mostly rise or fall along a sweep, so its ends stand for all its points.
  const ends = [...new Set([0, scenario.points.length - 1])].map((at) => scenario.plan(scenario.points[at]));
  const threads = Math.min(...ends.map((plan) => threadsThatFit(plan, options.threads, host.memoryAllowed())));
  const total = Math.ceil(expectedReplicates(study) / (shard?.of ?? 1));
  const scheduler = createScheduler(host, threads, total * replicateCost(ends[0]), signal !== undefined);
  const stop = new AbortController();
  const cancel = (): void => stop.abort(signal?.reason);
  let [done, reused] = [0, 0];
  const compute = createComputer({
    scenario,
    hash: study.hash,
    journal,
    scheduler,
    shard: scenario.search ? undefined : shard,
    stop,
    beforeComputing,
    onReplicates(computed, found): void {
      done += computed + found;
      reused += found;
      onProgress?.({ done, reused, total: Math.max(total, done) });
    },
  });
  const columns = study.records ? allRecordColumns(scenario) : undefined;
  const work = { scenario, study, journal, compute, lanes: 2 * threads, columns };
  signal?.addEventListener('abort', cancel);
  try {
    onProgress?.({ done, reused, total });
    await Promise.race([
      new Promise((resolve) => stop.signal.addEventListener('abort', resolve)),
      scenario.search ? computeSearches(work, shard) : computeSweep(work),
    ]);
    stop.signal.throwIfAborted();
  } finally {
    signal?.removeEventListener('abort', cancel);
    stop.abort();
    await scheduler.close();
  }
  if (done < total) {
    onProgress?.({ done, reused, total: done });
  }
  if (shard) {
    journal.write(finishedEntry(study, shard), true);
  }
}
