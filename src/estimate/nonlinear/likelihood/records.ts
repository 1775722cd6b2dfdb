import gammainc from '@stdlib/math-base-special-gammainc';
import gammaln from '@stdlib/math-base-special-gammaln';
import { mirrorLower } from '../../../numerics/dense.ts';
import { LOG_TWO_PI } from '../../../numerics/distributions.ts';
import { transitionProbabilities } from '../../../numerics/matrix-exponential.ts';
import { clear } from './buffers.ts';
import { logCensoredMass } from './censoring.ts';
import { type ErrorGroup, isCertain, RecordKind, type ScoredRecord } from './cluster.ts';
import type { Directions } from './directions.ts';
import { SharedErrors } from './shared-errors.ts';

/** Minus the log density of a time course's records, from the kernel's output, with derivatives in the kernel's directions. */
export class RecordScorer {
  readonly gradient: Float64Array;
  /** A row for each direction and a column for each random one. */
  readonly hessian: Float64Array;
  private readonly count: number;
  private readonly randomCount: number;
  private readonly scoring: boolean;
  private readonly moments = new Float64Array(4);
  private readonly shared: SharedErrors;
  private width = 1;

  /** With `scoring`, the `hessian` is a stand-in that is made of first derivatives, and is never indefinite. */
  constructor(directions: Directions, scoring: boolean) {
    const { count, randomCount } = directions;
    this.shared = new SharedErrors(directions);
    this.scoring = scoring;
    this.count = count;
    this.randomCount = randomCount;
    this.gradient = new Float64Array(count);
    this.hessian = new Float64Array(count * randomCount);
  }

  /** The output starts at `at`, and has `width` numbers for each node: that says which derivatives there are. */
  score(records: readonly ScoredRecord[], out: Float64Array, at: number, width: number): number {
    const { gradient, hessian, randomCount } = this;
    this.width = width;
    if (width > 1) {
      clear(gradient, gradient.length);
    }
    if (width > 1 + this.count || this.scoring) {
      clear(hessian, hessian.length);
    }
    let nll = 0;
    // One logarithm serves many records.
    let sdProduct = 1;
    for (let index = 0; index < records.length; index++) {
      const record = records[index];
      const f = at + record.node * width;
      if (record.kind !== RecordKind.measured) {
        nll += this.scoreOther(record, out, f, at);
        continue;
      }
      const sd = out[f + width];
      if (isCertain(record.value, out[f], sd)) {
        continue;
      }
      const w = 1 / sd;
      const z = (record.value - out[f]) * w;
      nll += (z * z + LOG_TWO_PI) / 2;
      sdProduct *= Math.abs(sd);
      if (sdProduct > 1e100 || sdProduct < 1e-100) {
        nll += Math.log(sdProduct);
        sdProduct = 1;
      }
      if (this.scoring) {
        this.chain(out, f, f + width, -z * w, (1 - z * z) * w, w * w, 0, 2 * w * w);
      } else if (width > 1) {
        this.chain(out, f, f + width, -z * w, (1 - z * z) * w, w * w, 2 * z * w * w, (3 * z * z - 1) * w * w);
      }
    }
    mirrorLower(hessian, randomCount);
    return sdProduct === 1 ? nll : nll + Math.log(sdProduct);
  }

  /** Adds records that share their errors to what `score` found, and gives their NLL. */
  scoreGroups(groups: readonly ErrorGroup[], out: Float64Array, at: number): number {
    const { shared, width } = this;
    let nll = 0;
    for (const group of groups) {
      nll += shared.load(group, out, at, width);
      if (width > 1) {
        shared.addGradient(this.gradient);
      }
      if (this.scoring) {
        shared.addInformation(this.hessian, 0, 1);
      } else if (width > 1 + this.count) {
        shared.addHessian(this.hessian);
      }
    }
    mirrorLower(this.hessian, this.randomCount);
    return nll;
  }

  private scoreOther(record: ScoredRecord, out: Float64Array, node: number, at: number): number {
    if (record.kind === RecordKind.censored) {
      return this.scoreCensored(record, out, node);
    }
    if (record.kind === RecordKind.eventCount) {
      return this.scoreEvents(record, out, node, at);
    }
    if (record.kind === RecordKind.transition) {
      return this.scoreTransition(record, out, node);
    }
    if (this.scoring) {
      this.chain(out, node, node, -1, 0, 1, 0, 0);
    } else {
      this.subtract(out, node);
    }
    return -out[node];
  }

