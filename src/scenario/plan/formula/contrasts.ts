import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { columnsRead } from '../../../estimate/formula/design/frame.ts';
import type { Contrast, ModelTerm, RegressionModel } from '../../../estimate/formula/plan.ts';
import { numberLabel } from '../../../estimate/formula/syntax/deparse.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import { labelValue } from '../../../model/expression/lower.ts';
import type { WrittenContrast, WrittenFormula } from '../../schema/formula.ts';
import type { FormulaColumns } from './columns.ts';

interface Context {
  readonly fixed: readonly ModelTerm[];
  readonly model: RegressionModel;
  readonly columns: FormulaColumns;
  /** The names of the other terms. */
  readonly taken: readonly string[];
}

export function planContrasts(written: WrittenFormula['contrasts'], site: Site, context: Context): Contrast[] {
  return site.entries(written).map(([name, contrast, here]) => planContrast(name, contrast, here, context));
}

function planContrast(
  name: string,
  written: WrittenContrast,
  site: Site,
  { fixed, model, columns, taken }: Context,
): Contrast {
  if (taken.includes(name)) {
    site.failAtKey(`the formula already has a term named '${name}'`);
  }
  const variables = fixed.flat().map(({ variable }) => variable);
  const predictors = columnsRead(variables);
  const unknown = (column: string): string => {
    const inside = variables.find(({ label }) => label === column);
    const advice = inside ? `; write ${inside.columns[0]}` : suggest(column, predictors);
    return `'${column}' is not a column of the formula's fixed terms${advice}`;
  };
  const readValue = (column: string, value: WrittenContrast['level'], here: Site): number | string => {
    const { levels, distinct } = columns.get(column);
    if (levels) {
      // YAML reads 010 and TRUE as a number and a truth value, where a file has them as text.
      const alike = (level: string): boolean =>
        typeof value === 'number'
          ? labelValue(level) === value
          : value !== `${value}` && level.toLowerCase() === `${value}`;
      const level = levels.find((level) => level === `${value}`) ?? levels.find(alike);
      return level ?? here.fail(`'${column}' has no level '${value}'${suggest(`${value}`, levels)}`);
    }
    const number = labelValue(`${value}`);
    if (Number.isNaN(number)) {
      here.fail(`'${column}' holds numbers, so it is never '${value}'`);
    }
    const isFactor = variables.some(
      ({ kind, expression }) => kind === 'factor' && expression.kind === 'name' && expression.name === column,
    );
    const labels = isFactor ? distinct?.map(numberLabel) : undefined;
    if (labels && !labels.includes(numberLabel(number))) {
      here.fail(`'${column}' is a factor here, with no level ${value}${suggest('', labels)}`);
    }
    return number;
  };
  const { factor: column } = written;
  if (!predictors.includes(column)) {
    site.at('factor').fail(unknown(column));
  }
  const level = readValue(column, written.level, site.at('level'));
  const reference = readValue(column, written.reference, site.at('reference'));
  if (level === reference) {
    site.at('reference').fail('a level cannot be compared with itself');
  }
  const at = site
    .at('at')
    .entries(written.at)
    .map(([other, value, here]) => {
      if (other === column) {
        here.failAtKey(`'${column}' is what this contrast compares, so it cannot be held at one value`);
      }
      if (!predictors.includes(other)) {
        here.failAtKey(unknown(other));
      }
      return [other, readValue(other, value, here)] as const;
    });
  if (written.marginal) {
    checkMarginal(written, site, { fixed, model, columns });
  }
  return { name, column, level, reference, at: new Map(at), marginal: written.marginal };
}

function checkMarginal(written: WrittenContrast, site: Site, { fixed, model, columns }: Omit<Context, 'taken'>): void {
  if (model.kind !== 'generalized' || model.family !== 'binomial') {
    site.at('marginal').failAtKey("'marginal' is for 'family: binomial' without random effects");
  }
  refuseKeys(written, site, ['at'], "has no effect beside 'marginal', which averages over the subjects as they are");
  const { factor } = written;
  const isFactor = fixed.flat().some(({ variable }) => variable.columns.includes(factor) && columns.isFactor(variable));
  if (!isFactor && (columns.get(factor).distinct?.length ?? 0) > 2) {
    site
      .at('factor')
      .fail(`a marginal contrast needs a coefficient for each level: write factor(${factor}) in the formula`);
  }
}
