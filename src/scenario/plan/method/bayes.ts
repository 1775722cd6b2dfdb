import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { BayesPlan, JointPrior } from '../../../estimate/bayes/plan.ts';
import { densityOf, FAMILIES, type Prior } from '../../../estimate/bayes/priors.ts';
import type { PlannedParameter } from '../../../estimate/nonlinear/plan.ts';
import { requireCorrelations } from '../../../formats/estimates/covariance.ts';
import type { Files } from '../../../formats/files.ts';
import type { Model, PopulationParameter } from '../../../model/ir/model.ts';
import { cholesky } from '../../../numerics/dense.ts';
import { scaleRange, scaleSlope, toFree } from '../../../numerics/scale.ts';
import { readEstimates } from '../../estimates/index.ts';
import { BAYES_KEYS, type WrittenBayes, type WrittenPrior } from '../../schema/bayes.ts';
import type { WrittenMethod } from '../../schema/method.ts';
import { parameterNamed } from './parameters.ts';

interface Context {
  readonly model: Model;
  /** The model's own, in its order. */
  readonly parameters: readonly PlannedParameter[];
  readonly files: Files;
}

/** The keys that rest on a maximised likelihood that is free of Monte Carlo error. */
const NOT_FOR = {
  saem: ['averageOver', 'covariateSearch'],
  bayes: ['averageOver', 'covariateSearch', 'starts'],
} as const;

/** How far a normal log density falls over one SD. */
const VAGUE_FALL = 0.5;

export function refuseSamplingClashes(written: WrittenMethod, site: Site): void {
  const { method } = written;
  const unused = method === 'bayes' ? undefined : Object.keys(BAYES_KEYS).find((key) => key in written);
  if (unused) {
    site.at(unused).failAtKey(`'${unused}' is for method: bayes`);
  }
  const clash = (method === 'saem' || method === 'bayes') && NOT_FOR[method].find((key) => key in written);
  if (clash) {
    site.at(clash).failAtKey(`'${clash}' cannot go with method: ${method}; use focei, laplace or agq`);
  }
}

/** Names that a prior shows to be parameters, and so no columns of the data. */
export const namesWithPriors = ({ priors = {}, priorFrom }: WrittenBayes): string[] => [
  ...Object.keys(priors),
  ...(priorFrom?.terms ?? []),
];

function readPrior(
  { distribution: family, of, ...given }: WrittenPrior,
  site: Site,
  { name, role }: PopulationParameter,
): Prior {
  const { keys } = FAMILIES[family];
  const stray = Object.keys(given).find((key) => !keys.includes(key));
  if (stray) {
    site.at(stray).failAtKey(`a ${family} prior takes ${keys.join(' and ')}, not ${stray}`);
  }
  const settings = keys.map(
    (key) => (given as Record<string, number>)[key] ?? site.fail(`a ${family} prior needs '${key}'`),
  );
  if (family === 'uniform' && !(settings[0] < settings[1])) {
    site.at('max').fail("'max' must be above 'min'");
  }
  if (of && role !== 'sd' && role !== 'error') {
    site.at('of').failAtKey(`'of: variance' is for an SD, which '${name}' is not`);
  }
  return { family, settings, onSquare: of !== undefined };
}

/**
 * A prior with open tails is cut off at the ends of the range, if its centre is within or it is a normal one so wide as
 * to be nearly flat there. A uniform one must fit whole.
 */
function checkRange(prior: Prior, site: Site, { name, scale }: PopulationParameter, bounded: PlannedParameter): void {
  const [least, most] = scaleRange(scale);
  const { low, high, centre, log } = densityOf({ ...prior, onSquare: false });
  const isOutside = (value: number): boolean => value < least || value > most;
  const isNormal = prior.family === 'normal' || prior.family === 'halfNormal';
  const isVague = isNormal && [least, most].every((end) => log(centre) - log(end) < VAGUE_FALL);
  if (prior.family === 'uniform' ? isOutside(low) || isOutside(high) : isOutside(centre) && !isVague) {
    const range = most === Infinity ? `above ${least}` : `between ${least} and ${most}`;
    site.fail(`this prior lies outside the range of '${name}', which is ${range}`);
  }
  const support = densityOf(prior);
  if (!(Math.max(support.low, bounded.low) < Math.min(support.high, bounded.high))) {
    site.fail(`this prior lies outside the range of '${name}', which is from ${bounded.low} to ${bounded.high}`);
  }
}

