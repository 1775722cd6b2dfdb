import { InputError } from '../../../errors/input-error.ts';
import type { Site } from '../../../errors/site.ts';
import { nearest } from '../../../errors/suggest.ts';
import type { Files } from '../../../formats/files.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import { leavesOf } from '../../../model/ir/dependence.ts';
import type { Model, PopulationParameter } from '../../../model/ir/model.ts';
import { applyOverrides, compileEffectFactor, parameterRange } from '../../../sim/parameters.ts';
import type { GroupPlan, Override, ParameterPlan } from '../../../sim/plan.ts';
import { isValidBlock } from '../../../sim/variance-blocks.ts';
import { readEstimates } from '../../estimates/index.ts';
import { parameterIndex, smallestSubset } from './parameter-names.ts';
import { planUncertainty } from './uncertainty.ts';
import { type FullGroup, inGroup, type Written } from './written.ts';

/** A value that was printed to three digits may be this far, relatively, beyond a bound that the estimate kept. */
const PRINTED_ROUNDING = 5e-3;

export function planParameters(written: Written<'parameters'>, site: Site, model: Model, files: Files): ParameterPlan {
  const { from, names, source = 'population' } = written;
  if (from === undefined) {
    refuseKeys(written, site, ['analysis', 'names'], "says how to read 'from', which is not given");
  }
  for (const [name, , at] of site.at('names').entries(names)) {
    parameterIndex(model, name, at);
  }
  const estimates = from === undefined ? undefined : readEstimates(from, written, site, files);
  if (estimates?.values.has('THETA1') && !model.parameters.some(({ name }) => estimates.values.has(name))) {
    site
      .at('from')
      .fail(
        'NONMEM\'s estimates have no names: give them, as in names: {Cl_pop: THETA1, omega_Cl: "sqrt(OMEGA(1,1))"}',
      );
  }
  const given = planOverrides(written, site, model);
  const isGiven = new Set(given.map(({ index }) => index));
  const values = Float64Array.from(model.parameters, (parameter, index) => {
    const { name, value: own = Number.NaN, fixed } = parameter;
    if (!estimates || isGiven.has(index)) {
      return own;
    }
    const value = estimates.values.get(name);
    // A starting value must not stand in for an estimate unnoticed.
    if (value === undefined && !Number.isNaN(own) && !fixed && !names) {
      site
        .at('from')
        .fail(`this has no estimate of '${name}': give it a value under 'values', or say under 'names' what to take`);
    }
    return value === undefined ? own : withinRange(parameter, value, site.at('from'));
  });
  applyOverrides(values, given);
  const randomEffects = source.startsWith('population');
  const uncertainty = planUncertainty(written, site, { model, values, estimates, isGiven, randomEffects, files });
  return { values: Array.from(values), randomEffects, uncertainty };
}

function withinRange(parameter: PopulationParameter, value: number, site: Site): number {
  const [low, high] = parameterRange(parameter);
  const nearest = Math.min(Math.max(value, low), high);
  const taken = parameter.bounds && Math.abs(nearest - value) <= PRINTED_ROUNDING * Math.abs(value) ? nearest : value;
  checkRange(parameter, taken, site);
  return taken;
}

/** The `values` of a `parameters` element. A variance of 0 takes its covariances with it. */
export function planOverrides(
  written: { readonly values?: Readonly<Record<string, number>> } | undefined,
  site: Site,
  model: Model,
): Override[] {
  const stated = site
    .at('values')
    .entries(written?.values)
    .map(([name, value, at]) => {
      const index = parameterIndex(model, name, at);
      checkRange(model.parameters[index], value, at);
      return { index, value };
    });
  const statedValue = (parameter: number): number | undefined => stated.find(({ index }) => index === parameter)?.value;
  const removed = model.varianceBlocks.flatMap(({ parameters }) =>
    parameters.flatMap((row, i) =>
      row.filter((_, j) => statedValue(row[i]) === 0 || statedValue(parameters[j][j]) === 0),
    ),
  );
  return [...stated, ...removed.flatMap((index) => (statedValue(index) === undefined ? { index, value: 0 } : []))];
}

