import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { PlannedParameter } from '../../../estimate/nonlinear/plan.ts';
import type { Files } from '../../../formats/files.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import type { Model, PopulationParameter } from '../../../model/ir/model.ts';
import { type Scale, scaleRange } from '../../../numerics/scale.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import { readEstimates } from '../../estimates/index.ts';
import type { WrittenMethod } from '../../schema/method.ts';
import { type Names, namesAt } from '../simulation/written.ts';

/** All that an analysis says of single parameters, by their names. */
export interface Statements {
  readonly initial: Names<number>;
  readonly fixed: Names<number>;
  readonly bounds: Names<readonly number[]>;
  readonly scales: Names<'identity' | 'log' | 'logit'>;
}

const FROM_KEYS = ['from', 'terms', 'analysis', 'names'];

export function readStatements(written: WrittenMethod, site: Site, files: Files): Statements {
  return {
    initial: namesAt(written.initial, site.at('initial')),
    fixed: readFixed(written.fixed, site.at('fixed'), files),
    bounds: namesAt(written.bounds, site.at('bounds')),
    scales: namesAt(written.scales, site.at('scales')),
  };
}

export function namesStated(statements: Statements): string[] {
  return Object.values(statements).flatMap((names: Names<unknown>) => [...names.keys()]);
}

function readFixed(written: WrittenMethod['fixed'], site: Site, files: Files): Names<number> {
  const fixed = new Map(
    [...namesAt(written as Record<string, number>, site)].filter(([name]) => !FROM_KEYS.includes(name)),
  );
  if (written?.from === undefined) {
    refuseKeys<Record<string, unknown>>(written ?? {}, site, FROM_KEYS, "needs 'from', the result to take values from");
    return fixed;
  }
  const terms = written.terms ?? Object.keys(written.names ?? {});
  if (terms.length === 0) {
    site.fail('say which parameters to take from the result, as in terms: [ka_pop, V_pop]');
  }
  const { values } = readEstimates(written.from, written, site, files);
  for (const [position, name] of terms.entries()) {
    const at: Site = written.terms ? site.at('terms', position) : site.at('names', name);
    const value = values.get(name);
    if (value === undefined) {
      at.fail(`the result has no estimate of '${name}'${suggest(name, values.keys())}`);
    }
    if (fixed.has(name)) {
      at.fail(`'${name}' is fixed twice`);
    }
    fixed.set(name, { value, site: at });
  }
  return fixed;
}

/** The index of a parameter that the user named. */
export function parameterNamed(
  { parameters, covariates, regressors, inputs }: Model,
  name: string,
  fail: (reason: string) => never,
): number {
  const index = parameters.findIndex((parameter) => parameter.name === name);
  if (index >= 0) {
    return index;
  }
  const has = (list: readonly { name: string }[]): boolean => list.some((named) => named.name === name);
  const kind = has(covariates)
    ? 'a covariate'
    : has(regressors)
      ? 'a regressor'
      : has(inputs) && 'an individual parameter';
  const advice = suggest(name, parameters);
  return fail(
    kind
      ? `'${name}' is ${kind}, not a population parameter${advice}`
      : `the model has no parameter '${name}'${advice}`,
  );
}

/**
 * What the analysis says of a parameter comes first, then its simulated value, and then what the model says. Another
 * model's simulated values never replace a model's own, since its THETA1 may be something else.
 */
export function planParameters(
  model: Model,
  statements: Statements,
  shape: TrialShape,
  ownModel: boolean,
): PlannedParameter[] {
  for (const names of Object.values(statements) as Names<unknown>[]) {
    for (const [name, { site }] of names) {
      parameterNamed(model, name, (reason) => site.failAtKey(reason));
    }
  }
  return model.parameters.map((parameter, source) => {
    const { name } = parameter;
    const { scale, low, high, admits } = rangeOf(parameter, statements);
    const [initial, fixed] = [statements.initial.get(name), statements.fixed.get(name)];
    if (fixed && initial && initial.value !== fixed.value) {
      initial.site.failAtKey(`'${name}' is fixed, so it has no starting value`);
    }
    const given = fixed ?? initial;
    if (given && !admits(given.value)) {
      given.site.fail(`'${name}' must be ${rangeInWords(low, high)}, not ${given.value}`);
    }
    const simulated = Object.hasOwn(shape.parameters, name) ? shape.parameters[name] : Number.NaN;
    const stated = parameter.value ?? Number.NaN;
    const usual = admits(simulated) && (ownModel || parameter.value === undefined) ? simulated : stated;
    if (!parameter.fixed || fixed) {
      const value = given?.value ?? (admits(usual) ? usual : Number.NaN);
      return { name, source, scale, low, high, initial: value, fixed: Boolean(fixed) };
    }
    if (initial && initial.value !== usual) {
      initial.site.failAtKey(`the model fixes '${name}', so it has no starting value; 'fixed' gives it another value`);
    }
    statements.bounds.get(name)?.site.failAtKey(`the model fixes '${name}', so it has no bounds`);
    return { name, source, scale, low, high, initial: usual, fixed: true };
  });
}

function rangeInWords(low: number, high: number): string {
  if (low === -Infinity) {
    return high === Infinity ? 'a finite number' : `below ${high}`;
  }
  return high === Infinity ? `above ${low}` : `between ${low} and ${high}`;
}

function rangeOf(
  { name, role, scale: natural, bounds: limits, fixed }: PopulationParameter,
  { bounds, scales }: Statements,
): Pick<PlannedParameter, 'scale' | 'low' | 'high'> & { admits(value: number): boolean } {
  // An estimate can reach the model's own bounds, which on any other scale would be infinitely far.
  const own: Scale = limits && role === 'direct' ? { kind: 'identity' } : natural;
  const kind = scales.get(name)?.value;
  const scale: Scale =
    kind === undefined || kind === own.kind ? own : kind === 'logit' ? { kind, min: 0, max: 1 } : { kind };
  const [[ownLow, ownHigh], [scaleLow, scaleHigh]] = [scaleRange(own), scaleRange(scale)];
  const [least, most] = [Math.max(ownLow, scaleLow), Math.min(ownHigh, scaleHigh)];
  if (!(least < most)) {
    scales.get(name)?.site.fail(`'${name}' is ${rangeInWords(ownLow, ownHigh)}, so it has no ${kind}`);
  }
  const stated = bounds.get(name);
  const [from, to] = stated?.value ?? ((!fixed && limits) || [least, most]);
  if (!(from < to)) {
    stated?.site.fail(`the lower bound of '${name}' must be below its upper one`);
  }
  const [low, high] = [Math.max(from, least), Math.min(to, most)];
  if (!(low < high)) {
    stated?.site.fail(`'${name}' is ${rangeInWords(least, most)}, which leaves nothing within these bounds`);
  }
  // An SD may be 0, and a probability 1, but a typical value is never at the end of its scale.
  const isOpen = role === 'typical' || role === 'direct' || role === 'coefficient';
  const admits = (value: number): boolean =>
    Number.isFinite(value) && value >= low && value <= high && !(isOpen && (value === least || value === most));
  return { scale, low, high, admits };
}
