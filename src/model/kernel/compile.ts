import { BoundedCache, contentKey } from '../../numerics/cache.ts';
import type { Model, Route } from '../ir/model.ts';
import { createSolver, type Solver } from './event-loop/solver.ts';
import type { Kernel, KernelRequest } from './kernel.ts';
import { findScope } from './system/scope.ts';
import { compileSystem } from './system/system.ts';
import type { Timeline } from './timeline.ts';
import { buildTimeline } from './timeline-builder.ts';

/** The points of a sweep mostly ask for the same kernels, and code that has been optimised is worth keeping. */
const recentKernels = new BoundedCache<Kernel<Timeline>>(32);

/** The one kernel of the simulator and of every estimator. Its code is generated when it is first needed. */
export function compileKernel(model: Model, request: KernelRequest): Kernel {
  return recentKernels.get(contentKey([model, request]), () => createKernel(model, request));
}

function createKernel(model: Model, request: KernelRequest): Kernel<Timeline> {
  const scope = findScope(model, request);
  const hasVaryingFraction = (route: Route): boolean =>
    route.action === 'dose' && model.graph[route.fraction].op !== 'constant';
  const rules = {
    scope,
    channelSizes: request.channels.map((nodes) => nodes.length),
    clearingAdms: new Set(model.routes.filter(({ action }) => action !== 'dose').map(({ adm }) => adm)),
    scaledAdms: new Set(model.routes.filter(hasVaryingFraction).map(({ adm }) => adm)),
  };
  const solvers = new Map<string, Solver>();
  let usual: Solver | undefined;
  const solverFor = ({ interpolated, shortensInfusions }: Timeline): Solver => {
    const isUsual = interpolated.length === 0 && !shortensInfusions;
    if (isUsual && usual) {
      return usual;
    }
    const key = `${interpolated} ${shortensInfusions}`;
    const solver =
      solvers.get(key) ??
      createSolver(compileSystem(model, request, scope, { interpolated, shortensInfusions }), request.path);
    solvers.set(key, solver);
    if (isUsual) {
      usual = solver;
    }
    return solver;
  };
  const m = request.order > 0 ? request.directions.length : 0;

  return {
    width: 1 + m + (request.order > 1 ? (m * (m + 1)) / 2 : 0),
    prepare: (schedule) => buildTimeline(schedule, rules),
    isStepwise: (timeline) => solverFor(timeline).isStepwise,
    solve: (job) => solverFor(job.timeline).solve(job),
    solveAll(jobs) {
      for (let from = 0, to = 0; from < jobs.length; from = to) {
        const { timeline } = jobs[from];
        const solver = solverFor(timeline);
        while (to < jobs.length && (jobs[to].timeline === timeline || solverFor(jobs[to].timeline) === solver)) {
          to++;
        }
        const failure = solver.solveRange(jobs, from, to);
        if (failure) {
          return failure;
        }
      }
      return undefined;
    },
  };
}
