import { differentiate } from '../../ir/differentiate.ts';
import type { NodeId } from '../../ir/graph.ts';
import { anyOf, greater, lesser, times } from '../code/formulas.ts';
import { At, type Slot } from '../code/layout.ts';
import { hazardFloor } from './error-control.ts';
import type { StepEnd, Vector } from './method.ts';
import type { OdeProblem } from './problem.ts';

/** An event happens when the cumulative hazard is this near its target, relatively. */
export const EVENT_PRECISION = 1e-9;

/**
 * A threshold is crossed in a step no longer than this share of the horizon: well within tolerance, and above rounding.
 */
const CROSSING_PRECISION = { ofTolerance: 1e-3, least: 1e-13 };

/**
 * A hazard that follows a state near 0 has that state's error, so a fall of this many absolute tolerances is no fault.
 */
const HAZARD_NOISE = 100;

/** A root at which the solver must stop. A step too far past it is refused, and the secant gives the next to try. */
interface Root {
  /** Whether the step has gone too far, and the size to try if it has. */
  readonly overshot: NodeId;
  readonly shortened: NodeId;
  readonly reached: NodeId;
  /** The slot that is set to 1 when the root is reached. */
  readonly flag?: Slot;
}

/** Event times are roots of the cumulative hazard less its target. */
export function eventRoots({ layout: { g }, hazards }: OdeProblem, { size, values }: StepEnd): Root[] {
  return hazards
    .filter(({ event }) => event !== undefined)
    .map(({ target, slot, position }) => ({
      overshot: g.apply('less', times(g, 1 + EVENT_PRECISION, target.node), values[position]),
      shortened: g.multiply(
        size,
        g.divide(g.subtract(target.node, slot.node), g.subtract(values[position], slot.node)),
      ),
      reached: g.apply('lessOrEqual', times(g, 1 - EVENT_PRECISION, target.node), values[position]),
    }));
}

export function thresholdRoots(problem: OdeProblem, end: StepEnd): Root[] {
  const { layout, thresholds, now } = problem;
  const { g } = layout;
  const tolerated = times(g, CROSSING_PRECISION.ofTolerance, layout.read(At.relativeTolerance));
  const shortest = g.multiply(g.add(tolerated, g.constant(CROSSING_PRECISION.least)), layout.read(At.horizon));
  return thresholds.map(({ condition, margin, flipped }) => {
    const [held, before] = problem.evaluate([condition, margin], now);
    const [holds, after] = end.at([condition, margin]);
    const reached = g.apply('not', g.apply('equal', held, holds));
    // Aiming a little short brings the solver up to the threshold from its own side, where the equations are smooth.
    const share = times(g, 0.95, lesser(g, g.divide(before, g.subtract(before, after)), g.one));
    return {
      overshot: g.apply('and', reached, g.apply('less', shortest, end.size)),
      shortened: g.add(g.multiply(share, end.size), times(g, 0.02, shortest)),
      reached,
      flag: flipped,
    };
  });
}

/**
 * A condition may begin and end between two stages of a step, as when a peak just passes a level, and error control
 * would not see it. So a step in which its margin turns round, beyond 0 by a parabola, is shortened to end at the turn.
 */
export function excursionRoots(problem: OdeProblem, end: StepEnd): Root[] {
  const { layout, values, savedRhs, now } = problem;
  const { g } = layout;
  const variables = [layout.read(At.time), ...values];
  return problem.conditionMargins().map((margin) => {
    const nodes = [margin, ...variables.map((variable) => differentiate(g, [margin], variable)[0])];
    const [[before, ...partialsBefore], [after, ...partialsAfter]] = [problem.evaluate(nodes, now), end.at(nodes)];
    // With this sign the margin starts above 0.
    const side = g.select(g.apply('less', before, g.zero), g.constant(-1), g.one);
    const rate = (partials: Vector, rhs: Vector): NodeId =>
      g.multiply(side, g.sum([g.one, ...rhs].map((dxdt, i) => g.multiply(partials[i], dxdt))));
    const first = rate(
      partialsBefore,
      savedRhs.map(({ node }) => node),
    );
    const last = rate(partialsAfter, end.rhs);
    const turn = g.multiply(end.size, g.divide(first, g.subtract(first, last)));
    const lowest = g.add(g.multiply(side, before), times(g, 0.5, g.multiply(first, turn)));
    const signs = [g.negate(first), last, g.multiply(side, before), g.multiply(side, after), g.negate(lowest)];
    return {
      overshot: signs.map((node) => g.apply('less', g.zero, node)).reduce((all, one) => g.apply('and', all, one)),
      shortened: lesser(g, greater(g, turn, times(g, 0.05, end.size)), times(g, 0.9, end.size)),
      reached: g.zero,
    };
  });
}

/**
 * The hazards that may not be negative. Markov chains' probabilities are integrated as hazards too, but they may fall.
 * They are told apart as the only ones whose rates read such integrals.
 */
export function trueHazards({ layout, hazards }: OdeProblem): OdeProblem['hazards'] {
  const readsIntegrals = layout.reads(hazards.map(({ slot }) => slot.at));
  return hazards.filter(({ dxdt }) => !readsIntegrals(dxdt));
}

export function isAnyHazardNegative(problem: OdeProblem, { size, rhs }: StepEnd): NodeId {
  const { g } = problem.layout;
  const noise = times(g, -HAZARD_NOISE, hazardFloor(problem));
  const falls = trueHazards(problem).map(({ position }) => g.apply('less', g.multiply(size, rhs[position]), noise));
  return anyOf(g, falls);
}
