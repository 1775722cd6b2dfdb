/** The unbounded coordinate x of a parameter that lies between `low` and `high`, either of which may be infinite. */
export class Coordinate {
  constructor(
    readonly low: number,
    readonly high: number,
  ) {}

  contains(value: number): boolean {
    return value > this.low && value < this.high;
  }

  fromValue(value: number): number {
    const { low, high } = this;
    if (low === -Infinity) {
      return high === Infinity ? value : -Math.log(high - value);
    }
    return Math.log(high === Infinity ? value - low : (value - low) / (high - value));
  }

  toValue(x: number): number {
    const { low, high } = this;
    if (low === -Infinity) {
      return high === Infinity ? x : high - Math.exp(-x);
    }
    return low + (high === Infinity ? Math.exp(x) : (high - low) * logistic(x));
  }

  /** The derivative of the value by x. */
  jacobian(x: number): number {
    const { low, high } = this;
    if (low === -Infinity) {
      return high === Infinity ? 1 : Math.exp(-x);
    }
    return high === Infinity ? Math.exp(x) : ((high - low) * logistic(x)) / (1 + Math.exp(x));
  }

  /** The derivative by x of the Jacobian's logarithm. */
  logJacobianDerivative(x: number): number {
    const { low, high } = this;
    if (low === -Infinity) {
      return high === Infinity ? 0 : -1;
    }
    return high === Infinity ? 1 : 1 - 2 * logistic(x);
  }
}

const logistic = (x: number): number => 1 / (1 + Math.exp(-x));
