import type { PointPlan, Scenario } from '../scenario/scenario.ts';
import { blockSizeOf, replicateCost } from './cost.ts';
import type { BlockTask } from './replicates.ts';
import type { Scheduler } from './scheduler.ts';
import {
  type Block,
  blocksOf,
  headEntry,
  keyOf,
  recordsEntry,
  type Series,
  type SeriesHead,
  type Shard,
  summaryEntry,
} from './series.ts';
import type { Journal } from './store/journal.ts';

export interface ComputerSetting {
  readonly scenario: Scenario;
  readonly hash: string;
  readonly journal: Journal;
  readonly scheduler: Scheduler;
  /** Deals the blocks of all series out in turn, and keeps this shard's. */
  readonly shard?: Shard;
  /** Aborted when the run fails or is cancelled. */
  readonly stop: AbortController;
  /** Called before anything is computed, and not at all if the journal has everything. */
  beforeComputing(): void;
  onReplicates(computed: number, reused: number): void;
}

/** Sees to it that the journal has the first so many replicates of a series, and with `recordColumns` their records. */
export type Computer = (series: Series, replicates: number, recordColumns?: readonly string[]) => Promise<void>;

type Needs = Pick<BlockTask, 'summary' | 'recordColumns'>;

export function createComputer(setting: ComputerSetting): Computer {
  const { scenario, hash, journal, scheduler, shard, stop, onReplicates } = setting;
  const { seed } = scenario;
  let seriesBegun = 0;
  let blocksDealt = 0;

  function needsOf(series: Series, block: Block, recordColumns?: readonly string[]): Needs {
    const summary = summaryEntry(series, block);
    return {
      summary: journal.has(summary) ? undefined : { earlier: journal.readAtMost(summary) },
      recordColumns: recordColumns && !journal.has(recordsEntry(series, block)) ? recordColumns : undefined,
    };
  }

  async function prepare(plan: PointPlan, rank: number): Promise<SeriesHead> {
    const { output } = await scheduler.start('prepareSeries', { plan, seed }, { rank, cost: replicateCost(plan) });
    return output;
  }

  return async (series, replicates, recordColumns) => {
    const rank = seriesBegun++;
    let plan: PointPlan | undefined;
    let head = journal.read(headEntry(series));
    let headIsStored = head !== undefined;
    const planned = (): PointPlan => (plan ??= scenario.plan(series.variables));
    const blockSize = head?.blockSize ?? blockSizeOf(planned());
    let turn = blocksDealt;
    blocksDealt += Math.ceil(replicates / blockSize);
    const unfinished = new Set<Promise<void>>();

    // The head waits for a block, so that a run that fails at once leaves no journal.
    function storeHead(value: SeriesHead): void {
      if (!headIsStored) journal.write(headEntry(series), value);
      headIsStored = true;
    }

    for (const block of blocksOf(blockSize, replicates)) {
      if (shard && turn++ % shard.of !== shard.index - 1) continue;
      const needs = needsOf(series, block, recordColumns);
      if (head && !needs.summary && !needs.recordColumns) {
        storeHead(head);
        onReplicates(0, block.count);
        continue;
      }
      setting.beforeComputing();
      head ??= await prepare(planned(), rank);
      const task = {
        key: `${hash} ${keyOf(series)}`,
        plan: planned(),
        seed,
        head,
        point: series.point,
        block,
        ...needs,
      };
      const { output } = await scheduler.start('runBlock', task, {
        rank,
        cost: block.count * replicateCost(task.plan),
      });
      const stored = output.then(({ summary, records }) => {
        stop.signal.throwIfAborted();
        storeHead(task.head);
        if (summary) journal.write(summaryEntry(series, block), summary);
        if (records) journal.write(recordsEntry(series, block), records);
        const reused = needs.summary?.earlier?.tally.count ?? 0;
        onReplicates(block.count - reused, reused);
        unfinished.delete(stored);
      });
      unfinished.add(stored);
      stored.catch((error) => stop.abort(error));
    }
    await Promise.all(unfinished);
  };
}
