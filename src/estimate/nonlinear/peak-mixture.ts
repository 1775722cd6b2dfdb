import logGamma from '@stdlib/math-base-special-gammaln';
import { dot, logDeterminant, solveUpper } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import { type ModeApproximation, pickByShare } from './complete-density.ts';

/** The tails of Student's t cover any conditional distribution of normal effects. */
const DEGREES = 6;
/** Everything is proposed now and then, however unlikely the approximation finds it. */
const LEAST_SHARE = 0.05;

interface StudentComponent {
  readonly centre: Float64Array;
  readonly factor: Float64Array;
  readonly share: number;
  /** Minus the logarithm of its share of the density at its centre, without the normal density's constant. */
  readonly constant: number;
}

export interface Variate {
  readonly offset: Float64Array;
  /** The centre of the term that it was drawn from. */
  readonly centre: Float64Array;
  /** Minus the logarithm of the mixture's density, with the constant that the joint NLL leaves out. */
  readonly nll: number;
}

/** An item's share of the draws, given its probability among `count` items. */
export function shareOfDraws(probability: number, count: number): number {
  return (probability + LEAST_SHARE) / (1 + LEAST_SHARE * count);
}

/** A mixture of t distributions, one about each peak, of a cluster's effects as offsets from an origin. */
export class Mixture {
  private readonly terms: readonly StudentComponent[];

  constructor(peaks: readonly ModeApproximation[], origin: Float64Array) {
    const q = origin.length;
    const ofTails = logGamma(DEGREES / 2) - logGamma((DEGREES + q) / 2) + (q / 2) * Math.log(DEGREES / 2);
    this.terms = peaks.map(({ mode, factor, share: probability }) => {
      const share = shareOfDraws(probability, peaks.length);
      const constant = ofTails - logDeterminant(factor, q) / 2 - Math.log(share);
      return { centre: mode.map((effect, a) => effect - origin[a]), factor, share, constant };
    });
  }

  draw(random: Random): Variate {
    const { terms } = this;
    const { centre, factor, constant } = terms.length > 1 ? pickByShare(terms, random.uniform()) : terms[0];
    const q = centre.length;
    let product = 1;
    for (let k = 0; k < DEGREES / 2; k++) {
      product *= random.uniform();
    }
    const widen = Math.sqrt(DEGREES / (-2 * Math.log(product)));
    const offset = new Float64Array(q);
    for (let a = 0; a < q; a++) {
      offset[a] = widen * random.normal();
    }
    const squares = dot(offset, offset);
    solveUpper(factor, q, offset);
    for (let a = 0; a < q; a++) {
      offset[a] += centre[a];
    }
    return { offset, centre, nll: terms.length > 1 ? this.nllAt(offset) : constant + tailNll(squares, q) };
  }

  /** A draw's image through its centre is as likely a draw, and cancels the error that is odd about that centre. */
  mirror({ offset, centre, nll }: Variate): Variate {
    const image = new Float64Array(offset.length);
    for (let a = 0; a < image.length; a++) {
      image[a] = 2 * centre[a] - offset[a];
    }
    return { offset: image, centre, nll: this.terms.length > 1 ? this.nllAt(image) : nll };
  }

  /** The probability that a draw came from one of the terms. */
  responsibility(term: number, { offset, nll }: Variate): number {
    return Math.exp(nll - nllIn(this.terms[term], offset));
  }

  /** As a variate's `nll`. */
  nllAt(offset: Float64Array): number {
    let density = 0;
    for (const term of this.terms) {
      density += Math.exp(-nllIn(term, offset));
    }
    return -Math.log(density);
  }
}

function tailNll(squares: number, q: number): number {
  return ((DEGREES + q) / 2) * Math.log1p(squares / DEGREES);
}

function nllIn({ centre, factor, constant }: StudentComponent, offset: Float64Array): number {
  return constant + tailNll(squaredDistance(offset, centre, factor), centre.length);
}

/** Mahalanobis's squared distance from a centre, given the Cholesky factor of the precision. */
export function squaredDistance(offset: Float64Array, centre: Float64Array, factor: Float64Array): number {
  const q = centre.length;
  let squares = 0;
  for (let a = 0; a < q; a++) {
    let along = 0;
    for (let b = a; b < q; b++) {
      along += factor[b * q + a] * (offset[b] - centre[b]);
    }
    squares += along * along;
  }
  return squares;
}
