import type { MethodPlan } from '../plan.ts';
import type { Approximation } from './integrator.ts';
import type { Design, Unit } from './unit.ts';

/** All that another thread needs to evaluate a marginal likelihood's units, in place. It can be cloned. */
export interface SharedLikelihood {
  readonly plan: MethodPlan;
  readonly units: readonly Unit[];
  readonly approximation: Approximation;
  readonly memory: SharedArrayBuffer;
}

export interface Shareable {
  readonly unitCount: number;
  /** Each unit's result goes to its own place and depends on no other's, so it does not matter who evaluates which. */
  evaluateUnits(from: number, to: number): void;
  describe(): SharedLikelihood;
}

/** Other threads that share the work of one large fit. */
export interface ThreadPool {
  /** Returns when every unit has been evaluated, by this thread or another. */
  share(likelihood: Shareable): void;
}

/** The units without their timelines, which belong to one thread's kernels. */
export function portableUnits(units: readonly Unit[]): Unit[] {
  const copies = new Map<Design, Design>();
  const copyOf = (design: Design): Design => {
    const copy = copies.get(design) ?? { ...design, key: '', timelines: [] };
    copies.set(design, copy);
    return copy;
  };
  return units.map((unit) => ({
    ...unit,
    pieces: unit.pieces.map((piece) => ({ ...piece, design: copyOf(piece.design) })),
  }));
}
