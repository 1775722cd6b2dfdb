import { InputError } from '../errors/input-error.ts';
import { compileNodes } from '../model/ir/emit.ts';
import type { Model, PopulationParameter } from '../model/ir/model.ts';
import { choleskySemidefinite } from '../numerics/dense.ts';
import { branch, normalAt, streamAt, uniformAt } from '../numerics/random.ts';
import { fromFree, scaleRange, toFree } from '../numerics/scale.ts';
import type { Override, SimulationPlan, Uncertainty } from './plan.ts';
import { convertCovariances, isValidBlock } from './variance-blocks.ts';

const MOST_REDRAWS = 1000;

export interface ParameterDraw {
  readonly values: Float64Array;
  /** The impossible draws that came before it. */
  readonly redraws: number;
}

export function applyOverrides(values: Float64Array, overrides: readonly Override[]): Float64Array {
  for (const { index, value } of overrides) {
    values[index] = value;
  }
  return values;
}

/** The values that a parameter can take. Its bounds are those of its estimate, so they do not hold a fixed one. */
export function parameterRange({ scale, bounds, fixed }: PopulationParameter): readonly [low: number, high: number] {
  const [low, high] = scaleRange(scale);
  return bounds && !fixed ? [Math.max(low, bounds[0]), Math.min(high, bounds[1])] : [low, high];
}

/**
 * Compiles a function that writes, for given population parameters, the L of which L L' is the covariance of the random
 * effects. It gives false if their correlations are impossible together.
 */
export function compileEffectFactor(model: Model): (parameters: Float64Array, factor: Float64Array) => boolean {
  const { effects, correlations } = model;
  const n = effects.length;
  const evaluate = compileNodes(model.graph, [
    ...effects.map(({ sd }) => sd),
    ...correlations.map(({ value }) => value),
  ]);
  const spreads = new Float64Array(n + correlations.length);
  return (parameters, factor) => {
    evaluate(parameters, spreads);
    factor.fill(0);
    for (let effect = 0; effect < n; effect++) {
      factor[effect * n + effect] = 1;
    }
    for (const [index, { effects: pair }] of correlations.entries()) {
      factor[Math.max(...pair) * n + Math.min(...pair)] = spreads[n + index];
    }
    // Factoring the correlations, not the covariances, lets an SD be 0.
    if (choleskySemidefinite(factor, n) < 0) {
      return false;
    }
    for (let cell = 0; cell < n * n; cell++) {
      factor[cell] *= spreads[Math.floor(cell / n)];
    }
    return true;
  };
}

/** The population parameters of each replicate. The array is reused. */
export function createParameterDraw(plan: SimulationPlan, seed: number): (replicate: number) => ParameterDraw {
  const { uncertainty } = plan.parameters;
  const values = Float64Array.from(plan.parameters.values);
  if (!uncertainty) {
    return () => ({ values, redraws: 0 });
  }
  const draw = createAttempt(plan, uncertainty, seed);
  const isPossible = createPossibleTest(plan, uncertainty);
  return (replicate) => {
    for (let redraws = 0; redraws < MOST_REDRAWS; redraws++) {
      draw(replicate, redraws, values);
      if (isPossible(values)) {
        return { values, redraws };
      }
    }
    throw new InputError(
      `${MOST_REDRAWS} draws of the parameters in a row were impossible: out of range, or with correlations that ` +
        'cannot hold together',
      uncertainty.place,
    );
  };
}

type Attempt = (replicate: number, attempt: number, values: Float64Array) => void;

function createAttempt(plan: SimulationPlan, uncertainty: Uncertainty, seed: number): Attempt {
  const { parameters } = uncertainty;
  if (uncertainty.kind === 'rows') {
    const stream = streamAt(seed, 'posterior row');
    const { columns } = uncertainty;
    return (replicate, attempt, values) => {
      const row = Math.floor(uniformAt(branch(stream, replicate), 0, attempt) * columns[0].length);
      for (const [position, parameter] of parameters.entries()) {
        values[parameter] = columns[position][row];
      }
    };
  }
  const { scales, partials, factor } = uncertainty;
  const n = parameters.length;
  const streams = parameters.map((parameter) => streamAt(seed, 'parameter', plan.model.parameters[parameter].name));
  const given = Float64Array.from(plan.parameters.values);
  convertCovariances(plan.model, partials, given, 'partial');
  const centres = parameters.map((parameter, i) => toFree(scales[i], given[parameter]));
  const z = new Float64Array(n);
  return (replicate, attempt, values) => {
    for (let i = 0; i < n; i++) {
      z[i] = normalAt(branch(streams[i], replicate), 0, attempt);
    }
    for (let i = 0; i < n; i++) {
      let free = centres[i];
      for (let j = 0; j < n; j++) {
        free += factor[i * n + j] * z[j];
      }
      values[parameters[i]] = fromFree(scales[i], free);
    }
    convertCovariances(plan.model, partials, values, 'covariance');
  };
}

function createPossibleTest(plan: SimulationPlan, { parameters }: Uncertainty): (values: Float64Array) => boolean {
  const { model } = plan;
  const ranges = parameters.map((parameter) => parameterRange(model.parameters[parameter]));
  const inRange = (values: Float64Array): boolean =>
    parameters.every((parameter, i) => values[parameter] >= ranges[i][0] && values[parameter] <= ranges[i][1]);
  const hasCorrelations = model.correlations.length > 0 && plan.parameters.randomEffects;
  const errorBlocks = model.varianceBlocks.filter((block) => block.of === 'errors' && block.parameters.length > 1);
  if (!hasCorrelations && errorBlocks.length === 0) {
    return inRange;
  }
  const writeFactor = hasCorrelations ? compileEffectFactor(model) : () => true;
  const factor = new Float64Array(model.effects.length ** 2);
  const isValid = (values: Float64Array): boolean =>
    writeFactor(values, factor) && errorBlocks.every((block) => isValidBlock(block, values));
  return (values) =>
    inRange(values) && plan.groups.every((group) => isValid(applyOverrides(values.slice(), group.parameters)));
}

/** The parameters whose value is not the same in every group and period. */
export function differingParameters({ model, parameters, groups }: SimulationPlan): string[] {
  const settings = groups.flatMap((group) =>
    group.periods.map((period) =>
      applyOverrides(Float64Array.from(parameters.values), [...group.parameters, ...period.parameters]),
    ),
  );
  return model.parameters.flatMap(({ name }, index) =>
    new Set(settings.map((values) => values[index])).size > 1 ? name : [],
  );
}

/**
 * Names a draw's values. A parameter that all the groups set alike has their value; one that they set differently has
 * the value given for the trial, if any.
 */
export function createParameterReport(plan: SimulationPlan): (values: ArrayLike<number>) => Record<string, number> {
  const shared = plan.groups[0].parameters.filter(({ index, value }) =>
    plan.groups.every(({ parameters }) => parameters.some((other) => other.index === index && other.value === value)),
  );
  const given = applyOverrides(Float64Array.from(plan.parameters.values), shared);
  const names = plan.model.parameters.map(({ name }) => name);
  const asGiven = Object.fromEntries(
    names.flatMap((name, index) => (Number.isNaN(given[index]) ? [] : [[name, given[index]]])),
  );
  const drawn = plan.parameters.uncertainty?.parameters.filter(
    (parameter) => !shared.some(({ index }) => index === parameter),
  );
  if (!drawn) {
    return () => asGiven;
  }
  return (values) => {
    const named = { ...asGiven };
    for (const parameter of drawn) {
      named[names[parameter]] = values[parameter];
    }
    return named;
  };
}
