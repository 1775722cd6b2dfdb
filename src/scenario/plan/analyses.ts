import { InputError } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import type { AnalysisPlan } from '../../estimate/analysis.ts';
import type { DerivedTerm } from '../../estimate/derived.ts';
import type { AnalysisOutline } from '../../estimate/fit.ts';
import type { Files } from '../../formats/files.ts';
import { checkExpression } from '../../model/expression/compile.ts';
import { namesIn } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import type { Model } from '../../model/ir/model.ts';
import type { Tolerances } from '../../model/kernel/kernel.ts';
import { planEventColumns } from '../../outcomes/ignore-after.ts';
import { plannedRecords, type TrialShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';
import type { WrittenAnalysis } from '../schema/analyses.ts';
import { FORMULA_KEYS } from '../schema/formula.ts';
import { METHOD_KEYS } from '../schema/method.ts';
import { planFormula } from './formula.ts';
import { planImputation } from './imputation.ts';
import type { DrugEffect } from './method/drug-model.ts';
import { planMethod } from './method/index.ts';
import { planModel } from './model.ts';
import { planUncertainty } from './uncertainty.ts';
import { planWhere, refuseEventFree } from './where.ts';

export interface AnalysisContext {
  /** The trial's shape, with the outcomes among its columns. */
  readonly shape: TrialShape;
  readonly model: Model | undefined;
  /** The file's trial, if there is `data`. */
  readonly trial: Trial | undefined;
  /** Whether many trials are fitted, simulated or re-randomised, and not the file's own. */
  readonly isRun: boolean;
  readonly tolerances: Tolerances;
  readonly files: Files;
  /** Why no analysis can have `uncertainty`, if none can. */
  readonly whyNoDraws?: string;
}

type Estimator = Pick<AnalysisPlan, 'estimator' | 'outline'> & {
  readonly ownModel: boolean;
  readonly effects: readonly DrugEffect[];
};

function planEstimator(name: string, written: WrittenAnalysis, site: Site, context: AnalysisContext): Estimator {
  if ((written.formula === undefined) === (written.method === undefined)) {
    site.fail(`the analysis '${name}' needs either a 'formula' or a 'method'`);
  }
  const isFormula = written.formula !== undefined;
  const [own, other] = isFormula ? [FORMULA_KEYS, { ...METHOD_KEYS, model: 0 }] : [METHOD_KEYS, FORMULA_KEYS];
  const stray = Object.keys(written).find((key) => key in other && !(key in own));
  if (stray) {
    site.at(stray).failAtKey(`'${stray}' is for an analysis with a ${isFormula ? 'method' : 'formula'}`);
  }
  if (isFormula) {
    const { plan, outline } = planFormula(written, site, { name, shape: context.shape });
    return { estimator: { kind: 'formula', plan }, outline, ownModel: false, effects: [] };
  }
  const model =
    (written.model === undefined ? context.model : planModel(site.at('model'), context.files)) ??
    site.at('method').fail("there is no model to fit; give 'model' here or at the top of the scenario");
  const ownModel = model === context.model;
  const { plan, outline, effects } = planMethod(written, site, { ...context, name, model, ownModel });
  return { estimator: { kind: 'method', plan }, outline, ownModel, effects };
}

const hasTerm = ({ terms, unlisted }: AnalysisOutline, name: string): boolean =>
  terms.includes(name) || Boolean(unlisted?.test(name));

function planDerived(
  written: WrittenAnalysis['derived'],
  site: Site,
  outline: AnalysisOutline,
  given: readonly DerivedTerm[],
): DerivedTerm[] {
  const derived = [...given];
  for (const [name, , at] of site.entries(written)) {
    if (outline.terms.includes(name)) {
      at.failAtKey(`'${name}' is a term of this analysis already`);
    }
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
    if (!hasTerm(outline, term)) {
      at.failAtKey(`the analysis '${outline.name}' has no term '${term}'${suggest(term, outline.terms)}`);
    }
    const expression = parseExpression(at.source());
    checkExpression(
      expression,
      Object.keys(parameters).map((name) => ({ name })),
    );
    return { term, expression };
  });
}

/** Subjects that are re-randomised have no drug effect. */
function effectTruth(
  { name, size }: DrugEffect,
  { simulated }: TrialShape,
  simulatedTerms: readonly string[],
): AnalysisPlan['truth'] {
  if (!simulated) {
    return [{ term: name, expression: { kind: 'number', value: 0, place: size.place } }];
  }
  return simulatedTerms.includes(size.name) ? [{ term: name, expression: size }] : [];
}

