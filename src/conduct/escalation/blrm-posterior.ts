import { firstWhere } from '../../numerics/binary-search.ts';
import { LOG_TWO_PI } from '../../numerics/distributions.ts';
import { NewtonBracket } from '../../numerics/newton.ts';
import { type PosteriorPoint, posteriorMeans } from '../../numerics/posterior-means.ts';
import { type DoseCounts, saturatedLogLikelihood } from './design.ts';

/** logit p = α + exp(β)·x, with a bivariate normal prior for α and β. */
export interface LogisticModel {
  /** Each dose's x: the log of its ratio to the reference dose. */
  readonly logDoses: readonly number[];
  readonly mean: readonly number[];
  readonly sd: readonly number[];
  readonly correlation: number;
}

/** The log of α's density given β, but for a constant, with its first derivative and minus its second. */
interface DensityPoint {
  readonly alpha: number;
  readonly log: number;
  readonly slope: number;
  readonly curvature: number;
}

const TOLERANCE = 2e-4;
/** A steeper curve is a step at the reference dose already, and its logits would swamp α in rounding. */
const STEEPEST = 1e8;
/** A panel's width, in SDs by the local curvature, and at most in logits, over which the likelihood itself bends. */
const PANEL = 0.7;
/** The panels end where the log density has fallen by this much. */
const FALL = 15;

/** For each of the rates, each dose's posterior chance that its rate of toxicity is above it. */
export function chancesAbove(model: LogisticModel, counts: DoseCounts, rates: readonly number[]): number[][] {
  const { logDoses, mean, sd, correlation } = model;
  const logits = rates.map((rate) => Math.log(rate / (1 - rate)));
  const variance = sd[0] ** 2 * (1 - correlation ** 2);
  const constant = saturatedLogLikelihood(counts) + 0.5 * (LOG_TWO_PI + Math.log(variance));
  const chances = posteriorMeans((z): PosteriorPoint => {
    const steepness = Math.min(Math.exp(mean[1] + sd[1] * z), STEEPEST);
    const offsets = logDoses.map((logDose) => steepness * logDose);
    const centre = mean[0] + correlation * sd[0] * z;
    const { logTotal, shareAbove } = integrate(densityGivenBeta(counts, offsets, centre, variance), centre);
    const values: number[] = [];
    for (const logit of logits) {
      for (const offset of offsets) {
        values.push(shareAbove(logit - offset));
      }
    }
    return { logLikelihood: logTotal - constant, values };
  }, TOLERANCE);
  return rates.map((_, index) => chances.slice(index * logDoses.length, (index + 1) * logDoses.length));
}

function densityGivenBeta(
  { evaluable, toxicities }: DoseCounts,
  offsets: readonly number[],
  centre: number,
  variance: number,
): (alpha: number) => DensityPoint {
  return (alpha) => {
    let slope = (centre - alpha) / variance;
    let log = 0.5 * slope * (alpha - centre);
    let curvature = 1 / variance;
    for (let dose = 0; dose < offsets.length; dose++) {
      const n = evaluable[dose];
      if (n > 0) {
        // In terms of the rarer of the two outcomes, nothing overflows.
        const logit = alpha + offsets[dose];
        const odds = Math.exp(-Math.abs(logit));
        const rare = odds / (1 + odds);
        const rareCount = logit > 0 ? n - toxicities[dose] : toxicities[dose];
        log -= rareCount * Math.abs(logit) + n * Math.log(1 + odds);
        slope += logit > 0 ? n * rare - rareCount : rareCount - n * rare;
        curvature += n * rare * (1 - rare);
      }
    }
    return { alpha, log, slope, curvature };
  };
}

function modeOf(density: (alpha: number) => DensityPoint, start: number): DensityPoint {
  const bracket = new NewtonBracket(2);
  let point = density(start);
  while (point.slope ** 2 > 0.01 * point.curvature) {
    const next = bracket.next(point.alpha, point.slope / point.curvature);
    if (Number.isNaN(next)) {
      break;
    }
    point = density(next);
  }
  return point;
}

/** Integrates a log-concave density in panels, outwards from its mode. */
function integrate(
  density: (alpha: number) => DensityPoint,
  start: number,
): { logTotal: number; shareAbove(alpha: number): number } {
  const mode = modeOf(density, start);
  const [below, above] = [-1, 1].map((direction) => {
    const side: DensityPoint[] = [];
    for (let point = mode; point.log > mode.log - FALL; side.push(point)) {
      point = density(point.alpha + (direction * PANEL) / Math.sqrt(Math.max(point.curvature, 1)));
    }
    return side;
  });
  const points = below.reverse().concat(mode, above);
  const tails = points.map(() => 0);
  for (let index = points.length - 2; index >= 0; index--) {
    tails[index] = tails[index + 1] + panelArea(points[index], points[index + 1], mode.log);
  }
  return {
    logTotal: mode.log + Math.log(tails[0]),
    shareAbove(alpha) {
      const next = firstWhere(0, points.length, (index) => points[index].alpha >= alpha);
      if (next === 0 || next === points.length) {
        return Number(next === 0);
      }
      return (tails[next] + panelArea(density(alpha), points[next], mode.log)) / tails[0];
    },
  };
}

/** The area under the quintic that has the density's value and first two derivatives at both ends, in units of `exp(log)`. */
function panelArea(from: DensityPoint, to: DensityPoint, log: number): number {
  const width = to.alpha - from.alpha;
  return width * (endTerm(from, width, log) + endTerm(to, -width, log));
}

function endTerm({ log, slope, curvature }: DensityPoint, inwards: number, unit: number): number {
  return (
    Math.exp(log - unit) * (0.5 + (inwards * slope) / 10 + (inwards * inwards * (slope * slope - curvature)) / 120)
  );
}
