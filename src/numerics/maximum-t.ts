/** The distribution of the largest of several correlated t statistics that share one estimate of the variance. */
import { normalCdf, normalDensity, tCdf, tQuantile } from './distributions.ts';
import { findRoot } from './root.ts';

/** The chance that the largest of some standard normals is above a level, as a multiple of the chance that one is. */
export type MaximumTail = (level: number) => number;

/** Quadrature stops where its weight has fallen by this much on the log scale. */
const NEGLIGIBLE = 18;

/**
 * P(max T > t), from the same chance for normals, averaged over the ratio s of the estimated to the true SD. It is
 * found as a multiple of one statistic's tail, by the trapezoid rule in log s, so it keeps its digits far out.
 */
export function maximumTTail(t: number, df: number, normalTail: MaximumTail): number {
  // Small values of s make most of a far tail, so the grid is centred where they do.
  const centre = t > 0 ? 1 / Math.sqrt(1 + (t * t) / df) : 1;
  const step = Math.min(0.25, 0.7 / Math.sqrt(df));
  let ofMaximum = 0;
  let ofOne = 0;
  for (const direction of [1, -1]) {
    for (let u = direction > 0 ? 0 : -step; df * (Math.expm1(2 * u) / 2 - u) < NEGLIGIBLE; u += direction * step) {
      const s = centre * Math.exp(u);
      const weight = Math.exp(df * (u - (s * s - centre * centre) / 2));
      const tail = weight * normalCdf(-t * s);
      ofMaximum += tail * normalTail(t * s);
      ofOne += tail;
    }
  }
  return ofOne > 0 ? Math.min(1, (tCdf(-t, df) * ofMaximum) / ofOne) : 0;
}

/**
 * The t that the largest of so many statistics is above with this chance. It lies between one's own and Bonferroni's.
 */
export function maximumTQuantile(chance: number, df: number, count: number, normalTail: MaximumTail): number {
  const [low, high] = [-tQuantile(chance, df), -tQuantile(chance / count, df)];
  if (!Number.isFinite(high)) {
    return high;
  }
  return findRoot((t) => Math.log(maximumTTail(t, df, normalTail) / chance), low, high, 1e-5 * (1 + Math.abs(high)));
}

/**
 * The tail of the largest of some normals whose correlations are products of their loadings, as in comparisons with one
 * control (Dunnett). Given the part that they share, they are independent. Two sides take the largest absolute value.
 */
export function sharedFactorTail(loadings: readonly number[], sides: 1 | 2): MaximumTail {
  const spreads = loadings.map((loading) => Math.sqrt(1 - loading * loading));
  const step = 0.8 * Math.min(...spreads);
  const integrate = (level: number): number => {
    const last = Math.ceil((Math.max(level, 0) * Math.max(...loadings) + 5) / step);
    let tail = 0;
    for (let node = sides === 2 ? 0 : -Math.ceil(5.5 / step); node <= last; node++) {
      const shared = node * step;
      let any = 0;
      let one = 0;
      for (let index = 0; index < loadings.length; index++) {
        if (index === 0 || loadings[index] !== loadings[index - 1]) {
          one = normalCdf((loadings[index] * shared - level) / spreads[index]);
          if (sides === 2) {
            one += normalCdf((-loadings[index] * shared - level) / spreads[index]);
          }
        }
        any += (1 - any) * one;
      }
      tail += (node === 0 ? 1 : sides) * step * normalDensity(shared) * any;
    }
    return tail;
  };
  return interpolated((level) => integrate(level) / normalCdf(-level), sides === 2 ? 0 : -FAR);
}

const SPACING = 1 / 4;
/** Beyond this level, a `MaximumTail` hardly changes, and the one normal's tail that it multiplies is 0 or 1. */
const FAR = 30;
/** The grid points that each piece of the interpolation passes through. */
const POINTS = 6;

/** A smooth function, by Newton's polynomial through the nearest grid points, which are worked out when first needed. */
function interpolated(f: (level: number) => number, lowest: number): MaximumTail {
  const values: number[] = [];
  const pieces: number[][] = [];
  const pieceFrom = (first: number): number[] => {
    const differences = Array.from(
      { length: POINTS },
      (_, point) => (values[first + point] ??= f(lowest + (first + point) * SPACING)),
    );
    for (let order = 1; order < POINTS; order++) {
      for (let point = POINTS - 1; point >= order; point--) {
        differences[point] = (differences[point] - differences[point - 1]) / order;
      }
    }
    return differences;
  };
  return (level) => {
    const position = (Math.min(Math.max(level, lowest), FAR) - lowest) / SPACING;
    const first = Math.max(Math.floor(position) - 2, 0);
    pieces[first] ??= pieceFrom(first);
    const differences = pieces[first];
    let sum = 0;
    for (let order = POINTS - 1; order >= 0; order--) {
      sum = differences[order] + (position - first - order) * sum;
    }
    return sum;
  };
}
