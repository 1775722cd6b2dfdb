import type { GraphBuilder } from '../../ir/builder.ts';
import type { NodeId } from '../../ir/graph.ts';
import { lesser, times } from '../code/formulas.ts';
import { type Assignment, At } from '../code/layout.ts';
import type { Method, Vector } from './method.ts';
import type { Problem } from './problem.ts';

/** An event happens when the cumulative hazard is this near its target, relatively. */
export const EVENT_PRECISION = 1e-9;

/** What `At.done` holds when a hazard has turned negative. */
export const NEGATIVE_HAZARD = 2;

/** A hazard that follows a state near 0 has that state's error, so a fall of this many absolute tolerances is no fault. */
const HAZARD_NOISE = 100;

/**
 * Derivatives get this many times the tolerance of values. They then seldom choose the step, so values hardly depend
 * on what else is asked for, but they stay right where the states are at rest and only their derivatives move.
 */
const DERIVATIVE_SLACK = 100;

const SAFETY = 0.9;

/** The size of the next attempt. */
export function attemptSize({ layout, hazards, keptSlopes }: Problem): NodeId {
  const { g } = layout;
  const remaining = g.subtract(layout.read(At.span), layout.read(At.elapsed));
  const wanted = lesser(g, layout.read(At.longestStep), layout.read(At.step));
  let size = lesser(g, wanted, remaining);
  for (const { event, target, slot, position } of hazards) {
    // Newton's step towards the next event.
    const hazard = g.apply('abs', keptSlopes[position].node);
    if (event !== undefined) size = lesser(g, g.divide(g.subtract(target.node, slot.node), hazard), size);
  }
  return size;
}

/**
 * One attempt at a step, with all its control, as a formula without branches: the lanes of a vector can then each take
 * or refuse their own step. It is repeated until `At.done` is not 0.
 */
export function attemptStep(problem: Problem, method: Method): Assignment[] {
  const { layout, keptSlopes, unknowns, now } = problem;
  const { g } = layout;
  const size = attemptSize(problem);
  const slopesAt = (fraction: number, values: Vector): Vector =>
    problem.slopesAt(g.add(now, times(g, fraction, size)), values, method.fractions.indexOf(fraction));
  const { values, errors } = method.step({
    g,
    size,
    values: problem.values,
    slopes: keptSlopes.map(({ node }) => node),
    slopesAt,
    jacobian: () => problem.jacobian(),
    drift: () => problem.drift(),
  });
  const slopes = slopesAt(1, values);
  const error = meanSquareError(
    problem,
    values,
    errors.map((part, i) => (unknowns[i].hidden ? g.zero : part)),
  );
  // A step that ends where the equations are not defined, as at a negative base of a power, must be shortened.
  const defined = g.apply('less', g.add(error, g.apply('abs', g.sum(slopes))), g.constant(Infinity));
  const accurate = g.apply('and', defined, g.apply('lessOrEqual', error, g.one));
  const { overshot, shortened, reached, negative } = watchHazards(problem, size, values, slopes);
  const accepted = g.apply('and', accurate, g.apply('not', overshot));
  const step = g.select(
    g.apply('and', accurate, overshot),
    shortened,
    nextStep(g, layout.read(At.step), size, error, defined),
  );

  const [span, elapsed] = [layout.read(At.span), layout.read(At.elapsed)];
  const landed = g.apply(
    'or',
    g.apply('equal', size, g.subtract(span, elapsed)),
    g.apply('lessOrEqual', span, g.add(elapsed, size)),
  );
  const budget = g.subtract(layout.read(At.budget), g.one);
  const stopped = g.apply('and', accepted, g.apply('or', landed, reached));
  const done = g.apply('or', stopped, g.apply('lessOrEqual', budget, g.zero));
  return [
    ...unknowns.flatMap(({ slot }, i) => layout.assign(slot, g.select(accepted, values[i], slot.node))),
    ...keptSlopes.flatMap((slot, i) => layout.assign(slot, g.select(accepted, slopes[i], slot.node))),
    { at: At.elapsed, node: g.select(accepted, g.select(landed, span, g.add(elapsed, size)), elapsed) },
    { at: At.step, node: step },
    { at: At.budget, node: budget },
    { at: At.done, node: g.select(g.apply('and', accepted, negative), g.constant(NEGATIVE_HAZARD), done) },
  ];
}

