import { leavesOf } from '../../model/ir/dependence.ts';
import type { Model } from '../../model/ir/model.ts';
import { indexOfTime } from '../../numerics/times.ts';
import { createSampler } from '../observation/samplers.ts';
import { canDelay, isBeforeDose, type SimulationPlan, type Treatment } from '../plan.ts';

/** The states that a treatment's doses fill at the very time at which they are given. */
function filledAtOnce({ routes, graph }: Model, { adm, duration, rate, timing }: Treatment): number[] {
  const isInfused = duration > 0 || rate > 0 || timing === 'modelRate' || timing === 'modelDuration';
  return routes.flatMap((route) => {
    if (isInfused || route.adm !== adm || route.action !== 'dose' || route.duration !== undefined || route.transit) {
      return [];
    }
    const lag = graph[route.lag];
    return lag.op === 'constant' && lag.value === 0 ? route.state : [];
  });
}

/**
 * For each group and each record of an observation, whether a dose at the record's time would come first and make it jump.
 * Undefined if no dose would, and for a variable, which can be seen on both sides of a dose.
 */
export function recordsAfterBolus({ model, outputs, groups }: SimulationPlan, output: number): boolean[][] | undefined {
  const recorded = outputs[output];
  if (recorded.kind !== 'observation' || model.routes.length === 0) {
    return undefined;
  }
  const { nodes } = createSampler(model, model.observations[recorded.observation]);
  const read = leavesOf(model.graph, nodes).flatMap(({ kind, index }) => (kind === 'state' ? index : []));
  const byGroup = groups.map(({ series, visits, treatments }) => {
    const own = series.find((one) => one.output === output);
    const boluses = treatments.filter((one) => filledAtOnce(model, one).some((state) => read.includes(state)));
    const canMove = canDelay({ treatments: boluses });
    const mayFallAt = (time: number): boolean => canMove || boluses.some(({ times }) => indexOfTime(times, time) >= 0);
    return own?.visits.map((visit, record) => !isBeforeDose(own, record) && mayFallAt(visits[visit].time)) ?? [];
  });
  return byGroup.some((own) => own.includes(true)) ? byGroup : undefined;
}
