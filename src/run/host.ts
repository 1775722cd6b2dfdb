import type { Perform } from './tasks.ts';

/** Other threads, on which tasks can run. */
export interface TaskPool {
  readonly run: Perform;
  /** Ends the threads at once. Unfinished tasks are rejected. */
  close(): Promise<void>;
}

/** What a run needs of the place where it runs, besides its journal. */
export interface RunHost {
  /** Does a task on the calling thread. */
  readonly perform: Perform;
  /** A host without this does every task on the calling thread. */
  createPool?(threads: number): TaskPool;
  /** How many bytes the run's threads may use between them. */
  memoryAllowed(): number;
  /** Resolves once the event loop has had a turn, in which it can handle signals, timers and messages. */
  nextTurn(): Promise<void>;
}
