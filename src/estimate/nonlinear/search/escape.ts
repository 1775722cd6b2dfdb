/** Ways on from a point whose gradient is zero, and which is no maximum. Each gives a lower point if it finds one. */
import { dot } from '../../../numerics/dense.ts';
import { isNormal } from '../likelihood/structure.ts';
import { combine } from './basis.ts';
import type { Curvature } from './curvature.ts';
import type { Unidentified } from './identify.ts';
import type { Surface } from './surface.ts';

/** A fall in NLL that is more than noise. */
const NOTICEABLE = 2e-5;
/** The shortest move off a saddle that is tried, in standard errors. */
const SHORTEST_MOVE = 0.014;
/** A plateau is scanned in at most `strides` of this length in the logarithms, and no further once the NLL has risen. */
const PLATEAU_SCAN = { stride: 2, strides: 25, rise: 1, gain: 1e-3 } as const;
/** Stairs are tried at distances that shrink by this `ratio`, from the `longest` in spans, in at most so many `sweeps`. */
const STAIRS = { longest: 10, ratio: 1.15, distances: 200, sweeps: 10 } as const;

/** Moves along a direction in which the NLL curves down. */
export function offSaddle(
  surface: Surface,
  point: Float64Array,
  nll: number,
  gradient: Float64Array,
  { downward }: Curvature,
): Float64Array | undefined {
  const unused = new Float64Array(point.length);
  for (const { direction, reach } of downward.slice(0, 2)) {
    const side = dot(direction, gradient) > 0 ? -1 : 1;
    let length = Math.min(1, 2 / reach);
    do {
      const moved = combine([direction], [side * length], point);
      if (surface.probe(moved, unused) < nll - NOTICEABLE) {
        return moved;
      }
      length /= 3;
    } while (length > SHORTEST_MOVE);
  }
  return undefined;
}

/**
 * Moves far along a direction in which the likelihood is flat. Parameters are multiplied, not added to, since a plateau
 * stretches over powers of ten, and one on which only a ratio or a product matters is straight in their logarithms.
 */
export function offPlateau(
  surface: Surface,
  point: Float64Array,
  nll: number,
  { entries, directions }: Unidentified,
): Float64Array | undefined {
  const unused = new Float64Array(point.length);
  const isScaled = (k: number): boolean => surface.axis(k).hasUnits === true && point[k] !== 0;
  let best: { point?: Float64Array; nll: number } = { nll: nll - PLATEAU_SCAN.gain };
  for (const direction of directions) {
    const rates = direction.map((move, k) => (entries.includes(k) ? move / (isScaled(k) ? point[k] : 1) : 0));
    const fastest = Math.max(...rates.map(Math.abs));
    for (const side of fastest > 0 ? [-1, 1] : []) {
      for (let strides = 1; strides <= PLATEAU_SCAN.strides; strides++) {
        const length = (side * strides * PLATEAU_SCAN.stride) / fastest;
        const moved = point.map((x, k) => (isScaled(k) ? x * Math.exp(length * rates[k]) : x + length * rates[k]));
        const there = surface.probe(moved, unused);
        if (there < best.nll) {
          best = { point: moved, nll: there };
        }
        if (!(there < nll + PLATEAU_SCAN.rise)) {
          break;
        }
      }
    }
    if (best.point) {
      break;
    }
  }
  return best.point;
}

/**
 * Moves down the steps of a parameter in which the NLL is piecewise constant, such as a change point in `if x < m`. Only the NLL's
 * values can show the way.
 */
export function offStair(
  surface: Surface,
  point: Float64Array,
  nll: number,
  { diagonal }: Curvature,
): Float64Array | undefined {
  const unused = new Float64Array(point.length);
  const spans = surface.spans(point);
  const { thresholds } = surface.likelihood.joint.structure;
  const { parameters } = surface.likelihood.joint.plan;
  const entries = [...point.keys()].filter(
    (k) => diagonal[k] === 0 && thresholds.has(parameters[surface.row(k)].source),
  );
  let best = { point, nll };
  const tryAround = (from: typeof best, k: number, side: number): void => {
    for (let at = 0; at < STAIRS.distances; at++) {
      const moved = from.point.with(k, from.point[k] + (side * STAIRS.longest * spans[k]) / STAIRS.ratio ** at);
      const there = surface.probe(moved, unused);
      // The stair that it started from has been reached.
      if (Math.abs(there - from.nll) < NOTICEABLE) {
        return;
      }
      if (there < best.nll - PLATEAU_SCAN.gain) {
        best = { point: moved, nll: there };
      }
    }
  };
  for (let sweep = 0; sweep < STAIRS.sweeps; sweep++) {
    const before = best;
    for (const k of entries) {
      const from = best;
      for (const side of [-1, 1]) {
        tryAround(from, k, side);
      }
    }
    if (best === before) {
      break;
    }
  }
  return best.point === point ? undefined : best.point;
}

/** Whether none of a curve's parameters changes it here. That says where the search went, and nothing of the data. */
export function isOnPlateau(surface: Surface, { entries }: Unidentified, { flat }: Curvature): boolean {
  const shapes = [...surface.moving.keys()].filter((k) =>
    ['typical', 'direct', 'coefficient'].includes(surface.role(k)),
  );
  return (
    surface.likelihood.joint.plan.model.observations.every(isNormal) &&
    shapes.length > 1 &&
    flat.length >= shapes.length &&
    shapes.every((k) => entries.includes(k))
  );
}
