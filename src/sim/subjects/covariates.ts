import { normalCdf, normalQuantile } from '../../numerics/distributions.ts';
import { branch, normalAt, permutation, type Stream, uniformAt } from '../../numerics/random.ts';
import { type Batch, candidateStream, failSubject, shown, traitsIn } from '../batch.ts';
import { pickCategory, probabilityFault } from '../categories.ts';
import type { CovariatePlan, Quantity, SubjectFile } from '../plan.ts';
import { compileQuantity, type Formula } from '../quantity.ts';

/** Gives one subject's value, from the covariates before it. If there is no value, it gives the reason as text. */
type Draw = (known: Float64Array, stream: Stream, candidate: number) => number | string;

/** Fills in one period's covariates, among the traits of every lane. */
export function createCovariateDraw(batch: Batch, period: number): () => void {
  const { plan, group, traits, candidates } = batch;
  const variables = plan.traits.slice(0, plan.covariateCount);
  const compile = (quantity: Quantity): Formula => compileQuantity(quantity, variables);
  const rowOf = group.file ? createRowPicker(batch, group.file) : () => 0;
  const steps = group.periods[period].covariates.map((covariate) => ({
    covariate,
    draw: createDraw(covariate, compile, rowOf),
    base: candidateStream(batch, 'covariate', variables[covariate.trait].name),
  }));
  const known = new Float64Array(plan.covariateCount);
  return () => {
    const streams = steps.map(({ base }) => branch(base, batch.replicate));
    for (let lane = 0; lane < batch.count; lane++) {
      const at = traitsIn(batch, lane, period);
      for (let step = 0; step < steps.length; step++) {
        const { trait, place } = steps[step].covariate;
        const value = steps[step].draw(known, streams[step], candidates[lane]);
        if (typeof value === 'string') {
          const drawn = steps.slice(0, step).map(({ covariate }) => covariate.trait);
          failSubject(batch, lane, { place, drawn, reason: `'${variables[trait].name}' ${value}` });
        }
        known[trait] = traits[at + trait] = value;
      }
    }
  };
}

function createDraw(
  covariate: CovariatePlan,
  compile: (quantity: Quantity) => Formula,
  rowOf: (candidate: number) => number,
): Draw {
  switch (covariate.kind) {
    case 'file':
      return (_known, _stream, candidate) => covariate.values[rowOf(candidate)];
    case 'value': {
      const evaluate = compile(covariate.value);
      return (known) => {
        const value = evaluate(known);
        return Number.isFinite(value) ? value : `is ${value}`;
      };
    }
    case 'uniform': {
      const [lowest, highest] = [covariate.min, covariate.max].map(compile);
      return (known, stream, candidate) => {
        const min = lowest(known);
        const width = highest(known) - min;
        return width >= 0 ? min + width * uniformAt(stream, candidate, 0) : rangeFault(min, highest(known));
      };
    }
    case 'categories':
      return createCategoryDraw(covariate.values, covariate.probabilities.map(compile));
    default:
      return createNormalDraw(
        covariate.kind,
        [covariate.median, covariate.sd, covariate.min, covariate.max].map(compile),
      );
  }
}

function rangeFault(min: number, max: number): string {
  return `has no values from ${shown(min)} to ${shown(max)}`;
}

function createCategoryDraw(values: readonly number[], formulas: readonly Formula[]): Draw {
  const probabilities = new Float64Array(values.length);
  return (known, stream, candidate) => {
    for (let category = 0; category < values.length; category++) {
      probabilities[category] = formulas[category](known);
    }
    return (
      probabilityFault(probabilities, 0, values.length) ??
      values[pickCategory(probabilities, 0, values.length, uniformAt(stream, candidate, 0))]
    );
  };
}

function createNormalDraw(kind: 'normal' | 'lognormal', [middle, spread, lowest, highest]: readonly Formula[]): Draw {
  const toNormal = kind === 'normal' ? (x: number): number => x : (x: number): number => Math.log(Math.max(x, 0));
  const fromNormal = kind === 'normal' ? (x: number): number => x : Math.exp;
  return (known, stream, candidate) => {
    const mean = toNormal(middle(known));
    const sd = spread(known);
    if (!Number.isFinite(mean)) {
      return `has a ${kind === 'normal' ? 'mean' : 'median'} of ${shown(middle(known))}`;
    }
    if (!(sd >= 0 && sd < Infinity)) {
      return `has an sd of ${shown(sd)}`;
    }
    const min = lowest(known);
    const max = highest(known);
    const value = fromNormal(mean + sd * normalAt(stream, candidate, 0));
    if (value >= min && value <= max) {
      return value;
    }
    // Keeping a draw that lands inside, and drawing the rest from the truncated law, gives exactly that law.
    const z = truncatedNormal(
      (toNormal(min) - mean) / sd,
      (toNormal(max) - mean) / sd,
      uniformAt(stream, candidate, 1),
    );
    return Number.isFinite(z) && min <= max
      ? Math.min(Math.max(fromNormal(mean + sd * z), min), max)
      : rangeFault(min, max);
  };
}

/** Draws a truncated standard normal by inversion, in the lower tail, where probabilities keep their digits. */
function truncatedNormal(low: number, high: number, uniform: number): number {
  if (low > 0 && high > 0) {
    return -truncatedNormal(-high, -low, uniform);
  }
  const below = normalCdf(low);
  return normalQuantile(below + uniform * (normalCdf(high) - below));
}

/** The row of the subjects' file that a candidate is. */
function createRowPicker(batch: Batch, { rows, sampling }: SubjectFile): (candidate: number) => number {
  if (sampling === 'order') {
    return (candidate) => candidate;
  }
  const base = candidateStream(batch, 'row');
  let replicate = Number.NaN;
  let stream = base;
  let order: Int32Array | undefined;
  return (candidate) => {
    if (replicate !== batch.replicate) {
      replicate = batch.replicate;
      stream = branch(base, replicate);
      if (sampling === 'shuffle') {
        order = permutation(stream, rows);
      }
    }
    return order ? order[candidate] : Math.floor(uniformAt(stream, candidate, 0) * rows);
  };
}