/** A derived term is known if all that it reads is. */
function derivedTruth(derived: readonly DerivedTerm[], known: Set<string>): AnalysisPlan['truth'] {
  return derived.flatMap(({ name, expression }) => {
    if (known.has(name) || !namesIn(expression).every((read) => known.has(read.name))) {
      return [];
    }
    known.add(name);
    return [{ term: name, expression }];
  });
}

/** Outputs that the analysis does not read, such as a dense curve for an area, cost it nothing. */
function checkRecordCount(estimator: AnalysisPlan['estimator'], site: Site, { shape, trial }: AnalysisContext): void {
  const { kind } = estimator;
  const read = kind === 'formula' ? estimator.plan.columns : estimator.plan.binding.observations;
  const columns = shape.columns.filter(({ name }) => read.includes(name));
  const [records, most] = [trial?.time.length ?? plannedRecords({ ...shape, columns }), LIMITS.recordsAnalysed[kind]];
  if (records > most) {
    const limit = `the limit of ${most.toLocaleString('en')} for an analysis with '${kind}'`;
    site.failAtKey(`this would fit ${records.toLocaleString('en')} records, which is past ${limit}`);
  }
}

function eventsFitted({ kind, plan }: AnalysisPlan['estimator']): string[] {
  return kind === 'formula'
    ? []
    : plan.model.observations.flatMap(
        ({ type }, index) => (type === 'event' && plan.binding.observations[index]) || [],
      );
}

export function planAnalysis(
  name: string,
  written: WrittenAnalysis,
  site: Site,
  context: AnalysisContext,
): AnalysisPlan {
  const { shape } = context;
  const { estimator, outline: fitted, ownModel, effects } = planEstimator(name, written, site, context);
  checkRecordCount(estimator, site, context);
  const filter = written.where === undefined ? undefined : planWhere(site.at('where'), shape);
  if (filter && estimator.kind === 'formula' && estimator.plan.perSubject) {
    refuseEventFree(filter.where, shape);
  }
  const imputing =
    written.impute &&
    planImputation(written.impute, site.at('impute'), {
      ...context,
      analysis: {
        formula:
          estimator.kind === 'formula'
            ? estimator.plan
            : site.at('impute').failAtKey("'impute' is for an analysis with a formula"),
        where: filter?.where,
      },
    });
  const ownTerms = Object.keys(written.derived ?? {});
  const unwritten = effects.filter((effect) => ![...fitted.terms, ...ownTerms].includes(effect.name));
  const derived = planDerived(written.derived, site.at('derived'), fitted, unwritten);
  const outline = {
    ...fitted,
    reads: [...new Set([...fitted.reads, ...(filter?.outcomes ?? []), ...(imputing?.reads ?? [])])],
    imputation: imputing?.outline,
    resampled: written.uncertainty !== undefined,
    terms: [...fitted.terms, ...derived.map((term) => term.name)],
    ignoreAfter:
      written.ignoreAfter &&
      planEventColumns(written.ignoreAfter, site.at('ignoreAfter'), { ...context, data: context.trial }),
    events: eventsFitted(estimator),
  };
  const stated = planTruth(written.truth, site.at('truth'), outline, shape);
  const hasOneValue = (term: string): boolean =>
    Object.hasOwn(shape.parameters, term) && !shape.differing?.includes(term);
  const simulatedTerms = ownModel ? fitted.terms.filter(hasOneValue) : [];
  const statedTerms = stated.map(({ term }) => term);
  const implied = unwritten
    .filter((effect) => !statedTerms.includes(effect.name))
    .flatMap((effect) => effectTruth(effect, shape, simulatedTerms));
  const known = [...stated, ...implied];
  const truth = [...known, ...derivedTruth(derived, new Set([...simulatedTerms, ...known.map(({ term }) => term)]))];
  const chosen = [...statedTerms, ...ownTerms];
  return {
    name,
    outline,
    estimator,
    where: filter?.where,
    impute: imputing?.plan,
    derived,
    uncertainty:
      written.uncertainty &&
      planUncertainty(written.uncertainty, site.at('uncertainty'), { estimator, outline }, context),
    simulatedTerms,
    truth,
    chosen,
  };
}
