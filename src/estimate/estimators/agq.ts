import { integer } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { LAPLACE } from '../nonlinear/likelihood/integrator.ts';
import { MOST_NODES, NODE_LIMIT } from '../nonlinear/likelihood/quadrature.ts';
import { createMaximumLikelihood } from '../nonlinear/maximum-likelihood.ts';
import type { EstimatorKind } from './estimator.ts';
import { laplace } from './laplace.ts';

const KEYS = {
  nodes: integer('For `agq`: quadrature nodes for each random effect. By default 7.', { minimum: 1, maximum: 100 }),
} as const;

/** Adaptive Gauss-Hermite quadrature. With one node it is Laplace's approximation. */
export const agq = {
  label: 'agq',
  fullName: 'adaptive Gauss-Hermite quadrature',
  keys: KEYS,
  plan({ nodes = 7 }: Written<typeof KEYS>, site, { model: { effects } }) {
    if (nodes ** effects.length > MOST_NODES) {
      site.at('nodes').fail(`${nodes} nodes for each of ${effects.length} random effects is past ${NODE_LIMIT}`);
    }
    return { approximation: { ...LAPLACE, nodes }, likelihood: nodes > 1 ? `agq with ${nodes} nodes` : laplace.label };
  },
  create: createMaximumLikelihood,
} satisfies EstimatorKind;
