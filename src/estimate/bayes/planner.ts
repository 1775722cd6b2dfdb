import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { planMixture } from '../../keys/mixture.ts';
import type { PopulationParameter } from '../../model/ir/model.ts';
import { cholesky } from '../../numerics/dense.ts';
import { scaleRange, scaleSlope, toFree } from '../../numerics/scale.ts';
import type { EstimatorContext } from '../estimators/estimator.ts';
import type { PlannedParameter } from '../nonlinear/plan.ts';
import type { WrittenBayes, WrittenPrior } from './keys.ts';
import type { BayesPlan, JointPrior } from './plan.ts';
import { densityOf, FAMILIES, type Mixture, mixtureDensity, type Prior } from './priors.ts';

/** How far a normal log density falls over one SD. */
const VAGUE_FALL = 0.5;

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
  const { low, high, centre, logDensity } = densityOf({ ...prior, onSquare: false });
  const isOutside = (value: number): boolean => value < least || value > most;
  const isNormal = prior.family === 'normal' || prior.family === 'halfNormal';
  const isVague = isNormal && [least, most].every((end) => logDensity(centre) - logDensity(end) < VAGUE_FALL);
  if (prior.family === 'uniform' ? isOutside(low) || isOutside(high) : isOutside(centre) && !isVague) {
    const range = most === Infinity ? `above ${least}` : `between ${least} and ${most}`;
    site.fail(`this prior lies outside the range of '${name}', which is ${range}`);
  }
  const support = densityOf(prior);
  if (!(Math.max(support.low, bounded.low) < Math.min(support.high, bounded.high))) {
    site.fail(`this prior lies outside the range of '${name}', which is from ${bounded.low} to ${bounded.high}`);
  }
}

/** A trajectory that ran into values without a density would diverge. */
function refuseGap(mixture: Mixture, site: Site): void {
  const [first, ...others] = mixture.map(densityOf).sort((a, b) => a.low - b.low);
  let reach = first.high;
  for (const { low, high } of others) {
    if (low > reach) {
      site.fail(
        `these parts leave out the values between ${reach} and ${low}, which the sampler cannot cross; add a part that covers them`,
      );
    }
    reach = Math.max(reach, high);
  }
}

function planJointPrior(
  written: NonNullable<WrittenBayes['priorFrom']>,
  site: Site,
  taken: BayesPlan['priors'],
  context: EstimatorContext,
): JointPrior {
  const { parameters } = context;
  const { values, covariance, requireCorrelations } = context.readEarlierFit(written, site);
  const known = covariance?.names ?? [];
  const open = parameters.filter(({ fixed, source }) => !fixed && !taken[source]).map(({ name }) => name);
  const terms = written.terms ?? open.filter((name) => known.includes(name));
  if (terms.length === 0) {
    site.fail('this result has no standard error for any parameter that lacks a prior');
  }
  const members = terms.map((name, position) => {
    const at: Site = site.at('terms', position);
    const source = context.parameterNamed(name, (reason) => at.fail(reason));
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
  requireCorrelations(members.map(({ row }) => row));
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

export function planBayes(written: WrittenBayes, site: Site, context: EstimatorContext): BayesPlan {
  const { model, parameters } = context;
  if (model.penalty !== undefined) {
    site.at('method').fail("method: bayes takes its priors from 'priors', so the model cannot have a prior of its own");
  }
  const priors: (Mixture | undefined)[] = parameters.map(() => undefined);
  for (const [name, stated, at] of site.at('priors').entries(written.priors)) {
    const source = context.parameterNamed(name, (reason) => at.failAtKey(reason));
    if (parameters[source].fixed) {
      at.failAtKey(`'${name}' is fixed, so it has no prior`);
    }
    const prior = planMixture<WrittenPrior, Prior>(stated, at, (writtenPart, partSite) => {
      const part = readPrior(writtenPart, partSite, model.parameters[source]);
      checkRange(part, partSite, model.parameters[source], parameters[source]);
      return part;
    });
    refuseGap(prior, at);
    const { low, high } = mixtureDensity(prior);
    const { initial } = parameters[source];
    if (context.hasInitial(name) && (initial < low || initial > high)) {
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
