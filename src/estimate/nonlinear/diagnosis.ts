import { formatPlace } from '../../errors/input-error.ts';
import { subjectLabel } from './data/columns.ts';
import { RecordKind, type ScoredRecord } from './likelihood/cluster.ts';
import { JointEvaluation, pointOf } from './likelihood/joint.ts';
import type { Problem } from './problem.ts';

/** Names the first record that has no density for the typical subject at these values, and says why. */
export function diagnoseNonFinite({ analysis: { joint }, sample }: Problem, values: Float64Array): string | undefined {
  const { model, first } = joint.observationModel;
  const density = new JointEvaluation();
  for (const [index, cluster] of sample.clusters.entries()) {
    const point = pointOf(cluster, values);
    if (
      joint.parameterModel.classes.some((_, latentClass) =>
        Number.isFinite(joint.nll(cluster, latentClass, point, 0, density)),
      )
    ) {
      continue;
    }
    const { subjects } = sample.members[index];
    const level = joint.plan.levels.id === 'trial' && subjects.length > 1 ? 'trial' : 'id';
    const who = `${level === 'id' ? 'subject' : 'trial'} ${subjectLabel(sample.data.trial, subjects[0], level)}`;
    if (density.failure) {
      return `${who}, time ${density.failure.time}: ${density.failure.reason}`;
    }
    for (const timeCourse of cluster.timeCourses) {
      for (const [at, record] of timeCourse.records.entries()) {
        if (
          Number.isFinite(
            joint.nll(
              { ...cluster, timeCourses: [{ ...timeCourse, independent: [record], groups: [] }] },
              0,
              point,
              0,
              density,
            ),
          )
        ) {
          continue;
        }
        const { time, channel } = timeCourse.design.schedule.records[at];
        const { name } = model.observations[first.findLastIndex((start) => start <= channel)];
        const node = joint.directionsOf(timeCourse).outputOffset + record.node;
        const cause = causeOf(record, density.work[node], density.work[node + 1]);
        const exits = Number.isNaN(density.work[node])
          ? (model.stops ?? []).map(({ place }) => formatPlace(place))
          : [];
        const hint = exits.length > 0 ? `; the code may have rejected these values, at ${exits.join(' or ')}` : '';
        return `'${name}' of ${who} at time ${time} ${cause}${hint}`;
      }
      if (timeCourse.groups.length > 0) {
        return `${who} has records that share their errors, and too few errors to tell them apart`;
      }
    }
  }
  return undefined;
}

function causeOf({ kind, value }: ScoredRecord, prediction: number, sd: number): string {
  if (kind !== RecordKind.measured && kind !== RecordKind.censored) {
    return 'has no probability under the model';
  }
  if (kind === RecordKind.measured && !Number.isFinite(value)) {
    return 'is at the end of the range of its distribution, where it has no density';
  }
  if (!Number.isFinite(prediction)) {
    return 'has a prediction that is not a number, or is outside the range of its distribution';
  }
  return sd === 0
    ? 'differs from its prediction, and the error model gives it an SD of zero'
    : 'has an SD that is not a number';
}
