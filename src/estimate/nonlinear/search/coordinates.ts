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
  covarianceBlock,
  pairScales,
  parameterAt,
} from './correlations.ts';

/** The step of the differences by which a block's correlations or covariances are differentiated. */
const BLOCK_STEP = 1e-5;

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

/** A block, with the coordinates of its angles and of its SDs or variances. They are −1 where there is none. */
interface PlacedBlock {
  readonly block: CorrelationBlock;
  readonly angles: readonly number[];
  readonly spreads: readonly number[];
  /** Those of `spreads` whose sign turns the effect's correlations. */
  readonly signs: readonly number[];
}

/** The map from a point of the search, with one coordinate for each `active` row, to the parameters' values. */
export class Coordinates {
  readonly active: readonly number[];
  readonly axes: readonly Axis[];
  private readonly base: Float64Array;
  readonly blocks: readonly PlacedBlock[];

  /** The rows that are not active keep their values in `start`. */
  constructor({ plan, structure }: JointDensity, start: Float64Array, active: readonly number[]) {
    const sets = correlatedSets(plan);
    const ofSets = sets.map((set) => correlationBlock(plan, set, active));
    const signed = signedSds(plan, sets, ofSets);
    const axes = active.map((row) => {
      const { source, low, high } = plan.parameters[row];
      const { role } = plan.model.parameters[source];
      const limit = role === 'correlation' ? CORRELATION_LIMIT : Infinity;
      const parameter = { ...plan.parameters[row], low: Math.max(low, -limit), high: Math.min(high, limit) };
      return createAxis(parameter, role, start[row], structure.even.has(source) || signed.has(row));
    });
    const ofVariances = plan.model.varianceBlocks.map((block) => covarianceBlock(plan, block, active, start));
    this.blocks = [...ofSets, ...ofVariances].flatMap((block) => {
      if (!block) {
        return [];
      }
      const [angles, spreads] = [block.rows, block.sds].map((rows) => rows.map((row) => active.indexOf(row)));
      for (const [at, axis] of angleAxes(block, start).entries()) {
        if (angles[at] >= 0) {
          axes[angles[at]] = axis;
        }
      }
      // The axis of a variance is the square of one that passes through zero.
      const turns = (row: number): boolean => (block.ofVariances ? isUnlimited(plan, row) : signed.has(row));
      return { block, angles, spreads, signs: spreads.map((k, at) => (turns(block.sds[at]) ? k : -1)) };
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
    for (const { block, angles, signs } of this.blocks) {
      const correlations = correlationsOf(
        angles.map((k) => (k < 0 ? 0 : ANGLE * point[k])),
        signs.map((k) => (k >= 0 && point[k] < 0 ? -1 : 1)),
      );
      for (const [at, scale] of pairScales(block, values).entries()) {
        if (angles[at] >= 0) {
          values[block.rows[at]] = scale * correlations[at];
        }
      }
    }
    return values;
  }

  /** The values' derivatives by the coordinates listed in `moving`. */
  jacobian(point: Float64Array, moving: readonly number[]): JacobianEntry[] {
    const jacobian: JacobianEntry[] = [];
    for (const [entry, k] of moving.entries()) {
      const placed = this.blocks.find(
        ({ block, angles, spreads }) => angles.includes(k) || (block.ofVariances && spreads.includes(k)),
      );
      if (!placed?.angles.includes(k)) {
        jacobian.push({ row: this.active[k], entry, slope: this.axes[k].slope(point[k]) });
      }
      if (!placed) {
        continue;
      }
      const [above, below] = [1, -1].map((side) => this.values(point.with(k, point[k] + side * BLOCK_STEP)));
      for (const row of placed.block.rows) {
        if (row >= 0 && above[row] !== below[row]) {
          jacobian.push({ row, entry, slope: (above[row] - below[row]) / (2 * BLOCK_STEP) });
        }
      }
    }
    return jacobian;
  }
}

function isUnlimited({ parameters }: MethodPlan, row: number): boolean {
  return parameters[row].low === 0 && parameters[row].high === Infinity;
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
      const isPlain = row === source && isUnlimited(plan, row);
      return sd !== source || set < 0 || (blocks[set] !== undefined && isPlain);
    });
  return new Set(
    plan.parameters.flatMap(({ source }, row) => (sds.includes(source) && canTurn(row, source) ? [row] : [])),
  );
}
