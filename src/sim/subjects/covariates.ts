import { namesIn } from '../../model/expression/expression.ts';
import { normalCdf, normalQuantile } from '../../numerics/distributions.ts';
import { branch, normalAt, permutation, type Stream, uniformAt } from '../../numerics/random.ts';
import { type Batch, candidateStream, failSubject, shown, traitsIn } from '../batch.ts';
import { pickCategory, probabilityFault } from '../categories.ts';
import type { CovariatePlan, Quantity, SubjectFile } from '../plan.ts';
import { compileQuantity } from '../quantity.ts';

/** Gives a quantity's value in each lane, from the covariates that have been drawn. */
type Lanes = () => Float64Array;

/** Writes one covariate of every lane. Going covariate by covariate keeps each loop free of calls. */
type Draw = (stream: Stream, into: Float64Array) => void;

/** What the draw of one covariate works with. */
interface Drawing {
  readonly batch: Batch;
  compile(quantity: Quantity): Lanes;
  rowOf(candidate: number): number;
  /** The reason follows the covariate's name. */
  fail(lane: number, reason: string): never;
}

/** Fills in one period's covariates, among the traits of every lane. */
export function createCovariateDraw(batch: Batch, period: number): () => void {
  const { plan, group, traits } = batch;
  const { covariates } = group.periods[period];
  const compile = (quantity: Quantity): Lanes => compileForLanes(batch, period, quantity);
  const rowOf = group.file ? createRowPicker(batch, group.file) : () => 0;
  const steps = covariates.map((covariate, step) => {
    const { trait, place } = covariate;
    const { name } = plan.traits[trait];
    const fail = (lane: number, reason: string): never => {
      const drawn = covariates.slice(0, step).map((earlier) => earlier.trait);
      return failSubject(batch, lane, { place, drawn, reason: `'${name}' ${reason}` });
    };
    const draw = createDraw(covariate, { batch, compile, rowOf, fail });
    return { draw, first: traitsIn(batch, 0, period) + trait, base: candidateStream(batch, 'covariate', name) };
  });
  const stride = traitsIn(batch, 1, 0);
  const values = new Float64Array(batch.capacity);
  return () => {
    for (const { draw, first, base } of steps) {
      draw(branch(base, batch.replicate), values);
      for (let lane = 0, { count } = batch; lane < count; lane++) {
        traits[first + lane * stride] = values[lane];
      }
    }
  };
}

function compileForLanes(batch: Batch, period: number, quantity: Quantity): Lanes {
  const { plan, traits } = batch;
  const values = new Float64Array(batch.capacity);
  if (typeof quantity === 'number') {
    values.fill(quantity);
    return () => values;
  }
  const variables = plan.traits.slice(0, plan.covariateCount);
  const evaluate = compileQuantity(quantity, variables);
  const names = namesIn(quantity).map(({ name }) => name);
  const read = variables.flatMap(({ name }, trait) => (names.includes(name) ? [trait] : []));
  const known = new Float64Array(variables.length);
  return () => {
    for (let lane = 0; lane < batch.count; lane++) {
      const at = traitsIn(batch, lane, period);
      for (let index = 0; index < read.length; index++) {
        known[read[index]] = traits[at + read[index]];
      }
      values[lane] = evaluate(known);
    }
    return values;
  };
}

function createDraw(covariate: CovariatePlan, drawing: Drawing): Draw {
  const { batch, compile, rowOf, fail } = drawing;
  const { candidates } = batch;
  switch (covariate.kind) {
    case 'file':
      return (_stream, into) => {
        for (let lane = 0; lane < batch.count; lane++) {
          into[lane] = covariate.values[rowOf(candidates[lane])];
        }
      };
    case 'value': {
      const evaluate = compile(covariate.value);
      return (_stream, into) => {
        const values = evaluate();
        for (let lane = 0; lane < batch.count; lane++) {
          if (!Number.isFinite(values[lane])) {
            fail(lane, `is ${values[lane]}`);
          }
          into[lane] = values[lane];
        }
      };
    }
    case 'uniform': {
      const [lowest, highest] = [covariate.min, covariate.max].map(compile);
      return (stream, into) => {
        const [min, max] = [lowest(), highest()];
        for (let lane = 0; lane < batch.count; lane++) {
          const width = max[lane] - min[lane];
          if (!(width >= 0)) {
            fail(lane, rangeFault(min[lane], max[lane]));
          }
          into[lane] = min[lane] + width * uniformAt(stream, candidates[lane], 0);
        }
      };
    }
    case 'categories':
      return createCategoryDraw(covariate.values, covariate.probabilities.map(compile), drawing);
    default:
      return createNormalDraw(
        covariate.kind === 'lognormal',
        [covariate.median, covariate.sd, covariate.min, covariate.max].map(compile),
        drawing,
      );
  }
}

function rangeFault(min: number, max: number): string {
  return `has no values from ${shown(min)} to ${shown(max)}`;
}

function createCategoryDraw(values: readonly number[], formulas: readonly Lanes[], { batch, fail }: Drawing): Draw {
  const probabilities = new Float64Array(values.length);
  return (stream, into) => {
    const columns = formulas.map((evaluate) => evaluate());
    for (let lane = 0; lane < batch.count; lane++) {
      for (let category = 0; category < values.length; category++) {
        probabilities[category] = columns[category][lane];
      }
      const fault = probabilityFault(probabilities, 0, values.length);
      if (fault) {
        fail(lane, fault);
      }
      into[lane] = values[pickCategory(probabilities, 0, values.length, uniformAt(stream, batch.candidates[lane], 0))];
    }
  };
}

function createNormalDraw(isLog: boolean, formulas: readonly Lanes[], { batch, fail }: Drawing): Draw {
  const { candidates } = batch;
  const toNormal = (x: number): number => (isLog ? Math.log(Math.max(x, 0)) : x);
  const fromNormal = (x: number): number => (isLog ? Math.exp(x) : x);
  return (stream, into) => {
    const [middles, spreads, lowest, highest] = formulas.map((evaluate) => evaluate());
    for (let lane = 0, { count } = batch; lane < count; lane++) {
      const mean = toNormal(middles[lane]);
      const sd = spreads[lane];
      if (!Number.isFinite(mean)) {
        fail(lane, `has a ${isLog ? 'median' : 'mean'} of ${shown(middles[lane])}`);
      }
      if (!(sd >= 0 && sd < Infinity)) {
        fail(lane, `has an sd of ${shown(sd)}`);
      }
      const min = lowest[lane];
      const max = highest[lane];
      const value = fromNormal(mean + sd * normalAt(stream, candidates[lane], 0));
      if (value >= min && value <= max) {
        into[lane] = value;
        continue;
      }
      // Keeping a draw that lands inside, and drawing the rest from the truncated law, gives exactly that law.
      const uniform = uniformAt(stream, candidates[lane], 1);
      const z = truncatedNormal((toNormal(min) - mean) / sd, (toNormal(max) - mean) / sd, uniform);
      if (!(Number.isFinite(z) && min <= max)) {
        fail(lane, rangeFault(min, max));
      }
      into[lane] = Math.min(Math.max(fromNormal(mean + sd * z), min), max);
    }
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
