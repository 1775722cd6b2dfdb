/**
 * How much error a step may make in each unknown: relative·|x| + floor. The floor is the absolute tolerance if the user
 * states one. Otherwise it is made of the unknown's own numbers, so that it has the unknown's units, and it is only as
 * large as is needed to pass 0 and to ignore rounding. See docs/methods/solvers.md.
 */
import type { GraphBuilder } from '../../ir/builder.ts';
import { differentiate } from '../../ir/differentiate.ts';
import type { NodeId } from '../../ir/graph.ts';
import { greater, lesser, times } from '../code/formulas.ts';
import { type Assignment, At } from '../code/layout.ts';
import type { StepEnd, Vector } from './method.ts';
import type { OdeProblem } from './problem.ts';
import { cancellingSizes } from './rounding.ts';

/** Smaller states are not followed, since their errors would underflow. */
export const SMALLEST_SIZE = 1e-280;

/** Some hundreds of units in the last place: what rounding can add to an error estimate. */
const ROUNDING = 1e-13;

/**
 * A state that leaves 0 as a high or fractional power of time has the same relative error in a step of any length. So
 * a state that gathers speed away from 0 may be early or late by this many relative tolerances of the segment.
 */
const GROWTH_DELAY = 1e-3;

/**
 * Errors add up over a long decay or many oscillations. After this many explicit `steps` without a jump, the tolerance falls in
 * inverse proportion to their number, by a factor of `most` in the end.
 */
const LONG_RUN = { steps: 40, most: 100 };

/** Where a condition changes within a step, the true error is up to some tens of times its estimate. */
const CROSSING_TIGHTENING = 100;

/** An error in a cycle's size changes its period, so the error in its phase grows with the square of time. */
const CYCLE_TIGHTENING = 10;

/** Where step × a state's own rate constant is above this, the explicit method is unstable. */
const STABLE_STEP = 4;

/** A cumulative hazard has no units. Below this it is controlled absolutely. */
const SMALL_HAZARD = 0.01;

/**
 * Derivatives get this many times the tolerance of values. They then seldom choose the step, so values hardly depend
 * on what else is asked for, but they stay right where the states are at rest and only their derivatives move.
 */
const DERIVATIVE_SLACK = 100;

/** A derivative is controlled absolutely where doubling its parameter would move the state by less than this share. */
const SMALL_ELASTICITY = 1e-4;

/** By how many floors a step can carry a state below 0 by error alone: the error estimate is low across a kink. */
const UNDERSHOOT_FLOORS = 300;

interface ErrorControl {
  /** The mean square of the errors over their tolerances: of the values or of their derivatives, whichever is larger. */
  readonly error: NodeId;
  /** Keeps the unknowns' peaks and undershoots up to date. */
  track(accepted: NodeId): Assignment[];
}

/** One part of one jet: its error, and the error that it is allowed. */
type Ratio = readonly [error: NodeId, tolerance: NodeId];

export function controlError(problem: OdeProblem, step: StepEnd): ErrorControl {
  return problem.followsOwnSizes ? byOwnSizes(problem, step) : byAbsoluteTolerance(problem, step);
}

/** The absolute tolerance of cumulative hazards. */
export function hazardFloor({ layout, followsOwnSizes }: OdeProblem): NodeId {
  return followsOwnSizes
    ? times(layout.g, SMALL_HAZARD, layout.read(At.relativeTolerance))
    : layout.read(At.absoluteTolerance);
}

function byAbsoluteTolerance(problem: OdeProblem, { values, errors }: StepEnd): ErrorControl {
  const { layout, unknowns } = problem;
  const { g } = layout;
  const ratios = unknowns.map(({ depot }, i) => {
    if (depot) {
      return [];
    }
    const [before, after, error] = [problem.values[i], values[i], errors[i]].map((node) =>
      controlledJet(problem, node),
    );
    return error.map((part, k): Ratio => {
      return [part, g.add(layout.read(At.absoluteTolerance), relativeToMean(problem, before[k], after[k]))];
    });
  });
  return { error: largerMeanSquare(g, ratios), track: () => [] };
}

