import { InputError } from '../../errors/input-error.ts';
import type { Fit, Term } from '../../estimate/fit.ts';
import type { FittedFormula } from '../../estimate/formula/nesting.ts';
import { chiSquareTail } from '../../numerics/distributions.ts';
import { criterionOf } from '../criterion.ts';
import { failureOf } from '../data-cut.ts';
import type { LikelihoodComparison } from '../plan.ts';
import { termLimit } from '../term-inference.ts';
import { type Test, UNKNOWN, type Untestable, untestable, waldTest } from './test.ts';

/** Why a term with each mark cannot be tested. One on a boundary can be. */
const MARKS: Record<NonNullable<Term['mark']>, string | undefined> = {
  boundary: undefined,
  fixed: 'the term is fixed',
  separated: 'the data are separated, so the term has no finite estimate',
  aliased: 'the term is aliased with others',
  unidentified: 'the data do not identify the term',
};

/** A likelihood-ratio statistic this far below zero is more than the noise of an approximate likelihood. */
const CLEARLY_NEGATIVE = -1;

/** A t or z test, or for a Bayesian fit the posterior probability. */
export function termTest(fit: Fit, name: string): Test | Untestable {
  const failure = failureOf(fit);
  if (failure) {
    return untestable(failure);
  }
  const term = fit.terms.find((candidate) => candidate.name === name);
  if (!term) {
    return untestable('the term is not in the fit');
  }
  const { estimate, standardError, df, mark, posterior } = term;
  const flaw = mark && MARKS[mark];
  if (flaw) {
    return untestable(flaw);
  }
  const limit = (share: number): number => termLimit(term, share);
  if (posterior) {
    return { ...posteriorTest(estimate, posterior.draws), standardError, limit };
  }
  if (Number.isNaN(df)) {
    return untestable('the term is not one that is tested', estimate);
  }
  if (!(standardError > 0 && standardError < Infinity)) {
    return untestable('the term has no standard error', estimate);
  }
  return { ...waldTest({ estimate, standardError, df, information: 1 / (standardError * standardError) }), limit };
}

function posteriorTest(estimate: number, draws: Float64Array): Test {
  return {
    ...UNKNOWN,
    estimate,
    lacksP: true,
    against: (margin, alternative) => {
      const beyond = draws.filter((draw) => (alternative === 'less' ? draw < margin : draw > margin));
      const probability = beyond.length / draws.length;
      return { statistic: probability, p: 1 - probability, direction: estimate - margin };
    },
  };
}

export function likelihoodRatioTest(comparison: LikelihoodComparison, fits: readonly Fit[]): Test | Untestable {
  const full = fits[comparison.analysis];
  const nested = comparison.against === 'base' ? full.base : fits[comparison.against];
  const failure = failureOf(full) ?? (nested && failureOf(nested));
  if (failure || !nested) {
    return untestable(failure ?? 'the base model was not fitted');
  }
  const isSameCount = full.observations === nested.observations && full.subjects === nested.subjects;
  const responsesDiffer = full.formula && nested.formula && !full.formula.hasSameResponses(nested.formula);
  if (!isSameCount || responsesDiffer) {
    const reason = 'the two analyses do not fit the same rows';
    if (!comparison.place) {
      return untestable(reason);
    }
    const counts = isSameCount ? '' : `: one has ${full.observations} and the other ${nested.observations}`;
    throw new InputError(`${reason}${counts}; give both a 'where' that keeps the rows they share`, comparison.place);
  }
  if (full.formula && nested.formula) {
    refuseUnnested(nested.formula, full.formula);
  }
  const df = comparison.df ?? full.parameterCount - nested.parameterCount;
  if (!(df > 0)) {
    return untestable('the analysis has no more parameters than the one it is tested against');
  }
  const statistic = criterionOf(nested) - criterionOf(full);
  if (!(statistic > CLEARLY_NEGATIVE)) {
    return untestable('the larger model fits worse than the nested one');
  }
  const result = { statistic, p: chiSquareTail(statistic, df), direction: 0 };
  return { ...UNKNOWN, df, against: () => result };
}

/** Only the data can tell: `log(dose)` is within `factor(dose)`, and `dose` within `group` if each group has one dose. */
function refuseUnnested(smaller: FittedFormula, larger: FittedFormula): void {
  const beyond = larger.cannotExpress(smaller);
  if (beyond) {
    throw new InputError(
      `this formula is not nested in the one that is tested against it, which cannot express ${beyond}; ` +
        'a likelihood ratio needs the smaller model to be a special case of the larger, so exchange the two if this is the larger, or else compare their AIC',
      smaller.plan.response.expression.place,
    );
  }
}