/** The mean square of the errors over their tolerances: of the values or of their gradients, whichever is larger. */
function meanSquareError({ layout, values: before, stageSignals }: Problem, after: Vector, errors: Vector): NodeId {
  const { g } = layout;
  const halfRelative = times(g, 0.5, layout.read(At.relativeTolerance));
  const meanSquare = (old: Vector, fresh: Vector, error: Vector, slack: number): NodeId => {
    const squares = error.flatMap((part, i) => {
      if (part === g.zero) return [];
      const magnitude = g.add(g.apply('abs', old[i]), g.apply('abs', fresh[i]));
      return g.square(g.divide(part, g.add(layout.read(At.absoluteTolerance), g.multiply(halfRelative, magnitude))));
    });
    return times(g, 1 / (Math.max(squares.length, 1) * slack ** 2), g.sum(squares));
  };
  // Second derivatives follow the first, except in transit input, whose start is rougher in each.
  const derive = (node: NodeId): Vector =>
    stageSignals[0].length > 0 ? layout.lift(node).slice(1) : layout.gradient(node);
  const gradients = (vector: Vector): Vector => vector.flatMap(derive);
  const ofValues = meanSquare(before, after, errors, 1);
  const ofGradients = meanSquare(gradients(before), gradients(after), gradients(errors), DERIVATIVE_SLACK);
  return ofGradients === g.zero ? ofValues : g.select(g.apply('less', ofValues, ofGradients), ofGradients, ofValues);
}

/**
 * The usual factor is error^(−1/5), which is r^(−4/5) for r the eighth root of the mean square. Its Padé approximant
 * at 1 needs no `pow`, which vectors lack, and levels off at 9 and 1/9, the limits that a controller needs anyway.
 */
function nextStep(g: GraphBuilder, step: NodeId, size: NodeId, error: NodeId, defined: NodeId): NodeId {
  const r = g.apply('sqrt', g.apply('sqrt', g.apply('sqrt', error)));
  const factor = g.divide(times(g, SAFETY, g.add(g.constant(9), r)), g.add(g.one, times(g, 9, r)));
  const next = g.multiply(size, factor);
  // An easy step that was cut short to land says nothing against the longer one.
  const keep = g.apply('and', g.apply('less', size, next), g.apply('less', next, step));
  return g.select(defined, g.select(keep, step, next), times(g, 0.2, size));
}

/** Event times are roots of H − target. A step past one is refused, and the secant gives the next to try. */
function watchHazards(
  { layout, hazards }: Problem,
  size: NodeId,
  values: Vector,
  slopes: Vector,
): Record<'overshot' | 'shortened' | 'reached' | 'negative', NodeId> {
  const { g } = layout;
  let [overshot, shortened, reached, negative] = [g.zero, size, g.zero, g.zero];
  for (const { event, target, slot, position } of hazards) {
    const noise = times(g, -HAZARD_NOISE, layout.read(At.absoluteTolerance));
    negative = g.apply('or', negative, g.apply('less', g.multiply(size, slopes[position]), noise));
    if (event === undefined) continue;
    const past = g.apply('less', times(g, 1 + EVENT_PRECISION, target.node), values[position]);
    const share = g.divide(g.subtract(target.node, slot.node), g.subtract(values[position], slot.node));
    shortened = g.select(past, lesser(g, g.multiply(share, size), shortened), shortened);
    overshot = g.apply('or', overshot, past);
    reached = g.apply(
      'or',
      reached,
      g.apply('lessOrEqual', times(g, 1 - EVENT_PRECISION, target.node), values[position]),
    );
  }
  return { overshot, shortened, reached, negative };
}
