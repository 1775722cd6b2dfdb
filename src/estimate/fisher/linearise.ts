import { cholesky, dot, solveLower } from '../../numerics/dense.ts';
import { type Cluster, RecordKind, type ScoredRecord, type TimeCourse } from '../nonlinear/likelihood/cluster.ts';
import type { Directions } from '../nonlinear/likelihood/directions.ts';
import { type JointDensity, type JointEvaluation, pointOf } from '../nonlinear/likelihood/joint.ts';

/** What the columns of a cluster's rows stand for. Parameters go by their place among the cluster's. */
export interface RowLayout {
  readonly effectCount: number;
  /** The parameters that move the mean; and of the others, those that move G and those that move R. */
  readonly means: readonly number[];
  readonly ofEffects: readonly number[];
  readonly ofErrors: readonly number[];
  readonly width: number;
}

/** Records whose errors are independent of all others', as whitened rows. */
export interface RecordBlock {
  readonly records: readonly ScoredRecord[];
  readonly rows: readonly (readonly number[])[];
  /** The first record's typical value, and its SD between subjects and samples, on the scale of its error. */
  readonly prediction: number;
  readonly spread: number;
}

export interface LinearCluster {
  readonly layout: RowLayout;
  readonly blocks: readonly RecordBlock[];
}

/** One record's derivatives by the cluster's point, which has q effects and then p parameters. */
interface Slopes {
  readonly record: ScoredRecord;
  readonly prediction: number;
  readonly gradient: number[];
  /** G's derivatives, parameter after parameter. */
  readonly mixed: number[];
  /** The record's loadings on its standard normal errors, and their gradients. Most have one, which is the SD. */
  readonly loadings: number[];
  readonly loadingGradients: number[][];
}

/** A time course's part of an evaluation at order 2. */
interface Solved {
  readonly cluster: Cluster;
  readonly timeCourse: TimeCourse;
  readonly directions: Directions;
  readonly work: Float64Array;
  readonly at: number;
}

const zeros = (length: number): number[] => new Array<number>(length).fill(0);

function gradientOf({ cluster, timeCourse: { variableOf }, directions, work, at }: Solved, node: number): number[] {
  const gradient = zeros(cluster.effectCount + cluster.parameters.length);
  for (const { direction, variable, slot } of directions.jacobian) {
    const slope = work[at + directions.derivativesOffset + slot];
    if (slope !== 0) {
      gradient[variableOf[variable]] += slope * work[node + 1 + direction];
    }
  }
  return gradient;
}

function mixedOf({ cluster, timeCourse: { variableOf }, directions, work, at }: Solved, node: number): number[] {
  const q = cluster.effectCount;
  const { count, jacobian, effectJacobian, secondDerivatives, derivativesOffset } = directions;
  const mixed = zeros(q * cluster.parameters.length);
  for (const { direction, variable, effect, slot } of secondDerivatives) {
    if (variableOf[variable] >= q) {
      mixed[(variableOf[variable] - q) * q + variableOf[effect]] +=
        work[at + derivativesOffset + slot] * work[node + 1 + direction];
    }
  }
  for (const { direction, variable, slot } of jacobian) {
    const slope = work[at + derivativesOffset + slot];
    if (variableOf[variable] < q || slope === 0) {
      continue;
    }
    for (const effect of effectJacobian) {
      const high = Math.max(direction, effect.direction);
      const curvature = work[node + 1 + count + (high * (high + 1)) / 2 + Math.min(direction, effect.direction)];
      mixed[(variableOf[variable] - q) * q + variableOf[effect.variable]] +=
        slope * curvature * work[at + derivativesOffset + effect.slot];
    }
  }
  return mixed;
}

/**
 * The slopes of the records that say something. A censored one is left out, and so is one that is certain, such as a
 * zero before the first dose under a proportional error. `loadings` are the places of those nodes among the record's.
 */
function slopesOf(solved: Solved, records: readonly ScoredRecord[], loadings: readonly number[]): Slopes[] {
  const { directions, work, at } = solved;
  const { width } = directions.kernel(2);
  const found: Slopes[] = [];
  for (const record of records) {
    const node = at + directions.outputOffset + record.node * width;
    const isCertain = Math.abs(work[node]) === Infinity || (work[node] === 0 && work[node + width] === 0);
    if (record.kind === RecordKind.measured && !isCertain) {
      found.push({
        record,
        prediction: work[node],
        gradient: gradientOf(solved, node),
        mixed: mixedOf(solved, node),
        loadings: loadings.map((place) => work[node + place * width]),
        loadingGradients: loadings.map((place) => gradientOf(solved, node + place * width)),
      });
    }
  }
  return found;
}

