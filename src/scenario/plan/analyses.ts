import { InputError } from '../../errors/input-error.ts';
import { suggest } from '../../errors/suggest.ts';
import type { AnalysisPlan } from '../../estimate/analysis.ts';
import type { DerivedTerm } from '../../estimate/derived.ts';
import type { AnalysisOutline } from '../../estimate/fit.ts';
import { checkExpression } from '../../model/expression/compile.ts';
import { type Expression, namesIn } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import type { Model } from '../../model/ir/model.ts';
import type { Tolerances } from '../../model/kernel/kernel.ts';
import type { TrialShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';
import type { WrittenAnalysis } from '../schema/analyses.ts';
import { FORMULA_KEYS } from '../schema/formula.ts';
import { METHOD_KEYS } from '../schema/method.ts';
import type { Site } from '../site.ts';
import type { Files } from './context.ts';
import { isOutcome } from './evaluation/context.ts';
import { planFormula } from './formula.ts';
import { planMethod } from './method/index.ts';
import { planModel } from './model.ts';

export interface AnalysisContext {
  /** With the outcomes among its columns. */
  readonly shape: TrialShape;
  readonly model: Model | undefined;
  /** The file's trial, if there is `data`. */
  readonly trial: Trial | undefined;
  readonly tolerances: Tolerances;
  readonly files: Files;
}

type Estimator = Pick<AnalysisPlan, 'estimator' | 'outline'> & { readonly ownModel: boolean };

function planEstimator(name: string, written: WrittenAnalysis, site: Site, context: AnalysisContext): Estimator {
  if ((written.formula === undefined) === (written.method === undefined)) {
    site.fail(`the analysis '${name}' needs either a 'formula' or a 'method'`);
  }
  const isFormula = written.formula !== undefined;
  const [own, other] = isFormula ? [FORMULA_KEYS, { ...METHOD_KEYS, model: 0 }] : [METHOD_KEYS, FORMULA_KEYS];
  const stray = Object.keys(written).find((key) => key in other && !(key in own));
  if (stray) site.at(stray).failAtKey(`'${stray}' is for an analysis with a ${isFormula ? 'method' : 'formula'}`);
  if (isFormula) {
    const { plan, outline } = planFormula(written, site, { name, shape: context.shape });
    return { estimator: { kind: 'formula', plan }, outline, ownModel: false };
  }
  const model =
    (written.model === undefined ? context.model : planModel(site.at('model'), context.files)) ??
    site.at('method').fail("there is no model to fit; give 'model' here or at the top of the scenario");
  const ownModel = model === context.model;
  const { plan, outline } = planMethod(written, site, { ...context, name, model });
  return { estimator: { kind: 'method', plan }, outline, ownModel };
}

const hasTerm = ({ terms, unlisted }: AnalysisOutline, name: string): boolean =>
  terms.includes(name) || Boolean(unlisted?.test(name));

function planDerived(written: WrittenAnalysis['derived'], site: Site, outline: AnalysisOutline): DerivedTerm[] {
  const derived: DerivedTerm[] = [];
  for (const [name, , at] of site.entries(written)) {
    if (outline.terms.includes(name)) at.failAtKey(`'${name}' is a term of this analysis already`);
    const expression = parseExpression(at.source());
    const earlier = derived.map((term) => term.name);
    const reads = namesIn(expression);
    const unknown = reads.find((read) => !hasTerm(outline, read.name) && !earlier.includes(read.name));
    if (unknown) {
      const advice = suggest(unknown.name, [...outline.terms, ...earlier]);
      throw new InputError(`the analysis '${outline.name}' has no term '${unknown.name}'${advice}`, unknown.place);
    }
    checkExpression(expression, reads);
    derived.push({ name, expression });
  }
  return derived;
}

function planTruth(
  written: WrittenAnalysis['truth'],
  site: Site,
  outline: AnalysisOutline,
  { parameters }: TrialShape,
): AnalysisPlan['truth'] {
  return site.entries(written).map(([term, , at]) => {
    if (!hasTerm(outline, term))
      at.failAtKey(`the analysis '${outline.name}' has no term '${term}'${suggest(term, outline.terms)}`);
    const expression = parseExpression(at.source());
    checkExpression(
      expression,
      Object.keys(parameters).map((name) => ({ name })),
    );
    return { term, expression };
  });
}

/** A derived term is known if all that it reads is. */
function derivedTruth(derived: readonly DerivedTerm[], known: Set<string>): AnalysisPlan['truth'] {
  return derived.flatMap(({ name, expression }) => {
    if (known.has(name) || !namesIn(expression).every((read) => known.has(read.name))) return [];
    known.add(name);
    return [{ term: name, expression }];
  });
}

function planWhere(site: Site, shape: TrialShape): { where: Expression; outcomes: string[] } {
  const where = parseExpression(site.source());
  checkExpression(where, shape.columns);
  const names = namesIn(where).map(({ name }) => name);
  const outcomes = shape.columns.filter(isOutcome).map(({ name }) => name);
  return { where, outcomes: names.filter((name) => outcomes.includes(name)) };
}

export function planAnalysis(
  name: string,
  written: WrittenAnalysis,
  site: Site,
  context: AnalysisContext,
): AnalysisPlan {
  const { shape } = context;
  const { estimator, outline: fitted, ownModel } = planEstimator(name, written, site, context);
  const filter = written.where === undefined ? undefined : planWhere(site.at('where'), shape);
  const derived = planDerived(written.derived, site.at('derived'), fitted);
  const outline = {
    ...fitted,
    reads: [...new Set([...fitted.reads, ...(filter?.outcomes ?? [])])],
    terms: [...fitted.terms, ...derived.map((term) => term.name)],
  };
  const stated = planTruth(written.truth, site.at('truth'), outline, shape);
  const simulatedTerms = ownModel ? fitted.terms.filter((term) => Object.hasOwn(shape.parameters, term)) : [];
  const truth = [...stated, ...derivedTruth(derived, new Set([...simulatedTerms, ...stated.map(({ term }) => term)]))];
  return { name, outline, estimator, where: filter?.where, derived, simulatedTerms, truth };
}
