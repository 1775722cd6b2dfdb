import { mirrorLower } from '../../numerics/dense.ts';
import type { Partition } from '../../numerics/partition.ts';
import { type LogLikelihood, maximiseConcave, SEPARATED } from './concave.ts';
import type { Factor } from './design/frame.ts';
import { addProducts, combineColumns, combineRows, crossProduct } from './design/sparse-rows.ts';
import type { LinearTerm, RegressionEstimates } from './estimates.ts';
import { leastSquares, type Regression } from './regression.ts';
import { coefficientTerm } from './terms.ts';
import { Unfittable } from './unfittable.ts';

const MOST_CATEGORIES = 500;

export function thresholdNames(levels: readonly string[]): string[] {
  return levels.slice(1).map((level, below) => `${levels[below]}|${level}`);
}

/**
 * MASS's `polr`: logit P(Y ≤ k) = cₖ − Xb. The design keeps its intercept, which the basis needs, and c₀ is 0 instead.
 * So the coefficients are b and then c₁, c₂, …, and polr's thresholds are each c less the intercept.
 */
export function fitOrdinal(regression: Regression, response: Factor): RegressionEstimates {
  if (response.count < 2) {
    throw new Unfittable('every response is in one category');
  }
  if (response.count > MOST_CATEGORIES) {
    throw new Unfittable(`an ordinal response is past the limit of ${MOST_CATEGORIES} categories`);
  }
  const { basis } = regression;
  const maximum = maximiseConcave(likelihoodOf(regression, response), startOf(regression, response));
  const { coefficients, covariance, logLikelihood, separation } = maximum;
  const padded = (weights: Float64Array): Float64Array => coefficients.map((_, at) => weights[at] ?? 0);
  const intercept = coefficientTerm('', 0, basis).weights as Float64Array;
  const thresholds = thresholdNames(response.levels).map((name, k): LinearTerm => {
    const weights = padded(intercept.map((weight) => -weight));
    if (k > 0) {
      weights[intercept.length + k - 1] = 1;
    }
    return { name, weights };
  });
  return {
    coefficients,
    thresholds,
    variances: [],
    covariance,
    minus2LogLikelihood: -2 * logLikelihood,
    boundary: separation && SEPARATED,
    isSeparated: separation && ((weights) => separation.affects(padded(weights))),
  };
}

/** The fit in which no predictor has any effect. */
function startOf({ basis, offset }: Regression, { codes, count }: Factor): Float64Array {
  const counts = countsOf({ codes, count });
  let upTo = 0;
  const [first, ...others] = Array.from(counts.subarray(0, -1), (rows) => {
    upTo += rows;
    return Math.log(upTo / (codes.length - upTo));
  });
  const { coefficients } = leastSquares(basis, new Float64Array(codes.length).fill(-first), offset);
  return Float64Array.of(...coefficients, ...others.map((logit) => logit - first));
}

/**
 * With F the logistic curve, a row between the thresholds l and u, both less its predictor, has the chance
 * F(u)·F(−l)·(1 − exp(l − u)). That form loses no digits in either tail, and its last factor depends on the category alone.
 */
function likelihoodOf({ basis: { matrix }, offset }: Regression, { codes, count }: Factor): LogLikelihood {
  const { rows, columns, slots } = matrix;
  const size = columns + count - 2;
  const [predictor, score, weight, upperDensity, lowerDensity] = Array.from(
    { length: 5 },
    () => new Float64Array(rows),
  );
  const counts = countsOf({ codes, count });
  return (coefficients, gradient, information) => {
    // Category k lies between cuts[k] and cuts[k + 1].
    const cuts = Float64Array.of(-Infinity, 0, ...coefficients.subarray(columns), Infinity);
    const [cutScore, cutWeight] = [new Float64Array(count + 1), new Float64Array(count + 1)];
    combineColumns(matrix, coefficients, offset, predictor);
    let value = 0;
    for (let row = 0; row < rows; row++) {
      const category = codes[row];
      const upperOdds = Math.exp(predictor[row] - cuts[category + 1]);
      const lowerOdds = Math.exp(cuts[category] - predictor[row]);
      const above = upperOdds / (1 + upperOdds);
      const below = lowerOdds / (1 + lowerOdds);
      value -= Math.log1p(upperOdds + lowerOdds + upperOdds * lowerOdds);
      upperDensity[row] = above / (1 + upperOdds);
      lowerDensity[row] = below / (1 + lowerOdds);
      score[row] = below - above;
      weight[row] = upperDensity[row] + lowerDensity[row];
      cutScore[category + 1] += above;
      cutScore[category] -= below;
      cutWeight[category + 1] += upperDensity[row];
      cutWeight[category] += lowerDensity[row];
    }
    information.fill(0);
    const place = (cut: number): number => columns + cut - 2;
    for (let category = 1; category < count - 1; category++) {
      // Thresholds out of order make the value NaN, from which the search steps back.
      const gap = cuts[category + 1] - cuts[category];
      const slope = 1 / Math.expm1(gap);
      const curvature = counts[category] * slope * (1 + slope);
      value += counts[category] * Math.log(-Math.expm1(-gap));
      cutScore[category + 1] += counts[category] * slope;
      cutScore[category] -= counts[category] * slope;
      cutWeight[category + 1] += curvature;
      cutWeight[category] += curvature;
      if (category > 1) {
        information[place(category + 1) * size + place(category)] = -curvature;
      }
    }
    combineRows(matrix, score, gradient);
    const ofCoefficients = crossProduct(matrix, weight);
    for (let j = 0; j < columns; j++) {
      information.set(ofCoefficients.subarray(j * columns, (j + 1) * columns), j * size);
    }
    // Each cut's products with the design's columns, over the rows just below it and those just above.
    const mixed = new Float64Array((count + 1) * columns);
    for (const slot of slots) {
      addProducts({ column: codes, values: lowerDensity }, slot, columns, mixed);
      addProducts({ column: codes, values: upperDensity }, slot, columns, mixed.subarray(columns));
    }
    for (let cut = 2; cut < count; cut++) {
      gradient[place(cut)] = cutScore[cut];
      information[place(cut) * (size + 1)] = cutWeight[cut];
      for (let j = 0; j < columns; j++) {
        information[place(cut) * size + j] = -mixed[cut * columns + j];
      }
    }
    mirrorLower(information, size);
    return value;
  };
}

function countsOf({ codes, count }: Partition): Float64Array {
  const counts = new Float64Array(count);
  for (const code of codes) {
    counts[code]++;
  }
  return counts;
}
