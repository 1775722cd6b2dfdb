import type { Scale } from '../../numerics/scale.ts';
import type { GraphBuilder } from './builder.ts';
import type { NodeId } from './graph.ts';

export function logit(g: GraphBuilder, p: NodeId): NodeId {
  // The round trip through a probability would lose the tails.
  return g.operandsOf(p, 'invlogit')?.[0] ?? g.apply('log', g.divide(p, g.subtract(g.one, p)));
}

/** `toFree` as a formula. */
export function toFreeNode(g: GraphBuilder, scale: Scale, value: NodeId): NodeId {
  if (scale.kind === 'identity') {
    return value;
  }
  if (!('min' in scale)) {
    return g.apply(scale.kind === 'log' ? 'log' : 'atanh', value);
  }
  const share = g.divide(g.subtract(value, g.constant(scale.min)), g.constant(scale.max - scale.min));
  return scale.kind === 'logit' ? logit(g, share) : g.apply('probit', share);
}

/** `fromFree` as a formula. */
export function fromFreeNode(g: GraphBuilder, scale: Scale, free: NodeId): NodeId {
  if (scale.kind === 'identity') {
    return free;
  }
  if (!('min' in scale)) {
    return g.apply(scale.kind === 'log' ? 'exp' : 'tanh', free);
  }
  const share = g.apply(scale.kind === 'logit' ? 'invlogit' : 'normalCdf', free);
  return g.add(g.constant(scale.min), g.multiply(g.constant(scale.max - scale.min), share));
}