/** The approximation is block-diagonal: what a parameter of the mean does to the variance is ignored. */
function layoutOf({ effectCount: q, parameters }: Cluster, all: readonly Slopes[]): RowLayout {
  const means = [...parameters.keys()].filter((k) => all.some(({ gradient }) => gradient[q + k]));
  const others = [...parameters.keys()].filter((k) => !means.includes(k));
  const ofEffects = others.filter((k) => all.some(({ mixed }) => mixed.slice(k * q, (k + 1) * q).some(Boolean)));
  const ofErrors = others.filter((k) => all.some((one) => one.loadingGradients.some((gradient) => gradient[q + k])));
  const width = q + means.length + (ofEffects.length + ofErrors.length) * q + ofErrors.length;
  return { effectCount: q, means, ofEffects, ofErrors, width };
}

/** A row's G, J and P, each times `weight`. */
function leadingColumns(
  { gradient, mixed }: Slopes,
  { effectCount: q, means, ofEffects }: RowLayout,
  weight = 1,
): number[] {
  const row: number[] = [];
  for (let a = 0; a < q; a++) {
    row.push(weight * gradient[a]);
  }
  for (const k of means) {
    row.push(weight * gradient[q + k]);
  }
  for (const k of ofEffects) {
    for (let a = 0; a < q; a++) {
      row.push(weight * mixed[k * q + a]);
    }
  }
  return row;
}

function independentRow(slopes: Slopes, layout: RowLayout): number[] {
  const q = layout.effectCount;
  const [sd] = slopes.loadings;
  const row = leadingColumns(slopes, layout, 1 / sd);
  const changes = layout.ofErrors.map((k) => (2 * slopes.loadingGradients[0][q + k]) / sd);
  for (const change of changes) {
    for (let a = 0; a < q; a++) {
      row.push(change * row[a]);
    }
  }
  row.push(...changes);
  return row;
}

/** The rows of records that share their errors. They are NaN if R is singular. */
function sharedRows(group: readonly Slopes[], layout: RowLayout): number[][] {
  const [n, q] = [group.length, layout.effectCount];
  const products = (left: readonly Float64Array[], right: readonly Float64Array[]): number[][] =>
    left.map((one) => right.map((other) => dot(one, other)));
  const loadings = group.map((one) => Float64Array.from(one.loadings));
  const factor = Float64Array.from(products(loadings, loadings).flat());
  if (!cholesky(factor, n)) {
    factor.fill(Number.NaN);
  }
  const whiten = (rows: readonly (readonly number[])[]): Float64Array[] => {
    const columns = rows[0].map((_, column) => Float64Array.from(rows, (row) => row[column]));
    for (const column of columns) {
      solveLower(factor, n, column);
    }
    return rows.map((_, i) => Float64Array.from(columns, (column) => column[i]));
  };
  const leading = whiten(group.map((one) => leadingColumns(one, layout)));
  const whitened = whiten(group.map((one) => one.loadings));
  const changes = layout.ofErrors.map((k) => {
    const half = products(whitened, whiten(group.map((one) => one.loadingGradients.map((own) => own[q + k]))));
    return half.map((row, i) => row.map((entry, j) => entry + half[j][i]));
  });
  const timesG = (row: readonly number[]): number[] =>
    zeros(q).map((_, a) => row.reduce((sum, entry, j) => sum + entry * leading[j][a], 0));
  return leading.flatMap((row, i) => [
    [...row, ...changes.flatMap((change) => timesG(change[i])), ...changes.map((change) => change[i][i])],
    ...zeros(i).map((_, j) => [
      ...zeros(layout.width - changes.length),
      ...changes.map((change) => Math.SQRT2 * change[i][j]),
    ]),
  ]);
}

/** The cluster's model, linearised where its effects are zero. Undefined if the solver gives up. */
export function linearise(
  joint: JointDensity,
  cluster: Cluster,
  values: Float64Array,
  into: JointEvaluation,
): LinearCluster | undefined {
  joint.nll(cluster, 0, pointOf(cluster, values), 2, into);
  if (into.failure) {
    return undefined;
  }
  let at = 0;
  const groups = cluster.timeCourses.flatMap((timeCourse) => {
    const directions = joint.directionsOf(timeCourse);
    const solved = { cluster, timeCourse, directions, work: into.work, at };
    at += directions.outputOffset + timeCourse.design.nodeCount * directions.kernel(2).width;
    const shared = timeCourse.groups.map(({ records, loadings }) =>
      slopesOf(
        solved,
        records,
        zeros(loadings).map((_, place) => 2 + place),
      ),
    );
    return [
      ...slopesOf(solved, timeCourse.independent, [1]).map((one) => [one]),
      ...shared.filter(({ length }) => length),
    ];
  });
  const layout = layoutOf(cluster, groups.flat());
  const blocks = groups.map((group): RecordBlock => {
    const [{ prediction, gradient, loadings }] = group;
    const isAlone = group.length === 1 && loadings.length === 1;
    return {
      records: group.map(({ record }) => record),
      rows: isAlone ? [independentRow(group[0], layout)] : sharedRows(group, layout),
      prediction,
      spread: Math.hypot(...gradient.slice(0, layout.effectCount), ...loadings),
    };
  });
  return { layout, blocks };
}
