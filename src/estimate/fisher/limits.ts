/** Which records of a design have a limit of quantification, and how often each falls below it. */
import type { Continuous } from '../../model/ir/model.ts';
import { normalCdf, normalQuantile } from '../../numerics/distributions.ts';
import { normalAt, streamAt, uniformAt } from '../../numerics/random.ts';
import { toFree } from '../../numerics/scale.ts';
import { subjectColumn } from '../../trial/columns.ts';
import { type Cluster, RecordKind, type ScoredRecord, sharesErrors } from '../nonlinear/likelihood/cluster.ts';
import { type JointDensity, type JointEvaluation, pointOf } from '../nonlinear/likelihood/joint.ts';
import type { Problem } from '../nonlinear/problem.ts';

/** A cluster as it was planned, before any of its values fell below a limit. */
export interface PlannedCluster {
  readonly cluster: Cluster;
  /** The limits of the records that have one, on the scale of their errors. */
  readonly limits: ReadonlyMap<ScoredRecord, number>;
}

/** A run of the points that `normalPoint` gives. */
export interface Points {
  readonly first: number;
  readonly count: number;
}

const NO_LIMITS: PlannedCluster['limits'] = new Map();
/** Censoring is averaged over about so many points in a trial, and at least so many for each design of a subject. */
const POINTS = { inTrial: 4096, least: 64 };
/** The model itself is solved at this share of the points. */
const SOLVED_SHARE = 1 / 8;
/** Multiples of these, less their whole parts, cover a cube far more evenly than random numbers do. */
const STEPS = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29].map(Math.sqrt);
const BEYOND_STEPS = streamAt(1, 'expected information');

/** For a design with this share of a trial's clusters. It is a power of two, so that other trials can reuse the work. */
export function pointCount(share: number): number {
  return Math.max(POINTS.least, 2 ** Math.round(Math.log2(POINTS.inTrial * share)));
}

/** Each design has points of its own, so that their errors cancel over a trial. */
export function pointsOf(design: string, count: number): Points {
  return { first: count && Math.floor(2 ** 20 * uniformAt(streamAt(1, design), 0, 0)), count };
}

/** One coordinate of a point in a fixed sequence that stands for the standard normal distribution. */
export function normalPoint(index: number, coordinate: number): number {
  return coordinate < STEPS.length
    ? normalQuantile(((index + 0.5) * STEPS[coordinate]) % 1)
    : normalAt(BEYOND_STEPS, index, coordinate);
}

/** A cluster whose records share their errors is left as it was simulated, with its censored records. */
export function plannedClusters({ analysis: { plan, joint }, sample }: Problem): PlannedCluster[] {
  const { trial, observations } = sample.data;
  const byChannel = new Map<number, readonly number[]>();
  for (const [index, column] of observations.entries()) {
    if (column?.lloq) {
      const { scale } = plan.model.observations[index] as Continuous;
      const byGroup = column.lloq.map((lloq) => toFree(scale, lloq));
      byChannel.set(joint.observationModel.first[index], byGroup);
    }
  }
  const groupOf = subjectColumn(trial, 'group').values;
  return sample.clusters.map((cluster, index) => {
    if (byChannel.size === 0 || sharesErrors(cluster)) {
      return { cluster, limits: NO_LIMITS };
    }
    const { subjects } = sample.members[index];
    const limits = new Map<ScoredRecord, number>();
    const asPlanned = (simulated: ScoredRecord): ScoredRecord => {
      const { kind, bound, row, channel } = simulated;
      const record =
        kind === RecordKind.censored ? { ...simulated, kind: RecordKind.measured, value: bound } : simulated;
      const limit = byChannel.get(channel)?.[groupOf[subjects.find((one) => row < trial.firstRow[one + 1]) as number]];
      // A limit below the scale's range is NaN here, and censors nothing.
      if (limit !== undefined && limit > -Infinity) {
        limits.set(record, limit);
      }
      return record;
    };
    const timeCourses = cluster.timeCourses.map((timeCourse) => {
      const records = timeCourse.records.map(asPlanned);
      return { ...timeCourse, records, independent: records };
    });
    return { cluster: { ...cluster, timeCourses }, limits };
  });
}

/**
 * The chance that each record with a limit falls below it. It is taken from the model itself, since a linearised
 * concentration would often be negative. Undefined if the solver gives up at every point.
 */
export function censoringChances(
  joint: JointDensity,
  { cluster, limits }: PlannedCluster,
  values: Float64Array,
  { first, count }: Points,
  into: JointEvaluation,
): Map<ScoredRecord, number> | undefined {
  const sums = new Float64Array(limits.size);
  const point = pointOf(cluster, values);
  const end = first + (cluster.effectCount === 0 ? 1 : count * SOLVED_SHARE);
  let solved = 0;
  for (let index = first; index < end; index++) {
    for (let effect = 0; effect < cluster.effectCount; effect++) {
      point[effect] = normalPoint(index, effect);
    }
    joint.nll(cluster, 0, point, 0, into);
    if (into.failure) {
      continue;
    }
    solved++;
    let [at, place] = [0, 0];
    for (const timeCourse of cluster.timeCourses) {
      at += joint.directionsOf(timeCourse).outputOffset;
      for (const record of timeCourse.records) {
        const limit = limits.get(record);
        if (limit !== undefined) {
          const z = (limit - into.work[at + record.node]) / Math.abs(into.work[at + record.node + 1]);
          // A value that has no logarithm is below any limit.
          sums[place++] += Number.isNaN(z) ? 1 : normalCdf(z);
        }
      }
      at += timeCourse.design.nodeCount;
    }
  }
  return solved > 0 ? new Map([...limits.keys()].map((record, place) => [record, sums[place] / solved])) : undefined;
}
