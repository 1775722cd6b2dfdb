import { RunError } from '../../../errors/run-error.ts';
import { neededNodes } from '../../ir/dependence.ts';
import { At } from '../code/layout.ts';
import { compileVectorLoop, type VectorLoop } from '../code/vector.ts';
import { VECTOR_BYTES } from '../code/vector-emitter.ts';
import type { Failure, SubjectJob } from '../kernel.ts';
import type { Integrator, Stepper } from '../solvers/integrator.ts';
import type { System } from '../system/system.ts';
import type { Timeline } from '../timeline.ts';
import { EventLoop } from './event-loop.ts';
import { failureOf } from './frame.ts';
import type { OdeSolver } from './ode-solver.ts';

const PAGE_BYTES = 65_536;

/**
 * The sizes of a step's formula up to which two pairs of subjects, or one pair, share a vector loop. A small formula
 * leaves the processor waiting, and a second pair fills the gaps; a large one has work enough of its own.
 */
const MOST_NODES = { forTwoPairs: 1650, forOnePair: 2_000_000 };

/** Memory is reserved before any step's formula is built, so the formula's size is foretold from the frame's. */
const EXPECTED_NODES = { least: 60_000, perPlace: 300 };

interface Lane {
  readonly events: EventLoop;
  readonly ode: OdeSolver;
  /** Where the subject's frame is in the WebAssembly memory. */
  readonly address: number;
  /** The index of the job that the lane is solving. */
  job: number;
}

/** The subjects that are waiting for one method. */
interface Queue {
  readonly waiting: Lane[];
  readonly stepper: Stepper;
  readonly scratchAt: number;
  /** How many subjects its loop takes. It is 1, with no loop, if a step is too large for WebAssembly. */
  width: number;
  loop: VectorLoop | undefined;
}

function allocate(pages: number): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: pages, maximum: pages });
  } catch (cause) {
    const advice = 'under a limit on virtual memory (ulimit -v), set NODE_OPTIONS=--disable-wasm-trap-handler';
    throw new RunError(`the solver could not reserve its memory; ${advice}`, { cause });
  }
}

export type JobFailure = Failure & { readonly job: number };

/**
 * Solves several subjects at a time. Each has its own frame, clock and step size. The vector loop runs until one of
 * them needs attention; its event loop then takes it to its next segment, or puts the next subject in its place.
 */
export class Lanes {
  private readonly memory: WebAssembly.Memory;
  /** The largest formula for which each method's loop has scratch memory. Pages that are never touched cost nothing. */
  private readonly mostNodes: number;
  private readonly lanes: readonly Lane[];
  private readonly explicit: Queue;
  private readonly stiff: Queue;
  private idle: Lane[] = [];
  private failure: JobFailure | undefined;

  /** `width` is 2 or 4: the most subjects that one loop takes. */
  constructor(
    system: System,
    private readonly integrator: Integrator,
    width: number,
  ) {
    // With this many subjects in flight, one of the two methods can always fill its lanes.
    const inFlight = 2 * width - 1;
    const frameBytes = 8 * system.frameSize;
    const expected = Math.max(EXPECTED_NODES.least, EXPECTED_NODES.perPlace * system.frameSize);
    this.mostNodes = Math.min(expected, MOST_NODES.forOnePair);
    const scratchBytes = 2 * VECTOR_BYTES * this.mostNodes;
    const pages = Math.ceil((2 * scratchBytes + inFlight * frameBytes) / PAGE_BYTES);
    this.memory = allocate(pages);
    this.explicit = { waiting: [], stepper: integrator.explicit, scratchAt: 0, width, loop: undefined };
    this.stiff = { waiting: [], stepper: integrator.stiff, scratchAt: scratchBytes, width, loop: undefined };
    this.lanes = Array.from({ length: inFlight }, (_, lane) => {
      const address = 2 * scratchBytes + lane * frameBytes;
      const events = new EventLoop(system, new Float64Array(this.memory.buffer, address, system.frameSize));
      const ode = events.subject.ode as OdeSolver;
      ode.takeVectorSteps = () => {
        const loop = this.loopOf(ode.isStiff ? this.stiff : this.explicit);
        loop?.(address, address, address, address);
        return loop !== undefined;
      };
      return { events, ode, address, job: 0 };
    });
  }

  /** Solves the jobs from `from` up to `to`. Returns the failure of the first job that has one. */
  solve(jobs: readonly SubjectJob<Timeline>[], from: number, to: number): JobFailure | undefined {
    const { explicit, stiff } = this;
    this.idle = [...this.lanes];
    this.failure = undefined;
    explicit.waiting.length = stiff.waiting.length = 0;
    for (let next = from; ; ) {
      const queue = stiff.waiting.length > explicit.waiting.length ? stiff : explicit;
      if (queue.waiting.length < queue.width && next < to && !this.failure) {
        const lane = this.idle.pop() as Lane;
        lane.job = next;
        this.attend(lane, jobs[next++])?.waiting.push(lane);
      } else if (queue.waiting.length > 0) {
        this.step(queue);
      } else {
        return this.failure;
      }
    }
  }

  private step(queue: Queue): void {
    const { waiting } = queue;
    const loop = this.loopOf(queue);
    const count = Math.min(waiting.length, queue.width);
    // A lane with no subject repeats the last, and writes the same numbers over it.
    const address = (lane: number): number => waiting[Math.min(lane, count - 1)].address;
    if (loop) {
      loop(address(0), address(1), address(2), address(3));
    } else {
      waiting[0].ode.takeSteps();
    }
    for (let position = count - 1; position >= 0; position--) {
      const lane = waiting[position];
      const next = lane.events.subject.frame[At.done] === 0 ? queue : this.attend(lane);
      if (next !== queue) {
        waiting.splice(position, 1);
        next?.waiting.push(lane);
      }
    }
  }

  /**
   * Starts a job, or else goes on from where the vector loop stopped. Returns the queue of the method that the subject
   * needs next. If it needs none, it has finished or failed, and its lane is freed.
   */
  private attend(lane: Lane, job?: SubjectJob<Timeline>): Queue | undefined {
    const { events, ode } = lane;
    try {
      let isPaused = job ? events.start(job) : !ode.review() || events.resume();
      // Forcing terms are worked out in JavaScript for each step, so such segments cannot run in the vector loop.
      for (; isPaused && events.subject.forcing?.isActive; isPaused = events.resume()) {
        ode.integrate();
      }
      if (isPaused) {
        return ode.isStiff ? this.stiff : this.explicit;
      }
    } catch (thrown) {
      const failure = failureOf(thrown);
      if (!this.failure || lane.job < this.failure.job) {
        this.failure = { ...failure, job: lane.job };
      }
    }
    this.idle.push(lane);
    return undefined;
  }

  /** Compiles the queue's loop when it is first needed. */
  private loopOf(queue: Queue): VectorLoop | undefined {
    if (queue.loop || queue.width === 1) {
      return queue.loop;
    }
    const { graph } = this.integrator.problem.layout.g;
    const assignments = queue.stepper.assignments();
    const roots = assignments.map(({ node }) => node);
    const size = neededNodes(graph, roots).length;
    queue.width = size > this.mostNodes ? 1 : size > MOST_NODES.forTwoPairs ? 2 : queue.width;
    if (queue.width > 1) {
      queue.loop = compileVectorLoop(graph, assignments, queue.width / 2, this.memory, queue.scratchAt);
    }
    return queue.loop;
  }
}
