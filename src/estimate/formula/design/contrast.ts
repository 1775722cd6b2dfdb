import { mean } from '../../../numerics/summaries.ts';
import type { Column } from '../../../trial/trial.ts';
import type { Contrast, ModelTerm, Variable } from '../plan.ts';
import { type Design, termSlot } from './design.ts';
import { columnOf, columnsRead, type Factor, type Table, toFactor, valuesOf } from './frame.ts';
import { partitionBy } from './levels.ts';
import { combineRows } from './sparse-rows.ts';

/**
 * The weights on a design's coefficients that give a difference of least-squares means, or nothing if it needs a level
 * that the data lack. As in emmeans, a factor or a covariate with two values is averaged over with equal weights, and
 * any other covariate is set to its mean.
 */
export function contrastWeights(
  { column, level, reference, at }: Contrast,
  frame: Table,
  terms: readonly ModelTerm[],
  design: Design,
): Float64Array | undefined {
  const categorical = columnsRead(
    terms
      .flat()
      .map(({ variable }) => variable)
      .filter(({ kind }) => kind === 'factor'),
  );
  const gridValues = (name: string): readonly number[] => {
    const data = columnOf(frame, name);
    const given = name === column ? [level, reference] : at.has(name) ? [at.get(name)] : undefined;
    if (given) return given.map((value) => data.levels?.indexOf(`${value}`) ?? Number(value));
    return data.levels || categorical.includes(name) || hasTwoValues(data.values)
      ? partitionBy(data).distinct
      : [mean(data.values)];
  };
  const weights = new Float64Array(design.names.length);
  for (const [index, term] of terms.entries()) {
    const names = columnsRead(term.map(({ variable }) => variable));
    // A term without the compared column is the same in both means.
    if (!names.includes(column)) continue;
    const grid = expandGrid(frame, [column, ...names.filter((name) => name !== column)], gridValues);
    const data = new Map(
      term.map(({ variable }) => [variable, onGrid(grid, variable, design.factors.get(variable.label))]),
    );
    if ([...data.values()].some((values) => 'codes' in values && values.codes.includes(-1))) return undefined;
    const slot = termSlot(
      term,
      design.firstColumn[index],
      grid.length,
      (variable) => data.get(variable) as Factor | Float64Array,
    );
    const signs = new Float64Array(grid.length).map((_, row) => (row % 2 === 0 ? 2 : -2) / grid.length);
    for (const [j, weight] of combineRows(
      { rows: grid.length, columns: weights.length, slots: [slot] },
      signs,
    ).entries())
      weights[j] += weight;
  }
  return weights;
}

function hasTwoValues(values: Float64Array): boolean {
  const other = values.find((value) => value !== values[0]);
  return values.every((value) => value === values[0] || value === other);
}

/** Every combination of the columns' values, the first column changing fastest. */
function expandGrid(frame: Table, names: readonly string[], valuesFor: (name: string) => readonly number[]): Table {
  const axes = names.map(valuesFor);
  const length = axes.reduce((count, axis) => count * axis.length, 1);
  const columns = new Map<string, Column>();
  let stride = 1;
  for (const [at, axis] of axes.entries()) {
    const values = new Float64Array(length).map((_, row) => axis[Math.floor(row / stride) % axis.length]);
    columns.set(names[at], { values, levels: columnOf(frame, names[at]).levels });
    stride *= axis.length;
  }
  return { length, columns };
}

/** A variable on the grid, coded as it was in the fit; a level that the fit did not see is -1. */
function onGrid(grid: Table, variable: Variable, fitted: Factor | undefined): Factor | Float64Array {
  const column = valuesOf(grid, variable);
  if (!fitted) return column.values;
  const { codes, levels } = toFactor(column);
  return { ...fitted, codes: codes.map((code) => fitted.levels.indexOf(levels[code])) };
}
