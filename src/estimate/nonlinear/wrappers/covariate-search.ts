import { chiSquareTail } from '../../../numerics/distributions.ts';
import type { Diagnostics } from '../../diagnostics.ts';
import type { Estimation, Estimator } from '../../estimators/estimator.ts';
import type { Estimates } from '../estimates.ts';
import type { CovariateSearchPlan } from '../plan.ts';

type Candidate = CovariateSearchPlan['candidates'][number];
type Step = NonNullable<Diagnostics['covariateSteps']>[number];

/**
 * Stepwise selection by likelihood ratios (Jonsson and Karlsson, 1998). A candidate that is out has its parameters held
 * at zero. Forward steps each take the most significant candidate in; backward steps then take the least significant out.
 */
export function withCovariateSearch(estimate: Estimator, plan: CovariateSearchPlan): Estimator {
  return (target, initial, context) =>
    selectStepwise(plan, initial, (chosen, start) => {
      const out = plan.candidates
        .filter((candidate) => !chosen.includes(candidate))
        .flatMap(({ parameters }) => parameters);
      const active = target.active.filter((row) => !out.includes(row));
      const held = start.map((value, row) => (out.includes(row) ? 0 : value));
      return estimate({ ...target, active }, held, context).estimates;
    });
}

function selectStepwise(
  { candidates, forward, backward }: CovariateSearchPlan,
  initial: Float64Array,
  fitWith: (chosen: readonly Candidate[], start: Float64Array) => Estimates,
): Estimation {
  let chosen = forward === undefined ? candidates : [];
  let estimates = fitWith(chosen, initial);
  const steps: Step[] = [];
  for (const [direction, level] of [
    ['forward', forward],
    ['backward', backward],
  ] as const) {
    const adding = direction === 'forward';
    while (level !== undefined && estimates.status !== 'failed') {
      const trials = (adding ? candidates.filter((candidate) => !chosen.includes(candidate)) : chosen).map(
        (candidate) => {
          const next = adding ? [...chosen, candidate] : chosen.filter((other) => other !== candidate);
          const fitted = fitWith(next, estimates.values);
          const change = fitted.status === 'failed' ? Number.NaN : 2 * (fitted.nll - estimates.nll);
          const p = chiSquareTail(Math.max(0, adding ? -change : change), candidate.parameters.length);
          return { term: candidate.name, next, fitted, change, p };
        },
      );
      const [taken] = trials
        .filter(({ p }) => (adding ? p < level : p > level))
        .sort((a, b) => (adding ? a.p - b.p : b.p - a.p) || a.change - b.change);
      const step = (steps.at(-1)?.step ?? 0) + 1;
      for (const { term, change, p } of trials) {
        steps.push({ step, direction, term, change, p, taken: term === taken?.term });
      }
      if (!taken) {
        break;
      }
      [chosen, estimates] = [taken.next, taken.fitted];
    }
  }
  return { estimates, covariateSteps: steps };
}
