import type { Fit } from '../fit.ts';
import { type JointDensity, pointOf, type Site } from './likelihood/joint.ts';
import { ModeSearch } from './likelihood/mode-search.ts';
import type { Unit } from './likelihood/unit.ts';
import type { Problem } from './problem.ts';

/**
 * A state below this share of its own peak is a trace. To follow an inoculum or the last target cells through hundreds
 * more powers of ten takes many times as long as the rest, and seldom changes a likelihood.
 */
export const TRACE = 1e-8;

/** In a unit's cost. */
const HARMLESS = 1e-3;
/** In SDs of an effect. */
const OUTLYING = 3;

/** Whether `strict`, which follows traces, gives some unit another cost at a mode than the fit's own density did. */
export function doTracesMatter({ analysis, sample }: Problem, strict: JointDensity, { terms }: Fit): boolean {
  const { joint, plan, history } = analysis;
  const estimates = new Map(terms.map(({ name, estimate }) => [name, estimate]));
  const values = Float64Array.from(plan.parameters, ({ name, initial }) => estimates.get(name) ?? initial);
  const search = new ModeSearch(joint);
  const differs = (unit: Unit, sites: readonly Site[], tolerance: number): boolean => {
    const costs: number[] = [];
    let found = false;
    joint.costs(unit, sites, 0, (_, cost) => costs.push(cost));
    strict.costs(unit, sites, 0, (index, cost) => {
      found ||= !Object.is(cost, costs[index]) && !(Math.abs(cost - costs[index]) <= tolerance);
    });
    return found;
  };
  return [...sample.units, ...history].some((unit) =>
    joint.stage.classes.some((_, latentClass) => {
      const typical = { latentClass, point: pointOf(unit, values) };
      const outlying = Array.from({ length: 2 * unit.effectCount }, (_, at) => {
        return { latentClass, point: typical.point.with(at >> 1, at % 2 ? OUTLYING : -OUTLYING) };
      });
      // Where no state becomes a trace, the two agree to the last bit.
      if (!differs(unit, [typical, ...outlying], 0)) {
        return false;
      }
      const modes = unit.effectCount > 0 ? search.findModes(unit, latentClass, typical.point) : [];
      const atModes = modes.map(({ effects }) => ({ latentClass, point: pointOf(unit, values, effects) }));
      return differs(unit, modes.length > 0 ? atModes : [typical], HARMLESS);
    }),
  );
}
