import type { Failure, KernelRequest, SubjectJob } from '../kernel.ts';
import type { Integrator } from '../solvers/integrator.ts';
import type { System } from '../system/system.ts';
import type { Timeline } from '../timeline.ts';
import { EventLoop } from './event-loop.ts';
import { failureOf } from './frame.ts';
import { type JobFailure, Lanes } from './lanes.ts';

type Job = SubjectJob<Timeline>;

/** Solves the jobs of one compiled system. */
export interface Solver {
  readonly isStepwise: boolean;
  solve(job: Job): Failure | undefined;
  solveRange(jobs: readonly Job[], from: number, to: number): JobFailure | undefined;
}

/**
 * Vectors serve every model that is solved step by step, except those with delays, whose past is fetched for each step.
 * They do so even for a lone subject: the back ends' `exp` and `log` differ in the last digit, and a subject's numbers
 * must not depend on how many others are solved with it.
 */
export function createSolver(system: System, path: KernelRequest['path']): Solver {
  const { integrator, equations } = system;
  const vectors = integrator && equations.delays.length === 0 && path !== 'explicit' && path !== 'stiff';
  return vectors ? createVectorSolver(system, integrator) : createScalarSolver(system);
}

function createVectorSolver(system: System, integrator: Integrator): Solver {
  let narrow: Lanes | undefined;
  let wide: Lanes | undefined;
  const solveRange = (jobs: readonly Job[], from: number, to: number): JobFailure | undefined => {
    if (to - from > 2) {
      wide ??= new Lanes(system, integrator, 4);
      return wide.solve(jobs, from, to);
    }
    narrow ??= new Lanes(system, integrator, 2);
    return narrow.solve(jobs, from, to);
  };
  return { isStepwise: true, solveRange, solve: (job) => solveRange([job], 0, 1) };
}

function createScalarSolver(system: System): Solver {
  const loop = new EventLoop(system);
  return {
    isStepwise: system.integrator !== undefined,
    solve: (job) => solveAlone(loop, job),
    solveRange(jobs, from, to) {
      for (let job = from; job < to; job++) {
        const failure = solveAlone(loop, jobs[job]);
        if (failure) {
          return { ...failure, job };
        }
      }
      return undefined;
    },
  };
}

function solveAlone(loop: EventLoop, job: Job): Failure | undefined {
  try {
    for (let isPaused = loop.start(job); isPaused; isPaused = loop.resume()) {
      loop.subject.ode?.integrate();
    }
    return undefined;
  } catch (thrown) {
    return failureOf(thrown);
  }
}
