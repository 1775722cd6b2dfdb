import type { GraphBuilder } from '../../ir/builder.ts';
import type { NodeId } from '../../ir/graph.ts';
import { isFiniteNode, lesser, times } from '../code/formulas.ts';
import { type Assignment, At } from '../code/layout.ts';
import type { Method, Vector } from './method.ts';
import type { Problem } from './problem.ts';
import { isAnyHazardNegative, type StepEnd, watchEvents, watchThresholds } from './watches.ts';

/** What `At.done` holds when a hazard has turned negative. */
export const NEGATIVE_HAZARD = 2;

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
  const { layout, keptSlopes, unknowns } = problem;
  const { g } = layout;
  const { end, error } = tryStep(problem, method);
  const { size, values, slopes } = end;
  const any = (conditions: Vector): NodeId => conditions.reduce((either, one) => g.apply('or', either, one), g.zero);
  // A step that ends where the equations are not defined, as at a negative base of a power, must be shortened.
  const defined = isFiniteNode(g, g.add(error, g.sum(slopes)));
  const accurate = g.apply('and', defined, g.apply('lessOrEqual', error, g.one));
  const watches = [...watchEvents(problem, end), ...watchThresholds(problem, end)];
  const overshot = any(watches.map((watch) => watch.overshot));
  const shortened = watches.reduce(
    (least, watch) => g.select(watch.overshot, lesser(g, watch.shortened, least), least),
    size,
  );
  const accepted = g.apply('and', accurate, g.apply('not', overshot));
  const next = nextStep(g, layout.read(At.step), size, error, defined);

  const [span, elapsed] = [layout.read(At.span), layout.read(At.elapsed)];
  const later = g.add(elapsed, size);
  const landed = any([g.apply('equal', size, g.subtract(span, elapsed)), g.apply('lessOrEqual', span, later)]);
  const budget = g.subtract(layout.read(At.budget), g.one);
  const stopped = g.apply('and', accepted, any([landed, ...watches.map(({ reached }) => reached)]));
  const done = any([stopped, g.apply('lessOrEqual', budget, g.zero)]);
  const negative = g.apply('and', accepted, isAnyHazardNegative(problem, end));
  return [
    ...unknowns.flatMap(({ slot }, i) => layout.assign(slot, g.select(accepted, values[i], slot.node))),
    ...keptSlopes.flatMap((slot, i) => layout.assign(slot, g.select(accepted, slopes[i], slot.node))),
    ...watches.flatMap(({ flag, reached }) => (flag ? layout.assign(flag, g.apply('and', accepted, reached)) : [])),
    { at: At.elapsed, node: g.select(accepted, g.select(landed, span, later), elapsed) },
    { at: At.step, node: g.select(g.apply('and', accurate, overshot), shortened, next) },
    { at: At.budget, node: budget },
    { at: At.done, node: g.select(negative, g.constant(NEGATIVE_HAZARD), done) },
  ];
}

function tryStep(problem: Problem, method: Method): { end: StepEnd; error: NodeId } {
  const { layout, keptSlopes, unknowns, now } = problem;
  const { g } = layout;
  const size = attemptSize(problem);
  const evaluate = (nodes: Vector, fraction: number, values: Vector): Vector =>
    problem.evaluate(nodes, g.add(now, times(g, fraction, size)), values, method.fractions.indexOf(fraction));
  const { values, errors } = method.step({
    g,
    size,
    values: problem.values,
    slopes: keptSlopes.map(({ node }) => node),
    slopesAt: (fraction, stage) => evaluate(problem.slopes, fraction, stage),
    jacobian: () => problem.jacobian(),
    drift: () => problem.drift(),
  });
  const at = (nodes: Vector): Vector => evaluate(nodes, 1, values);
  const controlled = errors.map((error, i) => (unknowns[i].hidden ? g.zero : error));
  return { end: { size, values, slopes: at(problem.slopes), at }, error: meanSquareError(problem, values, controlled) };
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
