import { choleskySemidefinite } from '../../../numerics/dense.ts';
import { type Cluster, RecordKind, sharesErrors } from '../likelihood/cluster.ts';
import type { JointDensity } from '../likelihood/joint.ts';
import { isNormal } from '../likelihood/structure.ts';

/** Equal for clusters that differ at most in their measured values. */
export function patternOf(
  { structure: { readsCovariate } }: JointDensity,
  { effectCount, parameters, timeCourses, power }: Cluster,
): string {
  let key = `${effectCount} ${parameters.join()} ${power}`;
  for (const { design, variableOf, covariates, records } of timeCourses) {
    key += `|${design.key}|${variableOf.join()}|`;
    for (let at = 0; at < covariates.length; at++) {
      if (readsCovariate[at % readsCovariate.length]) {
        key += `${covariates[at]},`;
      }
    }
    for (const { kind, value, bound, earlier, move } of records) {
      const plain = kind === RecordKind.measured || kind === RecordKind.logDensity;
      key += plain ? '|' : `|${kind} ${value} ${bound} ${earlier} ${move}`;
    }
  }
  return key;
}

function measuredValues({ timeCourses }: Cluster): number[] {
  const values: number[] = [];
  for (const { records } of timeCourses) {
    for (const { kind, value } of records) {
      if (kind === RecordKind.measured) {
        values.push(value);
      }
    }
  }
  return values;
}

/** Equal for lists of clusters with the same likelihood, to the last bit. */
export function fingerprint(joint: JointDensity, clusters: readonly Cluster[]): string {
  return clusters
    .map((cluster) => `${patternOf(joint, cluster)} ${measuredValues(cluster)} ${cluster.weight} ${cluster.constant}`)
    .join('\n');
}

/**
 * Fewer clusters with the same marginal likelihood. Clusters with the same discrete data become one, of greater weight. Where
 * the marginal NLL is quadratic in the d observations, any number of clusters with one design become d + 1. The result
 * is of no use for individual effects.
 */
export function poolClusters(joint: JointDensity, clusters: readonly Cluster[]): readonly Cluster[] {
  const { structure, parameterModel, plan } = joint;
  const quadratic = (structure.linear || parameterModel.effects.length === 0) && parameterModel.classes.length === 1;
  if (clusters.some(sharesErrors) || (!quadratic && plan.model.observations.every(isNormal))) {
    return clusters;
  }
  const groups = new Map<string, Cluster[]>();
  for (const cluster of clusters) {
    const key = patternOf(joint, cluster);
    if (!groups.get(key)?.push(cluster)) {
      groups.set(key, [cluster]);
    }
  }
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    const weight = group.reduce((sum, cluster) => sum + cluster.weight, 0);
    const size = measuredValues(first).length;
    if (size === 0) {
      return [{ ...first, weight }];
    }
    return quadratic && first.gaussian && group.length > size + 1 ? withSameMoments(group, weight) : group;
  });
}

/** The corners of a regular simplex, stretched to have the group's mean and covariance. */
function withSameMoments(group: readonly Cluster[], weight: number): readonly Cluster[] {
  const rows = group.map(measuredValues);
  const shares = group.map((cluster) => cluster.weight / weight);
  const d = rows[0].length;
  const mean = rows[0].map((_, j) => rows.reduce((sum, row, i) => sum + shares[i] * row[j], 0));
  const root = new Float64Array(d * d);
  for (const [i, row] of rows.entries()) {
    for (let j = 0; j < d; j++) {
      for (let k = 0; k <= j; k++) {
        root[j * d + k] += shares[i] * (row[j] - mean[j]) * (row[k] - mean[k]);
      }
    }
  }
  if (!mean.every(Number.isFinite) || choleskySemidefinite(root, d, 1e-14) < 0) {
    return group;
  }
  const constant = group.reduce((sum, cluster, i) => sum + shares[i] * cluster.constant, 0);
  return Array.from({ length: d + 1 }, (_, corner) => {
    // Helmert's contrasts, scaled to a variance of 1 over the corners.
    const z = mean.map(
      (_, k) => (corner <= k ? 1 : corner === k + 1 ? -corner : 0) * Math.sqrt((d + 1) / ((k + 1) * (k + 2))),
    );
    const values = mean.map((centre, j) => z.reduce((sum, along, k) => sum + root[j * d + k] * along, centre));
    let next = 0;
    const timeCourses = group[0].timeCourses.map((timeCourse) => {
      const records = timeCourse.records.map((record) => ({ ...record, value: values[next++] }));
      return { ...timeCourse, records, independent: records };
    });
    return { ...group[0], timeCourses, constant, weight: weight / (d + 1) };
  });
}
