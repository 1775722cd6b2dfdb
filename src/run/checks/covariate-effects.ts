/** The rows of the forest plot: how far each covariate moves each individual parameter of a typical subject. */
import type { Diagnostics } from '../../estimate/diagnostics.ts';
import type { Fit, Term } from '../../estimate/fit.ts';
import { drawsOf } from '../../estimate/uncertainty/draws.ts';
import { type Leaf, leavesOf } from '../../model/ir/dependence.ts';
import { compileNodes } from '../../model/ir/emit.ts';
import { dot } from '../../numerics/dense.ts';
import { normalQuantile } from '../../numerics/distributions.ts';
import { fromFree, type Scale, scaleSlope, toFree } from '../../numerics/scale.ts';
import { quantile } from '../../numerics/summaries.ts';
import { covariateValues } from './covariate-values.ts';
import { individualParameters } from './individual-parameters.ts';

/** A function of the population parameters, in the model's order. */
type Effect = (parameters: readonly number[]) => number;
type Interval = [lower: number, upper: number];

const TAILS = [0.025, 0.975];
const NO_INTERVAL: Interval = [Number.NaN, Number.NaN];
const OWN_SCALE: Scale = { kind: 'identity' };
/** The step of a central difference, in standard errors. */
const STEP = 1e-3;
/** An effect this small, as a share of the parameter, is rounding. */
const NEGLIGIBLE = 1e-10;

function intervalOfDraws(effect: Effect, terms: readonly Term[], count: number): Interval {
  const draws = terms.map(drawsOf);
  const values = Array.from({ length: count }, (_, draw) =>
    effect(terms.map(({ estimate }, at) => draws[at]?.[draw] ?? estimate)),
  ).filter((value) => !Number.isNaN(value));
  return TAILS.map((share) => quantile(values, share)) as Interval;
}

/**
 * The effect at the two points of the estimates' confidence ellipsoid, on their own `scale`, where its linearisation is
 * extreme. For an effect that rests on one term, these are that term's own limits.
 */
function intervalOfCovariance(effect: Effect, terms: readonly Term[], { covariance }: Fit): Interval {
  const { names = [], matrix = [] } = covariance ?? {};
  const varying = terms.flatMap((term, at) => {
    const { name, estimate, standardError, scale = OWN_SCALE } = term;
    return standardError > 0 && names.includes(name)
      ? { at, term, scale, row: names.indexOf(name), slope: scaleSlope(scale, estimate) }
      : [];
  });
  /** The effect after a move of each term, in its standard errors. */
  const after = (moves: ArrayLike<number>): number => {
    const values = terms.map(({ estimate }) => estimate);
    for (const [k, { at, term, scale, slope }] of varying.entries()) {
      const [low, high] = term.bounds ?? [-Infinity, Infinity];
      const moved = fromFree(scale, toFree(scale, term.estimate) + (moves[k] * term.standardError) / slope);
      values[at] = Math.min(Math.max(moved, low), high);
    }
    return effect(values);
  };
  const still = new Float64Array(varying.length);
  const gradient = still.map((_, k) => (after(still.with(k, STEP)) - after(still.with(k, -STEP))) / (2 * STEP));
  const direction = Float64Array.from(varying, (one) => {
    const correlations = Float64Array.from(
      varying,
      (other) => matrix[one.row * names.length + other.row] / (one.term.standardError * other.term.standardError),
    );
    return dot(correlations, gradient);
  });
  const sd = Math.sqrt(dot(direction, gradient));
  return sd > 0
    ? (TAILS.map((share) => after(direction.map((move) => (normalQuantile(share) * move) / sd))) as Interval)
    : NO_INTERVAL;
}

/** There is none for an effect that rests only on fixed terms, or on any estimate that has no error. */
function intervalOf(effect: Effect, terms: readonly Term[], fit: Fit): Interval {
  const estimates = terms.map(({ estimate }) => estimate);
  const central = effect(estimates);
  const isSame = (value: number): boolean => Math.abs(value - central) <= NEGLIGIBLE * Math.abs(central);
  const matters = (at: number): boolean => !isSame(effect(estimates.with(at, 1.001 * estimates[at] + 1e-6)));
  const estimated = terms.filter(({ mark }, at) => mark !== 'fixed' && matters(at));
  if (estimated.length === 0 || estimated.some(({ standardError }) => !(standardError > 0))) {
    return NO_INTERVAL;
  }
  const draws = drawsOf(estimated[0]);
  return draws ? intervalOfDraws(effect, terms, draws.length) : intervalOfCovariance(effect, terms, fit);
}

export function covariateEffects(fit: Fit): Diagnostics['covariateEffects'] {
  if (!fit.problem) {
    return undefined;
  }
  const { model } = fit.problem.analysis.plan;
  const covariates = covariateValues(fit.problem);
  const covariateAt = ({ kind, index }: Leaf): number =>
    kind === 'covariate' ? index : kind === 'regressor' ? model.covariates.length + index : -1;
  const { graph, parameters } = individualParameters(
    model,
    (leaf) => covariates[covariateAt(leaf)]?.settings.length > 0,
  );
  const terms = model.parameters.map(({ name }) => fit.terms.find((term) => term.name === name) as Term);
  const estimates = terms.map(({ estimate }) => estimate);
  const references = covariates.map(({ reference }) => reference.value);
  // The slots are a 0 for every random effect, then the covariates, then the parameters.
  const slotOf = (leaf: Leaf): number =>
    1 + (leaf.kind === 'parameter' ? covariates.length + leaf.index : covariateAt(leaf));
  return parameters.flatMap(({ name: parameter, node }) => {
    const evaluate = compileNodes(graph, [node], slotOf);
    const out = new Float64Array(1);
    const valueAt = (own: readonly number[], values: readonly number[]): number => {
      evaluate([0, ...own, ...values], out);
      return out[0];
    };
    const typical = valueAt(references, estimates);
    const read = leavesOf(graph, [node]).map(covariateAt);
    const moves = covariates
      .flatMap((covariate, at) =>
        (read.includes(at) ? covariate.settings : []).map((setting) => {
          const own = references.with(at, setting.value);
          return { covariate, setting, own, moved: valueAt(own, estimates) };
        }),
      )
      .filter(({ moved }) => Number.isFinite(moved - typical));
    const acting = moves.filter(({ moved }) => Math.abs(moved - typical) > NEGLIGIBLE * Math.abs(typical));
    const contrasts = moves.filter((one) => acting.some(({ covariate }) => covariate === one.covariate));
    const [least] = intervalOf((values) => valueAt(references, values), terms, fit);
    // A ratio says nothing of a parameter that may be 0 or negative.
    const isRatio = typical > 0 && !(least <= 0) && contrasts.every(({ moved }) => moved > 0);
    return contrasts.map(({ covariate: { name, reference }, setting: { shown, percentile, subjects }, own }) => {
      const effect: Effect = (values) =>
        isRatio
          ? valueAt(own, values) / valueAt(references, values)
          : valueAt(own, values) - valueAt(references, values);
      const [lower, upper] = intervalOf(effect, terms, fit);
      const measure = isRatio ? ('ratio' as const) : ('difference' as const);
      const setting = { covariate: name, value: shown, percentile, subjects, reference: reference.shown };
      return { parameter, ...setting, typical, measure, estimate: effect(estimates), lower, upper };
    });
  });
}
