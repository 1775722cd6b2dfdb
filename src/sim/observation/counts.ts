import type { Graph, NodeId } from '../../model/ir/graph.ts';
import { firstWhere } from '../../numerics/binary-search.ts';
import { uniformAt } from '../../numerics/random.ts';
import { shown } from '../batch.ts';
import { compileMassFunction, type MassFunction, SMALL_COUNTS } from './mass-function.ts';
import type { Sampler } from './series.ts';

const LARGEST_MODE = 2 ** 40;
/** How far from 1 the rounding of large log-gamma terms can take a sum of probabilities. */
const MASS_ROUNDING = 1e-4;
const NEGLIGIBLE_MASS = 1e-13;
/** The search gives up after this many negligible counts in a row, or this many in all. */
const LONGEST_GAP = 1e6;
const MOST_TERMS = 3e7;

/** Draws from any mass function, by inversion. */
export function createCountSampler(graph: Graph, logMass: NodeId): Sampler {
  const mass = compileMassFunction(graph, logMass);
  const inversion = new CountInversion(mass);
  return {
    nodes: mass.nodes,
    draw({ out, outAt, offsets, stream, subject, values, valuesAt, from, to }) {
      for (let record = from; record < to; record++) {
        const at = outAt + offsets[record];
        // A search stops early, and so would never see a sum above 1. The first series of an array is summed in full.
        if (valuesAt === 0 && !inversion.addsUp(out, at)) {
          return { record, reason: inversion.fault() };
        }
        const count = inversion.invert(out, at, uniformAt(stream, subject, record));
        if (count < 0) {
          return { record, reason: inversion.fault() };
        }
        values[valuesAt + record] = count;
      }
      return undefined;
    },
  };
}

/**
 * Adds up probabilities until they pass a target: in order for as long as that is quick, so that a larger uniform draw gives
 * a larger count, and then outwards from the mode of the rest, so that the work goes with the SD and not the mean. Any
 * order gives the right law, so a wrong mode only costs time.
 */
class CountInversion {
  private total = 0;
  /** The first count met whose probability is not a number, which is taken as 0: a binomial's, past its size. */
  private undefinedAt = -1;

  private readonly logMass: MassFunction['logMass'];
  private readonly recur: MassFunction['recur'];
  private readonly reached = new Float64Array(2);

  constructor({ logMass, recur }: MassFunction) {
    this.logMass = logMass;
    this.recur = recur;
  }

  /** The count that a uniform draw picks, or -1 if the probabilities add up to less than the draw. */
  invert(out: Float64Array, at: number, uniform: number): number {
    const count = this.search(out, at, uniform);
    if (count >= 0) {
      return count;
    }
    if (this.total > 1 - MASS_ROUNDING) {
      return this.search(out, at, uniform * this.total);
    }
    return this.isAllAtZero(out, at) ? 0 : -1;
  }

  addsUp(out: Float64Array, at: number): boolean {
    if (this.search(out, at, 1 + MASS_ROUNDING) >= 0) {
      this.total = Infinity;
      return false;
    }
    return this.total >= 1 - MASS_ROUNDING || this.isAllAtZero(out, at);
  }

  fault(): string {
    if (this.undefinedAt === 0) {
      return 'has a probability that is negative or not a number, for a count of 0';
    }
    const sum = this.total > 1 ? 'more than 1' : `${shown(this.total)}, not 1`;
    const gap = this.undefinedAt < 0 ? '' : `; that of ${this.undefinedAt} is negative or not a number`;
    return `has probabilities that add up to ${sum}${gap}`;
  }

  /** A mean of 0 makes k·log(mean) undefined for k = 0 alone. */
  private isAllAtZero(out: Float64Array, at: number): boolean {
    return this.total === 0 && this.undefinedAt === 0 && this.logMass(out, at, 1) === -Infinity;
  }

  private search(out: Float64Array, at: number, target: number): number {
    const found = this.recur?.(out, at, target, this.reached) ?? -1;
    return found >= 0 ? found : this.searchOn(out, at, target);
  }

  /** Goes on from where the recurrence stopped, or from 0, and works out each probability on its own. */
  private searchOn(out: Float64Array, at: number, target: number): number {
    const [total, next] = this.reached;
    this.total = total;
    this.undefinedAt = -1;
    for (let count = next; count < SMALL_COUNTS; count++) {
      this.add(out, at, count);
      if (this.total >= target) {
        return count;
      }
    }
    const least = Math.max(next, SMALL_COUNTS);
    const mode = this.findMode(out, at, least);
    for (let step = 0, gap = 0; step < MOST_TERMS && gap < LONGEST_GAP; step++) {
      const before = this.total;
      this.add(out, at, mode + step);
      if (this.total >= target) {
        return mode + step;
      }
      if (mode - step > least) {
        this.add(out, at, mode - step - 1);
        if (this.total >= target) {
          return mode - step - 1;
        }
      }
      gap = this.total - before > NEGLIGIBLE_MASS ? 0 : gap + 1;
      if (gap > 0 && (this.total > 1 - MASS_ROUNDING || this.isAllAtZero(out, at))) {
        break;
      }
    }
    return -1;
  }

  private add(out: Float64Array, at: number, count: number): void {
    const mass = Math.exp(this.logMass(out, at, count));
    if (mass >= 0) {
      this.total += mass;
    } else if (this.undefinedAt < 0) {
      this.undefinedAt = count;
    }
  }

  /** Finds where the probabilities stop rising, by doubling the count and then halving the interval. */
  private findMode(out: Float64Array, at: number, least: number): number {
    const rises = (count: number): boolean => this.logMass(out, at, count + 1) > this.logMass(out, at, count);
    let low = least;
    let high = least;
    for (; high < LARGEST_MODE && rises(high); high *= 2) {
      low = high + 1;
    }
    return firstWhere(low, high, (count) => !rises(count));
  }
}
