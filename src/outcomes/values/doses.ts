import type { Site } from '../../errors/site.ts';
import { allowOnly } from '../../keys/checks.ts';
import { choice, integer } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import { lastTimes } from '../context.ts';
import { addPoint, emptyCurve } from '../summaries/curve.ts';
import { SUMMARIES } from '../summaries/table.ts';
import { planWindow, type SharedKeys } from './keys.ts';
import type { Outcome, OutcomeContext, OutcomeKind } from './kind.ts';
import { timeRoundingOf } from './records/visits.ts';
import { plannedTimes } from './times.ts';

const TAKES = ['first', 'last', 'min', 'max', 'mean', 'sum', 'count'] as const;

const KEYS = {
  doses: choice('What to take of the amounts that the subject received, or their count.', TAKES),
  adm: integer('Uses only the doses of this route.', { minimum: 1 }),
} as const;

export interface DosesOutcome {
  readonly take: (typeof TAKES)[number];
  readonly between: readonly [number, number];
  readonly adm?: number;
  /** In each group, the time until which a subject must have stayed. */
  readonly stayUntil?: readonly number[];
}

export const doses: OutcomeKind<DosesOutcome, typeof KEYS> = {
  label: 'an outcome of doses',
  keys: KEYS,
  chosenBy: { key: 'doses' },
  allows: 'checkedInPlan',
  plan: planDoses,
  values: (outcome, view) => dosesOutcome(outcome, view.seen()),
};

function planDoses(
  written: SharedKeys & Written<typeof KEYS> & { doses: DosesOutcome['take'] },
  site: Site,
  { shape, data }: OutcomeContext,
): DosesOutcome & Pick<Outcome, 'due'> {
  const { doses: take, adm } = written;
  const isSummary = take !== 'first' && take !== 'last';
  allowOnly(
    written,
    site,
    ['doses', 'between', 'adm', 'missing', ...(isSummary ? (['partial'] as const) : [])],
    `'doses: ${take}'`,
  );
  const routes = new Set(data ? data.doses?.adm : shape.routes);
  if (routes.size === 0) {
    site.at('doses').failAtKey('this trial has no doses');
  }
  if (adm !== undefined && !routes.has(adm)) {
    site.at('adm').fail(`no dose has adm ${adm}; they have ${[...routes].join(', ')}`);
  }
  const between = planWindow(written, site);
  // Records that say who left are those of a simulation, whose window ended at its last visit.
  const recordedEnd = data?.leftAt ? plannedTimes(data).reduce((last, time) => Math.max(last, time || 0), 0) : Infinity;
  const ends = shape.simulated
    ? lastTimes(shape).map((last) => Math.min(last, between[1]))
    : shape.groups.map(() => Math.min(recordedEnd, between[1]));
  const stayUntil = isSummary && !written.partial && ends.every(Number.isFinite) ? ends : undefined;
  const rounding = timeRoundingOf(data);
  return {
    take,
    between: [between[0] - rounding, between[1] + rounding],
    adm,
    stayUntil: stayUntil?.map((time) => time - rounding),
    due: shape.simulated ? ends : ends.map(() => 0),
  };
}

/** Doses go on as planned after a subject has left, but only those until then are known. */
function dosesOutcome({ take, between, adm, stayUntil }: DosesOutcome, trial: Trial): Column {
  const { doses, leftAt } = trial;
  const group = subjectColumn(trial, 'group').values;
  const values = new Float64Array(trial.subjectCount).fill(Number.NaN);
  const curve = emptyCurve();
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const known = leftAt?.[subject] ?? (stayUntil ? lastTime(trial, subject) : Infinity);
    const lastKnown = Math.min(known, trial.ignored?.until[subject] ?? Infinity);
    if (stayUntil && isBefore(lastKnown, stayUntil[group[subject]])) {
      continue;
    }
    const until = Math.min(between[1], lastKnown);
    curve.length = 0;
    for (let dose = doses?.first[subject] ?? 0; doses && dose < doses.first[subject + 1]; dose++) {
      const counts = doses.amount[dose] > 0 && (adm === undefined || doses.adm[dose] === adm);
      const time = doses.time[dose];
      if (counts && !isBefore(time, between[0]) && !isBefore(until, time)) {
        addPoint(curve, time, doses.amount[dose]);
      }
    }
    if (take === 'count') {
      values[subject] = curve.length;
    } else if (take === 'sum' || curve.length > 0) {
      values[subject] = SUMMARIES[take].value(curve, undefined);
    }
  }
  return { values };
}

/** The last time among a subject's rows and doses. */
function lastTime({ firstRow, time, doses }: Trial, subject: number): number {
  const ofRows = firstRow[subject + 1] > firstRow[subject] ? time[firstRow[subject + 1] - 1] : -Infinity;
  if (!doses || doses.first[subject + 1] === doses.first[subject]) {
    return ofRows;
  }
  return Math.max(ofRows, doses.time[doses.first[subject + 1] - 1]);
}
