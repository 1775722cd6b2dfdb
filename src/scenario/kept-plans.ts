import type { PointPlan, Variables } from './scenario.ts';

/** About 50 MB, which is a few thousand plans of a simple trial. */
const MOST_VALUES = 2_000_000;

/** Keeps the plans that checking made, as far as they fit in memory, so that a run need not make them again. */
export class KeptPlans {
  private readonly plans = new Map<Variables, PointPlan>();
  /** The parts that have been counted. Plans share their models and their data. */
  private readonly counted = new Set<object>();
  private values = 0;

  keep(variables: Variables, plan: PointPlan): void {
    this.count(plan);
    if (this.values <= MOST_VALUES) {
      this.plans.set(variables, plan);
    } else {
      this.counted.clear();
    }
  }

  /** Gives a plan once, and frees its memory. A design point is known by the very object that holds its variables. */
  take(variables: Variables): PointPlan | undefined {
    const plan = this.plans.get(variables);
    this.plans.delete(variables);
    this.counted.clear();
    return plan;
  }

  private count(plan: PointPlan): void {
    const waiting: object[] = [plan];
    for (let part = waiting.pop(); part && this.values <= MOST_VALUES; part = waiting.pop()) {
      if (ArrayBuffer.isView(part)) {
        this.values += part.byteLength / 8;
        continue;
      }
      for (const value of part instanceof Map || part instanceof Set ? part.values() : Object.values(part)) {
        this.values++;
        if (typeof value === 'object' && value && !this.counted.has(value)) {
          this.counted.add(value);
          waiting.push(value);
        }
      }
    }
  }
}
