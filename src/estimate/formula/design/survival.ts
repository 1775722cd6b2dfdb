import { firstWhere } from '../../../numerics/binary-search.ts';
import { ascendingOrder } from '../../../numerics/order.ts';
import { classesOf } from '../../../numerics/partition.ts';
import { mergeTies } from '../../../numerics/rounding.ts';
import { allocate } from '../../../numerics/slab.ts';
import type { RegressionModel, Variable } from '../plan.ts';
import { Unfittable } from '../unfittable.ts';
import type { Design } from './design.ts';
import { columnOf, type ModelFrame, numbersOf, partitionOf, valuesOf } from './frame.ts';
import { denseColumns, type SparseRows } from './sparse-rows.ts';

export interface Survival {
  readonly time: Float64Array;
  /** The rows in ascending order of time. */
  readonly order: Int32Array;
  readonly seen: ArrayLike<number>;
  readonly stratum: Int32Array;
  /** The time of each stratum's first event. Those who left before it are in no risk set. */
  readonly firstEvent: Float64Array;
  readonly events: number;
}

export function readSurvival(
  frame: ModelFrame,
  response: Variable,
  { status, strata }: RegressionModel & { kind: 'cox' },
): Survival {
  const given = numbersOf(frame, response);
  const order = ascendingOrder(given);
  const time = mergeTies(given, order);
  const seen = status ? eventIndicator(frame, status) : ownIndicator(frame, response);
  const { codes: stratum, count } = partitionOf(frame, strata);
  const firstEvent = new Float64Array(count).fill(Number.POSITIVE_INFINITY);
  let events = 0;
  for (let row = 0; row < time.length; row++) {
    if (seen[row]) {
      events++;
      firstEvent[stratum[row]] = Math.min(firstEvent[stratum[row]], time[row]);
    }
  }
  if (events === 0) {
    throw new Unfittable('there are no events');
  }
  return { time, order, seen, stratum, firstEvent, events };
}

function ownIndicator(frame: ModelFrame, { expression, label }: Variable): Uint8Array {
  const seen = expression.kind === 'name' && columnOf(frame, expression.name).seen;
  if (!seen) {
    throw new Error(`'${label}' is not a time to event`);
  }
  return seen;
}

/** As in R's `Surv`, an event is 1 among 0s, 2 among 1s, or TRUE. */
function eventIndicator(frame: ModelFrame, status: Variable): Float64Array {
  const column = valuesOf(frame, status);
  const values = column.levels?.includes('TRUE') ? column.values : numbersOf(frame, status);
  const seen = values.includes(2) ? values.map((value) => value - 1) : values;
  if (seen.every((value) => value === 0 || value === 1)) {
    return seen;
  }
  throw new Unfittable(`${status.label} must be 1 for an event and 0 for a censored time`);
}

/**
 * The design less its means in each stratum's first risk set, and zero outside it. The partial likelihood is the same,
 * and a column on which it does not depend, such as the intercept, becomes one of zeros or an alias.
 */
export function centreInStrata({ matrix }: Design, { time, order, stratum, firstEvent }: Survival): SparseRows {
  const { start, members } = classesOf({ codes: stratum, count: firstEvent.length }, order);
  const firstAtRisk = Array.from(firstEvent, (first, own) =>
    firstWhere(start[own], start[own + 1], (at) => time[members[at]] >= first),
  );
  const slots = denseColumns(matrix).map((raw, column) => {
    const values = allocate(Float64Array, raw.length);
    for (let own = 0; own < firstAtRisk.length; own++) {
      centre(raw, members, firstAtRisk[own], start[own + 1], values);
    }
    return { column, values };
  });
  return { ...matrix, slots };
}

/** Writes the values of the rows listed from `from` up to `to`, less their mean. */
function centre(raw: Float64Array, rows: Int32Array, from: number, to: number, into: Float64Array): void {
  if (from === to) {
    return;
  }
  // Measuring from one of the values leaves exact zeros where they are all the same.
  const origin = raw[rows[from]];
  let total = 0;
  for (let at = from; at < to; at++) {
    total += raw[rows[at]] - origin;
  }
  const mean = total / (to - from);
  for (let at = from; at < to; at++) {
    into[rows[at]] = raw[rows[at]] - origin - mean;
  }
}
