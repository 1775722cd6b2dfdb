import { InputError } from '../../../errors/input-error.ts';
import { remembered } from '../../../numerics/cache.ts';
import type { Design } from '../../design.ts';
import { siteOf } from '../../document/locate.ts';
import type { Valid } from '../../document/validate.ts';
import { type Mapping, toPlain } from '../../document/written.ts';
import type { OptimalTimes, PointPlan, Variables } from '../../scenario.ts';
import type { WrittenPoint } from '../../schema/scenario.ts';
import { planModel } from '../model.ts';
import { planPoint } from '../point.ts';
import { planSimulation } from '../simulation/index.ts';
import { checkExpectedComparisons } from './expected.ts';
import { planGrid } from './grid.ts';
import { optimalTimes } from './optimize.ts';
import { withFullAttendance, withTimes } from './rewrite.ts';

type PointContext = Parameters<typeof planPoint>[3];

/** A point with the sampling times that are written. */
export interface WrittenPlan {
  readonly valid: Valid<WrittenPoint>;
  readonly planned: PointPlan;
}

/** The checks of `method: fisher` and `optimize` that need no simulation. */
export function checkDesignKeys({ value, site }: Valid<WrittenPoint>, planned: PointPlan): void {
  checkExpectedComparisons(value, site, planned.analyses);
  if (value.optimize) {
    planGrid(value, site, planned);
  }
}

/** Runs the search that `optimize` asks for, from the point as it is written. */
function chooseTimes(
  { value, site, written }: Valid<WrittenPoint>,
  planned: PointPlan,
  context: PointContext,
): OptimalTimes {
  const plan = planGrid(value, site, planned);
  const at = site.at('optimize');
  return optimalTimes(plan, at, (times) => {
    const dense = withFullAttendance(withTimes(written as Mapping, plan.output, times, at.at('between').place));
    const { files } = context;
    const model = planModel(site.at('model'), files, 'simulation');
    return planSimulation(toPlain(dense) as WrittenPoint, siteOf(dense), { model, fitted: [plan.method.model], files });
  });
}

/** Plans the point again, with the chosen times in place of the written ones. */
function planAtTimes(
  { site, written }: Valid<WrittenPoint>,
  { variables }: PointPlan,
  chosen: OptimalTimes,
  context: PointContext,
): PointPlan {
  const { output, times } = chosen;
  const moved = withTimes(written as Mapping, output, times, site.at('optimize').place);
  try {
    return { ...planPoint(toPlain(moved) as WrittenPoint, siteOf(moved), variables, context), optimalTimes: chosen };
  } catch (error) {
    if (!(error instanceof InputError)) {
      throw error;
    }
    const lists = times.filter(({ length }) => length > 0).map((own) => own.join(', '));
    throw new InputError(
      `${error.reason} ('optimize' has moved the times of '${output}' to ${lists.join('; ')})`,
      error.place,
    );
  }
}

/** A null check tries the times that were chosen for an effect: those of the first design point that it serves. */
function chosenAt(variables: Variables, { points, nullCheck = {} }: Design): Variables {
  const agrees = (other: Variables, names: readonly string[]): boolean =>
    names.every((name) => other[name] === variables[name]);
  const nulled = Object.keys(nullCheck);
  if (!agrees(nullCheck, nulled) || points.some((point) => JSON.stringify(point) === JSON.stringify(variables))) {
    return variables;
  }
  const others = Object.keys(variables).filter((name) => !nulled.includes(name));
  const served = points.find((point) => agrees(point, others)) ?? points[0];
  return { ...served, ...Object.fromEntries(others.map((name) => [name, variables[name]])) };
}

/** Gives a point at its optimal times, if it has `optimize`. A point is planned many times, but searched once. */
export function createOptimiser(
  asWritten: (variables: Variables) => WrittenPlan,
  design: Design,
  context: PointContext,
): (written: WrittenPlan) => PointPlan {
  const chosen = new Map<string, OptimalTimes>();
  return ({ valid, planned }) => {
    if (!valid.value.optimize) {
      return planned;
    }
    const variables = chosenAt(planned.variables, design);
    const times = remembered(chosen, JSON.stringify(variables), () => {
      const written = asWritten(variables);
      return chooseTimes(written.valid, written.planned, context);
    });
    return planAtTimes(valid, planned, times, context);
  };
}
