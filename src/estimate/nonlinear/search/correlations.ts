import type { NodeId } from '../../../model/ir/graph.ts';
import type { VarianceBlock } from '../../../model/ir/model.ts';
import { shrinkCorrelations } from '../../../numerics/ridge.ts';
import type { MethodPlan } from '../plan.ts';
import { ANGLE, type Axis } from './axes.ts';

/** Keeps a matrix on its boundary just definite, so that its Cholesky factor has derivatives. */
export const CORRELATION_LIMIT = 1 - 1e-9;

/**
 * Effects whose correlations are all estimated, each by its own parameter. They are searched as the angles of the
 * matrix's Cholesky factor (Pinheiro and Bates, 1996), so that every point is a valid matrix.
 */
export interface CorrelationBlock {
  /** For each effect, the row of its SD, or −1 if that is no parameter of its own. */
  readonly sds: readonly number[];
  /** The rows of the correlations (1, 0), (2, 0), (2, 1), …, or −1 for one that is outside a band, and so is 0. */
  readonly rows: readonly number[];
  /** Whether the parameters are variances and covariances, in place of SDs and correlations. */
  readonly ofVariances?: boolean;
}

export function parameterAt({ model }: MethodPlan, id: NodeId): number {
  const node = model.graph[id];
  return node.op === 'leaf' && node.kind === 'parameter' ? node.index : -1;
}

/** The sets of effects that correlations tie together. One that is fixed at zero ties nothing. */
export function correlatedSets(plan: MethodPlan): number[][] {
  const { model, parameters } = plan;
  let sets = model.effects.map((_, effect) => [effect]);
  for (const { effects, value } of model.correlations) {
    const parameter = parameters[parameterAt(plan, value)];
    if (parameter?.fixed && parameter.initial === 0) {
      continue;
    }
    const isTied = (set: number[]): boolean => effects.some((effect) => set.includes(effect));
    sets = [...sets.filter((set) => !isTied(set)), sets.filter(isTied).flat()];
  }
  return sets.filter((set) => set.length > 1);
}

export function correlationBlock(
  plan: MethodPlan,
  set: readonly number[],
  active: readonly number[],
): CorrelationBlock | undefined {
  const { model, parameters } = plan;
  const stated = model.correlations.map(({ value }) => parameterAt(plan, value));
  const rows = set.flatMap((effect, i) =>
    set.slice(0, i).map((other) => {
      const at = model.correlations.findIndex(({ effects }) => effects.includes(effect) && effects.includes(other));
      return at < 0 ? -1 : stated[at];
    }),
  );
  const isOwn = (row: number): boolean =>
    active.includes(row) &&
    parameters[row].high - parameters[row].low === 2 &&
    stated.indexOf(row) === stated.lastIndexOf(row);
  return rows.every(isOwn)
    ? { rows, sds: set.map((effect) => parameterAt(plan, model.effects[effect].sd)) }
    : undefined;
}

/**
 * One of the model's blocks of variances, if each covariance is either estimated without limits or a 0 that the
 * Cholesky factor has too, as in a band.
 */
export function covarianceBlock(
  { parameters }: MethodPlan,
  { parameters: triangle }: VarianceBlock,
  active: readonly number[],
  values: Float64Array,
): CorrelationBlock | undefined {
  const isFree = (row: number): boolean =>
    active.includes(row) && parameters[row].low === -Infinity && parameters[row].high === Infinity;
  const isZero = (row: number): boolean => !active.includes(row) && values[row] === 0;
  const staysZero = (i: number, j: number): boolean =>
    isZero(triangle[i][j]) && triangle[j].slice(0, j).every((row, k) => isZero(row) || isZero(triangle[i][k]));
  const rows = triangle.flatMap((own, i) => own.slice(0, i).map((row, j) => (staysZero(i, j) ? -1 : row)));
  const moving = rows.filter((row) => row >= 0);
  return moving.length > 0 && moving.every(isFree)
    ? { rows, sds: triangle.map((own, i) => own[i]), ofVariances: true }
    : undefined;
}

/** For each of the block's pairs, the factor that turns their correlation into its parameter. */
export function pairScales({ sds, ofVariances }: CorrelationBlock, values: Float64Array): number[] {
  return sds.flatMap((row, i) =>
    sds.slice(0, i).map((other) => (ofVariances ? Math.sqrt(values[row] * values[other]) : 1)),
  );
}

/** One axis for each of the block's correlations, which starts at `values`. Its value is its angle. */
export function angleAxes(block: CorrelationBlock, values: Float64Array): Axis[] {
  const { sds, rows } = block;
  const correlations = pairScales(block, values).map((scale, at) =>
    rows[at] >= 0 && scale > 0 ? values[rows[at]] / scale : 0,
  );
  const n = sds.length;
  const start = new Float64Array(n * n);
  for (let i = 0, at = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      start[i * n + j] = i === j ? 1 : correlations[at++];
    }
  }
  // A start that is singular, or no correlation matrix at all, is drawn towards the identity.
  const root = shrinkCorrelations(start, n, 1e-4)?.factor ?? start;
  const foldNear = (x: number): number => (Math.PI * (Math.floor((ANGLE * x) / Math.PI) + 0.5)) / ANGLE;
  const axes: Axis[] = [];
  for (let i = 1; i < n; i++) {
    for (let j = 0, left = 1; j < i; j++) {
      const angle = Math.asin(root[i * n + j] / left);
      left *= Math.cos(angle);
      axes.push({ start: angle / ANGLE, value: (x) => ANGLE * x, slope: () => ANGLE, foldNear });
    }
  }
  return axes;
}

/** The correlations, from their angles and the sign that each effect's SD has on its axis. */
export function correlationsOf(angles: readonly number[], signs: readonly number[]): number[] {
  const root: number[][] = [];
  const correlations: number[] = [];
  for (let i = 0, at = 0; i < signs.length; i++) {
    const row: number[] = [];
    let left = signs[i];
    for (let j = 0; j < i; j++, at++) {
      row.push(left * Math.sin(angles[at]));
      left *= Math.cos(angles[at]);
    }
    row.push(left);
    for (const above of root) {
      correlations.push(CORRELATION_LIMIT * above.reduce((sum, entry, k) => sum + entry * row[k], 0));
    }
    root.push(row);
  }
  return correlations;
}
