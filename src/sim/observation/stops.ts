import { leavesOf } from '../../model/ir/dependence.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Model, Stop } from '../../model/ir/model.ts';
import type { Sampler } from './series.ts';

/** A variable is recorded on no row of its own, so it meets a stop that reads draws only if it reads them too. */
function stopsOf({ graph, stops = [] }: Model, nodes: readonly NodeId[], isObservation: boolean): readonly Stop[] {
  if (isObservation || stops.length === 0) {
    return stops;
  }
  const drawsOf = (roots: readonly NodeId[]): unknown[] => leavesOf(graph, roots).filter(({ kind }) => kind === 'draw');
  const own = new Set(drawsOf(nodes));
  return stops.filter(({ when }) => {
    const draws = drawsOf([when]);
    return draws.length === 0 || draws.some((draw) => own.has(draw));
  });
}

/** The sampler, made to fail at the first record where the model's code has stopped. */
export function withStops(model: Model, sampler: Sampler, isObservation: boolean): Sampler {
  const stops = stopsOf(model, sampler.nodes, isObservation);
  if (stops.length === 0) {
    return sampler;
  }
  return {
    nodes: [...sampler.nodes, ...stops.map(({ when }) => when)],
    draw(series) {
      const { out, outAt, offsets, from, to } = series;
      for (let record = from; record < to; record++) {
        const at = outAt + offsets[record] + sampler.nodes.length;
        for (let index = 0; index < stops.length; index++) {
          if (out[at + index] === 1) {
            return { record, reason: `has no value, since ${stops[index].reason}`, place: stops[index].place };
          }
        }
      }
      return sampler.draw(series);
    },
  };
}
