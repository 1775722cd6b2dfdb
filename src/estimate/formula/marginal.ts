/** Standardisation: a contrast of the mean risks that a logistic model predicts for everybody at each of two levels. */
import { remembered } from '../../numerics/cache.ts';
import { addMultiple, dot, multiply, multiplyRows } from '../../numerics/dense.ts';
import { mean, variance } from '../../numerics/summaries.ts';
import { onGrid } from './design/contrast.ts';
import { type Design, termSlot } from './design/design.ts';
import { columnOf, offsetOf } from './design/frame.ts';
import { combineColumns, combineRows } from './design/sparse-rows.ts';
import { blockDiagonal, type LinearTerm, type RegressionEstimates } from './estimates.ts';
import type { FormulaPlan, MarginalScale } from './plan.ts';
import type { Regression } from './regression.ts';
import { influenceOf } from './sandwich.ts';
import { Unfittable } from './unfittable.ts';

/** The function of a mean risk whose difference is taken, and its derivative. */
const SCALES: Record<MarginalScale, { link(risk: number): number; slope(risk: number): number }> = {
  difference: { link: (risk) => risk, slope: () => 1 },
  ratio: { link: Math.log, slope: (risk) => 1 / risk },
  oddsRatio: { link: (risk) => Math.log(risk / (1 - risk)), slope: (risk) => 1 / (risk * (1 - risk)) },
};

/** A fit of separated data stops far closer than this to the limit of its likelihood. */
const NEGLIGIBLE = 1e-6;

export interface LogisticFit {
  readonly plan: FormulaPlan;
  readonly design: Design;
  readonly regression: Regression;
  readonly estimates: RegressionEstimates;
}

/** One of the two levels: the rows that have it, their responses, and every row's risk if it had it. */
interface Arm {
  readonly rows: readonly number[];
  readonly responses: Float64Array;
  readonly risks: Float64Array;
}

interface Standardised {
  readonly estimate: number;
  readonly variance: number;
  /** Each row's part in the estimate's error, scaled so that the squares add up to the variance. */
  readonly influence: Float64Array;
}

type Flaw = Exclude<LinearTerm['weights'], Float64Array>;

/** Adds the plan's marginal contrasts to the estimates as further coefficients, and gives their terms by name. */
export function withMarginals(fit: LogisticFit): { estimates: RegressionEstimates; terms: Map<string, LinearTerm> } {
  const { plan, regression, estimates } = fit;
  const terms = new Map<string, LinearTerm>();
  const found: Standardised[] = [];
  // Contrasts often share their levels: each dose against placebo, or one pair on several scales.
  const arms = new Map<string, Arm | Flaw>();
  const p = estimates.coefficients.length;
  for (const contrast of plan.contrasts) {
    if (!contrast.marginal) {
      continue;
    }
    const { column, level, reference, marginal } = contrast;
    const pair = [level, reference].map((value) =>
      remembered(arms, JSON.stringify([column, value]), () => armAt(column, value, fit)),
    );
    const result = standardise(pair, marginal, fit);
    const weights = typeof result === 'string' ? result : new Float64Array(p + found.push(result)).fill(1, -1);
    terms.set(contrast.name, { name: contrast.name, weights });
  }
  if (found.length === 0) {
    return { estimates, terms };
  }
  return {
    terms,
    estimates: {
      ...estimates,
      coefficients: Float64Array.of(...estimates.coefficients, ...found.map(({ estimate }) => estimate)),
      covariance: jointCovariance(found, regression, estimates),
      isSeparated: (weights) => weights.length === p && (estimates.isSeparated?.(weights) ?? false),
    },
  };
}

function standardise(
  [own, other]: readonly (Arm | Flaw)[],
  scale: MarginalScale,
  fit: LogisticFit,
): Standardised | Flaw {
  const { frame } = fit.regression;
  if (frame.subjects < frame.length) {
    throw new Unfittable("a marginal contrast needs one row for each subject: choose a visit with 'where'");
  }
  if (typeof own === 'string' || typeof other === 'string') {
    return typeof own === 'string' ? own : (other as Flaw);
  }
  const arms = [own, other];
  const { link, slope } = SCALES[scale];
  const observed = arms.map(({ responses }) => mean(responses));
  const isPerfect = fit.estimates.minus2LogLikelihood < NEGLIGIBLE || observed.every((share) => share % 1 === 0);
  if (isPerfect || !observed.map(link).every(Number.isFinite)) {
    return 'separated';
  }
  const means = arms.map(({ risks }) => mean(risks));
  const slopes = [slope(means[0]), -slope(means[1])];
  const variance = yeVariance(arms, slopes);
  const influence = new Float64Array(frame.length);
  for (const [index, { rows, responses, risks }] of arms.entries()) {
    addMultiple(
      risks.map((risk) => risk - means[index]),
      slopes[index] / frame.length,
      influence,
    );
    for (const [place, row] of rows.entries()) {
      influence[row] += (slopes[index] * (responses[place] - risks[row])) / rows.length;
    }
  }
  const factor = Math.sqrt(variance / dot(influence, influence));
  return { estimate: link(means[0]) - link(means[1]), variance, influence: influence.map((part) => part * factor) };
}

