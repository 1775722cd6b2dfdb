import { cross, type Partition } from '../../../numerics/partition.ts';
import { mean } from '../../../numerics/summaries.ts';
import type { Contrast, ModelTerm, Variable } from '../plan.ts';
import { type Design, termSlot } from './design.ts';
import { type ColumnSet, columnOf, columnsRead, type Factor, toFactor, valuesOf } from './frame.ts';
import { partitionBy } from './levels.ts';
import { findNests, type Nests, outermostFirst } from './nested-factors.ts';
import { combineRows } from './sparse-rows.ts';

/** One combination of some columns' values, with its weight in a least-squares mean. */
interface GridCell {
  readonly values: ReadonlyMap<string, number>;
  readonly weight: number;
}

/** The values that a column takes in a cell. */
type Axis = (cell: GridCell) => readonly number[];

const ONE_CELL: readonly GridCell[] = [{ values: new Map(), weight: 1 }];

/**
 * The weights on a design's coefficients that give a difference of least-squares means, or nothing if it needs a level
 * that the data lack. As in emmeans, a factor or a covariate with two values is averaged over with equal weights, a
 * nested one over the levels that its nest has, and any other covariate is set to its mean.
 */
export function contrastWeights(
  { column, level, reference, at }: Contrast,
  frame: ColumnSet,
  terms: readonly ModelTerm[],
  design: Design,
): Float64Array | undefined {
  const variables = terms.flat().map(({ variable }) => variable);
  const categorical = columnsRead(variables.filter(({ kind }) => kind === 'factor'));
  const isFactor = (name: string): boolean => {
    const { levels, values } = columnOf(frame, name);
    // A number that the contrast sets may take a value that the data lack.
    const isSet = name === column || at.has(name);
    return levels !== undefined || categorical.includes(name) || (!isSet && hasTwoValues(values));
  };
  const factors = columnsRead(variables).filter(isFactor);
  const nests = findNests(factors, column, frame, terms);
  const linked = outermostFirst(nests);
  const occurring = linked.map((_, position) => listOccurring(frame, nests, linked.slice(0, position + 1)));
  const weights = new Float64Array(design.names.length);
  for (const [sign, compared] of [[1, level] as const, [-1, reference] as const]) {
    const given = new Map([...at, [column, compared]]);
    const valuesFor = (name: string): readonly number[] => {
      const data = columnOf(frame, name);
      if (given.has(name)) {
        return [data.levels?.indexOf(`${given.get(name)}`) ?? Number(given.get(name))];
      }
      return factors.includes(name) ? partitionBy(data).distinct : [mean(data.values)];
    };
    const cells = nestedCells(occurring, valuesFor);
    if (cells.length === 0) {
      return undefined;
    }
    for (const [index, term] of terms.entries()) {
      const names = columnsRead(term.map(({ variable }) => variable));
      // Any other term is the same in both means.
      if (!names.some((name) => name === column || linked.includes(name))) {
        continue;
      }
      const grid = names
        .filter((name) => !linked.includes(name))
        .map((name) => [name, valuesFor(name)] as const)
        .reduce((so, [name, values]) => extend(so, name, () => values), cells);
      const means = columnMeans(term, design.firstColumn[index], grid, frame, design);
      if (!means) {
        return undefined;
      }
      for (const [j, value] of means.entries()) {
        weights[j] += sign * value;
      }
    }
  }
  return weights;
}

function hasTwoValues(values: Float64Array): boolean {
  const other = values.find((value) => value !== values[0]);
  return values.every((value) => value === values[0] || value === other);
}

/** Shares each cell's weight equally among the values that one more column takes in it. */
function extend(cells: readonly GridCell[], name: string, axis: Axis): readonly GridCell[] {
  return cells.flatMap((cell) =>
    axis(cell).map((value, _, { length }) => ({
      values: new Map(cell.values).set(name, value),
      weight: cell.weight / length,
    })),
  );
}

/** The combinations that the data have of one factor, the last of `names`, with the factors in which it is nested. */
interface Occurring {
  readonly names: readonly string[];
  /** Each combination's values, joined by commas. */
  readonly combinations: ReadonlySet<string>;
}

/** For the last of the `factors`, which are in the order of `outermostFirst`. */
function listOccurring(frame: ColumnSet, nests: Nests, factors: readonly string[]): Occurring {
  const inner = factors[factors.length - 1];
  const names = factors.filter((name) => name === inner || nests.get(inner)?.includes(name));
  const partitions = names.map((name) => partitionBy(columnOf(frame, name)));
  const { codes, count } = partitions.reduce<Partition>(cross, partitions[0]);
  const exampleRows = new Int32Array(count);
  for (let row = 0; row < codes.length; row++) {
    exampleRows[codes[row]] = row;
  }
  const valuesAt = (row: number): string => `${partitions.map((own) => own.distinct[own.codes[row]])}`;
  return { names, combinations: new Set(Array.from(exampleRows, valuesAt)) };
}

/** The combinations of the nested and the nesting factors that occur in the data, among those that a mean asks for. */
function nestedCells(
  occurring: readonly Occurring[],
  valuesFor: (name: string) => readonly number[],
): readonly GridCell[] {
  return occurring.reduce((cells, { names, combinations }) => {
    const name = names[names.length - 1];
    const values = valuesFor(name);
    return extend(cells, name, (cell) =>
      values.filter((value) => combinations.has(`${names.map((own) => cell.values.get(own) ?? value)}`)),
    );
  }, ONE_CELL);
}

/**
 * The weighted mean over the cells of each of a term's columns, or nothing if one has a level that the fit did not see.
 */
function columnMeans(
  term: ModelTerm,
  firstColumn: number,
  cells: readonly GridCell[],
  frame: ColumnSet,
  design: Design,
): Float64Array | undefined {
  const columns = Array.from(cells[0].values.keys(), (name) => {
    const values = Float64Array.from(cells, (cell) => cell.values.get(name) as number);
    return [name, { values, levels: columnOf(frame, name).levels }] as const;
  });
  const grid = { length: cells.length, columns: new Map(columns), scalings: frame.scalings };
  const data = new Map(
    term.map(({ variable }) => [variable, onGrid(grid, variable, design.factors.get(variable.label))]),
  );
  if ([...data.values()].some((values) => 'codes' in values && values.codes.includes(-1))) {
    return undefined;
  }
  const slot = termSlot(term, firstColumn, grid.length, (variable) => data.get(variable) as Factor | Float64Array);
  const total = cells.reduce((sum, { weight }) => sum + weight, 0);
  const shares = Float64Array.from(cells, ({ weight }) => weight / total);
  return combineRows({ rows: grid.length, columns: design.names.length, slots: [slot] }, shares);
}

/** A variable on the grid, coded as it was in the fit; a level that the fit did not see is -1. */
export function onGrid(grid: ColumnSet, variable: Variable, fitted: Factor | undefined): Factor | Float64Array {
  const column = valuesOf(grid, variable);
  if (!fitted) {
    return column.values;
  }
  const { codes, levels } = toFactor(column);
  return { ...fitted, codes: codes.map((code) => fitted.levels.indexOf(levels[code])) };
}
