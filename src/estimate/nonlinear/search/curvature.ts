/** The observed information, by differences of the exact gradient. */
import { cholesky, dot } from '../../../numerics/dense.ts';
import { symmetricEigen } from '../../../numerics/eigen.ts';
import { type Basis, combine, distanceToGo, inSpans } from './basis.ts';
import { type Differences, hessianAlongAxes, hessianAlongCoordinates } from './differences.ts';
import { estimateInformation, informationInRecords } from './information.ts';
import { InformationRoot } from './root.ts';
import type { Surface } from './surface.ts';

/** While each parameter has this share of its information to itself, differences along the coordinates will do. */
const WELL_CONDITIONED = 0.03;
/** No standard error is taken to be more than this many spans. */
const WIDEST = 1e4;
/** A singular value of the Jacobian, with columns of unit length, that is below this is rounding error. */
const SINGULAR = 1e-10;
/** Where the Jacobian is singular, curvature is measured against that of a parameter whose error is this many times less. */
const NULL_LENGTH = 0.1;
/** Curvature that is this many times what first derivatives account for comes from a fold or a plateau. */
export const UNEXPLAINED = 1e3;
/** A share of the curvature that an unfinished search could account for. */
const DOUBT = 1e-2;

/** `rough` differences are long enough to see past the breakpoints of a likelihood. */
type Manner = 'fine' | 'rough';

function differencesFor(manner: Manner, integrated: boolean): Differences {
  if (manner === 'rough') {
    return { step: 0.5, slack: 2, longest: 0.5, central: true };
  }
  return { step: integrated ? 4e-3 : 1e-3, slack: 10, longest: 0.02, central: false };
}

/** The Hessian in the search's coordinates, as directions that it does not couple. */
export interface Curvature {
  readonly diagonal: Float64Array;
  /** The directions in which the NLL curves, up or down. Their outer products add up to the covariance. */
  readonly curved: Basis;
  /** The curved directions, and the flat ones at a safe length, for a search to go on from. */
  readonly basis: Basis;
  /** The directions in which the NLL does not curve. A parameter that one moves by a fair part of its standard error is not identified. */
  readonly flat: Basis;
  /** The directions of negative curvature, steepest first. `reach` is the most that any coordinate moves along one, in spans, as the NLL falls by a half. */
  readonly downward: readonly { readonly direction: Float64Array; readonly reach: number }[];
  /** Whether the Hessian may differ at the maximum, as it does when a ridge or a valley that curves is seen from beside it. */
  readonly doubtful: boolean;
}

/** A direction of the Jacobian's. Its length is a standard error, unless it is `singular`. */
interface PrincipalAxis {
  readonly direction: Float64Array;
  /** The factor that takes it back to the length that it has where the Jacobian is singular. */
  readonly shrink: number;
  readonly singular: boolean;
}

export function newtonStep({ curved }: Curvature, gradient: Float64Array): Float64Array {
  const weights = curved.map((direction) => -dot(direction, gradient));
  return combine(curved, weights, new Float64Array(gradient.length));
}

/** At a point where the surface is anchored. Undefined if it is not finite. */
export function measureCurvature(
  surface: Surface,
  point: Float64Array,
  gradient: Float64Array,
  manner: Manner,
): Curvature | undefined {
  const n = point.length;
  const differences = differencesFor(manner, surface.likelihood.joint.structure.integrated);
  const guess = estimateInformation(surface, point)?.norms() ?? new Float64Array(n);
  const hessian = hessianAlongCoordinates(surface, point, gradient, guess, differences);
  if (!hessian.every(Number.isFinite)) {
    return undefined;
  }
  const diagonal = point.map((_, k) => hessian[k * n + k]);
  const spans = surface.spans(point);
  const isInformed = diagonal.every((entry, k) => entry * (WIDEST * spans[k]) ** 2 > 1);
  if (isInformed && cholesky(hessian, n, WELL_CONDITIONED)) {
    const basis = new InformationRoot(n, hessian).basis();
    return { diagonal, curved: basis, basis, flat: [], downward: [], doubtful: false };
  }
  const axes = principalAxes(surface, point, diagonal, spans);
  if (!axes) {
    return undefined;
  }
  const directions = axes.map(({ direction }) => direction);
  const { hessian: whitened, thirdDerivative } = hessianAlongAxes(surface, point, gradient, directions, differences);
  if (!whitened.every(Number.isFinite)) {
    return undefined;
  }
  const { weak, ...parts } = decompose(whitened, axes, spans, manner === 'fine' ? 1e-5 : 1e-4);
  return { diagonal, ...parts, doubtful: weak || thirdDerivative * distanceToGo(parts.curved, gradient) > DOUBT };
}

