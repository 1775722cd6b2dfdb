import { addMultiple, dot, mirrorLower, multiplyRows } from './dense.ts';
import { classesOf } from './partition.ts';
import { allocate } from './slab.ts';

/** Right-censored times with their covariates. No value is missing. */
export interface SurvivalData {
  readonly time: Float64Array;
  /** The rows in ascending order of time. */
  readonly order: Int32Array;
  /** 1 for an event, 0 for a censored time. */
  readonly seen: ArrayLike<number>;
  /** The design's, without an intercept. Centred columns keep the most digits. */
  readonly columns: readonly Float64Array[];
  /** Numbered from 0. */
  readonly stratum?: Int32Array;
  readonly offset?: Float64Array;
}

/** Gives the log partial likelihood at `beta`, and writes its gradient and its information (full, row by row). */
export type PartialLikelihood = (beta: Float64Array, gradient: Float64Array, information: Float64Array) => number;

/**
 * The subjects stratum by stratum and latest first, with the events last among equal times. So each risk set is its
 * stratum up to some place, and a sum over it is a running total.
 */
interface RiskSets {
  /** The row at each place. */
  readonly rows: Int32Array;
  /** Stratum s has the places from `strata[s]` up to `strata[s + 1]`. */
  readonly strata: ArrayLike<number>;
  /** For each event, where the running totals are before and after those who have an event at its time. */
  readonly before: Int32Array;
  readonly after: Int32Array;
  /** For each event, the share of those that Efron takes to have gone. */
  readonly gone: Float64Array;
}

function riskSetsOf({ time, order, seen, stratum = allocate(Int32Array, time.length) }: SurvivalData): RiskSets {
  let count = 1;
  for (let row = 0; row < stratum.length; row++) {
    count = Math.max(count, stratum[row] + 1);
  }
  const latestFirst = classesOf({ codes: stratum, count }, order).members.reverse();
  const { length } = latestFirst;
  const [rows, before, after] = [0, 1, 2].map(() => allocate(Int32Array, length));
  const gone = allocate(Float64Array, length);
  const strata = [0];
  let events = 0;
  for (let start = 0, end = 0; start < length; start = end) {
    const first = latestFirst[start];
    do {
      end++;
    } while (end < length && time[latestFirst[end]] === time[first] && stratum[latestFirst[end]] === stratum[first]);
    let firstEvent = end;
    for (let place = start, censored = start; place < end; place++) {
      rows[seen[latestFirst[place]] ? --firstEvent : censored++] = latestFirst[place];
    }
    for (let place = firstEvent; place < end; place++) {
      before[events] = firstEvent + strata.length - 1;
      after[events] = end + strata.length - 1;
      gone[events++] = (place - firstEvent) / (end - firstEvent);
    }
    if (end === length || stratum[latestFirst[end]] !== stratum[first]) {
      strata.push(end);
    }
  }
  return { rows, strata, before, after, gone: gone.subarray(0, events) };
}

/**
 * Writes each event's sum of a · b over its risk set. The running total before place p of stratum s is at
 * `totals[p + s]`, so that each stratum starts from a zero of its own.
 */
function sumOverRiskSets(
  { strata, before, after, gone }: RiskSets,
  a: Float64Array,
  b: Float64Array,
  totals: Float64Array,
  into: Float64Array,
): void {
  for (let stratum = 0; stratum + 1 < strata.length; stratum++) {
    for (let place = strata[stratum], end = strata[stratum + 1], total = 0; place < end; place++) {
      total += a[place] * b[place];
      totals[place + stratum + 1] = total;
    }
  }
  for (let event = 0; event < gone.length; event++) {
    into[event] = (1 - gone[event]) * totals[after[event]] + gone[event] * totals[before[event]];
  }
}

/** Writes each subject's expected number of events: their hazard times the baseline's steps while they are at risk. */
function expectEvents(
  { strata, before, after, gone }: RiskSets,
  hazards: Float64Array,
  steps: Float64Array,
  jumps: Float64Array,
  into: Float64Array,
): void {
  jumps.fill(0);
  for (let event = 0; event < gone.length; event++) {
    jumps[after[event]] += (1 - gone[event]) * steps[event];
    jumps[before[event]] += gone[event] * steps[event];
  }
  for (let stratum = 0; stratum + 1 < strata.length; stratum++) {
    for (let place = strata[stratum + 1] - 1, first = strata[stratum], total = 0; place >= first; place--) {
      total += jumps[place + stratum + 1];
      into[place] = hazards[place] * total;
    }
  }
}

/**
 * Cox's partial likelihood, with Efron's handling of tied events and strata. With d for the events seen, e for those
 * expected and m for each event's means over its risk set, the gradient is X'(d − e) and the information X'eX − m'm.
 */
export function createPartialLikelihood(data: SurvivalData): PartialLikelihood {
  const sets = riskSetsOf(data);
  const { rows, strata, gone } = sets;
  const vector = (length: number): Float64Array => allocate(Float64Array, length);
  const placed = (values: ArrayLike<number>): Float64Array => {
    const into = vector(rows.length);
    for (let place = 0; place < rows.length; place++) {
      into[place] = values[rows[place]];
    }
    return into;
  };
  const columns = data.columns.map(placed);
  const seen = placed(data.seen);
  const offset = data.offset ? placed(data.offset) : vector(rows.length);
  const observed = columns.map((column) => dot(column, seen));
  const [ones, hazards, expected, weighted] = [0, 1, 2, 3].map(() => vector(rows.length));
  const [totals, jumps] = [0, 1].map(() => vector(rows.length + strata.length));
  const steps = vector(gone.length);
  const means = columns.map(() => vector(gone.length));
  ones.fill(1);

  return (beta, gradient, information) => {
    hazards.set(offset);
    for (const [i, column] of columns.entries()) {
      addMultiple(column, beta[i], hazards);
    }
    // The largest predictor cancels in the likelihood, and taking it away keeps the hazards from overflowing.
    const largest = largestOf(hazards);
    const ofEvents = dot(hazards, seen) - gone.length * largest;
    exponentiate(hazards, largest);
    sumOverRiskSets(sets, hazards, ones, totals, steps);
    const ofRiskSets = invert(steps);
    expectEvents(sets, hazards, steps, jumps, expected);
    for (const [i, column] of columns.entries()) {
      sumOverRiskSets(sets, hazards, column, totals, means[i]);
      multiplyRows(means[i], steps, means[i]);
      multiplyRows(column, expected, weighted);
      gradient[i] = observed[i] - dot(column, expected);
      for (let j = 0; j <= i; j++) {
        information[i * columns.length + j] = dot(weighted, columns[j]) - dot(means[i], means[j]);
      }
    }
    mirrorLower(information, columns.length);
    return ofEvents - ofRiskSets;
  };
}

function largestOf(values: Float64Array): number {
  let largest = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < values.length; at++) {
    if (values[at] > largest) {
      largest = values[at];
    }
  }
  return largest;
}

function exponentiate(values: Float64Array, less: number): void {
  for (let at = 0; at < values.length; at++) {
    values[at] = Math.exp(values[at] - less);
  }
}

/** Turns values into their reciprocals, and gives the sum of their logarithms, of which it takes as few as it can. */
function invert(values: Float64Array): number {
  let logarithm = 0;
  let product = 1;
  for (let at = 0; at < values.length; at++) {
    const next = product * values[at];
    if (next < 1e200 && next > 1e-200) {
      product = next;
    } else {
      logarithm += Math.log(product);
      product = values[at];
    }
    values[at] = 1 / values[at];
  }
  return logarithm + Math.log(product);
}
