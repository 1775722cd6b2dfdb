import type { RunHost } from '../host.ts';
import { createScheduler, type Scheduler } from '../scheduler.ts';
import type { TaskInput, TaskOutput } from '../tasks.ts';
import type { DrawsTask } from './work.ts';

type DrawingTask = 'refitResamples' | 'evaluateLikelihoods';

/** A task of about this many milliseconds outweighs sending it to a thread, and is little to lose to an interruption. */
const TASK_MS = 100;

/** The draws of one analysis, as a checkpoint keeps them. */
export interface DrawLog {
  /** By the draw's number, with gaps for those that are still to be made. */
  readonly made: unknown[];
  /** Saves them if that is due, and shows the progress. */
  advance(done: number, total: number): void;
}

/** Tells apart what the fits of this process compile. */
let drawersMade = 0;

/** Has the threads make the draws that the log lacks. Timing decides how they are shared out, and changes none of them. */
export class Drawer {
  private readonly key = `draws ${drawersMade++}`;
  private readonly scheduler: Scheduler;
  private done: number;

  /** How many milliseconds a draw takes. Until one is timed, a task has a single draw. */
  private cost = TASK_MS;

  /** `total` is how many draws there will probably be, and `guess` how many milliseconds each may take. */
  constructor(
    host: RunHost,
    private readonly threads: number,
    private readonly log: DrawLog,
    private readonly total: number,
    guess: number,
  ) {
    this.done = log.made.filter((draw) => draw !== undefined).length;
    this.scheduler = createScheduler(host, threads, (total - this.done) * guess, false);
  }

  /** The results of the draws from `first` up to `end`. */
  async make<Name extends DrawingTask>(
    name: Name,
    [first, end]: readonly [number, number],
    inputOf: (task: DrawsTask) => TaskInput<Name>,
  ): Promise<TaskOutput<Name>> {
    const { key, log, threads } = this;
    const lacking = Array.from({ length: end - first }, (_, at) => first + at).filter(
      (at) => log.made[at] === undefined,
    );
    const work = async (): Promise<void> => {
      while (lacking.length > 0) {
        const draws = lacking.splice(0, Math.ceil(Math.min(TASK_MS / this.cost, lacking.length / threads)));
        const order = { rank: 0, cost: draws.length * this.cost };
        const { output } = await this.scheduler.start(name, inputOf({ key, draws }), order);
        const began = performance.now();
        for (const [at, result] of (await output).entries()) {
          log.made[draws[at]] = result;
        }
        this.cost = (performance.now() - began) / draws.length;
        this.done += draws.length;
        log.advance(this.done, Math.max(this.total, end));
      }
    };
    await Promise.all(Array.from({ length: threads }, work));
    return log.made.slice(first, end) as TaskOutput<Name>;
  }

  close(): Promise<void> {
    return this.scheduler.close();
  }
}
