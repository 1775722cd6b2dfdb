import type { Clock } from '../data/clocks.ts';
import type { JointDensity } from '../likelihood/joint.ts';
import { evaluateStage } from './predictor.ts';

/** A subject's probability of each latent class, before their observations are seen. */
export function classProbabilitiesOf(joint: JointDensity, clock: Clock, values: Float64Array): number[] {
  const { classes, classNodes, free } = joint.stage;
  const nobody = { latentClass: 0, effects: new Float64Array(0), occasionKeys: [] };
  const out = evaluateStage(joint, joint.classStage, classNodes.length, clock.occasions.slice(0, 1), values, nobody);
  return classes.map((_, at) => out[at * (1 + free.length)]);
}
