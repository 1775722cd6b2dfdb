import { choleskySemidefinite } from '../../../numerics/dense.ts';
import type { JointDensity } from '../likelihood/joint.ts';
import { RecordKind, type Unit } from '../likelihood/unit.ts';

/** Equal for units that differ at most in their measured values. */
function patternOf(
  { structure: { readsCovariate } }: JointDensity,
  { effectCount, parameters, pieces, power }: Unit,
): string {
  let key = `${effectCount} ${parameters.join()} ${power}`;
  for (const { design, variableOf, covariates, records } of pieces) {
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

function measuredValues({ pieces }: Unit): number[] {
  const values: number[] = [];
  for (const { records } of pieces) {
    for (const { kind, value } of records) {
      if (kind === RecordKind.measured) {
        values.push(value);
      }
    }
  }
  return values;
}

/** Equal for lists of units with the same likelihood, to the last bit. */
export function fingerprint(joint: JointDensity, units: readonly Unit[]): string {
  return units
    .map((unit) => `${patternOf(joint, unit)} ${measuredValues(unit)} ${unit.weight} ${unit.constant}`)
    .join('\n');
}

/**
 * Fewer units with the same marginal likelihood. Units with the same discrete data become one, of greater weight. Where
 * the marginal cost is quadratic in the d observations, any number of units with one design become d + 1. The result
 * is of no use for individual effects.
 */
export function poolUnits(joint: JointDensity, units: readonly Unit[]): readonly Unit[] {
  const { structure, stage, plan } = joint;
  const quadratic = (structure.linear || stage.effects.length === 0) && stage.classes.length === 1;
  if (!quadratic && plan.model.observations.every(({ type }) => type === 'continuous')) {
    return units;
  }
  const groups = new Map<string, Unit[]>();
  for (const unit of units) {
    const key = patternOf(joint, unit);
    if (!groups.get(key)?.push(unit)) {
      groups.set(key, [unit]);
    }
  }
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    const weight = group.reduce((sum, unit) => sum + unit.weight, 0);
    const size = measuredValues(first).length;
    if (size === 0) {
      return [{ ...first, weight }];
    }
    return quadratic && first.gaussian && group.length > size + 1 ? withSameMoments(group, weight) : group;
  });
}

/** The corners of a regular simplex, stretched to have the group's mean and covariance. */
function withSameMoments(group: readonly Unit[], weight: number): readonly Unit[] {
  const rows = group.map(measuredValues);
  const shares = group.map((unit) => unit.weight / weight);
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
  const constant = group.reduce((sum, unit, i) => sum + shares[i] * unit.constant, 0);
  return Array.from({ length: d + 1 }, (_, corner) => {
    // Helmert's contrasts, scaled to a variance of 1 over the corners.
    const z = mean.map(
      (_, k) => (corner <= k ? 1 : corner === k + 1 ? -corner : 0) * Math.sqrt((d + 1) / ((k + 1) * (k + 2))),
    );
    const values = mean.map((centre, j) => z.reduce((sum, along, k) => sum + root[j * d + k] * along, centre));
    let next = 0;
    const pieces = group[0].pieces.map((piece) => ({
      ...piece,
      records: piece.records.map((record) => ({ ...record, value: values[next++] })),
    }));
    return { ...group[0], pieces, constant, weight: weight / (d + 1) };
  });
}
