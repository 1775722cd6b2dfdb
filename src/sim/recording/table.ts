import { LIMITS } from '../../errors/limits.ts';
import { RunError } from '../../errors/run-error.ts';

/** The rows of a trial as they are written. The arrays outlive a replicate, and grow if events need more room. */
export class RowTable {
  count = 0;
  time: Float64Array;
  /** Which of its group's planned rows each one is, or -1. */
  planned: Int32Array;
  values: Float64Array[];
  censored: (Int8Array | undefined)[];

  constructor(capacity: number, censored: readonly boolean[]) {
    this.time = new Float64Array(capacity);
    this.planned = new Int32Array(capacity);
    this.values = censored.map(() => new Float64Array(capacity));
    this.censored = censored.map((needed) => (needed ? new Int8Array(capacity) : undefined));
  }

  /** Makes room for that many more rows. */
  reserve(more: number): void {
    const needed = this.count + more;
    if (needed <= this.time.length) {
      return;
    }
    if (this.count > LIMITS.recordsPerTrial) {
      throw new RunError(
        `events took a trial past the limit of ${LIMITS.recordsPerTrial.toLocaleString('en')} records`,
      );
    }
    const capacity = Math.ceil(1.5 * needed);
    this.time = copyInto(new Float64Array(capacity), this.time);
    this.planned = copyInto(new Int32Array(capacity), this.planned);
    this.values = this.values.map((values) => copyInto(new Float64Array(capacity), values));
    this.censored = this.censored.map((flags) => flags && copyInto(new Int8Array(capacity), flags));
  }
}

function copyInto<Values extends Float64Array | Int32Array | Int8Array>(
  larger: Values,
  values: ArrayLike<number>,
): Values {
  larger.set(values);
  return larger;
}
