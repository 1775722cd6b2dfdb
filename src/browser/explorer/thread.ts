import { RunError } from '../../errors/run-error.ts';
import type { TaskPool } from '../../run/host.ts';
import { outputOf, type Reply } from '../../run/reply.ts';
import type { JobInput, JobName, JobOutput } from './jobs.ts';

/** What a job is rejected with when a later change has made it needless. */
export const OUTDATED = new Error('the controls have changed');

interface Waiting {
  resolve(reply: Reply<unknown>): void;
  reject(error: Error): void;
}

/** A web worker, which answers its jobs in order. */
export class Thread {
  private worker: Worker | undefined;
  private waiting: Waiting[] = [];

  constructor(private readonly script: string) {}

  /** Starts the worker, unless it runs. Its first job does so too. */
  start(): Worker {
    if (!this.worker) {
      this.worker = new Worker(this.script);
      this.worker.onmessage = ({ data }) => this.waiting.shift()?.resolve(data);
      this.worker.onerror = ({ message }) => this.rejectAll(new RunError(message ?? 'this browser started no worker'));
    }
    return this.worker;
  }

  private rejectAll(error: Error): void {
    for (const { reject } of this.waiting.splice(0)) {
      reject(error);
    }
  }

  async run<Name extends JobName>(name: Name, input: JobInput<Name>): Promise<JobOutput<Name>> {
    this.start().postMessage({ name, input });
    const reply = await new Promise<Reply<unknown>>((resolve, reject) => this.waiting.push({ resolve, reject }));
    return outputOf(reply) as JobOutput<Name>;
  }

  /** Ends a job wherever it is, which takes a new worker. An idle worker stays, with its code warm. */
  cancel(): void {
    if (this.worker && this.waiting.length > 0) {
      this.worker.onmessage = null;
      this.worker.terminate();
      this.rejectAll(OUTDATED);
      this.worker = undefined;
    }
  }
}

/** A pool of the first `count` of the threads that `threadAt` gives, which outlast it. */
export function createPool(count: number, threadAt: (index: number) => Thread): TaskPool {
  const idle: Thread[] = [];
  const busy = new Set<Thread>();
  const queue: (() => void)[] = [];
  let isClosed = false;
  return {
    async run(name, input) {
      while (busy.size === count && !isClosed) {
        await new Promise<void>((resume) => queue.push(resume));
      }
      if (isClosed) {
        throw OUTDATED;
      }
      const thread = idle.pop() ?? threadAt(busy.size);
      busy.add(thread);
      try {
        return (await thread.run(name as JobName, input as never)) as never;
      } finally {
        busy.delete(thread);
        idle.push(thread);
        queue.shift()?.();
      }
    },
    async close(): Promise<void> {
      isClosed = true;
      for (const thread of busy) {
        thread.cancel();
        thread.start();
      }
      for (const resume of queue.splice(0)) {
        resume();
      }
    },
  };
}
