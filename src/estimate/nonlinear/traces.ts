import type { Fit } from '../fit.ts';
import type { Cluster } from './likelihood/cluster.ts';
import { type ClassPoint, type JointDensity, JointEvaluation, pointOf } from './likelihood/joint.ts';
import { ModeSearch } from './likelihood/mode-search.ts';
import type { Problem } from './problem.ts';

/**
 * A state below this share of its own peak is a trace. To follow an inoculum or the last target cells through hundreds
 * more powers of ten takes many times as long as the rest, and seldom changes a likelihood.
 */
export const TRACE = 1e-8;

/** A change in a cluster's NLL that is too small to matter. */
const HARMLESS = 1e-3;
/** How far out along each effect the two densities are compared, in its SDs. */
const OUTLYING = 3;

/** Whether `strict`, which follows traces, gives some cluster another NLL at a mode than the fit's own density did. */
export function doTracesMatter({ analysis, sample }: Problem, strict: JointDensity, { terms, problem }: Fit): boolean {
  const { joint, plan, history } = analysis;
  const estimates = new Map(terms.map(({ name, estimate }) => [name, estimate]));
  const values = Float64Array.from(plan.parameters, ({ name, initial }) => estimates.get(name) ?? initial);
  const search = new ModeSearch(joint);
  const find = problem?.modes ? 'modeFromZero' : 'findModes';
  const density = new JointEvaluation();
  const differs = (cluster: Cluster, sites: readonly ClassPoint[], tolerance: number): boolean => {
    const nlls: number[] = [];
    let found = false;
    joint.nlls(cluster, sites, 0, density, (_, nll) => nlls.push(nll));
    strict.nlls(cluster, sites, 0, density, (index, nll) => {
      found ||= !Object.is(nll, nlls[index]) && !(Math.abs(nll - nlls[index]) <= tolerance);
    });
    return found;
  };
  return [...sample.clusters, ...history].some((cluster) =>
    joint.parameterModel.classes.some((_, latentClass) => {
      const typical = { latentClass, point: pointOf(cluster, values) };
      const outlying = Array.from({ length: 2 * cluster.effectCount }, (_, at) => ({
        latentClass,
        point: typical.point.with(at >> 1, at % 2 ? OUTLYING : -OUTLYING),
      }));
      // Where no state becomes a trace, the two agree to the last bit.
      if (!differs(cluster, [typical, ...outlying], 0)) {
        return false;
      }
      const modes = cluster.effectCount > 0 ? search[find](cluster, latentClass, typical.point) : [];
      const atModes = modes.map(({ effects }) => ({ latentClass, point: pointOf(cluster, values, effects) }));
      return differs(cluster, modes.length > 0 ? atModes : [typical], HARMLESS);
    }),
  );
}