function byOwnSizes(problem: OdeProblem, step: StepEnd): ErrorControl {
  const { layout, unknowns } = problem;
  const { g } = layout;
  const relative = layout.read(At.relativeTolerance);
  const steps = step.errorsAddUp ? g.add(layout.read(At.stepsSinceJump), g.one) : g.zero;
  const tightened = g.divide(relative, tightening(problem, step, steps));
  const perParameters = layout.parts.map((directions) =>
    directions.reduce((scale, direction) => g.multiply(scale, perParameter(g, problem.parameters[direction])), g.one),
  );
  const floors = unknowns.map(
    (unknown, i): Floor =>
      'followed' in unknown
        ? { size: hazardFloor(problem), trace: g.zero, delayIfEmpty: g.zero, track: () => [] }
        : stateFloor(problem, step, i),
  );
  const ratios = unknowns.map(({ depot }, i): Ratio[] => {
    if (depot) {
      return [];
    }
    const nodes = [problem.values[i], step.values[i], step.rhs[i], step.errors[i]];
    const [before, after, dxdt, error] = nodes.map((node) => controlledJet(problem, node));
    const { size: floor, trace, delayIfEmpty } = floors[i];
    // The size at the start is left out, or the stiff method could skip a fall of many powers of ten in one step.
    const ofSize = g.multiply(tightened, g.apply('abs', after[0]));
    const ofValue = trace === g.zero ? ofSize : greater(g, ofSize, trace);
    const derivativeFloor = g.add(floor, times(g, SMALL_ELASTICITY, ofValue));
    return error.map((part, k) => {
      if (k === 0) {
        return [part, g.add(floor, ofValue)];
      }
      const growth = g.multiply(delayIfEmpty, g.apply('abs', dxdt[k]));
      const own = g.add(relativeToMean(problem, before[k], after[k]), growth);
      return [part, g.add(own, g.multiply(derivativeFloor, perParameters[k - 1]))];
    });
  });
  const count = step.errorsAddUp ? [{ at: At.stepsSinceJump, node: steps }] : [];
  return {
    error: largerMeanSquare(g, ratios),
    track: (accepted) => [...count, ...floors.flatMap(({ track }) => track(accepted))],
  };
}

/** By how much the relative tolerance falls in this step, which is the last of `steps` without a jump. */
function tightening(problem: OdeProblem, step: StepEnd, steps: NodeId): NodeId {
  const { g } = problem.layout;
  const ofRun = lesser(g, greater(g, times(g, 1 / LONG_RUN.steps, steps), g.one), g.constant(LONG_RUN.most));
  const ofCycles = g.select(step.errorsAddUp ? mayCycle(problem) : g.zero, g.constant(CYCLE_TIGHTENING), g.one);
  const margins = problem.conditionMargins();
  const [before, after] = [problem.evaluate(margins, problem.now), step.at(margins)];
  const isNegative = (node: NodeId): NodeId => g.apply('less', node, g.zero);
  const ofCrossing = margins.reduce(
    (factor, _, i) =>
      g.select(g.apply('equal', isNegative(before[i]), isNegative(after[i])), factor, g.constant(CROSSING_TIGHTENING)),
    ofRun,
  );
  return g.multiply(ofCycles, ofCrossing);
}

/** Whether some state feeds another that holds it back, as prey does a predator, by kinetics that are not linear. */
function mayCycle(problem: OdeProblem): NodeId {
  const { layout, unknowns, values } = problem;
  const { g } = layout;
  const rhs = problem.rhsAt(problem.now);
  const reads = unknowns.map(({ slot }) => layout.reads([slot.at]));
  const varies = layout.reads(unknowns.map(({ slot }) => slot.at));
  const effect = (of: number, on: number): NodeId => differentiate(g, [rhs[on]], values[of])[0];
  let any = g.zero;
  for (let i = 0; i < rhs.length; i++) {
    for (let j = 0; j < i; j++) {
      if (!reads[i](rhs[j]) || !reads[j](rhs[i])) {
        continue;
      }
      const loop = g.multiply(effect(i, j), effect(j, i));
      if (varies(loop)) {
        any = g.apply('or', any, g.apply('less', loop, g.zero));
      }
    }
  }
  return any;
}

/** The error that an unknown is allowed however small it is. */
interface Floor extends Pick<ErrorControl, 'track'> {
  readonly size: NodeId;
  /** The error that the unknown is allowed once it is a mere trace of its peak, or 0. */
  readonly trace: NodeId;
  /** The error in time that the unknown's derivatives are allowed while its value is 0, and so gives them no floor. */
  readonly delayIfEmpty: NodeId;
}

