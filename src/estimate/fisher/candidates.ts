import { normalQuantile } from '../../numerics/distributions.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { toFree } from '../../numerics/scale.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';
import { patternOf } from '../nonlinear/data/pool.ts';
import { JointEvaluation } from '../nonlinear/likelihood/joint.ts';
import { type Analysis, initialValues, poseProblem } from '../nonlinear/problem.ts';
import { NO_INFORMATION } from './estimator.ts';
import { crossProducts } from './information.ts';
import { linearise, type RowLayout } from './linearise.ts';

/** Trials in which an output is sampled at every time that could be chosen. */
export interface DenseTrials {
  /** Each is valid until the next is taken. */
  readonly trials: Iterable<Trial>;
  /** The output's place among the model's observations. */
  readonly observation: number;
  /** For each group: how many subjects of the real trial one of these stands for, and the output's limit of quantification. */
  readonly groups: readonly { readonly weight: number; readonly lloq: number }[];
  /** The candidate that a record of the output is, by its group and time. */
  candidateAt(group: number, time: number): number;
}

type Rows = (readonly number[])[];

/** A cluster, or several that are alike, with what each candidate time would add to it. */
export interface CandidateCluster {
  readonly layout: RowLayout;
  weight: number;
  /** The cross-products of the records that do not move. */
  readonly fixed: Float64Array;
  /** By group and then by candidate. Under `sameSubjects` a cluster is in several groups, and with occasions a time has several rows. */
  readonly rows: ReadonlyMap<number, readonly (Rows | undefined)[]>;
}

/** Successive multiples of this, less their whole parts, cover the unit interval evenly. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** Linearises each distinct cluster once. A text says why that cannot be done. */
export function readCandidates(analysis: Analysis, dense: DenseTrials): CandidateCluster[] | string {
  const { joint, plan } = analysis;
  const [values, evaluation] = [initialValues(plan), new JointEvaluation()];
  const observation = plan.model.observations[dense.observation];
  const limits = dense.groups.map(({ lloq }) =>
    observation.type === 'continuous' && lloq > -Infinity ? toFree(observation.scale, lloq) : -Infinity,
  );
  const hasLimits = limits.some((limit) => limit > -Infinity);
  const channel = joint.observationModel.first[dense.observation];
  const found = new Map<string, CandidateCluster>();
  for (const trial of dense.trials) {
    const { clusters, members } = poseProblem(analysis, trial, 0).sample;
    const groupOf = subjectColumn(trial, 'group').values;
    for (const [index, cluster] of clusters.entries()) {
      if (cluster.timeCourses.some(({ groups }) => groups.length > 0)) {
        return 'some records share their errors, so no sample can be moved by itself';
      }
      const { subjects } = members[index];
      const { weight } = dense.groups[groupOf[subjects[0]]];
      const key = hasLimits ? `${found.size}` : `${subjects.map((one) => groupOf[one])} ${patternOf(joint, cluster)}`;
      const alike = found.get(key);
      if (alike) {
        alike.weight += weight;
        continue;
      }
      const linear = linearise(joint, cluster, values, evaluation);
      if (!linear) {
        return NO_INFORMATION.notFinite;
      }
      // A subject keeps one rank among the values, so that the search finds no luck in which of them are censored.
      const z = normalQuantile((0.5 + found.size * GOLDEN) % 1);
      const [rows, fixed] = [new Map<number, (Rows | undefined)[]>(), [] as Rows];
      for (const { records, rows: own, prediction, spread } of linear.blocks) {
        const [{ row, channel: ownChannel }] = records;
        const group = groupOf[subjects.find((one) => row < trial.firstRow[one + 1]) as number];
        if (ownChannel !== channel) {
          fixed.push(...own);
        } else if (!(prediction + z * spread < limits[group]) && own[0].every(Number.isFinite)) {
          const byCandidate = rows.get(group) ?? [];
          rows.set(group, byCandidate);
          const candidate = dense.candidateAt(group, trial.time[row]);
          byCandidate[candidate] = [...(byCandidate[candidate] ?? []), ...own];
        }
      }
      found.set(key, { layout: linear.layout, weight, fixed: crossProducts(linear.layout, fixed), rows });
    }
  }
  return [...found.values()];
}

/** At most so many of each group's clusters, which stand for all of them. */
export function thinned(clusters: readonly CandidateCluster[], most: number): CandidateCluster[] {
  const weightOf = (some: readonly CandidateCluster[]): number => some.reduce((sum, { weight }) => sum + weight, 0);
  return [...groupBy(clusters, ({ rows }) => [...rows.keys()].join()).values()].flatMap((own) => {
    const kept = own.toSorted((a, b) => b.weight - a.weight).slice(0, most);
    const factor = weightOf(own) / weightOf(kept);
    return kept.map((cluster) => ({ ...cluster, weight: factor * cluster.weight }));
  });
}
