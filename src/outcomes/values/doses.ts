import type { Site } from '../../errors/site.ts';
import { allowOnly, refuseKeys } from '../../keys/checks.ts';
import { choice, integer } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import { lastTimes } from '../context.ts';
import { addPoint, type Curve, emptyCurve } from '../summaries/curve.ts';
import { SUMMARIES } from '../summaries/table.ts';
import { chosenIntervals, type IntervalPlan, intervalsIn, planInterval, wholeSpan } from './intervals.ts';
import { planWindow, type SharedKeys } from './keys.ts';
import type { Outcome, OutcomeContext, OutcomeKind } from './kind.ts';
import { timeRestarts, timeRoundingOf } from './records/visits.ts';
import { type Cutoff, plannedTimes } from './times.ts';
import { describeWindow } from './words.ts';

const TAKES = ['first', 'last', 'min', 'max', 'mean', 'sum', 'count'] as const;

const KEYS = {
  doses: choice('What to take of the amounts that the subject received, or their count.', TAKES),
  adm: integer('Uses only the doses of this route.', { minimum: 1 }),
} as const;

export interface DosesOutcome {
  readonly take: (typeof TAKES)[number];
  readonly between: readonly [number, number];
  readonly adm?: number;
  readonly interval?: IntervalPlan;
  /** In each group, the time until which a subject must have stayed. */
  readonly stayUntil?: readonly number[];
}

export const doses: OutcomeKind<DosesOutcome, typeof KEYS> = {
  label: 'an outcome of doses',
  keys: KEYS,
  chosenBy: { key: 'doses' },
  describe(written: SharedKeys & Written<typeof KEYS>, say) {
    const { doses: take = 'count', adm } = written;
    const what = take === 'count' ? 'number' : SUMMARIES[take].label;
    return `the ${what} of the doses received${adm ? ` by route ${adm}` : ''} ${describeWindow(written, say)}`;
  },
  allows: 'checkedInPlan',
  plan: planDoses,
  values: (outcome, view) =>
    outcome.interval
      ? intervalDoses(outcome, outcome.interval, view.seen(), view.cutoff)
      : dosesOutcome(outcome, view.seen()),
};

function planDoses(
  written: SharedKeys & Written<typeof KEYS> & { doses: DosesOutcome['take'] },
  site: Site,
  context: OutcomeContext,
): DosesOutcome & Pick<Outcome, 'due'> {
  const { shape, data } = context;
  const { doses: take, adm } = written;
  const isSummary = take !== 'first' && take !== 'last';
  allowOnly(
    written,
    site,
    ['doses', 'between', 'interval', 'adm', 'missing', ...(isSummary ? (['partial'] as const) : [])],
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
  const interval = planInterval(written, site, context);
  if (interval) {
    refuseKeys(written, site, ['partial'], "has no effect on the doses of an 'interval', which are those at its start");
    if (interval.which === 'each') {
      refuseKeys(written, site, ['missing'], "cannot stand beside 'interval: each' for doses");
    }
    if (data && timeRestarts(data)) {
      site
        .at('interval')
        .failAtKey("time restarts in the data's occasions, so its doses cannot be numbered by their times");
    }
    const startOf = (times: readonly number[]): number =>
      Math.max(0, chosenIntervals(interval, times)[0]?.from ?? Infinity);
    const due = shape.groups.map((_, group) => (interval.doseTimes ? startOf(interval.doseTimes[group][0]) : 0));
    return { take, between, adm, interval, due };
  }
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
function dosesOutcome(outcome: DosesOutcome, trial: Trial): Column {
  const { between, stayUntil } = outcome;
  const { leftAt } = trial;
  const group = subjectColumn(trial, 'group').values;
  const values = new Float64Array(trial.subjectCount).fill(Number.NaN);
  const curve = emptyCurve();
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const known = leftAt?.[subject] ?? (stayUntil ? lastTime(trial, subject) : Infinity);
    const lastKnown = Math.min(known, trial.ignored?.until[subject] ?? Infinity);
    if (stayUntil && isBefore(lastKnown, stayUntil[group[subject]])) {
      continue;
    }
    values[subject] = summariseDoses(outcome, trial, subject, between[0], Math.min(between[1], lastKnown), curve);
  }
  return { values };
}

/** An interval's doses are those at its start, which are known for a subject who was still there. */
function intervalDoses(outcome: DosesOutcome, interval: IntervalPlan, trial: Trial, cutoff?: Cutoff): Column {
  const { subjectCount, leftAt, ignored } = trial;
  const group = subjectColumn(trial, 'group').values;
  const values = new Float64Array(subjectCount * interval.count).fill(Number.NaN);
  const curve = emptyCurve();
  for (let subject = 0; subject < subjectCount; subject++) {
    const seenUntil = cutoff ? cutoff.time - cutoff.entry[subject] : Infinity;
    const known = Math.min(leftAt?.[subject] ?? Infinity, ignored?.until[subject] ?? Infinity, seenUntil);
    for (const [index, { from }] of intervalsIn(interval, trial, wholeSpan(trial, subject), group[subject]).entries()) {
      if (!isBefore(known, from)) {
        values[index * subjectCount + subject] = summariseDoses(outcome, trial, subject, from, from, curve);
      }
    }
  }
  return { values };
}

/** Of a subject's doses from one time to another, both included. `curve` is room to work in. */
function summariseDoses(
  { take, adm }: DosesOutcome,
  { doses }: Trial,
  subject: number,
  from: number,
  to: number,
  curve: Curve,
): number {
  curve.length = 0;
  for (let dose = doses?.first[subject] ?? 0; doses && dose < doses.first[subject + 1]; dose++) {
    const counts = doses.amount[dose] > 0 && (adm === undefined || doses.adm[dose] === adm);
    const time = doses.time[dose];
    if (counts && !isBefore(time, from) && !isBefore(to, time)) {
      addPoint(curve, time, doses.amount[dose]);
    }
  }
  if (take === 'count') {
    return curve.length;
  }
  return take === 'sum' || curve.length > 0 ? SUMMARIES[take].value(curve, undefined) : Number.NaN;
}

/** The last time among a subject's rows and doses. */
function lastTime({ firstRow, time, doses }: Trial, subject: number): number {
  const ofRows = firstRow[subject + 1] > firstRow[subject] ? time[firstRow[subject + 1] - 1] : -Infinity;
  if (!doses || doses.first[subject + 1] === doses.first[subject]) {
    return ofRows;
  }
  return Math.max(ofRows, doses.time[doses.first[subject + 1] - 1]);
}