  private scoreCensored(record: ScoredRecord, out: Float64Array, f: number): number {
    const { moments } = this;
    const s = f + this.width;
    const logMass = logCensoredMass(record, out[f], out[s], this.width > 1 ? moments : undefined);
    if (this.width === 1 || logMass === 0) {
      return -logMass;
    }
    const [m0, m1, m2, m3] = [moments[0], moments[1], moments[2], moments[3]];
    const w = 1 / Math.abs(out[s]);
    const signed = 1 / out[s];
    const mixed = (m2 - m0 + m0 * m1) * w * signed;
    const [byPrediction, bySd] = [(m1 + m0 * m0) * w * w, (m3 - 2 * m1 + m1 * m1) * w * w];
    if (this.scoring) {
      this.chain(out, f, s, m0 * w, m1 * signed, Math.max(byPrediction, 0), 0, Math.max(bySd, 0));
    } else {
      this.chain(out, f, s, m0 * w, m1 * signed, byPrediction, mixed, bySd);
    }
    return -logMass;
  }

  /** The events of an interval are Poisson, with the cumulative hazard x over it as their mean. */
  private scoreEvents({ value: n, bound, earlier }: ScoredRecord, out: Float64Array, end: number, at: number): number {
    if (earlier < 0) {
      return 0;
    }
    const start = at + earlier * this.width;
    const x = out[start] - out[end];
    let [nll, slope, curvature] = [x, 1, 0];
    if (bound === 1) {
      nll = -Math.log(n === 1 ? -Math.expm1(-x) : gammainc(x, n, true, false));
      slope = -Math.exp((n - 1) * Math.log(x) - x - gammaln(n) + nll);
      curvature = slope * (slope + (n - 1) / x - 1);
    } else if (n > 0) {
      nll += gammaln(n + 1) - n * Math.log(x);
      slope -= n / x;
      curvature = n / (x * x);
    }
    if (this.width > 1) {
      this.chain(out, start, end, slope, -slope, curvature, -curvature, curvature);
    }
    return nll;
  }

  private scoreTransition({ value, bound: states, move }: ScoredRecord, out: Float64Array, node: number): number {
    const { width, count } = this;
    const rates = out.subarray(node, node + states * states * width);
    const probabilities = transitionProbabilities(rates, states, value, { directions: count, width });
    const at = move * width;
    const p = probabilities[at];
    if (width > 1) {
      this.chain(probabilities, at, at, -1 / p, 0, 1 / (p * p), 0, 0);
    }
    return -Math.log(p);
  }

  /** Adds the derivatives of an NLL c(f, s), given its own by f and by s, where f and s are nodes of `out`. */
  private chain(
    out: Float64Array,
    f: number,
    s: number,
    cf: number,
    cs: number,
    cff: number,
    cfs: number,
    css: number,
  ): void {
    const { gradient, hessian, count, randomCount } = this;
    for (let i = 0; i < count; i++) {
      gradient[i] += cf * out[f + 1 + i] + cs * out[s + 1 + i];
    }
    const isSecondOrder = this.width > 1 + count;
    if (!isSecondOrder && !this.scoring) {
      return;
    }
    for (let i = 0, row = 1 + count; i < count; row += ++i) {
      const byF = cff * out[f + 1 + i] + cfs * out[s + 1 + i];
      const byS = cfs * out[f + 1 + i] + css * out[s + 1 + i];
      for (let j = 0, end = Math.min(i + 1, randomCount); j < end; j++) {
        const ofNodes = isSecondOrder ? cf * out[f + row + j] + cs * out[s + row + j] : 0;
        hessian[i * randomCount + j] += ofNodes + byF * out[f + 1 + j] + byS * out[s + 1 + j];
      }
    }
  }

  /** Adds the derivatives of minus a node, for a record whose node is its log density. */
  private subtract(out: Float64Array, node: number): void {
    const { gradient, hessian, count, randomCount, width } = this;
    if (width === 1) {
      return;
    }
    for (let i = 0; i < count; i++) {
      gradient[i] -= out[node + 1 + i];
    }
    if (width === 1 + count) {
      return;
    }
    for (let i = 0, row = node + 1 + count; i < count; row += ++i) {
      for (let j = 0, end = Math.min(i + 1, randomCount); j < end; j++) {
        hessian[i * randomCount + j] -= out[row + j];
      }
    }
  }
}
