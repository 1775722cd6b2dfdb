import type { JointDensity } from '../likelihood/joint.ts';
import type { MethodPlan } from '../plan.ts';
import { ANGLE, type Axis, createAxis } from './axes.ts';
import {
  angleAxes,
  CORRELATION_LIMIT,
  type CorrelationBlock,
  correlatedSets,
  correlationBlock,
  correlationsOf,
  parameterAt,
} from './correlations.ts';

const ANGLE_STEP = 1e-5;

/** The derivative of a row of the parameter table by one of the coordinates that move. */
export interface JacobianEntry {
  readonly row: number;
  readonly entry: number;
  readonly slope: number;
}

/**
 * Adds `weight` times a gradient by a cluster's `parameters`, which starts at `from`, to one by the search's coordinates.
 * `jacobian` has the entries of each row of the parameter table.
 */
export function addByCoordinates(
  jacobian: readonly JacobianEntry[][],
  parameters: Int32Array,
  weight: number,
  gradient: Float64Array,
  from: number,
  into: Float64Array,
): void {
  for (let at = 0; at < parameters.length; at++) {
    for (const { entry, slope } of jacobian[parameters[at]]) {
      into[entry] += weight * slope * gradient[from + at];
    }
  }
}

/** The map from a point of the search, with one coordinate for each `active` row, to the parameters' values. */
export class Coordinates {
  readonly active: readonly number[];
  readonly axes: readonly Axis[];
  private readonly base: Float64Array;
  /** The blocks of correlations, with their rows turned into positions in `active`. */
  readonly blocks: readonly CorrelationBlock[];

  /** The rows that are not active keep their values in `start`. */
  constructor({ plan, structure }: JointDensity, start: Float64Array, active: readonly number[]) {
    const sets = correlatedSets(plan);
    const blocks = sets.map((set) => correlationBlock(plan, set, active));
    const signed = signedSds(plan, sets, blocks);
    const axes = active.map((row) => {
      const { source, low, high } = plan.parameters[row];
      const { role } = plan.model.parameters[source];
      const limit = role === 'correlation' ? CORRELATION_LIMIT : Infinity;
      const parameter = { ...plan.parameters[row], low: Math.max(low, -limit), high: Math.min(high, limit) };
      return createAxis(parameter, role, start[row], structure.even.has(source) || signed.has(row));
    });
    this.blocks = blocks.flatMap((block) => {
      if (!block) {
        return [];
      }
      const rows = block.rows.map((row) => active.indexOf(row));
      for (const [at, axis] of angleAxes(block, start).entries()) {
        axes[rows[at]] = axis;
      }
      return { rows, sds: block.sds.map((row) => (signed.has(row) ? active.indexOf(row) : -1)) };
    });
    this.active = active;
    this.axes = axes;
    this.base = start.slice();
  }

  start(): Float64Array {
    return Float64Array.from(this.axes, ({ start }) => start);
  }

  values(point: Float64Array): Float64Array {
    const { active, axes } = this;
    const values = this.base.slice();
    for (let k = 0; k < axes.length; k++) {
      values[active[k]] = axes[k].value(point[k]);
    }
    for (const block of this.blocks) {
      for (const [at, value] of this.correlations(block, point).entries()) {
        values[active[block.rows[at]]] = value;
      }
    }
    return values;
  }

  /** The values' derivatives by the coordinates listed in `moving`. */
  jacobian(point: Float64Array, moving: readonly number[]): JacobianEntry[] {
    const jacobian: JacobianEntry[] = [];
    for (const [entry, k] of moving.entries()) {
      const block = this.blocks.find(({ rows }) => rows.includes(k));
      if (!block) {
        jacobian.push({ row: this.active[k], entry, slope: this.axes[k].slope(point[k]) });
        continue;
      }
      const [above, below] = [1, -1].map((side) =>
        this.correlations(block, point.with(k, point[k] + side * ANGLE_STEP)),
      );
      for (const [at, position] of block.rows.entries()) {
        jacobian.push({ row: this.active[position], entry, slope: (above[at] - below[at]) / (2 * ANGLE_STEP) });
      }
    }
    return jacobian;
  }

  private correlations({ rows, sds }: CorrelationBlock, point: Float64Array): number[] {
    return correlationsOf(
      rows.map((k) => ANGLE * point[k]),
      sds.map((k) => (k >= 0 && point[k] < 0 ? -1 : 1)),
    );
  }
}

/**
 * The SDs that can pass through zero. For an uncorrelated effect that changes nothing. In a block it turns the signs of
 * the effect's correlations, without which a search could stop at an SD of zero with a correlation of the wrong sign.
 */
function signedSds(
  plan: MethodPlan,
  sets: readonly number[][],
  blocks: readonly (CorrelationBlock | undefined)[],
): Set<number> {
  const sds = plan.model.effects.map(({ sd }) => parameterAt(plan, sd));
  const canTurn = (row: number, source: number): boolean =>
    sds.every((sd, effect) => {
      const set = sets.findIndex((members) => members.includes(effect));
      const isPlain = row === source && plan.parameters[row].high === Infinity && plan.parameters[row].low === 0;
      return sd !== source || set < 0 || (blocks[set] !== undefined && isPlain);
    });
  return new Set(
    plan.parameters.flatMap(({ source }, row) => (sds.includes(source) && canTurn(row, source) ? [row] : [])),
  );
}
