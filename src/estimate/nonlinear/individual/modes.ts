import { type Clock, readClocks } from '../data/clocks.ts';
import { isComplete } from '../data/columns.ts';
import { unitKey } from '../data/sample.ts';
import { MarginalLikelihood } from '../likelihood/marginal.ts';
import type { Problem } from '../problem.ts';
import { classProbabilitiesOf, type Individual } from './predictor.ts';

/** A subject of whom the model can say something, with their unit's conditional mode. */
export interface FittedSubject {
  readonly subject: number;
  readonly clocks: readonly Clock[];
  /** The most probable class, and the mode in it. Without observations, the effects are zero. */
  readonly individual: Individual;
  /** The index of their unit in the sample, if they have one. */
  readonly unit: number | undefined;
  readonly occasionKeys: readonly number[];
}

export function conditionalModes(
  { analysis: { plan, joint }, sample, crew }: Problem,
  values: Float64Array,
): FittedSubject[] {
  const { data, units, members } = sample;
  // Nodes add nothing to a mode, but they weigh the classes as the fit did.
  const nodes = joint.stage.classes.length > 1 ? plan.approximation.nodes : 1;
  const likelihood = new MarginalLikelihood(joint, units, { ...plan.approximation, nodes }, { crew });
  likelihood.evaluateAtBestModes(values, values.slice());
  const unitOf = new Map(members.map(({ subjects }, unit) => [unitKey(joint, data, subjects[0]), unit]));
  const mostProbable = (probabilities: readonly number[]): number =>
    Math.max(0, probabilities.indexOf(Math.max(...probabilities)));
  const subjects: FittedSubject[] = [];
  for (let subject = 0; subject < data.trial.subjectCount; subject++) {
    if (data.trial.omitted?.[subject] || !isComplete(data, subject)) {
      continue;
    }
    const clocks = readClocks(joint, data, subject);
    const unit = unitOf.get(unitKey(joint, data, subject));
    const modes = unit === undefined ? undefined : joint.stage.classes.map((_, at) => likelihood.modeOf(unit, at));
    const latentClass = mostProbable(
      modes?.map(({ probability }) => probability) ?? classProbabilitiesOf(joint, clocks[0], values),
    );
    const effects = modes?.[latentClass].effects ?? [];
    const occasionKeys = unit === undefined ? [] : members[unit].occasionKeys;
    subjects.push({ subject, clocks, unit, occasionKeys, individual: { latentClass, effects } });
  }
  return subjects;
}
