import type { PopulationParameter } from '../../../model/ir/model.ts';
import { fromFree, type Scale, scaleSlope, toFree } from '../../../numerics/scale.ts';
import type { PlannedParameter } from '../plan.ts';

/**
 * A coordinate x along which one parameter is searched, with no constraint. An end of the range that an estimate can
 * reach is a *fold*, where the value turns back. A maximum on a boundary is then an ordinary maximum in x, which is
 * found as fast as any other and told from a saddle by its curvature.
 */
export interface Axis {
  readonly start: number;
  /** Whether x is the value itself, in the user's units. Otherwise a step of 2 in x is long, but not absurd. */
  readonly hasUnits?: boolean;
  value(x: number): number;
  slope(x: number): number;
  /** The fold nearest to x, or NaN if there is none. */
  foldNear(x: number): number;
}

/** Radians for each unit of x, on an axis with two folds. */
export const ANGLE = 0.3;
/** An axis with one fold is logarithmic down to this share of its start's distance from the fold. */
const KNEE = 0.2;
/** A start on a fold would never leave it, so it is moved by this share of the range. */
const NUDGE = 0.01;

const IDENTITY: Scale = { kind: 'identity' };
const REACHES_ENDS: ReadonlySet<PopulationParameter['role']> = new Set([
  'sd',
  'variance',
  'correlation',
  'error',
  'probability',
]);

/** `even` says that the likelihood is the same at minus the value, so that zero is a fold already. */
export function createAxis(
  { scale: own, low, high, initial }: PlannedParameter,
  role: PopulationParameter['role'],
  start: number,
  even: boolean,
): Axis {
  const scale = REACHES_ENDS.has(role) ? IDENTITY : own;
  const [a, b, at] = [low, high, start].map((value) => toFree(scale, value));
  const mirrored = even && scale.kind === 'identity' && low === 0;
  const [end, side] = Number.isFinite(a) ? [a, 1] : [b, -1];
  const open = (): Axis =>
    Number.isFinite(end) ? beyond(end, side, at, toFree(scale, initial), scale, mirrored) : unbounded(at, scale);
  const axis = Number.isFinite(a) && Number.isFinite(b) ? between(a, b, at, mirrored) : open();
  if (scale.kind === 'identity') {
    return axis;
  }
  const value = (x: number): number => Math.min(Math.max(fromFree(scale, axis.value(x)), low), high);
  return { ...axis, value, slope: (x) => axis.slope(x) * scaleSlope(scale, value(x)) };
}

function unbounded(start: number, scale: Scale): Axis {
  return { start, hasUnits: scale.kind === 'identity', value: (x) => x, slope: () => 1, foldNear: () => Number.NaN };
}

/** An axis with one fold, at `end`. The values lie above it if `side` is 1, and below it if −1. */
function beyond(end: number, side: number, start: number, initial: number, scale: Scale, mirrored: boolean): Axis {
  const distance = side * (start - end) || 0.1 * (side * (initial - end) || 1);
  const foldNear = (): number => 0;
  if (scale.kind !== 'identity') {
    const value = (x: number): number => end + side * (Math.sqrt(1 + x * x) - 1);
    const slope = (x: number): number => (side * x) / Math.sqrt(1 + x * x);
    return { start: Math.sqrt(distance * (distance + 2)), value, slope, foldNear };
  }
  const unit = KNEE * distance * side;
  if (mirrored) {
    const slope = (x: number): number => (x < 0 ? -unit : unit) * Math.cosh(x);
    return {
      start: Math.asinh(1 / KNEE),
      value: (x) => unit * Math.abs(Math.sinh(x)),
      slope,
      foldNear,
    };
  }
  const value = (x: number): number => end + 2 * unit * Math.sinh(x / 2) ** 2;
  return { start: Math.acosh(1 + 1 / KNEE), value, slope: (x) => unit * Math.sinh(x), foldNear };
}

/** An axis with a fold at either end, on which the value is a squared sine. */
function between(low: number, high: number, start: number, mirrored: boolean): Axis {
  const width = high - low;
  const share = start <= low ? NUDGE : start >= high ? 1 - NUDGE : (start - low) / width;
  const quarter = Math.PI / 2 / ANGLE;
  const foldNear = (x: number): number => quarter * Math.round(x / quarter);
  if (mirrored) {
    const slope = (x: number): number => (Math.sin(ANGLE * x) < 0 ? -width : width) * ANGLE * Math.cos(ANGLE * x);
    const value = (x: number): number => width * Math.abs(Math.sin(ANGLE * x));
    return { start: Math.asin(share) / ANGLE, value, slope, foldNear };
  }
  return {
    start: Math.asin(Math.sqrt(share)) / ANGLE,
    value: (x) => Math.min(high, low + width * Math.sin(ANGLE * x) ** 2),
    slope: (x) => width * ANGLE * Math.sin(2 * ANGLE * x),
    foldNear,
  };
}
