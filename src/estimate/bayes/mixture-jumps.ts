import { dot, logDeterminant, solveLower } from '../../numerics/dense.ts';
import type { Objective } from '../../numerics/minimize.ts';
import type { Random } from '../../numerics/random.ts';
import type { MarginalLikelihood } from '../nonlinear/likelihood/marginal.ts';
import type { PlannedParameter } from '../nonlinear/plan.ts';
import { approximate, type NormalApproximation } from './approximation.ts';
import type { BayesPlan } from './plan.ts';
import { Population } from './population.ts';

/**
 * The parts of a mixture prior can give the posterior modes that no trajectory crosses, and chains that all stayed in
 * one would agree with each other. For each such prior, these are the posteriors that its parts would give alone.
 */
export function partApproximations(
  plan: BayesPlan,
  parameters: readonly PlannedParameter[],
  { population, approximation }: { readonly population: Population; readonly approximation: NormalApproximation },
  likelihood: MarginalLikelihood,
): NormalApproximation[][] {
  const { rows } = population;
  const values = population.valuesAt(approximation.mode);
  return plan.priors.flatMap((parts = [], source) => {
    const found = (parts.length > 1 ? parts : []).flatMap((part) => {
      const alone = new Population({ ...plan, priors: plan.priors.with(source, [part]) }, parameters, rows, values);
      // A missing value gives way to the part's centre.
      const centred = values.map((value, row) => (parameters[row].source === source ? Number.NaN : value));
      const own = approximate(alone, likelihood, [values, centred]);
      return own ? inCoordinatesOf(population, alone, own) : [];
    });
    return found.length > 1 ? [found] : [];
  });
}

/** A part with a narrower range than the mixture's has other coordinates. */
function inCoordinatesOf(whole: Population, part: Population, own: NormalApproximation): NormalApproximation {
  const mode = whole.pointAt(part.valuesAt(own.mode));
  const slopes = mode.map((x, at) => part.coordinates[at].jacobian(own.mode[at]) / whole.coordinates[at].jacobian(x));
  return { mode, factor: own.factor.map((entry, at) => entry * slopes[Math.floor(at / mode.length)]) };
}

/**
 * A Metropolis-Hastings step that carries the population's coordinates from their place about one part's mode to the
 * same place, in SDs, about another's. The pair is as likely as its reverse, which undoes the move. True if it moved.
 */
export function jumpBetweenParts(
  parts: readonly NormalApproximation[],
  objective: Objective,
  point: Float64Array,
  random: Random,
): boolean {
  const first = Math.floor(random.uniform() * parts.length);
  const second = (first + 1 + Math.floor(random.uniform() * (parts.length - 1))) % parts.length;
  const [from, to] = [parts[first], parts[second]];
  const n = from.mode.length;
  const standardised = from.mode.map((centre, at) => point[at] - centre);
  solveLower(from.factor, n, standardised);
  const proposed = point.slice();
  proposed.set(to.mode.map((centre, at) => centre + dot(to.factor, standardised, at + 1, at * n)));
  const gradient = new Float64Array(point.length);
  const logJacobian = (logDeterminant(to.factor, n) - logDeterminant(from.factor, n)) / 2;
  const isAccepted =
    Math.log(random.uniform()) < objective(point, gradient) - objective(proposed, gradient) + logJacobian;
  if (isAccepted) {
    point.set(proposed);
  }
  return isAccepted;
}
