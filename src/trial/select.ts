import { type ArrayType, allocate } from '../numerics/slab.ts';
import type { Prescriptions } from './prescriptions.ts';
import type { Column, Doses, Trial } from './trial.ts';

export function gather<Values extends Float64Array | Int32Array | Int8Array | Uint8Array>(
  from: Values,
  at: ArrayLike<number>,
): Values {
  const to = allocate(from.constructor as ArrayType<Values>, at.length);
  for (let index = 0; index < at.length; index++) {
    to[index] = from[at[index]];
  }
  return to;
}

/** A column's entries at the given positions, in that order. */
export function gatherColumn(column: Column, at: ArrayLike<number>): Column {
  // Naming every field is several times as fast as a spread.
  return {
    levels: column.levels,
    linear: column.linear,
    lloq: column.lloq,
    values: gather(column.values, at),
    seen: column.seen && gather(column.seen, at),
    rounding: column.rounding && gather(column.rounding, at),
    tooEarly: column.tooEarly && gather(column.tooEarly, at),
    sides: column.sides && ([gatherColumn(column.sides[0], at), gatherColumn(column.sides[1], at)] as const),
    censored: column.censored && gather(column.censored, at),
    limit: column.limit && gather(column.limit, at),
    recordNumbers: column.recordNumbers && gather(column.recordNumbers, at),
  } satisfies Record<keyof Column, unknown>;
}

/** The doses at the given positions, which `first` divides among subjects. */
export function gatherDoses(doses: Doses, first: Int32Array, at: ArrayLike<number>): Doses {
  const { timing, repeats, implied, superposed, steadyRate, regressors } = doses;
  return {
    first,
    time: gather(doses.time, at),
    amount: gather(doses.amount, at),
    adm: gather(doses.adm, at),
    duration: gather(doses.duration, at),
    steadyState: gather(doses.steadyState, at),
    reset: gather(doses.reset, at),
    rowsBefore: gather(doses.rowsBefore, at),
    timing: timing && gather(timing, at),
    repeats: repeats && gather(repeats, at),
    implied: implied && gather(implied, at),
    superposed: superposed && gather(superposed, at),
    steadyRate: steadyRate && gather(steadyRate, at),
    regressors: regressors && new Map(Array.from(regressors, ([name, values]) => [name, gather(values, at)])),
  };
}

export function gatherColumns(columns: ReadonlyMap<string, Column>, at: ArrayLike<number>): Map<string, Column> {
  const gathered = new Map<string, Column>();
  for (const [name, column] of columns) {
    gathered.set(name, gatherColumn(column, at));
  }
  return gathered;
}

/** For a list that `first` divides among subjects: where the taken subjects' items are, and how they divide. */
function itemsOf(first: Int32Array, taken: Int32Array): [first: Int32Array, at: Int32Array] {
  const starts = allocate(Int32Array, taken.length + 1);
  for (let place = 0; place < taken.length; place++) {
    starts[place + 1] = starts[place] + first[taken[place] + 1] - first[taken[place]];
  }
  const at = allocate(Int32Array, starts[taken.length]);
  for (let place = 0; place < taken.length; place++) {
    for (let item = starts[place]; item < starts[place + 1]; item++) {
      at[item] = first[taken[place]] + item - starts[place];
    }
  }
  return [starts, at];
}

function takePrescriptions(all: Prescriptions, taken: Int32Array): Prescriptions {
  const [first, at] = itemsOf(all.first, taken);
  const orders = { time: gather(all.time, at), treatment: gather(all.treatment, at), factor: gather(all.factor, at) };
  const { planned, delays } = all;
  return {
    planned,
    first,
    ...orders,
    until: gather(all.until, taken),
    delays: delays && Array.from(taken, (subject) => delays[subject]),
  };
}

type Rows = Pick<Trial, 'firstRow' | 'time' | 'rows'>;

function copiedRows(trial: Trial, taken: Int32Array): Rows {
  const [firstRow, at] = itemsOf(trial.firstRow, taken);
  return { firstRow, time: gather(trial.time, at), rows: gatherColumns(trial.rows, at) };
}

/** The trial's own rows serve if the taken subjects have all of them, in order, as those who had entered by a look do. */
function sharedRows(trial: Trial, taken: Int32Array): Rows | undefined {
  const firstRow = allocate(Int32Array, taken.length + 1);
  for (let place = 0; place < taken.length; place++) {
    if (trial.firstRow[taken[place]] !== firstRow[place]) {
      return undefined;
    }
    firstRow[place + 1] = trial.firstRow[taken[place] + 1];
  }
  const { time, rows, subjectCount } = trial;
  return firstRow[taken.length] === trial.firstRow[subjectCount] ? { firstRow, time, rows } : undefined;
}

/** A trial of just these subjects, in this order. They keep their ids, and one who is taken twice is there twice. */
export function takeSubjects(trial: Trial, taken: Int32Array): Trial {
  const { doses, prescriptions, leftAt, droppedOut, entry } = trial;
  const { firstRow, time, rows } = sharedRows(trial, taken) ?? copiedRows(trial, taken);
  return {
    groups: trial.groups,
    subjectCount: taken.length,
    subjects: gatherColumns(trial.subjects, taken),
    firstRow,
    time,
    rows,
    doses: doses && gatherDoses(doses, ...itemsOf(doses.first, taken)),
    prescriptions: prescriptions && takePrescriptions(prescriptions, taken),
    leftAt: leftAt && gather(leftAt, taken),
    droppedOut: droppedOut && gather(droppedOut, taken),
    entry: entry && gather(entry, taken),
  };
}

function placeAmongKept(trial: Trial, doses: Doses, keptBefore: Int32Array): Doses {
  const rowsBefore = new Int32Array(doses.rowsBefore.length);
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const first = trial.firstRow[subject];
    for (let dose = doses.first[subject]; dose < doses.first[subject + 1]; dose++) {
      rowsBefore[dose] = keptBefore[first + doses.rowsBefore[dose]] - keptBefore[first];
    }
  }
  return { ...doses, rowsBefore };
}

/** The trial with only the rows that are marked. Every subject and every dose stays. */
export function keepRows(trial: Trial, keep: Uint8Array): Trial {
  const rowCount = trial.firstRow[trial.subjectCount];
  const keptBefore = new Int32Array(rowCount + 1);
  for (let row = 0; row < rowCount; row++) {
    keptBefore[row + 1] = keptBefore[row] + (keep[row] ? 1 : 0);
  }
  const kept = new Int32Array(keptBefore[rowCount]);
  for (let row = 0; row < rowCount; row++) {
    if (keep[row]) {
      kept[keptBefore[row]] = row;
    }
  }
  return {
    ...trial,
    firstRow: trial.firstRow.subarray(0, trial.subjectCount + 1).map((row) => keptBefore[row]),
    time: gather(trial.time, kept),
    rows: gatherColumns(trial.rows, kept),
    doses: trial.doses && placeAmongKept(trial, trial.doses, keptBefore),
  };
}
