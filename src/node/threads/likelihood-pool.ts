import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { RunError } from '../../errors/run-error.ts';
import type { Shareable, ThreadPool } from '../../estimate/nonlinear/likelihood/thread-pool.ts';
import { remembered } from '../../numerics/cache.ts';
import { packageRoot } from '../package-root.ts';
import { Control, evaluateChunk, takeChunks } from './control-block.ts';

/** Threads cost about this many milliseconds to start, so a likelihood has to take as long before it gets them. */
const WORTH_THREADS = 200;
/** An evaluation shorter than this many milliseconds is over before another thread wakes. */
const WORTH_WAKING = 0.5;
const CHUNKS_PER_THREAD = 8;
/** In milliseconds. Only a thread that has died, for want of memory, takes so long over one chunk. */
const LONGEST_CHUNK = 600_000;

interface Usage {
  spent: number;
  rounds: number;
  /** The likelihood's number among those that have been sent to the threads. */
  index?: number;
}

/**
 * Spreads the clusters of a fit's likelihoods over threads, which meet in shared memory: a fit is synchronous, and cannot
 * wait for messages. Timing decides who evaluates a cluster, and has no bearing on the result.
 */
export function createLikelihoodPool(
  threads: number,
  patience: number = WORTH_THREADS,
): ThreadPool & { close(): Promise<void> } {
  const controlBlock = new Int32Array(new SharedArrayBuffer(Control.length * Int32Array.BYTES_PER_ELEMENT));
  const usages = new WeakMap<Shareable, Usage>();
  const workers: Worker[] = [];
  let sent = 0;
  let crash: unknown;

  const send = (likelihood: Shareable): number => {
    while (workers.length < threads - 1) {
      const worker = new Worker(join(packageRoot, 'dist', 'likelihood.cjs'), { workerData: controlBlock });
      workers.push(worker.on('error', (error) => (crash ??= error)));
    }
    const description = likelihood.describe();
    for (const worker of workers) {
      worker.postMessage(description);
    }
    return sent++;
  };

  return {
    share(likelihood: Shareable): void {
      const usage = remembered(usages, likelihood, () => ({ spent: 0, rounds: 0 }));
      const chunks = Math.min(likelihood.clusterCount, threads * CHUNKS_PER_THREAD);
      const allowed = Math.max(patience, ++usage.rounds * WORTH_WAKING);
      for (let chunk = 0; chunk < chunks && usage.index === undefined; chunk++) {
        const started = performance.now();
        evaluateChunk(likelihood, chunk, chunks);
        usage.spent += performance.now() - started;
        if (usage.spent >= allowed) {
          usage.index = send(likelihood);
        }
      }
      if (usage.index !== undefined) {
        runRound(controlBlock, likelihood, usage.index, chunks);
      }
    },
    async close(): Promise<void> {
      await Promise.all(workers.map((worker) => worker.terminate()));
      if (crash) {
        throw crash;
      }
    },
  };
}

function runRound(controlBlock: Int32Array, likelihood: Shareable, index: number, chunks: number): void {
  Atomics.store(controlBlock, Control.likelihood, index);
  Atomics.store(controlBlock, Control.chunks, chunks);
  Atomics.store(controlBlock, Control.done, 0);
  Atomics.store(controlBlock, Control.untaken, chunks);
  Atomics.add(controlBlock, Control.round, 1);
  Atomics.notify(controlBlock, Control.round);
  takeChunks(controlBlock, () => likelihood);
  for (
    let done = Atomics.load(controlBlock, Control.done);
    done < chunks;
    done = Atomics.load(controlBlock, Control.done)
  ) {
    const hasTimedOut = Atomics.wait(controlBlock, Control.done, done, LONGEST_CHUNK) === 'timed-out';
    if (hasTimedOut && Atomics.load(controlBlock, Control.done) === done) {
      throw new RunError('a thread of the fit stopped answering, perhaps for want of memory; try fewer --threads');
    }
  }
  // Doing it again here throws the error where it can be reported.
  if (Atomics.exchange(controlBlock, Control.failed, 0)) {
    likelihood.evaluateClusters(0, likelihood.clusterCount);
  }
}
