import type { SearchPath } from '../../monitor.ts';
import type { EvaluationOptions, MarginalLikelihood } from '../likelihood/marginal.ts';
import type { MarginalEvaluation } from '../likelihood/marginal-evaluation.ts';
import { inSpans } from './basis.ts';
import { Coordinates, type JacobianEntry } from './coordinates.ts';
import { type Role, roleOf } from './roles.ts';

/** For a parameter in the user's units, a span is this many times its size. */
const SIZES_IN_A_SPAN = 100;
/** On the way to zero a `span` is this share of what is left, until that is a `little` share of the parameter's start. */
const TO_ZERO = { span: 0.4, little: 0.02 } as const;

/** A marginal likelihood as a function of the search's coordinates, some of which may be pinned on their folds. */
export class Surface {
  readonly coordinates: Coordinates;
  /** The coordinates that are not pinned. A `point` has one entry for each. */
  moving: readonly number[];
  /**
   * The jumps that the anchor has crossed. NLLs are given without them, since a search that took them for a gradient would
   * stop at the first, with a gradient that is not zero.
   */
  jumps = 0;
  private readonly scratch: MarginalEvaluation;
  /** Every coordinate, with the pinned ones at their folds. */
  private readonly whole: Float64Array;
  private readonly byRow: Float64Array;
  private anchorNll = Infinity;
  /** For each coordinate, the reciprocal of its least standard error so far. NaN until it has one. */
  private readonly sharpest: Float64Array;
  private explored = 0;

  constructor(
    readonly likelihood: MarginalLikelihood,
    private readonly path: SearchPath,
    active: readonly number[],
    /** The evaluation that the modes of every probe start from. It follows the search. */
    readonly anchor: MarginalEvaluation,
  ) {
    this.scratch = likelihood.createEvaluation();
    this.coordinates = new Coordinates(likelihood.joint, path.from, active);
    this.moving = active.map((_, k) => k);
    this.whole = this.coordinates.start();
    this.sharpest = this.whole.map(() => Number.NaN);
    this.byRow = new Float64Array(path.from.length);
  }

  /** Whether it has been explored for longer than any search that is getting somewhere. */
  get isSpent(): boolean {
    return this.explored > 200 + 20 * this.whole.length;
  }

  axis(k: number): Coordinates['axes'][number] {
    return this.coordinates.axes[this.moving[k]];
  }

  /** The row of the parameter table that an entry of a point stands for. */
  row(k: number): number {
    return this.coordinates.active[this.moving[k]];
  }

  role(k: number): Role {
    return roleOf(this.likelihood.joint.plan, this.row(k));
  }

  values(point: Float64Array): Float64Array {
    return this.coordinates.values(this.expand(point));
  }

  jacobian(point: Float64Array): JacobianEntry[] {
    return this.coordinates.jacobian(this.expand(point), this.moving);
  }

  /** Takes some entries out of the search, at their nearest folds, and gives what is left of the point. */
  pin(point: Float64Array, entries: readonly number[]): Float64Array {
    for (const k of entries) {
      this.whole[this.moving[k]] = this.axis(k).foldNear(point[k]);
    }
    this.moving = this.moving.filter((_, k) => !entries.includes(k));
    return point.filter((_, k) => !entries.includes(k));
  }

  /** Turns a gradient by the rows of the parameter table into one by the point's entries. */
  toCoordinates(point: Float64Array, byRow: Float64Array, gradient: Float64Array): void {
    gradient.fill(0);
    for (const { row, entry, slope } of this.jacobian(point)) {
      gradient[entry] += slope * byRow[row];
    }
  }

  /** The NLL and its gradient, leaving the anchor where it is. */
  probe(
    point: Float64Array,
    gradient: Float64Array,
    into = this.scratch,
    options: Pick<EvaluationOptions, 'tolerance' | 'isTrial'> = {},
  ): number {
    const nll = this.likelihood.evaluate(this.values(point), this.byRow, { from: this.anchor, into, ...options });
    this.toCoordinates(point, this.byRow, gradient);
    if (!(Number.isFinite(nll) && gradient.every(Number.isFinite))) {
      return Number.NaN;
    }
    return nll - this.jumps - this.likelihood.jump(this.anchor, into);
  }

  /** As `probe`, but the anchor follows the lowest NLL, and one that is far higher may be given up. */
  explore(point: Float64Array, gradient: Float64Array): number {
    this.explored++;
    const nll = this.probe(point, gradient, this.scratch, { isTrial: true });
    if (nll < this.anchorNll) {
      this.stepTo(this.scratch);
    }
    return nll;
  }

  /** As `probe`, and anchors here. */
  settle(point: Float64Array, gradient: Float64Array, tolerance?: number): number {
    const nll = this.probe(point, gradient, this.scratch, { tolerance });
    if (!Number.isNaN(nll)) {
      this.anchorAt(this.scratch);
    }
    return nll;
  }

  /**
   * For each entry, a move that is long but not absurd. A parameter in the user's units has no such length of its own,
   * so it goes by its size, or near zero by its standard error. No change of units then changes the search.
   */
  spans(point: Float64Array): Float64Array {
    return point.map((x, k) => {
      const { hasUnits, start } = this.axis(k);
      if (!hasUnits) {
        return 1;
      }
      return SIZES_IN_A_SPAN * (Math.max(Math.abs(x), Math.abs(start), 1 / this.sharpest[this.moving[k]] || 0) || 1);
    });
  }

  /**
   * The length of a move from a point, in spans. ODEs often have a pole where a parameter turns negative, at which they take
   * very long to fail. So a move counts as long if it takes most of what is left to zero, until little is.
   */
  lengthOf(move: Float64Array, point: Float64Array): number {
    const spans = this.spans(point);
    for (let k = 0; k < point.length && this.likelihood.joint.structure.integrated; k++) {
      const { hasUnits, start } = this.axis(k);
      const nearsZero = point[k] * move[k] < 0 && point[k] / start > TO_ZERO.little && start !== 0;
      if (hasUnits && nearsZero && this.role(k) === 'direct') {
        spans[k] = TO_ZERO.span * Math.abs(point[k]);
      }
    }
    return inSpans(move, spans);
  }

  /** Takes note of each entry's standard error, were all the others known, for `spans`. */
  noteScales(scales: Float64Array): void {
    for (const [k, column] of this.moving.entries()) {
      if (scales[k] < Infinity && !(this.sharpest[column] > 1 / scales[k])) {
        this.sharpest[column] = 1 / scales[k];
      }
    }
  }

  /** For each row of the parameter table, its derivatives by the point's entries. */
  jacobianByRow(point: Float64Array): JacobianEntry[][] {
    const byRow = Array.from(this.byRow, (): JacobianEntry[] => []);
    for (const slope of this.jacobian(point)) {
      byRow[slope.row].push(slope);
    }
    return byRow;
  }

  /** Anchors at a probe that was made from the present anchor. */
  anchorAt(probed: MarginalEvaluation): void {
    const jump = this.likelihood.jump(this.anchor, probed);
    this.anchorNll = probed.nll - this.jumps - jump;
    this.jumps += jump;
    this.anchor.copy(probed);
  }

  /** As `anchorAt`, and reports it as a step of the search. */
  stepTo(probed: MarginalEvaluation): void {
    this.anchorAt(probed);
    this.path.step(probed.values, probed.nll);
  }

  private expand(point: Float64Array): Float64Array {
    for (const [k, column] of this.moving.entries()) {
      this.whole[column] = point[k];
    }
    return this.whole;
  }
}
