import { join } from 'node:path';
import type { Piscina } from 'piscina';
import type { TaskPool } from '../../run/host.ts';
import { outputOf } from '../../run/reply.ts';
import type { TaskInput, TaskName, TaskOutput } from '../../run/tasks.ts';
import { packageRoot } from '../package-root.ts';
import { explainCrash } from './crash.ts';

async function startPiscina(maxThreads: number): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  return new Piscina({
    filename: join(packageRoot, 'dist', 'worker.cjs'),
    // Options of the user's program, such as --input-type or a loader, are not for our threads.
    execArgv: [],
    minThreads: 0,
    maxThreads,
    // A thread that has compiled the model is worth keeping through the pauses between a search's rounds.
    idleTimeout: Number.POSITIVE_INFINITY,
    recordTiming: false,
  });
}

/** Threads start as tasks call for them, so a pool that is never used costs nothing. */
export function createPool(threads: number): TaskPool {
  let started: Promise<Piscina> | undefined;
  let closed = false;
  return {
    async run<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<TaskOutput<Name>> {
      started ??= startPiscina(threads);
      const piscina = await started;
      if (closed) {
        throw new Error('the pool is closed');
      }
      return outputOf(await piscina.run({ name, input }).catch(explainCrash));
    },
    async close(): Promise<void> {
      closed = true;
      const piscina = await started;
      // A reply that is already on its way finds its task gone, and piscina raises that as an error of the pool.
      await piscina?.on('error', () => {}).destroy();
    },
  };
}
