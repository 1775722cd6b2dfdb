import type { Shareable } from '../../estimate/nonlinear/likelihood/thread-pool.ts';

/** The slots of the integers through which a thread pool's threads take turns. */
export const Control = {
  /** Counts the evaluations. Idle threads wait for it to change. */
  round: 0,
  /** Which of the likelihoods that were sent is being evaluated. */
  likelihood: 1,
  chunks: 2,
  /** The chunks that nobody has taken. Whoever lowers it from above zero has taken one. */
  untaken: 3,
  done: 4,
  /** Set by a thread whose chunk threw. */
  failed: 5,
  length: 6,
} as const;

export function evaluateChunk(likelihood: Shareable, chunk: number, chunks: number): void {
  const { clusterCount } = likelihood;
  likelihood.evaluateClusters(
    Math.floor((chunk * clusterCount) / chunks),
    Math.floor(((chunk + 1) * clusterCount) / chunks),
  );
}

/** Evaluates chunks until all are taken. The round cannot end while one is held, so only then is the likelihood read. */
export function takeChunks(controlBlock: Int32Array, current: () => Shareable): void {
  for (
    let left = Atomics.sub(controlBlock, Control.untaken, 1);
    left > 0;
    left = Atomics.sub(controlBlock, Control.untaken, 1)
  ) {
    const chunks = Atomics.load(controlBlock, Control.chunks);
    try {
      evaluateChunk(current(), left - 1, chunks);
    } catch {
      Atomics.store(controlBlock, Control.failed, 1);
    }
    if (Atomics.add(controlBlock, Control.done, 1) + 1 === chunks) {
      Atomics.notify(controlBlock, Control.done);
    }
  }
}
