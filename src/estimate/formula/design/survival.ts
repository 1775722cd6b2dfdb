import { ascendingOrder } from '../../../numerics/order.ts';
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
export function centreInStrata({ matrix }: Design, { time, stratum, firstEvent }: Survival): SparseRows {
  const listed = allocate(Int32Array, time.length);
  const sizes = allocate(Int32Array, firstEvent.length);
  let count = 0;
  for (let row = 0; row < time.length; row++) {
    if (time[row] >= firstEvent[stratum[row]]) {
      listed[count++] = row;
      sizes[stratum[row]]++;
    }
  }
  const atRisk = listed.subarray(0, count);
  const slots = denseColumns(matrix).map((raw, column) => {
    // Measuring from a value of the stratum leaves exact zeros where the column is constant in it.
    const origin = allocate(Float64Array, sizes.length);
    const total = allocate(Float64Array, sizes.length);
    const values = allocate(Float64Array, raw.length);
    for (let at = 0; at < atRisk.length; at++) {
      origin[stratum[atRisk[at]]] = raw[atRisk[at]];
    }
    for (let at = 0; at < atRisk.length; at++) {
      const row = atRisk[at];
      values[row] = raw[row] - origin[stratum[row]];
      total[stratum[row]] += values[row];
    }
    const mean = total.map((sum, own) => sum / sizes[own]);
    for (let at = 0; at < atRisk.length; at++) {
      values[atRisk[at]] -= mean[stratum[atRisk[at]]];
    }
    return { column, values };
  });
  return { ...matrix, slots };
}
