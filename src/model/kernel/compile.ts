import type { Model } from '../ir/model.ts';
import type { Failure, Kernel, KernelRequest, SubjectJob } from './kernel.ts';
import { findScope } from './system/scope.ts';
import { compileSystem } from './system/system.ts';
import { buildTimeline, type Timeline } from './timeline.ts';
import { integrate } from './walk/integrate.ts';
import { Halt, Run } from './walk/run.ts';
import { arrive } from './walk/travel.ts';
import { begin, walk } from './walk/walk.ts';

/** The points of a sweep mostly ask for the same kernels, and code that has been optimised is worth keeping. */
const MOST_KEPT = 64;

const kept = new Map<string, Kernel<Timeline>>();

/** The one kernel of the simulator and of every estimator. Its code is generated when it is first needed. */
export function compileKernel(model: Model, request: KernelRequest): Kernel {
  const key = JSON.stringify([model, request], (_, value) => (typeof value === 'number' ? `${value}` : value));
  const kernel = kept.get(key) ?? createKernel(model, request);
  kept.delete(key);
  kept.set(key, kernel);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value as string);
  return kernel;
}

function createKernel(model: Model, request: KernelRequest): Kernel<Timeline> {
  const scope = findScope(model, request);
  const rules = {
    scope,
    channelSizes: request.channels.map((nodes) => nodes.length),
    clearingAdms: new Set(model.routes.filter(({ action }) => action !== 'dose').map(({ adm }) => adm)),
  };
  // Interpolating a regressor changes the equations, and may cost them their closed form.
  const runs = new Map<string, Run>();
  let usual: Run | undefined;
  const runFor = ({ sloping }: Timeline): Run => {
    if (sloping.length === 0 && usual) return usual;
    const run = runs.get(sloping.join()) ?? new Run(compileSystem(model, request, scope, sloping));
    runs.set(sloping.join(), run);
    if (sloping.length === 0) usual = run;
    return run;
  };
  const m = request.order > 0 ? request.directions.length : 0;
  return {
    width: 1 + m + (request.order > 1 ? (m * (m + 1)) / 2 : 0),
    prepare: (schedule) => buildTimeline(schedule, rules),
    solve: (job) => solveAlone(runFor(job.timeline), job),
    solveAll(jobs) {
      for (let job = 0; job < jobs.length; job++) {
        const failure = solveAlone(runFor(jobs[job].timeline), jobs[job]);
        if (failure) return { ...failure, job };
      }
      return undefined;
    },
  };
}

function solveAlone(run: Run, job: SubjectJob<Timeline>): Failure | undefined {
  try {
    begin(run, job);
    while (walk(run)) {
      integrate(run);
      arrive(run);
    }
    return undefined;
  } catch (thrown) {
    if (thrown instanceof Halt) return thrown.failure;
    throw thrown;
  }
}
