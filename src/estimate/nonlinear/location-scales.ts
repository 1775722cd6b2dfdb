import type { Scale } from '../../numerics/scale.ts';
import type { MethodPlan } from './plan.ts';

export const OWN_SCALE: Scale = { kind: 'identity' };

/**
 * For each row of the parameter table, the scale on which effects and other parameters are taken to make up for a change
 * in it: the free scale of a typical value or of a parameter of the equations, and otherwise its own.
 */
export function locationScales({ model, parameters }: MethodPlan): Scale[] {
  return parameters.map(({ source, scale, low }) => {
    const { role, bounds } = model.parameters[source];
    // What the model keeps above zero is mostly a factor, although it is estimated on its own scale.
    if (role === 'direct' && bounds && low >= 0 && scale.kind === 'identity') {
      return { kind: 'log' };
    }
    return role === 'typical' || role === 'direct' ? scale : OWN_SCALE;
  });
}
