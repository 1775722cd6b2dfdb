/** Whether one fitted formula is a special case of another, which a likelihood ratio takes for granted. */

import { cross } from '../../numerics/partition.ts';
import { findBasis } from './design/basis.ts';
import { buildDesign } from './design/design.ts';
import { type ColumnSet, type ModelFrame, offsetOf, partitionOf, valuesOf } from './design/frame.ts';
import { centreInStrata, readSurvival, type Survival } from './design/survival.ts';
import type { FormulaPlan, ModelTerm, RandomTerm, RegressionModel, Variable } from './plan.ts';
import { productLabel } from './syntax/terms.ts';

const INTERCEPT: ModelTerm = [];

/** A formula with the rows that it was fitted to. */
export class FittedFormula {
  constructor(
    readonly plan: FormulaPlan,
    readonly frame: ModelFrame,
  ) {}

  /** Two fits of as many rows may still be of different ones. */
  hasSameResponses(other: FittedFormula): boolean {
    const [own, others] = [this, other].map(({ frame, plan }) => valuesOf(frame, plan.response).values);
    return own.every((value, row) => value === others[row]);
  }

  /** What a smaller formula of the same rows has that this one cannot express, if anything. */
  cannotExpress(smaller: FittedFormula): string | undefined {
    const table: ColumnSet = {
      length: this.frame.length,
      columns: new Map([...smaller.frame.columns, ...this.frame.columns]),
      scalings: new Map([...smaller.frame.scalings, ...this.frame.scalings]),
    };
    const [inner, outer] = [smaller.plan.model, this.plan.model];
    if ('family' in inner && 'family' in outer && inner.family === 'negativeBinomial' && outer.family === 'poisson') {
      return 'its overdispersion';
    }
    return fixedBeyond(smaller.plan, this, table) ?? covarianceBeyond(inner, outer, table);
  }
}

/**
 * Two offsets may differ by what the larger formula's terms can make up, so their difference counts as one more term.
 */
function fixedBeyond(
  smaller: FormulaPlan,
  { plan: larger, frame }: FittedFormula,
  table: ColumnSet,
): string | undefined {
  const { model, response } = larger;
  const survival = model.kind === 'cox' ? readSurvival(frame, response, model) : undefined;
  const term = firstBeyond(smaller.fixed, larger.fixed, table, survival);
  if (term) {
    return term.length === 0 ? 'its intercept' : `its term ${productLabel(term.map(({ variable }) => variable))}`;
  }
  const labels = ({ offsets }: FormulaPlan): string => `${offsets.map(({ label }) => label)}`;
  if (labels(smaller) === labels(larger)) {
    return undefined;
  }
  const [own, other] = [smaller, larger].map((plan) => offsetOf(table, plan));
  const values = new Float64Array(table.length).map((_, row) => (own?.[row] ?? 0) - (other?.[row] ?? 0));
  // No column of a file has an empty name.
  const { place } = response.expression;
  const gap: Variable = { label: '', expression: { kind: 'name', name: '', place }, columns: [''], kind: 'column' };
  const withGap = { ...table, columns: new Map(table.columns).set('', { values }) };
  return firstBeyond([[{ variable: gap, full: false }]], larger.fixed, withGap, survival) && 'its offset';
}

/** The first of some terms that has a column outside the span of the others' columns. */
function firstBeyond(
  terms: readonly ModelTerm[],
  others: readonly ModelTerm[],
  table: ColumnSet,
  survival?: Survival,
): ModelTerm | undefined {
  const keyOf = (term: ModelTerm): string =>
    `${term.map(({ variable, full }) => `${full} ${variable.kind} ${variable.label}`)}`;
  const shared = new Set(others.map(keyOf));
  const own = terms.filter((term) => !shared.has(keyOf(term)));
  if (own.length === 0) {
    return undefined;
  }
  // An MMRM takes its visits as a factor under the label that another formula gives the number.
  const apart = own.map((term) =>
    term.map(({ variable, full }) => ({ full, variable: { ...variable, label: ` ${variable.label}` } })),
  );
  const design = buildDesign(table, [...others, ...apart]);
  const { aliases } = findBasis(survival ? centreInStrata(design, survival) : design.matrix);
  const starts = design.firstColumn.slice(others.length);
  return own.find((_, at) =>
    Array.from({ length: starts[at + 1] - starts[at] }).some((_, j) => !aliases.has(starts[at] + j)),
  );
}

function covarianceBeyond(smaller: RegressionModel, larger: RegressionModel, table: ColumnSet): string | undefined {
  const divideAlike = (first: readonly Variable[], second: readonly Variable[]): boolean => {
    const [own, other] = [partitionOf(table, first), partitionOf(table, second)];
    return own.count === other.count && cross(own, other).count === own.count;
  };
  if (smaller.kind === 'repeated' && smaller.structure !== 'cs') {
    const isWithin =
      larger.kind === 'repeated' &&
      (larger.structure === 'us' || larger.structure === smaller.structure) &&
      divideAlike(smaller.subject.variables, larger.subject.variables) &&
      divideAlike([smaller.visit], [larger.visit]);
    return isWithin ? undefined : `its covariance ${smaller.structure}()`;
  }
  const covers = (outer: RandomTerm, inner: RandomTerm): boolean =>
    divideAlike(inner.grouping.variables, outer.grouping.variables) && !firstBeyond(inner.terms, outer.terms, table);
  const beyond = randomTermsOf(smaller).find((inner) => !randomTermsOf(larger).some((outer) => covers(outer, inner)));
  return beyond && `its random effects of ${beyond.grouping.label}`;
}

/** Compound symmetry is a random intercept, and an unstructured covariance a random effect of each visit. */
function randomTermsOf(model: RegressionModel): readonly RandomTerm[] {
  if ('random' in model) {
    return model.random;
  }
  if (model.kind !== 'repeated' || model.structure === 'ar1') {
    return [];
  }
  const terms = [model.structure === 'cs' ? INTERCEPT : [{ variable: model.visit, full: true }]];
  return [{ terms, grouping: model.subject }];
}
