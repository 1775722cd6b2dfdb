import { createEvaluator } from '../conduct/evaluator.ts';
import { createRerandomiser } from '../conduct/rerandomise.ts';
import { RunError } from '../errors/run-error.ts';
import { createFitter, trueValues } from '../estimate/analysis.ts';
import { BoundedCache } from '../numerics/cache.ts';
import { createFold } from '../result/fold.ts';
import { layoutOf } from '../result/layout.ts';
import { REPLICATE_FILES, replicateWriter } from '../result/replicate-files.ts';
import type { PointPlan } from '../scenario/scenario.ts';
import { createSimulator, prepareSimulation } from '../sim/simulator.ts';
import { blockSizeOf } from './cost.ts';
import { recordLines } from './records.ts';
import type { BlockRecords, BlockSummary, ReplicateBlock, SeriesHead } from './series.ts';

export interface SeriesTask {
  readonly plan: PointPlan;
  readonly seed: number;
}

export interface BlockTask extends SeriesTask {
  /** Names the series, among those of every run in this process. */
  readonly key: string;
  readonly head: SeriesHead;
  readonly point: number;
  readonly block: ReplicateBlock;
  /** If the summary is wanted: with that of the block's first replicates, where an earlier run made one. */
  readonly summary?: { readonly earlier?: BlockSummary };
  /** If the records are wanted. */
  readonly recordColumns?: readonly string[];
}

export interface BlockWork {
  readonly summary?: BlockSummary;
  readonly records?: BlockRecords;
}

/** How the host packs the text of records for its journal. */
export type Compress = (text: string) => Uint8Array;

const KEPT_COMPILED = 4;
const CHUNK_CHARACTERS = 1 << 18;

export function prepareSeries({ plan, seed }: SeriesTask): SeriesHead {
  const { source } = plan;
  return {
    blockSize: blockSizeOf(plan),
    layout: layoutOf(plan),
    prepared: source.kind === 'simulated' ? prepareSimulation(source.simulation, seed) : undefined,
  };
}

type Simulate = ReturnType<typeof createSimulator>['simulate'];

function trialMaker({ plan, head, seed }: BlockTask): Simulate {
  const { source, shape } = plan;
  if (source.kind === 'simulated' && head.prepared) {
    return createSimulator(source.simulation, head.prepared, seed).simulate;
  }
  if (source.kind !== 'dealt') {
    throw new Error('a real trial has no replicates');
  }
  const dealer = createRerandomiser(source.deal, seed);
  const lost = shape.groups.map(() => 0);
  return (replicate) => ({ trial: dealer.deal(replicate), parameters: shape.parameters, redraws: 0, lost });
}

interface Compiled {
  readonly simulate: Simulate;
  readonly evaluator: ReturnType<typeof createEvaluator>;
}

/** The series that this thread has worked on last. */
const compiledSeries = new BoundedCache<Compiled>(KEPT_COMPILED);

/** What has been compiled for a large trial is large too, and gathering the result needs the room. */
export function forgetCompiled(): void {
  compiledSeries.clear();
}

function compile(task: BlockTask): Compiled {
  const { key, plan } = task;
  return compiledSeries.get(key, () => ({
    simulate: trialMaker(task),
    evaluator: createEvaluator(plan.evaluation, plan.analyses.map(createFitter), { intervals: false }),
  }));
}

/** Takes in a block's replicates one at a time. */
interface Gatherer<Value> {
  /** The first replicate that it needs. */
  readonly from: number;
  add(index: number, made: ReturnType<Simulate>): void;
  finish(): Value;
}

function gatherSummary(task: BlockTask, { evaluator }: Compiled, earlier?: BlockSummary): Gatherer<BlockSummary> {
  const { plan, head, point, block, seed } = task;
  const fold = createFold(head.layout, earlier?.tally);
  const linesOf = point > 0 ? replicateWriter(head.layout, point) : () => [];
  const lines = [...(earlier?.lines ?? REPLICATE_FILES.map(() => ''))];
  return {
    from: block.first + (earlier?.tally.count ?? 0),
    add(index, { parameters, ...made }): void {
      const replicateResult = evaluator.evaluate(made.trial, { seed, replicate: index });
      const truth = plan.analyses.map((analysis) => trueValues(analysis, parameters));
      const replicate = { index, ...made, replicateResult, truth };
      fold.add(replicate);
      for (const [file, text] of linesOf(replicate).entries()) {
        lines[file] += text;
      }
    },
    finish: () => ({ tally: fold.finish(), lines }),
  };
}

function gatherRecords(
  { plan, point, block }: BlockTask,
  columns: readonly string[],
  compress: Compress,
): Gatherer<BlockRecords> {
  const chunks: Uint8Array[] = [];
  let text = '';
  const flush = (): void => {
    chunks.push(compress(text));
    text = '';
  };
  return {
    from: block.first,
    add(index, { trial }): void {
      for (const lines of recordLines(trial, { plan, columns, point, replicate: index + 1 })) {
        text += lines;
        if (text.length >= CHUNK_CHARACTERS) {
          flush();
        }
      }
    },
    finish(): BlockRecords {
      flush();
      return { columns, chunks };
    },
  };
}

export function runBlock(task: BlockTask, compress: Compress): BlockWork {
  const { block, plan, recordColumns } = task;
  const compiled = compile(task);
  const summary = task.summary && gatherSummary(task, compiled, task.summary.earlier);
  const records = recordColumns && gatherRecords(task, recordColumns, compress);
  const gatherers = [records, summary].filter((gatherer) => gatherer !== undefined);
  const end = block.first + block.count;
  for (let index = Math.min(end, ...gatherers.map(({ from }) => from)); index < end; index++) {
    try {
      const made = compiled.simulate(index);
      for (const gatherer of gatherers) {
        if (index >= gatherer.from) {
          gatherer.add(index, made);
        }
      }
    } catch (error) {
      if (!(error instanceof RunError)) {
        throw error;
      }
      const values = Object.entries(plan.variables).map(([name, value]) => `, ${name} = ${value}`);
      throw new RunError(`${error.message} (replicate ${index + 1}${values.join('')})`);
    }
  }
  return { summary: summary?.finish(), records: records?.finish() };
}