/**
 * The axes of the Gauss-Newton information, along which the Hessian is near the identity, however the parameters are
 * scaled or correlated. What that information misses, as at a fold, is made up from the Hessian's diagonal.
 */
function principalAxes(
  surface: Surface,
  point: Float64Array,
  diagonal: Float64Array,
  spans: Float64Array,
): PrincipalAxis[] | undefined {
  const linear = informationInRecords(surface, point);
  const missed = (norm: number, k: number): number =>
    Math.abs(diagonal[k]) > 30 * norm * norm ? Math.sqrt(Math.abs(diagonal[k])) : 0;
  const root = linear?.withRidge(linear.norms().map(missed));
  const scales = root?.norms().map((norm, k) => Math.min(1 / norm, WIDEST * spans[k]));
  return (scales && root?.principalAxes(scales))?.map(({ value, direction }) => {
    const singular = value < SINGULAR;
    const length = singular ? NULL_LENGTH : Math.min(1 / value, WIDEST / inSpans(direction, spans));
    return { direction: direction.map((entry) => length * entry), shrink: NULL_LENGTH / length, singular };
  });
}

/** Sorts the eigenvectors of a Hessian along the axes into flat ones, whose eigenvalue is `noise`, and curved ones. */
function decompose(
  whitened: Float64Array,
  axes: readonly PrincipalAxis[],
  spans: Float64Array,
  noise: number,
): Omit<Curvature, 'diagonal' | 'doubtful'> & { weak: boolean } {
  const n = axes.length;
  const factors = axes.map(({ shrink }, k) => {
    const curvature = Math.abs(whitened[k * n + k]);
    const isSpurious = curvature > UNEXPLAINED && curvature * shrink * shrink < noise;
    return isSpurious ? shrink : 1 / Math.sqrt(Math.max(curvature, 1));
  });
  const scaled = whitened.map((entry, at) => entry * factors[Math.floor(at / n)] * factors[at % n]);
  const [values, vectors] = [new Float64Array(n), new Float64Array(n * n)];
  symmetricEigen(scaled, n, values, vectors);
  const directions = axes.map(({ direction }) => direction);
  const along = (j: number, stretch: (axis: PrincipalAxis) => number): Float64Array =>
    combine(
      directions,
      axes.map((axis, k) => vectors[j * n + k] * factors[k] * stretch(axis)),
    );
  const order = Array.from(values.keys()).sort((a, b) => values[a] - values[b]);
  const isFlat = (j: number): boolean => Math.abs(values[j]) < noise;
  const basis = Array.from(values, (value, j) => along(j, () => (isFlat(j) ? 1 : 1 / Math.sqrt(Math.abs(value)))));
  return {
    curved: basis.filter((_, j) => !isFlat(j)),
    basis,
    // A singular axis is known to many digits, so the least part in it counts.
    flat: order.filter(isFlat).map((j) => along(j, ({ singular }) => (singular ? 1e5 : 1))),
    downward: order
      .filter((j) => values[j] <= -noise)
      .map((j) => ({ direction: basis[j], reach: inSpans(basis[j], spans) })),
    weak: values.some((value, j) => value < DOUBT && !isFlat(j)),
  };
}
