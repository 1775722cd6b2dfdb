import type { Failure, SubjectJob } from '../kernel.ts';
import type { Timeline } from '../timeline.ts';
import { integrate } from './integrate.ts';
import { failureOf, type Run } from './run.ts';
import { arrive } from './travel.ts';
import { begin, walk } from './walk.ts';

/** Takes one subject through its timeline, in JavaScript. */
export function solveAlone(run: Run, job: SubjectJob<Timeline>): Failure | undefined {
  try {
    begin(run, job);
    while (walk(run)) {
      integrate(run);
      arrive(run);
    }
    return undefined;
  } catch (thrown) {
    return failureOf(thrown);
  }
}
