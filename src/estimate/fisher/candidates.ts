import type { Continuous } from '../../model/ir/model.ts';
import { remembered } from '../../numerics/cache.ts';
import { normalQuantile } from '../../numerics/distributions.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { fromFree, toFree } from '../../numerics/scale.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';
import { patternOf } from '../nonlinear/data/pool.ts';
import { JointEvaluation } from '../nonlinear/likelihood/joint.ts';
import type { MethodPlan } from '../nonlinear/plan.ts';
import { type Analysis, initialValues, poseProblem } from '../nonlinear/problem.ts';
import { NO_INFORMATION } from './estimator.ts';
import { crossProducts } from './information.ts';
import { type LinearCluster, linearise, type RowLayout } from './linearise.ts';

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
  /** Likewise, the typical value on the scale of its error, in the first occasion. */
  readonly typical: ReadonlyMap<number, readonly (number | undefined)[]>;
  /** By group and then by the sample's place in time, whether its visit is missed. */
  readonly missed?: readonly (readonly boolean[])[];
}

/** Successive multiples of this, less their whole parts, cover the unit interval evenly. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** Where a record of the output stands, and its limit of quantification on the scale of its error. */
interface Place {
  readonly group: number;
  readonly candidate: number;
  readonly limit: number;
}

/** Sorts a cluster's records into those of the output's `channel`, and the rest. The subject lies `z` SDs from the typical one. */
function byCandidate(
  { layout, blocks }: LinearCluster,
  channel: number,
  z: number,
  placeOf: (row: number) => Place,
): Omit<CandidateCluster, 'weight'> {
  const rows = new Map<number, (Rows | undefined)[]>();
  const typical = new Map<number, (number | undefined)[]>();
  const fixed: Rows = [];
  for (const { records, rows: own, prediction, spread } of blocks) {
    if (records[0].channel !== channel) {
      fixed.push(...own);
      continue;
    }
    const { group, candidate, limit } = placeOf(records[0].row);
    remembered(typical, group, () => [])[candidate] ??= prediction;
    if (!(prediction + z * spread < limit) && own[0].every(Number.isFinite)) {
      const ofGroup = remembered(rows, group, () => []);
      ofGroup[candidate] = ofGroup[candidate]?.concat(own) ?? [...own];
    }
  }
  return { layout, fixed: crossProducts(layout, fixed), rows, typical };
}

/** The mean of a group's typical values at a candidate, taken on the scale of the error. NaN if no subject has one. */
export function typicalValue(
  { model }: MethodPlan,
  observation: number,
  clusters: readonly CandidateCluster[],
  { group, candidate }: Omit<Place, 'limit'>,
): number {
  let [sum, total] = [0, 0];
  for (const { typical, weight } of clusters) {
    const value = typical.get(group)?.[candidate];
    if (value !== undefined) {
      sum += weight * value;
      total += weight;
    }
  }
  return fromFree((model.observations[observation] as Continuous).scale, sum / total);
}

/** Linearises each distinct cluster once. A text says why that cannot be done. */
export function readCandidates(analysis: Analysis, dense: DenseTrials): CandidateCluster[] | string {
  const { joint, plan } = analysis;
  const [values, evaluation] = [initialValues(plan), new JointEvaluation()];
  const { scale } = plan.model.observations[dense.observation] as Continuous;
  // A limit below the scale's range is NaN here, and censors nothing.
  const limits = dense.groups.map(({ lloq }) => toFree(scale, lloq));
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
      const placeOf = (row: number): Place => {
        const group = groupOf[subjects.find((one) => row < trial.firstRow[one + 1]) as number];
        return { group, candidate: dense.candidateAt(group, trial.time[row]), limit: limits[group] };
      };
      found.set(key, { ...byCandidate(linear, channel, z, placeOf), weight });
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
