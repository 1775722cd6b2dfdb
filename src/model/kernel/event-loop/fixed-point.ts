import { multiply } from '../../../numerics/dense.ts';
import { allocate } from '../../../numerics/slab.ts';
import type { Tolerances } from '../kernel.ts';
import { SMALLEST_SIZE } from '../solvers/error-control.ts';

const MOST_ROUNDS = 50;

/** The step of a finite difference, relative to the state. The map's own error must be well below this. */
const DIFFERENCE = 1e-4;

/** A round goes at most 2²⁰ periods ahead. Any further, rounding in a conserved total would add up to more than the tolerance. */
const MOST_DOUBLINGS = 20;

/** A state that is rounding noise never settles to its own digits. It may move by this share of its largest size. */
const VANISHED = 1e-13;

/** A move smaller than this counts as none. A state that dies out is left below this, where it still has a logarithm. */
const EXTINCT = 1e-250;

/** Newton's method takes a state that is dying out to less than this share of itself in each round. */
const COLLAPSE = 1e-3;

interface PeriodMap {
  /** The states one period later. Both arrays hold jets, one after another. */
  after(states: Float64Array): Float64Array;
  /** The largest size of a state in the last period, or 0 if that is not known. */
  peakOf(state: number): number;
  /** For each state, the share of its peak below which the map does not keep its digits. */
  readonly negligible: readonly number[];
  /** The numbers in a jet, and the order of its derivatives. */
  readonly width: number;
  readonly order: number;
  readonly linear: boolean;
  readonly tolerances: Tolerances;
}

/** I + M + … + Mᴺ⁻¹. It is complete unless a larger N would be both allowed and different. */
interface PowerSum {
  readonly sum: Float64Array;
  readonly complete: boolean;
}

/**
 * Moves `states` to where they settle under the map. Returns -1, or the position of one that does not settle.
 *
 * Each round linearises the map, as x → P(x) + M·Δx, and jumps N periods ahead at once: Δx = (I + M + … + Mᴺ⁻¹)(P(x) −
 * x). As N grows this becomes Newton's method. Unlike Newton's, it follows the doses: it keeps conserved totals, and is
 * not drawn to a root that the system itself would leave.
 */
export function settle(map: PeriodMap, states: Float64Array): number {
  const { width, negligible } = map;
  const { relative, absolute } = map.tolerances;
  const largest = negligible.map(() => 0);
  let slowest = 0;
  let jump: PowerSum | undefined;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const next = map.after(states);
    const sizes = negligible.map((_, i) => Math.max(Math.abs(states[i * width]), Math.abs(next[i * width])));
    const peaks = sizes.map((size, i) => Math.max(size, map.peakOf(i)));
    const floors = peaks.map((peak, i) => (absolute === undefined ? negligible[i] * peak : absolute / relative));
    const scales = sizes.map((size, i) => Math.max(size, floors[i]));
    const doublings = map.linear ? MOST_DOUBLINGS : Math.min(3 + 3 * round, MOST_DOUBLINGS);
    if (!jump || !map.linear) {
      jump = geometricSum(linearise(map, states, next, scales), scales.length, doublings);
    }
    const { sum, complete } = jump;
    const moves = jumpAhead(map, sum, states, next);
    slowest = moves.findIndex((move) => !Number.isFinite(move));
    if (slowest >= 0) {
      return slowest;
    }
    const patient = round < MOST_ROUNDS / 2;
    const errors = moves.map((move, i) => {
      largest[i] = Math.max(largest[i], peaks[i]);
      const tolerance = relative * (floors[i] + Math.abs(states[i * width])) + EXTINCT;
      // Where the drug accumulates a thousandfold, so does the solver's own error, and the last digits never settle.
      return Math.abs(move) / (patient ? tolerance : 30 * tolerance + VANISHED * largest[i]);
    });
    slowest = errors.indexOf(Math.max(...errors));
    if (!complete) {
      continue;
    }
    if (errors[slowest] > 1) {
      const unsettled = [...errors.keys()].filter((i) => errors[i] > 1);
      const isDying = (i: number): boolean =>
        peaks[i] < VANISHED * largest[i] && Math.abs(states[i * width]) < COLLAPSE * Math.abs(next[i * width]);
      // Dying states would fall for dozens of rounds more, so they are ended now. One with a source comes back.
      for (const i of unsettled.every(isDying) ? unsettled : []) {
        states.fill(0, i * width, (i + 1) * width);
        states[i * width] = EXTINCT / 10;
      }
      continue;
    }
    // Derivatives obey the same linear equation, but their right side is right only once the values are.
    for (let extra = 0; extra < (map.linear ? 1 : 2) * map.order; extra++) {
      jumpAhead(map, sum, states, map.after(states));
    }
    return -1;
  }
  return slowest;
}

/** The Jacobian M, by finite differences on the states' `scales`. An empty state has no scale, and borrows the largest. */
function linearise(
  { after, width }: PeriodMap,
  states: Float64Array,
  next: Float64Array,
  scales: readonly number[],
): Float64Array {
  const n = scales.length;
  const matrix = new Float64Array(n * n);
  for (let j = 0; j < n; j++) {
    const moved = allocate(Float64Array, states.length);
    moved.set(states);
    const scale = [scales[j], Math.max(...scales)].find((size) => size > SMALLEST_SIZE) ?? 1;
    moved[j * width] += DIFFERENCE * scale;
    const reached = after(moved);
    for (let i = 0; i < n; i++) {
      matrix[i * n + j] = (reached[i * width] - next[i * width]) / (DIFFERENCE * scale);
    }
  }
  return matrix;
}

/** Sums the powers of M by doubling N. */
function geometricSum(matrix: Float64Array, n: number, doublings: number): PowerSum {
  const sum = matrix.map((_, at) => (at % (n + 1) === 0 ? 1 : 0));
  const product = new Float64Array(n * n);
  for (let done = 0; done < doublings; done++) {
    const vanished = matrix.every((entry) => Math.abs(entry) < 1e-14);
    // Only the diagonal is free of the states' units.
    const growing = matrix.some((entry, at) => at % (n + 1) === 0 && Math.abs(entry) > 4);
    if (vanished || growing) {
      return { sum, complete: true };
    }
    multiply(matrix, sum, n, n, n, product);
    for (let at = 0; at < n * n; at++) {
      sum[at] += product[at];
    }
    multiply(matrix, matrix, n, n, n, product);
    matrix.set(product);
  }
  return { sum, complete: doublings === MOST_DOUBLINGS };
}

/** Moves the states by `sum` times their gain in one period. Returns how far each value moves. */
function jumpAhead(
  { width, linear }: PeriodMap,
  sum: Float64Array,
  states: Float64Array,
  next: Float64Array,
): number[] {
  const n = states.length / width;
  const [gains, moves] = [allocate(Float64Array, states.length), allocate(Float64Array, states.length)];
  for (let at = 0; at < states.length; at++) {
    gains[at] = next[at] - states[at];
  }
  multiply(sum, gains, n, n, width, moves);
  const ofValues: number[] = [];
  for (let at = 0; at < states.length; at++) {
    const isValue = at % width === 0;
    const reached = states[at] + moves[at];
    // A linearisation can overshoot to a negative amount, where saturable terms have a pole.
    const overshoots = !linear && isValue && states[at] >= 0 && next[at] > 0 && reached <= 0;
    states[at] = overshoots ? Math.min(next[at] / 10, Number.EPSILON * next[at] - reached) : reached;
    if (isValue) {
      ofValues.push(moves[at]);
    }
  }
  return ofValues;
}
