/** A free coordinate x for a parameter that lies between `low` and `high`, either of which may be infinite. */
export class Coordinate {
  /** After `move`: d value / dx, and the derivative by x of its logarithm. */
  slope = 1;
  bend = 0;
  readonly low: number;
  readonly high: number;

  constructor(low: number, high: number) {
    this.low = low;
    this.high = high;
  }

  holds(value: number): boolean {
    return value > this.low && value < this.high;
  }

  of(value: number): number {
    const { low, high } = this;
    if (low === -Infinity) {
      return high === Infinity ? value : -Math.log(high - value);
    }
    return Math.log(high === Infinity ? value - low : (value - low) / (high - value));
  }

  /** Gives the value at x. */
  move(x: number): number {
    const { low, high } = this;
    if (low === -Infinity && high === Infinity) {
      return x;
    }
    if (low === -Infinity || high === Infinity) {
      this.bend = high === Infinity ? 1 : -1;
      this.slope = Math.exp(this.bend * x);
      return high === Infinity ? low + this.slope : high - this.slope;
    }
    const share = 1 / (1 + Math.exp(-x));
    this.slope = ((high - low) * share) / (1 + Math.exp(x));
    this.bend = 1 - 2 * share;
    return low + (high - low) * share;
  }
}
