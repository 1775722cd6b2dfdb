/** A stream has one observation, Y, whatever it measures. Its checks must still take each endpoint alone. */
import { dependsOn, leavesOf } from '../../../model/ir/dependence.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Continuous, Model } from '../../../model/ir/model.ts';
import { groupBy } from '../../../numerics/group-by.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import { COMPARTMENT, OBSERVED_COMPARTMENT } from '../../../trial/records-file.ts';
import type { Column } from '../../../trial/trial.ts';
import { requestAtRow } from './clocks.ts';
import { type ModelData, recordedRows } from './columns.ts';
import { rowFormula } from './items.ts';

/** An item with more values than this is a quantity, and no flag. */
const MOST_KINDS = 12;
/** These say what a record measures, also where no two endpoints share a time. */
const FLAGS = [COMPARTMENT, OBSERVED_COMPARTMENT, 'DVID'];

/** The records of an observation that measure one thing. */
export interface KindOfRecord {
  readonly name: string;
  /** The observation's column, without the other kinds' values. */
  readonly column: Column;
  /** The rows whose likelihood the model states itself, so that their values cannot be drawn. */
  readonly stated: ReadonlySet<number>;
  /** The regressors that make a record one of this kind, with a value to predict. */
  readonly defining: readonly number[];
}

export function recordKinds(model: Model, data: ModelData, index: number): KindOfRecord[] {
  const [observation, column] = [model.observations[index], data.observations[index]];
  if (!column) {
    return [];
  }
  const whole = { name: observation.name, column, stated: new Set<number>(), defining: [] };
  if (observation.type !== 'continuous') {
    return [whole];
  }
  const { subjectCount, firstRow } = data.trial;
  const bySubject = Array.from({ length: subjectCount }, (_, at) =>
    recordedRows(column, firstRow[at], firstRow[at + 1]),
  );
  const { density } = observation;
  const applies = density && rowFormula(model, density.applies);
  const stated = new Set(
    bySubject.flatMap((rows, subject) =>
      rows.filter((row) => applies?.(data, subject, requestAtRow(data, row, 0, column.values[row]))),
    ),
  );
  const defining = density ? itemsIn(model, density.applies) : [];
  const flag = flagOf(model, data, observation, bySubject);
  if (flag === undefined) {
    return [{ ...whole, stated, defining }];
  }
  const { name } = model.regressors[flag];
  const { values } = data.regressors[flag];
  const twins = model.regressors.flatMap((one, at) => (FLAGS.includes(one.name) ? at : []));
  return [...groupBy(bySubject.flat(), (row) => values[row]).keys()]
    .sort((a, b) => a - b)
    .map((value) => ({
      name: `${observation.name} (${name === OBSERVED_COMPARTMENT ? COMPARTMENT : name} ${value})`,
      column: { ...column, values: column.values.map((own, row) => (values[row] === value ? own : Number.NaN)) },
      stated,
      defining: [...defining, ...twins, flag],
    }));
}

/** Whether the prediction of a record with a stated likelihood is that likelihood, as in NONMEM, and not its value. */
export function predictsLikelihood({ graph, regressors }: Model, { prediction, density }: Continuous): boolean {
  const readsValue = dependsOn(
    graph,
    ({ kind, index }) => kind === 'observed' || (kind === 'regressor' && regressors[index].item?.field === 'observed'),
  );
  return density !== undefined && readsValue(prediction) === readsValue(density.logDensity);
}

/** The regressors that a formula reads, and that are data items. */
function itemsIn({ graph, regressors }: Model, node: NodeId): number[] {
  return leavesOf(graph, [node]).flatMap(({ kind, index }) =>
    kind === 'regressor' && regressors[index].item ? index : [],
  );
}

/** The item that most often tells apart two records of a subject at one time, or else one of the usual flags. */
function flagOf(
  model: Model,
  { trial: { time }, regressors }: ModelData,
  { prediction }: Continuous,
  bySubject: readonly (readonly number[])[],
): number | undefined {
  const pairs = bySubject.flatMap((rows) =>
    rows.flatMap((row, at) => (at > 0 && sameTime(time[row], time[rows[at - 1]]) ? [[rows[at - 1], row]] : [])),
  );
  const rows = bySubject.flat();
  const candidates = itemsIn(model, prediction).flatMap((regressor) => {
    const { name, item } = model.regressors[regressor];
    const { values } = regressors[regressor];
    const kinds = new Set(rows.map((row) => values[row]).filter(Number.isFinite)).size;
    const isUsual = FLAGS.includes(name);
    const score = pairs.filter(([a, b]) => values[a] !== values[b]).length + (isUsual ? 0.5 : 0);
    return (isUsual || !item?.field) && kinds > 1 && kinds <= MOST_KINDS && score > 0 ? { regressor, score } : [];
  });
  return candidates.sort((a, b) => b.score - a.score)[0]?.regressor;
}
