import { InputError } from '../../../errors/input-error.ts';
import { suggest } from '../../../errors/suggest.ts';
import { CONDITION_LEVELS } from '../../../estimate/formula/design/frame.ts';
import type { FormulaPlan, Variable } from '../../../estimate/formula/plan.ts';
import { numberLabel } from '../../../estimate/formula/syntax/deparse.ts';
import type { Formula } from '../../../estimate/formula/syntax/parse.ts';
import { checkExpression } from '../../../model/expression/compile.ts';
import { namesIn } from '../../../model/expression/expression.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import { byCodePoint } from '../../data/columns.ts';
import { lostCensoring } from '../evaluation/censoring.ts';

/** The trial's columns, as one formula sees them. */
export interface FormulaColumns {
  readonly shape: TrialShape;
  readonly releveled: FormulaPlan['releveled'];
  /** A column that has been checked. The values of `time` are the response's own, where those are known. */
  get(name: string): ColumnShape;
  isFactor(variable: Variable): boolean;
  /** A factor's levels, if they are known before there is a trial. */
  levelsOf(variable: Variable): readonly string[] | undefined;
}

/** A formula takes the levels of a simulated output in code-point order, as it would from a file. */
export function formulaLevels({ levels, role }: ColumnShape, { simulated }: TrialShape): readonly string[] | undefined {
  return simulated && (role === 'output' || role === 'outcome') ? levels?.toSorted(byCodePoint) : levels;
}

/** An ordinal response keeps its categories in the model's order. */
export function formulaColumns({ response }: Formula, shape: TrialShape, isOrdinal = false): FormulaColumns {
  const byName = new Map(shape.columns.map((column) => [column.name, column]));
  const releveled = new Map<string, readonly string[]>();
  for (const column of shape.columns) {
    const levels = formulaLevels(column, shape);
    if (!levels || levels === column.levels || (isOrdinal && response.columns.includes(column.name))) {
      continue;
    }
    releveled.set(column.name, levels);
    byName.set(column.name, { ...column, levels });
  }
  const outputs = response.columns.map((name) => byName.get(name));
  const times = outputs.find((column) => column?.role === 'output')?.times;
  const planned = byName.get('nominalTime') ?? byName.get('time');
  if (times && planned) {
    byName.set(planned.name, { ...planned, distinct: [...new Set(times.flat())].sort((a, b) => a - b) });
  }
  const get = (name: string): ColumnShape => byName.get(name) as ColumnShape;
  const own = ({ expression }: Variable): ColumnShape | undefined =>
    expression.kind === 'name' ? get(expression.name) : undefined;
  return {
    shape,
    releveled,
    get,
    isFactor: (variable) =>
      variable.kind === 'column' ? own(variable)?.levels !== undefined : variable.kind !== 'number',
    levelsOf(variable: Variable): readonly string[] | undefined {
      if (variable.kind === 'condition') {
        return CONDITION_LEVELS;
      }
      const column = own(variable);
      // An id's levels are left to the trial.
      if (column?.levels) {
        return column.levels.length > 0 ? column.levels : undefined;
      }
      return column?.distinct && [...new Set(column.distinct.map(numberLabel))];
    },
  };
}

export function refuse({ expression }: Variable, reason: string): never {
  throw new InputError(reason, expression.place);
}

export function checkVariable(variable: Variable, { shape, get }: FormulaColumns, inSurv: boolean): void {
  const names = shape.columns.map(({ name }) => name);
  for (const { name, place } of namesIn(variable.expression)) {
    if (!names.includes(name)) {
      throw new InputError(`there is no column '${name}'${suggest(name, names)}`, place);
    }
    if (get(name).role === 'timeToEvent' && !(inSurv && variable.kind === 'column')) {
      throw new InputError(
        `'${name}' is a time to event, which may be censored: it can only be the response of a Cox model, as in Surv(${name}) ~ group`,
        place,
      );
    }
    // As the time of Surv(time, status), it has a status of its own.
    const { computedFrom } = get(name);
    if (computedFrom && !inSurv) {
      throw new InputError(lostCensoring(`'${name}'`, computedFrom), place);
    }
    if (name === 'time' && variable.kind === 'factor' && names.includes('nominalTime')) {
      throw new InputError(
        "visits have windows, so every subject's times differ: use nominalTime for the planned ones",
        place,
      );
    }
  }
  if (variable.expression.kind !== 'name' || variable.kind === 'number') {
    checkExpression(variable.expression, shape.columns);
  }
}

/** Refuses a column of text as a response, an offset or a time. */
export function checkNumeric(variable: Variable, columns: FormulaColumns, role: string): void {
  if (variable.kind === 'factor') {
    refuse(variable, `${role} must be a number, not a factor`);
  }
  checkExpression(variable.expression, columns.shape.columns);
}