function planJointPrior(
  written: NonNullable<WrittenBayes['priorFrom']>,
  site: Site,
  taken: readonly (Prior | undefined)[],
  context: Context,
): JointPrior {
  const { model, parameters, files } = context;
  const { values, covariance } = readEstimates(written.file, written, site, files);
  const known = covariance?.names ?? [];
  const open = parameters.filter(({ fixed, source }) => !fixed && !taken[source]).map(({ name }) => name);
  const terms = written.terms ?? open.filter((name) => known.includes(name));
  if (terms.length === 0) {
    site.fail('this result has no standard error for any parameter that lacks a prior');
  }
  const members = terms.map((name, position) => {
    const at: Site = site.at('terms', position);
    const source = parameterNamed(model, name, (reason) => at.fail(reason));
    if (!open.includes(name) || terms.indexOf(name) < position) {
      at.fail(`'${name}' ${parameters[source].fixed ? 'is fixed' : 'has a prior already'}`);
    }
    if (!known.includes(name)) {
      at.fail(`the result has no standard error for '${name}'${values.has(name) ? '' : suggest(name, known)}`);
    }
    const [{ scale }, value] = [parameters[source], values.get(name) as number];
    if (!Number.isFinite(toFree(scale, value))) {
      at.fail(`the result's ${value} is outside the range of '${name}'`);
    }
    return { source, row: known.indexOf(name), mean: toFree(scale, value), slope: scaleSlope(scale, value) };
  });
  if (covariance) {
    requireCorrelations(
      covariance,
      members.map(({ row }) => row),
      site.at('file'),
    );
  }
  const entries = members.flatMap((a) =>
    members.map(
      (b) => ((written.inflate ?? 1) * (covariance?.matrix[a.row * known.length + b.row] ?? 0)) / (a.slope * b.slope),
    ),
  );
  if (!cholesky(Float64Array.from(entries), members.length)) {
    site.fail('the covariance of these terms is not positive definite');
  }
  return {
    sources: members.map(({ source }) => source),
    mean: Float64Array.from(members, ({ mean }) => mean),
    covariance: Float64Array.from(entries),
  };
}

export function planBayes(written: WrittenMethod, site: Site, context: Context): BayesPlan {
  const { model, parameters } = context;
  const priors: (Prior | undefined)[] = parameters.map(() => undefined);
  for (const [name, stated, at] of site.at('priors').entries(written.priors)) {
    const source = parameterNamed(model, name, (reason) => at.failAtKey(reason));
    if (parameters[source].fixed) {
      at.failAtKey(`'${name}' is fixed, so it has no prior`);
    }
    const prior = readPrior(stated, at, model.parameters[source]);
    checkRange(prior, at, model.parameters[source], parameters[source]);
    const { low, high } = densityOf(prior);
    const { initial } = parameters[source];
    if (Object.hasOwn(written.initial ?? {}, name) && (initial < low || initial > high)) {
      site.at('initial', name).fail(`the prior of '${name}' rules out this value: it runs from ${low} to ${high}`);
    }
    priors[source] = prior;
  }
  const joint = written.priorFrom && planJointPrior(written.priorFrom, site.at('priorFrom'), priors, context);
  const estimated = parameters.filter(({ fixed }) => !fixed);
  if (estimated.length === 0) {
    site.at('fixed').failAtKey('every parameter is fixed, so there is no posterior to draw from');
  }
  const lacking = estimated.filter(({ source }) => !priors[source] && !joint?.sources.includes(source));
  if (lacking.length > 0) {
    const names = lacking.map(({ name }) => `'${name}'`).join(', ');
    site
      .at('priors')
      .fail(`there is no prior for ${names}; every estimated parameter needs one, or a value under 'fixed'`);
  }
  const { chains = 4, draws = 1000, warmup = 1000 } = written;
  return { priors, joint, chains, draws, warmup };
}