function armAt(name: string, level: number | string, { plan, design, regression, estimates }: LogisticFit): Arm | Flaw {
  const { frame, basis, response } = regression;
  const { levels, values } = columnOf(frame, name);
  const code = levels?.indexOf(`${level}`) ?? Number(level);
  const rows = [...values.keys()].filter((row) => values[row] === code);
  if (rows.length < 2) {
    return 'unidentified';
  }
  const table = { ...frame, columns: new Map(frame.columns).set(name, { levels, values: values.map(() => code) }) };
  const { firstColumn, factors } = design;
  let hasNewLevel = false;
  const slots = plan.fixed.flatMap((term, at) =>
    firstColumn[at + 1] === firstColumn[at]
      ? []
      : termSlot(term, firstColumn[at], frame.length, (variable) => {
          const data = onGrid(table, variable, factors.get(variable.label));
          hasNewLevel ||= 'codes' in data && data.codes.includes(-1);
          return data;
        }),
  );
  if (hasNewLevel) {
    return 'unidentified';
  }
  const matrix = { rows: frame.length, columns: design.names.length, slots };
  for (const [j, nullVector] of basis.aliases) {
    if (combineColumns(matrix, nullVector).some((gap) => Math.abs(gap) > NEGLIGIBLE * basis.norms[j])) {
      return 'aliased';
    }
  }
  const coefficients = new Float64Array(matrix.columns);
  for (const [k, combination] of basis.combinations.entries()) {
    addMultiple(combination, estimates.coefficients[k], coefficients);
  }
  const risks = combineColumns(matrix, coefficients, offsetOf(table, plan)).map((eta) => 1 / (1 + Math.exp(-eta)));
  const responses = Float64Array.from(rows, (row) => response[row]);
  // The estimate and its variance hold for a wrong model only if the fit reproduces each level's own risk.
  if (Math.abs(mean(responses) - mean(rows.map((row) => risks[row]))) > NEGLIGIBLE) {
    throw new Unfittable(`a marginal contrast needs a coefficient for each level: add factor(${name}) to the formula`);
  }
  return { rows, responses, risks };
}

function covariance(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const [meanA, meanB] = [mean(a), mean(b)];
  let sum = 0;
  for (let at = 0; at < a.length; at++) {
    sum += (a[at] - meanA) * (b[at] - meanB);
  }
  return sum / (a.length - 1);
}

/** The variance of a weighted sum of the arms' mean risks, as beeca's `method = "Ye"` has it. */
function yeVariance(arms: readonly Arm[], slopes: readonly number[]): number {
  const { length } = arms[0].risks;
  let sum = 0;
  for (const [a, { rows, responses, risks }] of arms.entries()) {
    const withRisks = arms.map((arm) =>
      covariance(
        responses,
        rows.map((row) => arm.risks[row]),
      ),
    );
    sum += (slopes[a] ** 2 * (variance(responses) - 2 * withRisks[a] + variance(risks))) / rows.length;
    for (const [b, other] of arms.entries()) {
      sum += (slopes[a] * slopes[b] * (2 * withRisks[b] - covariance(risks, other.risks))) / length;
    }
  }
  return sum;
}

/** Derived terms need the contrasts' covariances with each other and the coefficients, which go by the rows' influences. */
function jointCovariance(
  found: readonly Standardised[],
  { basis: { matrix } }: Regression,
  estimates: RegressionEstimates,
): Float64Array {
  const p = matrix.columns;
  const order = p + found.length;
  const own = found.flatMap((a) => found.map((b) => (a === b ? a.variance : dot(a.influence, b.influence))));
  const joint = blockDiagonal(estimates.covariance, Float64Array.from(own));
  const { scores, bread } = influenceOf(estimates);
  const shared = new Float64Array(p);
  for (const [k, { influence }] of found.entries()) {
    multiply(bread, combineRows(matrix, multiplyRows(scores, influence)), p, p, 1, shared);
    for (let j = 0; j < p; j++) {
      joint[(p + k) * order + j] = joint[j * order + p + k] = shared[j];
    }
  }
  return joint;
}
