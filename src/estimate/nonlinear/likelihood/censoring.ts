import { LOG_TWO_PI, logNormalCdf } from '../../../numerics/distributions.ts';
import { clear } from './buffers.ts';
import type { ScoredRecord } from './cluster.ts';

/**
 * The logarithm of Φ(b) − Φ(a), for the ends a and b of a censored value's interval in SDs from its prediction. Its
 * derivatives are made of the `moments` m_k = (b^k φ(b) − a^k φ(a)) / (Φ(b) − Φ(a)), of which four are written.
 */
export function logCensoredMass(
  { value, bound }: ScoredRecord,
  prediction: number,
  sd: number,
  moments?: Float64Array,
): number {
  const w = 1 / Math.abs(sd);
  const a = value === -Infinity ? value : (value - prediction) * w;
  const b = bound === Infinity ? bound : (bound - prediction) * w;
  const near = logNormalCdf(a > 0 ? -a : b);
  const logMass = near + Math.log(-Math.expm1(logNormalCdf(a > 0 ? -b : a) - near));
  if (!moments) {
    return logMass;
  }
  clear(moments, 4);
  for (let end = 0; end < 2 && logMass !== 0; end++) {
    const z = end === 0 ? a : b;
    if (!Number.isFinite(z)) {
      continue;
    }
    let term = (2 * end - 1) * Math.exp(-(z * z + LOG_TWO_PI) / 2 - logMass);
    for (let k = 0; k < 4; k++, term *= z) {
      moments[k] += term;
    }
  }
  return logMass;
}

/** The share of a measured value's information that a record has, with its logarithm's derivatives by prediction and SD. */
export interface InformationShare {
  readonly share: number;
  readonly byPrediction: number;
  readonly bySd: number;
}

export const WHOLE: InformationShare = { share: 1, byPrediction: 0, bySd: 0 };
export const NONE: InformationShare = { ...WHOLE, share: 0 };

/** A censored value's share is its NLL's curvature by the prediction, in SDs: 0 deep in its interval, and 1 far outside. */
export function censoredShare(
  record: ScoredRecord,
  prediction: number,
  sd: number,
  moments: Float64Array,
): InformationShare {
  logCensoredMass(record, prediction, sd, moments);
  const [m0, m1, m2, m3] = [moments[0], moments[1], moments[2], moments[3]];
  const share = m1 + m0 * m0;
  if (!(share > 1e-100)) {
    return NONE;
  }
  if (share >= 1) {
    return WHOLE;
  }
  const byShift = m0 - m2 - m0 * m1 - 2 * m0 * share;
  const byStretch = m1 - m3 - m1 * m1 - 2 * m0 * (m2 + m0 * m1);
  return { share, byPrediction: -byShift / (share * Math.abs(sd)), bySd: -byStretch / (share * sd) };
}
