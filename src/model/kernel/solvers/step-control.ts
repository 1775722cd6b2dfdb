import type { GraphBuilder } from '../../ir/builder.ts';
import type { NodeId } from '../../ir/graph.ts';
import { anyOf, isFiniteNode, lesser, lineOf, times } from '../code/formulas.ts';
import { type Assignment, At } from '../code/layout.ts';
import { controlError } from './error-control.ts';
import type { Method, StepEnd, StepResult, Vector } from './method.ts';
import type { OdeProblem } from './problem.ts';
import { eventRoots, excursionRoots, isAnyHazardNegative, thresholdRoots } from './roots.ts';

/** What `At.done` holds when a hazard has turned negative. */
export const NEGATIVE_HAZARD = 2;

/** The next step is this share of the one that would just meet the tolerance. */
const SAFETY = 0.9;

/** Where step × a depot's rate is below this, the method's error in that depot is no more than rounding. */
const LEAST_DRAIN = 0.01;

/** The size of the next attempt. */
export function attemptSize({ layout, hazards, savedRhs }: OdeProblem): NodeId {
  const { g } = layout;
  const remaining = g.subtract(layout.read(At.span), layout.read(At.elapsed));
  const wanted = lesser(g, layout.read(At.longestStep), layout.read(At.step));
  let size = lesser(g, wanted, remaining);
  for (const { event, target, slot, position } of hazards) {
    // Newton's step towards the next event.
    const hazard = g.apply('abs', savedRhs[position].node);
    if (event !== undefined) {
      size = lesser(g, g.divide(g.subtract(target.node, slot.node), hazard), size);
    }
  }
  return size;
}

/**
 * One attempt at a step, with all its control, as a formula without branches: the lanes of a vector can then each take
 * or refuse their own step. It is repeated until `At.done` is not 0.
 */
export function attemptStep(problem: OdeProblem, method: Method): Assignment[] {
  const { layout, savedRhs, unknowns } = problem;
  const { g } = layout;
  const end = tryStep(problem, method);
  const { error, track } = controlError(problem, end);
  const { size, values, rhs } = end;
  // A step that ends where the equations are not defined, as at a negative base of a power, must be shortened.
  const defined = isFiniteNode(g, g.add(error, g.sum(rhs)));
  const accurate = g.apply('and', defined, g.apply('lessOrEqual', error, g.one));
  const roots = [...eventRoots(problem, end), ...thresholdRoots(problem, end), ...excursionRoots(problem, end)];
  const overshot = anyOf(
    g,
    roots.map((root) => root.overshot),
  );
  const shortened = roots.reduce(
    (least, root) => g.select(root.overshot, lesser(g, root.shortened, least), least),
    size,
  );
  const accepted = g.apply('and', accurate, g.apply('not', overshot));
  const next = nextStep(g, layout.read(At.step), size, error, defined);

  const [span, elapsed] = [layout.read(At.span), layout.read(At.elapsed)];
  const later = g.add(elapsed, size);
  const landed = anyOf(g, [g.apply('equal', size, g.subtract(span, elapsed)), g.apply('lessOrEqual', span, later)]);
  const budget = g.subtract(layout.read(At.budget), g.one);
  const stopped = g.apply('and', accepted, anyOf(g, [landed, ...roots.map(({ reached }) => reached)]));
  const done = anyOf(g, [stopped, g.apply('lessOrEqual', budget, g.zero)]);
  const negative = g.apply('and', accepted, isAnyHazardNegative(problem, end));
  return [
    ...unknowns.flatMap(({ slot }, i) => layout.assign(slot, g.select(accepted, values[i], slot.node))),
    ...savedRhs.flatMap((slot, i) => layout.assign(slot, g.select(accepted, rhs[i], slot.node))),
    ...roots.flatMap(({ flag, reached }) => (flag ? layout.assign(flag, g.apply('and', accepted, reached)) : [])),
    ...track(accepted),
    { at: At.elapsed, node: g.select(accepted, g.select(landed, span, later), elapsed) },
    { at: At.step, node: g.select(g.apply('and', accurate, overshot), shortened, next) },
    { at: At.budget, node: budget },
    { at: At.done, node: g.select(negative, g.constant(NEGATIVE_HAZARD), done) },
  ];
}

function tryStep(problem: OdeProblem, method: Method): StepEnd {
  const { layout, savedRhs, now } = problem;
  const { g } = layout;
  const size = attemptSize(problem);
  const evaluate = (nodes: Vector, fraction: number, values: Vector): Vector =>
    problem.evaluate(nodes, g.add(now, times(g, fraction, size)), values, method.fractions.indexOf(fraction));
  const result = method.step({
    g,
    size,
    values: problem.values,
    rhs: savedRhs.map(({ node }) => node),
    rhsAt: (fraction, stage) => evaluate(problem.rhs, fraction, stage),
    jacobian: () => problem.jacobian(),
    dfdt: () => problem.dfdt(),
  });
  const values = withExactDepots(problem, size, result);
  const at = (nodes: Vector): Vector => evaluate(nodes, 1, values);
  return { ...result, values, size, rhs: at(problem.rhs), at };
}

/**
 * The method's error in a depot is small beside the state that it feeds, but only until that state falls to its level.
 * So a depot takes its exact value, and what the method drained from it in error is taken back from the states it feeds.
 */
function withExactDepots(problem: OdeProblem, size: NodeId, { values, damping }: StepResult): Vector {
  const { g } = problem.layout;
  const exact = [...values];
  for (const [i, { depot, slot }] of problem.unknowns.entries()) {
    if (!depot) {
      continue;
    }
    const exponent = g.multiply(depot.rate, size);
    const drains = g.apply('less', g.constant(LEAST_DRAIN), g.apply('abs', exponent));
    const isSolved = g.apply('and', drains, g.apply('not', depot.isInfused));
    exact[i] = g.select(isSolved, g.multiply(slot.node, g.apply('exp', exponent)), values[i]);
    const missed = g.select(isSolved, g.divide(g.subtract(exact[i], values[i]), depot.rate), g.zero);
    for (const [j, dxdt] of problem.rhsAt(problem.now).entries()) {
      if (j !== i) {
        const gain = lineOf(g, dxdt, slot.node).slope;
        exact[j] = g.add(exact[j], g.multiply(g.multiply(gain, damping[j]), missed));
      }
    }
  }
  return exact;
}

/**
 * The usual factor is error^(−1/5), which is r^(−4/5) for r the eighth root of the mean square. Its Padé approximant
 * at 1 needs no `pow`, which vectors lack, and levels off at 9 and 1/9, the limits that a controller needs anyway.
 */
function nextStep(g: GraphBuilder, step: NodeId, size: NodeId, error: NodeId, defined: NodeId): NodeId {
  const r = g.apply('sqrt', g.apply('sqrt', g.apply('sqrt', error)));
  const factor = g.divide(times(g, SAFETY, g.add(g.constant(9), r)), g.add(g.one, times(g, 9, r)));
  const next = g.multiply(size, factor);
  // An accurate step that was cut short to land on the segment's end is no reason to shorten the next.
  const keep = g.apply('and', g.apply('less', size, next), g.apply('less', next, step));
  return g.select(defined, g.select(keep, step, next), times(g, 0.2, size));
}