const ROLES: Record<PopulationParameter['role'], string> = {
  typical: 'a typical value',
  coefficient: 'a coefficient',
  sd: 'a standard deviation',
  variance: 'a variance',
  covariance: 'a covariance',
  correlation: 'a correlation',
  error: 'an error parameter',
  probability: 'a probability',
  direct: 'a parameter',
};

function checkRange(parameter: PopulationParameter, value: number, site: Site): void {
  const { name, role, bounds } = parameter;
  const [low, high] = parameterRange(parameter);
  if (value >= low && value <= high) {
    return;
  }
  if (bounds && role === 'direct') {
    site.fail(
      `'${name}' is ${value}, but the model gives it ${value < low ? `the lower bound ${low}` : `the upper bound ${high}`}`,
    );
  }
  const range = high === Infinity ? 'that cannot be negative' : `from ${low} to ${high}`;
  site.fail(`'${name}' is ${value}, but it is ${ROLES[role]} ${range}`);
}

/** Checks that a group has a value for every parameter, and that its random effects can have their correlations. */
export function checkGroupParameters(
  model: Model,
  parameters: ParameterPlan,
  group: GroupPlan,
  written: FullGroup,
  top: Site,
): void {
  const values = applyOverrides(Float64Array.from(parameters.values), group.parameters);
  const site: Site = written.own.parameters ? written.site.at('parameters', 'values') : top.at('parameters', 'values');
  const where = written.own.parameters || group.periods[0].regimen !== undefined ? inGroup(written, top) : '';
  for (const period of group.periods) {
    const inPeriod = applyOverrides(values.slice(), period.parameters);
    const missing = model.parameters.filter((_, index) => Number.isNaN(inPeriod[index]));
    if (missing.length > 0 && model.responses) {
      // Any name that a response reads becomes a parameter, so a slip for a covariate first shows here.
      const [{ name, place }] = missing;
      const meant = nearest(name, written.covariates.keys());
      const advice = meant ? `; did you mean '${meant}'?` : ": give it one under 'parameters.values' or 'covariates'";
      throw new InputError(`no value for '${name}'${where}${advice}`, place);
    }
    if (missing.length > 0) {
      const other = missing.some(({ role, bounds }) => role === 'direct' && !bounds)
        ? ", or under 'covariates' or 'regressors'"
        : '';
      const list = missing.map(({ name }) => `'${name}'`).join(', ');
      site.fail(
        `no value for ${list}${where}: give ${missing.length > 1 ? 'each' : 'it'} one under 'parameters.values'${other}`,
      );
    }
    const invalid = model.varianceBlocks.find((block) => !isValidBlock(block, inPeriod));
    if (invalid) {
      const listed = invalid.parameters.flat().map((index) => `${model.parameters[index].name} = ${inPeriod[index]}`);
      site.fail(
        `the matrix of ${listed.join(', ')} is not positive semi-definite${where}: a covariance is too large for its variances`,
      );
    }
  }
  if (model.correlations.length === 0) {
    return;
  }
  const isPossible = (correlations: Model['correlations']): boolean =>
    compileEffectFactor({ ...model, correlations })(values, new Float64Array(model.effects.length ** 2));
  if (isPossible(model.correlations)) {
    return;
  }
  const among = (effects: readonly number[]): Model['correlations'] =>
    model.correlations.filter((correlation) => correlation.effects.every((effect) => effects.includes(effect)));
  const effects = smallestSubset([...model.effects.keys()], (subset) => !isPossible(among(subset)));
  const given = leavesOf(
    model.graph,
    among(effects).map(({ value }) => value),
  ).map(({ index }) => model.parameters[index].name);
  site.fail(
    `${effects.map((effect) => model.effects[effect].name).join(', ')} cannot have these correlations together` +
      `${where}${given.length > 0 ? ` (${given.join(', ')})` : ''}: their matrix is not positive semi-definite`,
  );
}
