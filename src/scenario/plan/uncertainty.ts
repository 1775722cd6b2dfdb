import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import type { AnalysisPlan } from '../../estimate/analysis.ts';
import type { UncertaintyPlan } from '../../estimate/uncertainty/plan.ts';
import { refuseKeys } from '../../keys/checks.ts';
import { isOutcome } from '../../outcomes/context.ts';
import type { TrialShape } from '../../trial/shape.ts';
import type { WrittenAnalysis } from '../schema/analyses.ts';

function checkStrata(strata: string, site: Site, { columns }: TrialShape): void {
  const known = columns.filter((column) => !isOutcome(column));
  const column =
    known.find(({ name }) => name === strata) ??
    site.fail(`the data have no column '${strata}'${suggest(strata, known)}`);
  if (!column.perSubject) {
    site.fail(`'${strata}' changes within a subject, so it cannot be the strata: the bootstrap draws whole subjects`);
  }
}

export function planUncertainty(
  written: NonNullable<WrittenAnalysis['uncertainty']>,
  site: Site,
  { estimator: { kind, plan }, outline }: Pick<AnalysisPlan, 'estimator' | 'outline'>,
  { shape, whyNoDraws }: { readonly shape: TrialShape; readonly whyNoDraws?: string },
): UncertaintyPlan {
  const { bootstrap, sir, strata } = written;
  if (whyNoDraws) {
    site.failAtKey(`'uncertainty' ${whyNoDraws}`);
  }
  if (outline.bayesian) {
    site.failAtKey("'uncertainty' has no effect on 'method: bayes', whose intervals come from its own draws");
  }
  if (sir !== undefined) {
    refuseKeys(written, site, ['bootstrap'], "cannot stand beside 'sir': give each an analysis of its own");
    refuseKeys(written, site, ['strata'], "is for the bootstrap, and has no effect on 'sir'");
    if (kind === 'formula') {
      site.at('sir').failAtKey("'sir' is for an analysis with a 'method'; a formula can have a 'bootstrap'");
    }
    return { method: 'sir', draws: sir, place: site.place };
  }
  const draws = bootstrap ?? site.fail("'uncertainty' needs 'bootstrap' or 'sir', with the number of draws");
  if (kind === 'method' && (plan.history || plan.model.penalty !== undefined)) {
    const borrowed = plan.history ? 'its history' : "the model's prior";
    site
      .at('bootstrap')
      .failAtKey(`every refit would have ${borrowed} unchanged, so the intervals would be too narrow: use 'sir'`);
  }
  if (strata !== undefined) {
    checkStrata(strata, site.at('strata'), shape);
  }
  return { method: 'bootstrap', draws, strata, place: site.place };
}
