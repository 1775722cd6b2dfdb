import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { subjectLabel } from '../../../estimate/nonlinear/data/columns.ts';
import type { CheckPlan, MethodPlan } from '../../../estimate/nonlinear/plan.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { isOutcome } from '../../../outcomes/context.ts';
import { rowColumn } from '../../../trial/columns.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { Trial } from '../../../trial/trial.ts';
import type { WrittenMethod } from '../../schema/method.ts';

const MOST_STRATA = 24;

/** Where a column first changes within a subject, as a clause; nothing if that is only on a row of a dose. */
function firstChange(trial: Trial, name: string): string {
  const { values, levels } = rowColumn(trial, name);
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const own = values.subarray(trial.firstRow[subject], trial.firstRow[subject + 1]);
    const [first, second] = new Set(own.filter((value) => !Number.isNaN(value)));
    if (second !== undefined) {
      return ` (subject ${subjectLabel(trial, subject)} has ${levels?.[first] ?? first} and then ${levels?.[second] ?? second})`;
    }
  }
  return '';
}

function checkStrata(by: string, site: Site, { columns }: TrialShape, trial: Trial): void {
  const known = columns.filter((column) => !isOutcome(column));
  if (!known.some(({ name }) => name === by)) {
    site.fail(`the data have no column '${by}'${suggest(by, known)}`);
  }
  const column =
    trial.subjects.get(by) ??
    site.fail(
      `'${by}' changes within a subject${firstChange(trial, by)}, so it cannot be the strata: each subject must be in one`,
    );
  const count = new Set(column.values).size;
  if (count > MOST_STRATA) {
    site.fail(
      `'${by}' has ${count} values, which is past the limit of ${MOST_STRATA} strata: make bands of it with the data's 'define'`,
    );
  }
}

function checkBins(bins: readonly number[], site: Site, { time }: Trial): void {
  const fall = bins.findIndex((edge, at) => at > 0 && !isBefore(bins[at - 1], edge));
  if (fall >= 0) {
    site.at(fall).fail(`the edges of the bins must rise, but ${bins[fall]} follows ${bins[fall - 1]}`);
  }
  const [from, to] = [bins[0], bins[bins.length - 1]];
  if (!time.some((at) => !isBefore(at, from) && !isBefore(to, at))) {
    site.fail(`no record lies between ${from} and ${to}, so every bin would be empty`);
  }
}

export function planCheck(
  { by, corrected, bins }: NonNullable<WrittenMethod['check']>,
  site: Site,
  { model, binding }: Pick<MethodPlan, 'model' | 'binding'>,
  { shape, trial, isRun }: { readonly shape: TrialShape; readonly trial: Trial | undefined; readonly isRun: boolean },
): CheckPlan {
  if (isRun || !trial) {
    return site.failAtKey("'check' has no effect on the trials of a run: it is for 'trialsim fit', with 'data'");
  }
  const types = model.observations.filter((_, at) => binding.observations[at]).map(({ type }) => type);
  if (by !== undefined) {
    checkStrata(by, site.at('by'), shape, trial);
  }
  if (corrected && !types.includes('continuous')) {
    site.at('corrected').failAtKey("'corrected' has no effect, as only a continuous observation has a prediction");
  }
  if (bins && types.every((type) => type === 'event')) {
    site.at('bins').failAtKey("'bins' has no effect, as an event is checked by its Kaplan-Meier curve");
  }
  if (bins) {
    checkBins(bins, site.at('bins'), trial);
  }
  return { by, corrected, bins };
}
