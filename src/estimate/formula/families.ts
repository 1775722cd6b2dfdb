import logGamma from '@stdlib/math-base-special-gammaln';
import { Unfittable } from './unfittable.ts';

/** Each row's log-likelihood as a function of its linear predictor. `weight` is minus the derivative of `score`. */
interface RowDerivatives {
  readonly score: Float64Array;
  readonly weight: Float64Array;
  readonly weightDerivative: Float64Array;
}

/** A distribution, with its link, for one set of responses. */
export interface Family extends RowDerivatives {
  /** Gives the log-likelihood, with every constant, and writes the derivatives. */
  evaluate(predictor: Float64Array): number;
  mean(predictor: number): number;
  variance(mean: number): number;
}

interface DevianceDerivatives {
  readonly derivativeByScore: Float64Array;
  readonly derivativeByWeight: Float64Array;
}

/** With variance μ + αμ². R's theta is 1/α, and α = 0 is the Poisson distribution. */
export interface NegativeBinomial extends Family {
  setDispersion(alpha: number): void;
  /**
   * The derivative by α, where it was last evaluated, of a deviance that may depend on the scores and weights as well.
   */
  devianceDerivative(through?: DevianceDerivatives): number;
}

const LARGEST_DISPERSED_COUNT = 1e7;
const LOG_FACTORIALS = new Float64Array(256).map((_, count) => logGamma(count + 1));

function rowDerivatives(rows: number): RowDerivatives {
  return { score: new Float64Array(rows), weight: new Float64Array(rows), weightDerivative: new Float64Array(rows) };
}

export function binomial(response: Float64Array): Family {
  if (response.some((y) => y !== 0 && y !== 1)) {
    throw new Unfittable('a binomial response must be 0 or 1');
  }
  const derivatives = rowDerivatives(response.length);
  const { score, weight, weightDerivative } = derivatives;
  const evaluate = (predictor: Float64Array): number => {
    let sum = 0;
    let product = 1;
    for (let row = 0; row < response.length; row++) {
      const eta = predictor[row];
      // Working from the odds of the less likely response keeps both tails exact.
      const odds = Math.exp(-Math.abs(eta));
      const rare = odds / (1 + odds);
      const expected = eta > 0 === response[row] > 0;
      score[row] = (2 * response[row] - 1) * (expected ? rare : 1 - rare);
      weight[row] = rare * (1 - rare);
      weightDerivative[row] = weight[row] * (eta > 0 ? 2 * rare - 1 : 1 - 2 * rare);
      if (!expected) {
        sum -= Math.abs(eta);
      }
      product *= 1 + odds;
      if (product < 1e200) {
        continue;
      }
      sum -= Math.log(product);
      product = 1;
    }
    return sum - Math.log(product);
  };
  return { ...derivatives, evaluate, mean: (eta) => 1 / (1 + Math.exp(-eta)), variance: (mean) => mean * (1 - mean) };
}

function sumOfLogFactorials(counts: Float64Array): number {
  let sum = 0;
  for (const y of counts) {
    if (y < 0 || !Number.isInteger(y)) {
      throw new Unfittable('a count must be a whole number, and not negative');
    }
    sum += y < LOG_FACTORIALS.length ? LOG_FACTORIALS[y] : logGamma(y + 1);
  }
  return sum;
}

export function poisson(response: Float64Array): Family {
  const constant = sumOfLogFactorials(response);
  const [score, weight] = [new Float64Array(response.length), new Float64Array(response.length)];
  const evaluate = (predictor: Float64Array): number => {
    let sum = -constant;
    for (let row = 0; row < response.length; row++) {
      const mean = Math.exp(predictor[row]);
      score[row] = response[row] - mean;
      weight[row] = mean;
      sum += response[row] * predictor[row] - mean;
    }
    return sum;
  };
  return { score, weight, weightDerivative: weight, evaluate, mean: Math.exp, variance: (mean) => mean };
}

/** Written with the sum of log(1 + kα) over k < y in place of gamma functions, so that it holds at α = 0 too. */
export function negativeBinomial(response: Float64Array): NegativeBinomial {
  const logFactorials = sumOfLogFactorials(response);
  const exceeding = countExceeding(response);
  const derivatives = rowDerivatives(response.length);
  const { score, weight, weightDerivative } = derivatives;
  const means = new Float64Array(response.length);
  let alpha = 0;
  let constant = -logFactorials;
  return {
    ...derivatives,
    mean: Math.exp,
    variance: (mean) => mean * (1 + alpha * mean),
    setDispersion(value: number): void {
      alpha = value;
      constant = exceeding.reduce((sum, rows, k) => sum + rows * Math.log1p(k * alpha), -logFactorials);
    },
    evaluate(predictor: Float64Array): number {
      let sum = constant;
      for (let row = 0; row < response.length; row++) {
        const y = response[row];
        const mean = Math.exp(predictor[row]);
        const shrink = 1 / (1 + alpha * mean);
        means[row] = mean;
        score[row] = (y - mean) * shrink;
        weight[row] = mean * (1 + alpha * y) * shrink * shrink;
        weightDerivative[row] = weight[row] * (2 * shrink - 1);
        sum += y * predictor[row] - (alpha > 0 ? (y + 1 / alpha) * Math.log1p(alpha * mean) : mean);
      }
      return sum;
    },
    devianceDerivative(through?: DevianceDerivatives): number {
      let derivative = -2 * exceeding.reduce((sum, rows, k) => sum + (rows * k) / (1 + k * alpha), 0);
      for (let row = 0; row < response.length; row++) {
        const y = response[row];
        const shrunk = means[row] / (1 + alpha * means[row]);
        derivative -= 2 * (means[row] ** 2 * logRemainder(alpha * means[row]) - y * shrunk);
        if (through) {
          derivative -= through.derivativeByScore[row] * score[row] * shrunk;
          derivative += through.derivativeByWeight[row] * weight[row] * (y / (1 + alpha * y) - 2 * shrunk);
        }
      }
      return derivative;
    },
  };
}

/** How many of the counts exceed 0, 1, 2 and so on. */
function countExceeding(counts: Float64Array): Float64Array {
  const largest = counts.reduce((most, count) => Math.max(most, count), 0);
  if (largest > LARGEST_DISPERSED_COUNT) {
    throw new Unfittable('a count is past the limit of 10 million');
  }
  const exceeding = new Float64Array(largest);
  for (const count of counts) {
    if (count > 0) {
      exceeding[count - 1]++;
    }
  }
  for (let k = largest - 2; k >= 0; k--) {
    exceeding[k] += exceeding[k + 1];
  }
  return exceeding;
}

/** (log(1 + x) − x/(1 + x)) / x², by its series where the difference would cancel. */
function logRemainder(x: number): number {
  return x < 1e-3 ? 1 / 2 - x * (2 / 3 - x * (3 / 4 - x * 0.8)) : (Math.log1p(x) - x / (1 + x)) / (x * x);
}
