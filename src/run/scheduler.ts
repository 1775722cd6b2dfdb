import type { RunHost } from './host.ts';
import type { TaskInput, TaskName, TaskOutput } from './tasks.ts';

/** A thread pays for its start, and for warming up its code, only with about this much work to do. */
const WORK_PER_THREAD_MS = 400;
/** A task longer than this would hold up the thread that writes the journal and keeps the lock alive. */
const LONGEST_INLINE_MS = 1500;

export interface Order {
  /** The task of lowest rank goes first, so that threads stay with one design point for as long as it has work. */
  readonly rank: number;
  /** Roughly how many milliseconds the task will take. */
  readonly cost: number;
}

/** Decides where and when tasks run, which never changes what they give. */
export interface Scheduler {
  /** Resolves when the task has started, so that a caller who waits never gets far ahead of the threads. */
  start<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    order: Order,
  ): Promise<{ readonly output: Promise<TaskOutput<Name>> }>;
  /** Ends the threads. No task starts after this. */
  close(): Promise<void>;
}

/**
 * A small job stays on this thread, unless it is `cancellable`: a task can be cut short only from another thread. A job
 * spreads to more threads as it is expected, or turns out, to be larger.
 */
export function createScheduler(host: RunHost, threads: number, expectedMs: number, cancellable: boolean): Scheduler {
  const pool = host.createPool?.(threads);
  const waiting: { readonly rank: number; admit(): void }[] = [];
  let began: number | undefined;
  let running = 0;
  let closed = false;
  let ranHere = false;

  function usefulThreads(): number {
    began ??= performance.now();
    // Time that has passed counts for half: a job that was expected to be short may be all but done.
    const work = Math.max(expectedMs, (performance.now() - began) / 2);
    return Math.max(1, Math.min(threads, Math.floor(work / WORK_PER_THREAD_MS)));
  }

  function admitWaiting(): void {
    const useful = usefulThreads();
    // With every thread in use, each has a second task queued, for when this thread is busy.
    const room = useful > 1 && useful === threads ? 2 * threads : useful;
    waiting.sort((a, b) => a.rank - b.rank);
    for (; !closed && running < room && waiting.length > 0; running++) {
      waiting.shift()?.admit();
    }
  }

  async function run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    cost: number,
  ): Promise<TaskOutput<Name>> {
    try {
      const needsThread = cancellable || usefulThreads() > 1 || cost > LONGEST_INLINE_MS;
      if (pool && needsThread) {
        return await pool.run(name, input);
      }
      ranHere = true;
      await host.nextTurn();
      return await host.perform(name, input);
    } finally {
      running--;
      // Whoever waited for this task gets to ask for the next before the room is given away.
      host.nextTurn().then(admitWaiting);
    }
  }

  return {
    async start(name, input, { rank, cost }) {
      await new Promise<void>((admit) => {
        waiting.push({ rank, admit });
        queueMicrotask(admitWaiting);
      });
      return { output: run(name, input, cost) };
    },
    async close(): Promise<void> {
      closed = true;
      if (ranHere) {
        await host.perform('forgetCompiled', null);
      }
      await pool?.close();
    },
  };
}

/** Does `work` on the items in order, so many at a time. */
export async function inLanes<Item>(
  items: readonly Item[],
  lanes: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < items.length) {
      await work(items[next++]);
    }
  };
  await Promise.all(Array.from({ length: Math.min(lanes, items.length) }, lane));
}
