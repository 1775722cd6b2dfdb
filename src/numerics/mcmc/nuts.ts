import { addMultiple, dot } from '../dense.ts';
import type { Objective } from '../minimize.ts';
import type { Random } from '../random.ts';
import { logSum } from '../weights.ts';

const MOST_DOUBLINGS = 10;
/** An error in energy this large means that the integrator has left the trajectory. */
const DIVERGENCE = 1000;

/** A point, with the potential energy there (minus the log density) and its gradient. */
class Position {
  potential = Number.NaN;
  readonly point: Float64Array;
  readonly gradient: Float64Array;

  constructor(size: number) {
    this.point = new Float64Array(size);
    this.gradient = new Float64Array(size);
  }

  copy({ point, gradient, potential }: Position): void {
    this.point.set(point);
    this.gradient.set(gradient);
    this.potential = potential;
  }
}

/** A part of a trajectory: the sum of its momenta, the momenta at its ends, and one of its points drawn by weight. */
class Subtree {
  logWeight = 0;
  first: Float64Array;
  last: Float64Array;
  readonly sum: Float64Array;
  readonly drawn: Position;

  constructor(size: number) {
    [this.first, this.last, this.sum] = [0, 1, 2].map(() => new Float64Array(size));
    this.drawn = new Position(size);
  }

  start(position: Position, momentum: Float64Array, logWeight: number): void {
    this.first.set(momentum);
    this.last.set(momentum);
    this.sum.set(momentum);
    this.drawn.copy(position);
    this.logWeight = logWeight;
  }

  /** Appends the subtree that follows. False if the joined trajectory has made a U-turn. */
  join(next: Subtree): boolean {
    // The checks across the seam catch a turn that the two halves hide between them.
    const goesOn =
      hasNoUTurn(this.first, next.last, this.sum, next.sum) &&
      hasNoUTurn(this.first, next.first, this.sum, next.first) &&
      hasNoUTurn(this.last, next.last, this.last, next.sum);
    addMultiple(next.sum, 1, this.sum);
    this.last.set(next.last);
    this.logWeight = logSum(this.logWeight, next.logWeight);
    return goesOn;
  }
}

function hasNoUTurn(from: Float64Array, to: Float64Array, part: Float64Array, rest: Float64Array): boolean {
  return dot(from, part) + dot(from, rest) > 0 && dot(to, part) + dot(to, rest) > 0;
}

/** The No-U-Turn sampler with multinomial draws (Hoffman and Gelman, 2014; Betancourt, 2017), at a unit metric. */
export class Nuts {
  private readonly whole: Subtree;
  /** By depth, the second half of the subtree being built. */
  private readonly halves: Subtree[];
  private readonly ends: { position: Position; momentum: Float64Array }[];
  private energy = 0;
  private steps = 0;
  private accepted = 0;
  private diverged = false;

  constructor(
    private readonly objective: Objective,
    size: number,
    private readonly random: Random,
  ) {
    this.whole = new Subtree(size);
    this.halves = Array.from({ length: MOST_DOUBLINGS + 1 }, () => new Subtree(size));
    this.ends = [0, 1].map(() => ({ position: new Position(size), momentum: new Float64Array(size) }));
  }

  get point(): Float64Array {
    return this.whole.drawn.point;
  }

  /** Puts the chain at a point. False if the density or its gradient is not finite there. */
  moveTo(point: Float64Array): boolean {
    const { drawn } = this.whole;
    drawn.point.set(point);
    drawn.potential = this.objective(drawn.point, drawn.gradient);
    return Number.isFinite(drawn.potential) && drawn.gradient.every(Number.isFinite);
  }

  /** One transition. `acceptance` is the mean Metropolis probability along it, by which the step is tuned. */
  transition(step: number): { acceptance: number; diverged: boolean } {
    const { whole, ends, random } = this;
    const { momentum } = ends[0];
    for (let k = 0; k < momentum.length; k++) {
      momentum[k] = random.normal();
    }
    ends[1].momentum.set(momentum);
    for (const end of ends) {
      end.position.copy(whole.drawn);
    }
    whole.start(whole.drawn, momentum, 0);
    this.energy = whole.drawn.potential + dot(momentum, momentum) / 2;
    this.steps = this.accepted = 0;
    this.diverged = false;
    const added = this.halves[MOST_DOUBLINGS];
    for (let depth = 0, facing = 1; depth < MOST_DOUBLINGS; depth++) {
      const side = random.uniform() < 0.5 ? 0 : 1;
      if (side !== facing) {
        [whole.first, whole.last, facing] = [whole.last, whole.first, side];
      }
      if (!this.build(depth, side, side ? step : -step, added)) {
        break;
      }
      if (Math.log(random.uniform()) < added.logWeight - whole.logWeight) {
        whole.drawn.copy(added.drawn);
      }
      if (!whole.join(added)) {
        break;
      }
    }
    return { acceptance: this.accepted / this.steps, diverged: this.diverged };
  }

  /** Adds 2^depth steps at one end. False if they turn back on themselves or diverge. */
  private build(depth: number, side: number, step: number, into: Subtree): boolean {
    if (depth === 0) {
      return this.leapfrog(side, step, into);
    }
    const second = this.halves[depth - 1];
    if (!this.build(depth - 1, side, step, into) || !this.build(depth - 1, side, step, second)) {
      return false;
    }
    const goesOn = into.join(second);
    if (Math.log(this.random.uniform()) < second.logWeight - into.logWeight) {
      into.drawn.copy(second.drawn);
    }
    return goesOn;
  }

  private leapfrog(side: number, step: number, into: Subtree): boolean {
    const { position, momentum } = this.ends[side];
    const { point, gradient } = position;
    addMultiple(gradient, -step / 2, momentum);
    addMultiple(momentum, step, point);
    position.potential = this.objective(point, gradient);
    addMultiple(gradient, -step / 2, momentum);
    const logWeight = this.energy - position.potential - dot(momentum, momentum) / 2;
    this.steps++;
    if (!(Math.abs(logWeight) < DIVERGENCE)) {
      this.diverged = true;
      return false;
    }
    this.accepted += Math.min(1, Math.exp(logWeight));
    into.start(position, momentum, logWeight);
    return true;
  }
}