function stateFloor(problem: OdeProblem, step: StepEnd, i: number): Floor {
  const { layout, unknowns, savedRhs, peaks, undershoots } = problem;
  const { g } = layout;
  const abs = (node: NodeId): NodeId => g.apply('abs', node);
  const relative = layout.read(At.relativeTolerance);
  const [value, undershoot] = [step.values[i], undershoots[i]];
  const [cancelling, ownRate] = step.at([
    ...cancellingSizes(g, [problem.rhs[i]]),
    ...differentiate(g, [problem.rhs[i]], problem.values[i]),
  ]);
  const ofClock = g.multiply(layout.read(At.elapsed), abs(savedRhs[i].node));
  const rounded = g.add(g.multiply(step.size, cancelling), ofClock);
  const rounding = g.add(g.multiply(times(g, ROUNDING, step.damping[i]), rounded), g.constant(SMALLEST_SIZE));
  // A step beyond the explicit method's stability can seem to grow too.
  const stable = g.apply('less', g.multiply(step.size, abs(ownRate)), g.constant(STABLE_STEP));
  const share = g.add(times(g, GROWTH_DELAY, relative), g.constant(ROUNDING));
  const delay = g.select(stable, g.multiply(share, layout.read(At.span)), g.zero);
  const growth = g.multiply(delay, outwardGain(g, value, savedRhs[i].node, step.rhs[i]));
  const peak = greater(g, abs(problem.values[i]), peaks[i].node);
  const [negligible, trace] = [unknowns[i].negligible, problem.trace].map((part) =>
    g.multiply(times(g, part, relative), peak),
  );
  const track = (accepted: NodeId): Assignment[] => {
    if (!undershoot) {
      return [];
    }
    const depth = g.add(undershoot.node, times(g, UNDERSHOOT_FLOORS, g.add(rounding, trace)));
    const isUndershoot = g.apply('and', g.apply('less', value, g.zero), g.apply('less', abs(value), depth));
    return [{ at: undershoot.at, node: g.select(accepted, g.select(isUndershoot, depth, g.zero), undershoot.node) }];
  };
  return {
    size: g.sum([negligible, rounding, growth]),
    trace,
    delayIfEmpty: g.select(value, g.zero, delay),
    track: (accepted) => [{ at: peaks[i].at, node: peak }, ...track(accepted)],
  };
}

/** How much faster a value moves away from 0 than it did, or 0 if it does not. */
function outwardGain(g: GraphBuilder, value: NodeId, dxdtBefore: NodeId, dxdtAfter: NodeId): NodeId {
  const side = g.select(g.apply('less', value, g.zero), g.constant(-1), g.one);
  const [speed, gain] = [dxdtAfter, g.subtract(dxdtAfter, dxdtBefore)].map((node) => g.multiply(side, node));
  return greater(g, lesser(g, speed, gain), g.zero);
}

/** 1/|θ|, which turns a state's size into the size of its derivative by θ. A parameter of 0 has no scale, and counts as 1. */
function perParameter(g: GraphBuilder, parameter: NodeId): NodeId {
  const inverse = g.divide(g.one, greater(g, g.apply('abs', parameter), g.constant(SMALLEST_SIZE ** 0.25)));
  return g.select(parameter, inverse, g.one);
}

function relativeToMean({ layout }: OdeProblem, before: NodeId, after: NodeId): NodeId {
  const { g } = layout;
  const halfRelative = times(g, 0.5, layout.read(At.relativeTolerance));
  return g.multiply(halfRelative, g.add(g.apply('abs', before), g.apply('abs', after)));
}

/** A value and its gradient. Second derivatives follow the first, except in transit input, whose start is rougher in each. */
function controlledJet({ layout, stageForcings }: OdeProblem, node: NodeId): Vector {
  return stageForcings[0].length > 0 ? layout.lift(node) : [node, ...layout.gradient(node)];
}

/** `ratios` holds each unknown's value, and then its derivatives. */
function largerMeanSquare(g: GraphBuilder, ratios: readonly (readonly Ratio[])[]): NodeId {
  const meanSquare = (parts: readonly Ratio[], slack: number): NodeId => {
    const squares = parts.flatMap(([error, tolerance]) =>
      error === g.zero ? [] : g.square(g.divide(error, tolerance)),
    );
    return times(g, 1 / (Math.max(squares.length, 1) * slack ** 2), g.sum(squares));
  };
  const [values, derivatives] = [ratios.flatMap((jet) => jet.slice(0, 1)), ratios.flatMap((jet) => jet.slice(1))];
  const [ofValues, ofDerivatives] = [meanSquare(values, 1), meanSquare(derivatives, DERIVATIVE_SLACK)];
  return ofDerivatives === g.zero ? ofValues : greater(g, ofDerivatives, ofValues);
}
