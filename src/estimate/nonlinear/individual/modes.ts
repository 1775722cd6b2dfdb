import { type Clock, readClocks } from '../data/clocks.ts';
import { isComplete } from '../data/columns.ts';
import { clusterKey } from '../data/sample.ts';
import { MarginalLikelihood } from '../likelihood/marginal.ts';
import type { MarginalEvaluation } from '../likelihood/marginal-evaluation.ts';
import type { Problem } from '../problem.ts';
import { classProbabilitiesOf, type Individual } from './predictor.ts';

/** A subject of whom the model can say something, with their cluster's conditional mode. */
export interface FittedSubject {
  readonly subject: number;
  readonly clocks: readonly Clock[];
  /** The most probable class, and the mode in it. Without observations, the effects are zero. */
  readonly individual: Individual;
  /** The index of their cluster in the sample, if they have one. */
  readonly cluster: number | undefined;
  readonly occasionKeys: readonly number[];
}

/** The likelihood whose evaluations hold the mode of each of the sample's clusters, also under FO. */
export function conditionalLikelihood({ analysis: { plan, joint }, sample, threadPool }: Problem): MarginalLikelihood {
  // Nodes add nothing to a mode, but they weigh the classes as the fit did.
  const nodes = joint.parameterModel.classes.length > 1 ? plan.approximation.nodes : 1;
  return new MarginalLikelihood(
    joint,
    sample.clusters,
    { ...plan.approximation, nodes, atZero: false },
    { threadPool },
  );
}

function bestModes(problem: Problem, values: Float64Array): MarginalEvaluation {
  const likelihood = conditionalLikelihood(problem);
  const found = likelihood.createEvaluation();
  likelihood.evaluateAtBestModes(values, values.slice(), { into: found });
  return found;
}

export function conditionalModes(problem: Problem, values: Float64Array): FittedSubject[] {
  const { joint } = problem.analysis;
  const { data, members } = problem.sample;
  const found = problem.modes?.() ?? bestModes(problem, values);
  const clusterOf = new Map(members.map(({ subjects }, cluster) => [clusterKey(joint, data, subjects[0]), cluster]));
  const mostProbable = (probabilities: readonly number[]): number =>
    Math.max(0, probabilities.indexOf(Math.max(...probabilities)));
  const subjects: FittedSubject[] = [];
  for (let subject = 0; subject < data.trial.subjectCount; subject++) {
    if (data.trial.omitted?.[subject] || !isComplete(data, subject)) {
      continue;
    }
    const clocks = readClocks(joint, data, subject);
    const cluster = clusterOf.get(clusterKey(joint, data, subject));
    const modes =
      cluster === undefined ? undefined : joint.parameterModel.classes.map((_, at) => found.modeOf(cluster, at));
    const latentClass = mostProbable(
      modes?.map(({ probability }) => probability) ?? classProbabilitiesOf(joint, clocks[0], values),
    );
    const effects = modes?.[latentClass].effects ?? [];
    const occasionKeys = cluster === undefined ? [] : members[cluster].occasionKeys;
    subjects.push({ subject, clocks, cluster, occasionKeys, individual: { latentClass, effects } });
  }
  return subjects;
}
