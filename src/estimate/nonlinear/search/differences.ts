/** Hessians by differences of the exact gradient, with steps that adapt to the likelihood. The surface stays anchored. */
import { dot } from '../../../numerics/dense.ts';
import { differenceHessian } from '../../../numerics/difference-hessian.ts';
import type { Objective } from '../../../numerics/minimize.ts';
import { type Basis, combine, inSpans } from './basis.ts';
import type { Surface } from './surface.ts';

export interface Differences {
  /** The length of a difference, in standard errors. */
  readonly step: number;
  /** The factor by which a step may miss that length. */
  readonly slack: number;
  /** The most that any coordinate moves, in spans, however flat the likelihood. */
  readonly longest: number;
  readonly central: boolean;
}

/** A step of less than this share of a coordinate would be spoilt by rounding. */
const SHORTEST = 1e-12;
/** A central difference is trusted if the two sides' differences disagree by less than this share. */
const LOPSIDED = 0.02;
/** The multiples of the usual step that are tried until a difference is trusted: the shorter ones, then the longer. */
const RETRIES = [
  [0.1, 1e-2, 1e-3, 1e-4],
  [10, 100],
];
/** A retry that is this many times as lopsided as the best shows that to go further that way will not help. */
const WORSE = 3;

/** Takes differences along each coordinate, again if `precisions`, the guess at its diagonal's roots, was far off. */
export function hessianAlongCoordinates(
  surface: Surface,
  point: Float64Array,
  gradient: Float64Array,
  precisions: Float64Array,
  { step, slack, longest, central }: Differences,
): Float64Array {
  const n = point.length;
  const spans = surface.spans(point);
  const limit = (length: number, k: number): number =>
    Math.max(Math.min(length, (longest * spans[k]) / step), (SHORTEST * Math.abs(point[k])) / step);
  let lengths = precisions.map((precision, k) => limit(1 / precision, k));
  const objective: Objective = (z, byZ) => {
    const moved = point.map((x, k) => x + z[k] * lengths[k]);
    const nll = surface.probe(moved, byZ);
    for (let k = 0; k < n; k++) {
      byZ[k] *= lengths[k];
    }
    return nll;
  };
  const scaled = new Float64Array(n * n);
  for (let attempt = 0; ; attempt++) {
    const atPoint = central ? undefined : gradient.map((slope, k) => slope * lengths[k]);
    differenceHessian(objective, new Float64Array(n), scaled, { step, gradient: atPoint });
    const better = lengths.map((length, k) => {
      const curvature = Math.abs(scaled[k * n + k]);
      return limit(length / (Number.isNaN(curvature) ? 2 * slack * slack : Math.sqrt(curvature)), k);
    });
    if (attempt === 3 || better.every((length, k) => length < slack * lengths[k] && lengths[k] < slack * length)) {
      return scaled.map((entry, at) => entry / lengths[Math.floor(at / n)] / lengths[at % n]);
    }
    lengths = better;
  }
}

/** A central difference of the gradient, in the coordinates of the axes. */
interface DifferenceColumn {
  readonly length: number;
  readonly entries: Float64Array;
  /** How far the two sides disagree, as a share of the difference. Infinite where one cannot be computed. */
  readonly lopsided: number;
}

/**
 * The Hessian in the coordinates z of point + Σ z axis, for axes about a standard error long. A valley that curves needs
 * shorter steps than usual, and a gradient with noise needs longer ones. Both make a difference lopsided. `thirdDerivative`
 * is the most that the Hessian changes over a standard error, as a share of itself.
 */
export function hessianAlongAxes(
  surface: Surface,
  point: Float64Array,
  gradient: Float64Array,
  axes: Basis,
  { step, longest, central }: Differences,
): { hessian: Float64Array; thirdDerivative: number } {
  const n = point.length;
  const spans = surface.spans(point);
  const probed = new Float64Array(n);
  const change = (axis: Float64Array, length: number): Float64Array => {
    const nll = surface.probe(combine([axis], [length], point), probed);
    for (let k = 0; k < n; k++) {
      probed[k] = Number.isNaN(nll) ? nll : (probed[k] - gradient[k]) / length;
    }
    return Float64Array.from(axes, (other) => dot(other, probed));
  };
  const columnOf = (axis: Float64Array, length: number): DifferenceColumn => {
    const [above, below] = [change(axis, length), change(axis, -length)];
    const entries = above.map((entry, k) => (entry + below[k]) / 2);
    const lopsided = Math.hypot(...above.map((entry, k) => entry - below[k])) / Math.max(1, Math.hypot(...entries));
    return { length, entries, lopsided: Number.isNaN(lopsided) ? Infinity : lopsided };
  };
  const columns = axes.map((axis) => {
    const least = SHORTEST * Math.min(...axis.map((entry, k) => (entry === 0 ? Infinity : Math.abs(point[k] / entry))));
    const most = Math.min(1, longest / inSpans(axis, spans));
    const first = columnOf(axis, Math.max(Math.min(step, most), least));
    let best = first;
    // Differences that are meant to span breakpoints are lopsided by design.
    for (const factors of central ? [] : RETRIES) {
      for (const length of factors.map((factor) => factor * first.length)) {
        if (best.lopsided < LOPSIDED || length < least || length > most) {
          continue;
        }
        const column = columnOf(axis, length);
        if (column.lopsided > WORSE * best.lopsided) {
          break;
        }
        best = column.lopsided < best.lopsided ? column : best;
      }
    }
    return best;
  });
  const hessian = Float64Array.from({ length: n * n }, (_, at) => {
    const [i, j] = [Math.floor(at / n), at % n];
    const [a, b] = [columns[i].length ** 2, columns[j].length ** 2];
    return (a * columns[i].entries[j] + b * columns[j].entries[i]) / (a + b);
  });
  return { hessian, thirdDerivative: Math.max(...columns.map(({ lopsided, length }) => lopsided / length)) };
}
