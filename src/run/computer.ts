import type { PointPlan, Scenario } from '../scenario/scenario.ts';
import { isSummarised } from './collect.ts';
import { blockSizeOf, replicateCost } from './cost.ts';
import type { Journal } from './journal.ts';
import type { BlockTask, BlockWork } from './replicates.ts';
import type { Scheduler } from './scheduler.ts';
import {
  blocksOf,
  headEntry,
  keyOf,
  type ReplicateBlock,
  recordsEntry,
  type Series,
  type Shard,
  settledEntry,
  summaryEntry,
} from './series.ts';

export interface ComputerSetting {
  readonly scenario: Scenario;
  readonly hash: string;
  readonly journal: Journal;
  readonly scheduler: Scheduler;
  /** The blocks of all series go to the shards in turn, and only this shard's are computed. */
  readonly shard?: Shard;
  /** This is aborted when the run fails or is cancelled. */
  readonly stop: AbortController;
  /** Called before anything is computed, and not at all if the journal has everything. */
  beforeComputing?(): void;
  onReplicates(computed: number, reused: number): void;
}

export interface Demand {
  readonly replicates: number;
  /** The columns of records.csv, if the records are wanted. */
  readonly recordColumns?: readonly string[];
  /** How many of the replicates this run has already asked for, which are not progress a second time. */
  readonly counted?: number;
  /** Whether a series of one block is stored as a `SettledSummary`. */
  readonly mayBeSettled?: boolean;
}

/** Sees to it that the journal has the first so many replicates of a series. */
export type Computer = (series: Series, demand: Demand) => Promise<void>;

type Needs = Pick<BlockTask, 'summary' | 'recordColumns'>;

function needsOf(journal: Journal, series: Series, block: ReplicateBlock, demand: Demand): Needs {
  const { replicates, recordColumns, mayBeSettled = false } = demand;
  return {
    summary: isSummarised(journal, series, block, replicates)
      ? undefined
      : {
          earlier: journal.readAtMost(summaryEntry(series, block)),
          isSettled: mayBeSettled && block.count === replicates,
        },
    recordColumns: recordColumns && !journal.has(recordsEntry(series, block)) ? recordColumns : undefined,
  };
}

function store(journal: Journal, series: Series, { head, block }: BlockTask, work: BlockWork): void {
  const { summary, settled, records } = work;
  // The head waits for a block, so that a run that fails at once leaves no journal.
  if (!journal.has(headEntry(series))) {
    journal.write(headEntry(series), head);
  }
  if (summary) {
    journal.write(summaryEntry(series, block), summary);
  }
  if (settled) {
    journal.write(settledEntry(series, block.count), settled);
  }
  if (records) {
    journal.write(recordsEntry(series, block), records);
  }
}

export function createComputer(setting: ComputerSetting): Computer {
  const { scenario, hash, journal, scheduler, shard, stop } = setting;
  const { seed } = scenario;
  let seriesBegun = 0;
  let blocksAssigned = 0;

  return async (series, demand) => {
    const { replicates, counted = 0 } = demand;
    const rank = seriesBegun++;
    const storedHead = journal.read(headEntry(series));
    let head = storedHead;
    let plan: PointPlan | undefined;
    const planned = (): PointPlan => (plan ??= scenario.plan(series.variables));
    const blockSize = storedHead?.blockSize ?? blockSizeOf(planned());
    let turn = blocksAssigned;
    blocksAssigned += Math.ceil(replicates / blockSize);
    const unfinished = new Set<Promise<void>>();
    const report = ({ first, count }: ReplicateBlock, computed: number): void =>
      setting.onReplicates(computed, Math.max(0, first + count - Math.max(first, counted) - computed));

    for (const block of blocksOf(blockSize, replicates)) {
      if (shard && turn++ % shard.of !== shard.index - 1) {
        continue;
      }
      const needs = needsOf(journal, series, block, demand);
      if (storedHead && !needs.summary && !needs.recordColumns) {
        report(block, 0);
        continue;
      }
      setting.beforeComputing?.();
      const shared = { plan: planned(), seed };
      const cost = replicateCost(shared.plan);
      head ??= await (await scheduler.start('prepareSeries', shared, { rank, cost })).output;
      const task = { key: `${hash} ${keyOf(series)}`, ...shared, head, point: series.point, block, ...needs };
      const { output } = await scheduler.start('runBlock', task, { rank, cost: block.count * cost });
      const stored = output.then((work) => {
        stop.signal.throwIfAborted();
        store(journal, series, task, work);
        report(block, block.count - (needs.summary?.earlier?.tally.count ?? 0));
        unfinished.delete(stored);
      });
      unfinished.add(stored);
      stored.catch((error) => stop.abort(error));
    }
    await Promise.all(unfinished);
  };
}
