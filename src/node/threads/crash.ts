import { RunError } from '../../errors/run-error.ts';

/** Puts a thread's want of memory into plain words, and passes any other error on. */
export function explainCrash(error: unknown): never {
  if ((error as NodeJS.ErrnoException | undefined)?.code !== 'ERR_WORKER_OUT_OF_MEMORY') {
    throw error;
  }
  throw new RunError(
    'this needs more memory than Node allows; NODE_OPTIONS=--max-old-space-size=MEGABYTES raises its limit',
  );
}
