import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { outputOf } from '../../run/reply.ts';
import { packageRoot } from '../package-root.ts';
import { type Claim, endClaim } from '../store/folder.ts';
import { isHeld, keepAlive } from '../store/lock.ts';
import { explainCrash } from './crash.ts';
import type { Message } from './supervised.ts';

/** A thread stops between two instructions of JavaScript, but not within a call such as one large sort. */
const PATIENCE_MS = 2000;

export interface Supervision<Event> {
  readonly signal: AbortSignal;
  /** By default the thread has Node's options of this one, such as those for a profile. */
  readonly execArgv?: string[];
  onEvent(event: Event): void;
  /** Called when the job has been stopped, while its folder is still locked. */
  onStopped?(claim: Claim): Promise<void>;
}

/**
 * Does a job on a thread of its own, whose entry in dist/ calls `serve`. Computing never yields, so only another thread
 * can hear a signal, stop the job wherever it is, and keep its lock from lapsing. Rejects with the signal's reason.
 */
export async function supervise<Event, Output>(
  entry: string,
  job: unknown,
  { signal, execArgv, onEvent, onStopped }: Supervision<Event>,
): Promise<Output> {
  signal.throwIfAborted();
  const worker = new Worker(join(packageRoot, 'dist', entry), { workerData: job, execArgv });
  const held: { claim?: Claim; stopHeartbeat?(): void; stopListening?(): void } = {};
  const replied = new Promise<Output>((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    held.stopListening = () => signal.removeEventListener('abort', abort);
    const receive = async (message: Message<Event, Output>): Promise<void> => {
      if (message.kind === 'claim') {
        [held.claim, held.stopHeartbeat] = [message.claim, keepAlive(message.claim.lock)];
      } else if (signal.aborted) {
        return;
      } else if (message.kind === 'event') {
        onEvent(message.event);
      } else {
        resolve(outputOf(message.reply));
      }
    };
    worker.on('message', (message) => receive(message).catch(reject)).on('error', reject);
  });
  try {
    return await replied.catch(explainCrash);
  } finally {
    held.stopListening?.();
    await Promise.race([worker.terminate(), sleep(PATIENCE_MS, undefined, { ref: false })]);
    held.stopHeartbeat?.();
    try {
      if (held.claim && isHeld(held.claim.lock)) {
        await onStopped?.(held.claim);
      }
    } finally {
      if (held.claim) {
        endClaim(held.claim);
      }
    }
  }
}
