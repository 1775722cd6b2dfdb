import type { Site } from '../../../errors/site.ts';
import type { AnalysisOutline } from '../../../estimate/fit.ts';
import { columnCount, MOST_COLUMNS } from '../../../estimate/formula/design/design.ts';
import { varianceNames } from '../../../estimate/formula/estimates.ts';
import { MOST_EFFECTS } from '../../../estimate/formula/mixed/effects.ts';
import { thresholdNames } from '../../../estimate/formula/ordinal.ts';
import type { FormulaPlan, ModelTerm, Variable } from '../../../estimate/formula/plan.ts';
import { unstructuredNames } from '../../../estimate/formula/repeated/repeated.ts';
import { MOST_VISITS } from '../../../estimate/formula/repeated/visits.ts';
import { columnNames } from '../../../estimate/formula/syntax/terms.ts';
import type { FormulaColumns } from './columns.ts';

/** Stands in a name for a level that only a trial will tell. Two of them, so that one is left beside a reference. */
const ANY_LEVEL = '\0';
const UNKNOWN_LEVELS: readonly string[] = [ANY_LEVEL, ANY_LEVEL];

/** The names of the terms that a fit can have, apart from contrasts. */
export function listTerms(
  { response, fixed, model }: Pick<FormulaPlan, 'response' | 'fixed' | 'model'>,
  columns: FormulaColumns,
  site: Site,
): Pick<AnalysisOutline, 'terms' | 'unlisted'> {
  const levelsOf = (variable: Variable): readonly string[] | undefined =>
    columns.isFactor(variable) ? (columns.levelsOf(variable) ?? UNKNOWN_LEVELS) : undefined;
  const namesOf = (terms: readonly ModelTerm[], most: number, what: string): string[] => {
    const count = terms.reduce((sum, term) => sum + columnCount(term, levelsOf), 0);
    if (count > most) {
      site.fail(
        `this formula has ${count.toLocaleString('en')} ${what}, past the limit of ${most.toLocaleString('en')}`,
      );
    }
    return terms.flatMap((term) => columnNames(term, levelsOf));
  };
  const names = namesOf(
    model.kind === 'cox' || model.kind === 'ordinal' ? fixed.slice(1) : fixed,
    MOST_COLUMNS,
    'coefficients',
  );
  if (model.kind === 'ordinal') {
    // A trial that lacks a category has a threshold between its neighbours.
    names.push(...thresholdNames(columns.levelsOf(response) ?? []), ...thresholdNames(UNKNOWN_LEVELS));
  }
  for (const { terms, grouping } of 'random' in model ? model.random : []) {
    names.push(...varianceNames(namesOf(terms, MOST_EFFECTS, 'effects in one random term'), grouping.label));
  }
  if (model.kind === 'linear' || model.kind === 'mixed') {
    names.push('sigma');
  }
  if ('family' in model && model.family === 'negativeBinomial') {
    names.push('theta');
  }
  if (model.kind === 'repeated') {
    // 'where' may yet bring too many visits within the limit.
    const visits = model.schedule && model.schedule.length <= MOST_VISITS.us ? model.schedule : UNKNOWN_LEVELS;
    names.push(...(model.structure === 'us' ? unstructuredNames(model, visits) : ['sigma', 'rho']));
  }
  const terms = names.filter((name) => !name.includes(ANY_LEVEL));
  const twice = terms.toSorted().find((name, at, sorted) => name === sorted[at + 1]);
  if (twice !== undefined) {
    site.fail(
      `two terms of this formula would both be named '${twice}'; rename a column, or wrap it in I() or factor()`,
    );
  }
  const patterns = new Set(names.filter((name) => name.includes(ANY_LEVEL)).map(toPattern));
  return { terms, unlisted: patterns.size > 0 ? new RegExp(`^(?:${[...patterns].join('|')})$`) : undefined };
}

function toPattern(name: string): string {
  return name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(ANY_LEVEL, '[^:]+');
}
