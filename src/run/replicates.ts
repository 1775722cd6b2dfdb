import { createEscalationTrials } from '../conduct/escalation/trials.ts';
import { createEvaluator, type Evaluator } from '../conduct/evaluator.ts';
import { createPlannedTrials, type PlannedTrials } from '../conduct/planned-trials.ts';
import { createRerandomiser } from '../conduct/rerandomise.ts';
import { RunError } from '../errors/run-error.ts';
import { createFitter, trueValues } from '../estimate/analysis.ts';
import { CsvChunks } from '../result/csv-chunks.ts';
import { createFold, type Replicate } from '../result/fold.ts';
import { layoutOf } from '../result/layout.ts';
import { REPLICATE_FILES, replicateWriter } from '../result/replicate-files.ts';
import type { PointPlan } from '../scenario/scenario.ts';
import { prepareSimulation } from '../sim/simulator.ts';
import type { Trial } from '../trial/trial.ts';
import { compiledFor } from './compiled.ts';
import { blockSizeOf } from './cost.ts';
import { recordWriter } from './records.ts';
import type { BlockRecords, BlockSummary, PackedLines, ReplicateBlock, SeriesHead, SettledSummary } from './series.ts';

export interface SeriesTask {
  readonly plan: PointPlan;
  readonly seed: number;
}

interface SummaryNeed {
  /** The summary of the block's first replicates, if a shorter run made them. */
  readonly earlier?: BlockSummary;
  readonly isSettled?: boolean;
}

export interface BlockTask extends SeriesTask {
  /** Names the series, among those of every run in this process. */
  readonly key: string;
  readonly head: SeriesHead;
  readonly point: number;
  readonly block: ReplicateBlock;
  /** Present if the summary is wanted. */
  readonly summary?: SummaryNeed;
  /** The columns of records.csv, if the records are wanted. */
  readonly recordColumns?: readonly string[];
}

export interface BlockWork {
  readonly summary?: BlockSummary;
  readonly settled?: SettledSummary;
  readonly records?: BlockRecords;
}

/** How the host packs lines of CSV for its journal, into bytes of their own. */
export type Compress = (bytes: Uint8Array) => Uint8Array;

export function prepareSeries({ plan, seed }: SeriesTask): SeriesHead {
  const { source } = plan;
  return {
    blockSize: blockSizeOf(plan),
    layout: layoutOf(plan),
    prepared: source.kind === 'simulated' ? prepareSimulation(source.simulation, seed) : undefined,
  };
}

function plannedTrialsOf({ plan, head, seed }: BlockTask): PlannedTrials {
  const { source, shape, evaluation, escalation } = plan;
  if (source.kind === 'simulated' && head.prepared && escalation) {
    return createEscalationTrials(escalation, { simulation: source.simulation, evaluation }, head.prepared, seed);
  }
  if (source.kind === 'simulated' && head.prepared) {
    return createPlannedTrials(source.simulation, head.prepared, seed);
  }
  if (source.kind !== 'rerandomised') {
    throw new Error('a real trial has no replicates');
  }
  const rerandomise = createRerandomiser(source.rerandomisation, seed);
  return (replicate) => ({ trial: rerandomise(replicate), parameters: shape.parameters, redraws: 0 });
}

interface Compiled {
  readonly plannedTrials: PlannedTrials;
  readonly evaluator: Evaluator;
}

function compile(task: BlockTask): Compiled {
  const { key, plan } = task;
  return compiledFor(key, () => ({
    plannedTrials: plannedTrialsOf(task),
    evaluator: createEvaluator(plan.evaluation, plan.analyses.map(createFitter), { intervals: false }),
  }));
}

/** Takes in a block's replicates one at a time. */
interface Gatherer<Item, Value> {
  add(replicate: Item): void;
  finish(): Value;
}

function gatherSummary(
  { head, point }: BlockTask,
  { earlier, isSettled }: SummaryNeed,
  compress: Compress,
): Gatherer<Replicate, BlockWork> {
  const fold = createFold(head.layout, earlier?.tally);
  // A journal is only ever added to by the build that began it, so its lines are packed.
  const lines = REPLICATE_FILES.map((_, file) => [...((earlier?.lines[file] as PackedLines | undefined) ?? [])]);
  const files = lines.map((packed) => new CsvChunks((bytes) => packed.push(compress(bytes))));
  const writeLines = point > 0 ? replicateWriter(head.layout, point, files) : undefined;
  return {
    add(replicate): void {
      fold.add(replicate);
      writeLines?.(replicate);
    },
    finish(): BlockWork {
      for (const file of files) {
        file.flush();
      }
      return isSettled ? { settled: { tally: fold.settle(), lines } } : { summary: { tally: fold.finish(), lines } };
    },
  };
}

function gatherRecords(
  { plan, point }: BlockTask,
  columns: readonly string[],
  compress: Compress,
): Gatherer<{ index: number; trial: Trial }, BlockRecords> {
  const lines: Uint8Array[] = [];
  const file = new CsvChunks((bytes) => lines.push(compress(bytes)));
  const write = recordWriter({ plan, columns, point }, file);
  return {
    add: ({ index, trial }) => write(trial, index + 1),
    finish(): BlockRecords {
      file.flush();
      return { columns, lines };
    },
  };
}

export function runBlock(task: BlockTask, compress: Compress): BlockWork {
  const { block, plan, recordColumns, seed } = task;
  const { plannedTrials, evaluator } = compile(task);
  const summary = task.summary && gatherSummary(task, task.summary, compress);
  const records = recordColumns && gatherRecords(task, recordColumns, compress);
  const firstUnsummed = block.first + (task.summary?.earlier?.tally.count ?? 0);
  for (let index = records ? block.first : firstUnsummed; index < block.first + block.count; index++) {
    try {
      const { trial, parameters, redraws, escalation, reserve } = plannedTrials(index);
      const isSummed = summary && index >= firstUnsummed;
      // Only looks can change who is enrolled, so records alone need no analysis without them.
      const replicateResult =
        isSummed || plan.evaluation.looks
          ? evaluator.evaluate(trial, { seed, replicate: index, parameters }, reserve)
          : undefined;
      records?.add({ index, trial: replicateResult?.trial ?? trial });
      if (isSummed && replicateResult) {
        const truth = plan.analyses.map((analysis) => trueValues(analysis, parameters));
        summary.add({ index, redraws, replicateResult, truth, escalation });
      }
    } catch (error) {
      if (!(error instanceof RunError)) {
        throw error;
      }
      const values = Object.entries(plan.variables).map(([name, value]) => `, ${name} = ${value}`);
      throw new RunError(`${error.message} (replicate ${index + 1}${values.join('')})`);
    }
  }
  return { ...summary?.finish(), records: records?.finish() };
}
