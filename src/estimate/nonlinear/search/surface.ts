import { type MarginalLikelihood, MODE_TOLERANCE } from '../likelihood/marginal.ts';
import { Coordinates, type Slope } from './coordinates.ts';

/** The scores' spread stands in for the information only where each parameter has this many units to inform it. */
const FEWEST_INFORMING_UNITS = 5;
const NEGLIGIBLE = 1e-5;

/** A marginal likelihood as a function of the search's coordinates, some of which may be pinned on their folds. */
export class Surface {
  readonly likelihood: MarginalLikelihood;
  readonly coordinates: Coordinates;
  /** The coordinates that are not pinned. A `point` has one entry for each. */
  moving: readonly number[];
  /**
   * The jumps that the anchor has crossed. Costs are given without them, since a search that took them for slopes would
   * stop at the first, with a gradient that is not zero.
   */
  jumps = 0;
  private lastJump = 0;
  private readonly whole: Float64Array;
  private readonly byRow: Float64Array;
  private anchorCost = Infinity;
  private anchorPoint: Float64Array;
  private explored = 0;

  constructor(likelihood: MarginalLikelihood, start: Float64Array, active: readonly number[]) {
    this.likelihood = likelihood;
    this.coordinates = new Coordinates(likelihood.joint, start, active);
    this.moving = active.map((_, k) => k);
    this.whole = this.coordinates.start();
    this.anchorPoint = this.whole.slice();
    this.byRow = new Float64Array(start.length);
  }

  /** Whether it has been explored for longer than any search that is getting somewhere. */
  get isSpent(): boolean {
    return this.explored > 200 + 20 * this.whole.length;
  }

  /** Whether a point is not the anchor's, and yet too near it, by these standard errors, to tell anything but noise. */
  isBesideAnchor(point: Float64Array, scales: Float64Array): boolean {
    const distances = point.map((x, k) => Math.abs(x - this.anchorPoint[this.moving[k]]) / Math.min(scales[k], 1));
    const distance = Math.max(...distances);
    return distance > 0 && distance < NEGLIGIBLE;
  }

  axis(k: number): Coordinates['axes'][number] {
    return this.coordinates.axes[this.moving[k]];
  }

  /** The row of the parameter table that an entry of a point stands for. */
  row(k: number): number {
    return this.coordinates.active[this.moving[k]];
  }

  values(point: Float64Array): Float64Array {
    return this.coordinates.values(this.expand(point));
  }

  slopes(point: Float64Array): Slope[] {
    return this.coordinates.slopes(this.expand(point), this.moving);
  }

  /** Takes some entries out of the search, at their nearest folds, and gives what is left of the point. */
  pin(point: Float64Array, entries: readonly number[]): Float64Array {
    for (const k of entries) this.whole[this.moving[k]] = this.axis(k).foldNear(point[k]);
    this.moving = this.moving.filter((_, k) => !entries.includes(k));
    return point.filter((_, k) => !entries.includes(k));
  }

  /** The cost and its gradient, leaving the anchor where it is. */
  probe(point: Float64Array, gradient: Float64Array, tolerance: number = MODE_TOLERANCE.search): number {
    const cost = this.likelihood.evaluate(this.values(point), this.byRow, tolerance);
    gradient.fill(0);
    for (const { row, entry, slope } of this.slopes(point)) gradient[entry] += slope * this.byRow[row];
    if (!(Number.isFinite(cost) && gradient.every(Number.isFinite))) return Number.NaN;
    this.lastJump = this.likelihood.jump();
    return cost - this.jumps - this.lastJump;
  }

  /** As `probe`, but the anchor follows the lowest cost. */
  explore(point: Float64Array, gradient: Float64Array): number {
    this.explored++;
    const cost = this.probe(point, gradient);
    if (cost < this.anchorCost) this.anchorAt(cost);
    return cost;
  }

  /** As `probe`, and anchors here. */
  settle(point: Float64Array, gradient: Float64Array, tolerance?: number): number {
    const cost = this.probe(point, gradient, tolerance);
    if (!Number.isNaN(cost)) this.anchorAt(cost);
    return cost;
  }

  /**
   * Writes the sum of the outer products of the units' scores at the anchor, which must be at the point. Gives whether
   * there are enough units for that to estimate the information (Berndt, Hall, Hall and Hausman, 1974).
   */
  scoreProducts(point: Float64Array, matrix: Float64Array): boolean {
    const { units } = this.likelihood;
    const n = point.length;
    const links = Array.from(this.byRow, (): Slope[] => []);
    for (const slope of this.slopes(point)) links[slope.row].push(slope);
    const [score, informing] = [new Float64Array(n), new Float64Array(n)];
    matrix.fill(0);
    for (const [index, { weight, parameters }] of units.entries()) {
      score.fill(0);
      for (let at = 0; at < parameters.length; at++) {
        for (const { entry, slope } of links[parameters[at]])
          score[entry] += slope * this.likelihood.scoreOf(index, at);
      }
      for (let i = 0; i < n; i++) {
        if (score[i] === 0) continue;
        informing[i]++;
        for (let j = 0; j < n; j++) matrix[i * n + j] += weight * score[i] * score[j];
      }
    }
    return units.length >= 2 * n + 5 && informing.every((count) => count >= FEWEST_INFORMING_UNITS);
  }

  /** Anchors at the last point probed, which had this cost. */
  anchorAt(cost: number): void {
    this.anchorCost = cost;
    this.anchorPoint = this.whole.slice();
    this.jumps += this.lastJump;
    this.lastJump = 0;
    this.likelihood.anchor();
  }

  private expand(point: Float64Array): Float64Array {
    for (const [k, column] of this.moving.entries()) this.whole[column] = point[k];
    return this.whole;
  }
}
