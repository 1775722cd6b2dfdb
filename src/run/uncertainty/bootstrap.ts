import type { Fit } from '../../estimate/fit.ts';
import { forResamples } from '../../estimate/uncertainty/bootstrap.ts';
import { withDraws } from '../../estimate/uncertainty/draws.ts';
import { unitsOf } from '../../estimate/uncertainty/units.ts';
import { groupBy } from '../../numerics/group-by.ts';
import type { Step } from '../../outcomes/plan.ts';
import type { PointPlan } from '../../scenario/scenario.ts';
import type { Resampled } from './resampled.ts';

/** With more failures than these shares, the intervals carry a caution, or are not given. */
const FAILED = { caution: 0.05, none: 0.5 } as const;

/** The analysis, and the outcomes and analyses that it reads. Those that it is only tested against are left out. */
function stepsUpTo(analysis: number, { analyses, evaluation: { steps, outcomes } }: PointPlan): Step[] {
  const [fitted, read] = [new Set([analysis]), new Set<string>()];
  // Each step comes after all that it reads, so one pass from the last finds them all.
  const needed = steps.toReversed().filter(({ kind, index }) => {
    const outcome = kind === 'outcome' ? outcomes[index] : undefined;
    if (outcome ? !read.has(outcome.name) : !fitted.has(index)) {
      return false;
    }
    for (const name of (outcome ?? analyses[index].outline).reads) {
      read.add(name);
    }
    if (outcome && 'analysis' in outcome) {
      fitted.add(outcome.analysis);
    }
    return true;
  });
  return needed.toReversed().map((step) => (step.kind === 'analysis' ? { ...step, nested: [] } : step));
}

function cautionFor(failed: number, attempts: number): string | undefined {
  if (failed > FAILED.none * attempts) {
    return 'most of its fits failed, so there are no standard errors or intervals';
  }
  return failed > FAILED.caution * attempts
    ? 'so many of its fits failed that the intervals, which leave them out, may be too narrow'
    : undefined;
}

/** Refits the analysis to trials of subjects who are drawn with replacement from the real one. */
export async function bootstrap({ plan, trial, seed, fits, analysis, uncertainty, drawer }: Resampled): Promise<Fit> {
  const { evaluation, shape } = plan;
  const analyses = plan.analyses.map((one, index) => forResamples(one, fits[index]));
  const { derived } = analyses[analysis];
  const steps = stepsUpTo(analysis, plan);
  const involved = steps.flatMap(({ kind, index }) => (kind === 'analysis' ? fits[index] : []));
  const strata = unitsOf(involved, trial, uncertainty, shape.sameSubjects);
  const originals = fits.map(({ terms }) => ({ terms }));
  const shared = { plan: { analyses, evaluation }, trial, seed, analysis, steps, strata, originals };
  const attempts = uncertainty.draws;
  const refits = await drawer.make('refitResamples', [0, attempts], (task) => ({ ...shared, ...task }));
  const rows = refits.filter((refit) => typeof refit !== 'string');
  const reasons = refits.filter((refit) => typeof refit === 'string');
  return withDraws(fits[analysis], reasons.length > FAILED.none * attempts ? [] : rows, derived.length, {
    method: 'bootstrap',
    attempts,
    effectiveSize: rows.length,
    units: strata.flat().length,
    failures: new Map(Array.from(groupBy(reasons, String), ([reason, { length }]) => [reason, length])),
    caution: cautionFor(reasons.length, attempts),
  });
}
