import type { Site } from '../../errors/site.ts';
import { refuseKeys } from '../../keys/checks.ts';
import { isBefore, sameTime } from '../../numerics/same-time.ts';
import { distinctTimes, indexOfTime } from '../../numerics/times.ts';
import { type Delay, delayOf } from '../../trial/prescriptions.ts';
import type { TrialShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';
import type { EvaluationContext } from '../context.ts';
import type { SharedKeys } from './keys.ts';
import { occasionsOf, type Span } from './times.ts';

/** An outcome's `interval`. With `each`, its column holds every subject's first interval, then every second, and so on. */
export interface IntervalPlan {
  readonly which: number | 'last' | 'each';
  /** How many values a subject can have. */
  readonly count: number;
  /** For a simulation, the planned doses by group and then occasion. A file's subjects have their own. */
  readonly doseTimes?: readonly (readonly (readonly number[])[])[];
}

/** The time from one dose to the next, on the subject's clock. After a single dose it has no end. */
export interface DosingInterval {
  readonly from: number;
  readonly to: number;
  /** No dose is given at the end of the last. */
  readonly isLast: boolean;
}

export function isPerInterval(outcome: object): outcome is { readonly interval: IntervalPlan } {
  return (outcome as { readonly interval?: IntervalPlan }).interval?.which === 'each';
}

/** `groups` are those of a simulation that can have the outcome. */
export function planInterval(
  written: SharedKeys,
  site: Site,
  { shape, data, files }: EvaluationContext,
  groups: readonly number[] = [...shape.groups.keys()],
): IntervalPlan | undefined {
  const { interval: which, occasion } = written;
  if (which === undefined) {
    return undefined;
  }
  const at: Site = site.at('interval');
  if (typeof which === 'number' ? which < 1 : which !== 'last' && which !== 'each') {
    at.fail(`'interval' is a dose's number from 1, 'last' or 'each', not '${which}'`);
  }
  refuseKeys(written, site, ['between'], "cannot stand beside 'interval', which is the window");
  if (which === 'each' && occasion === 'each') {
    at.fail("'interval' and 'occasion' cannot both be 'each'");
  }
  const doseTimes = shape.simulated ? plannedDoseTimes(shape, occasion !== undefined) : undefined;
  const counts = doseTimes
    ? groups.flatMap((group) =>
        doseTimes[group].flatMap(({ length }, index) => (isChosen(occasion, index + 1) ? { group, length } : [])),
      )
    : [{ group: 0, length: data ? mostDoses(data, occasion) : 0 }];
  const most = Math.max(0, ...counts.map(({ length }) => length));
  if (most === 0) {
    at.failAtKey("'interval' runs from one dose to the next, and this trial has no doses");
  }
  const short = counts.find(({ length }) => length > 0 && typeof which === 'number' && length < which);
  if (short) {
    const group = shape.groups.length > 1 ? `group '${shape.groups[short.group].name}'` : 'the trial';
    const doses = `${short.length} ${short.length === 1 ? 'dose' : 'doses'}`;
    const owner = doseTimes ? `${group} has ${doses}` : `no subject has more than ${doses}`;
    at.fail(`interval ${which} is beyond the last dose: ${owner}${occasion === undefined ? '' : ' in the occasion'}`);
  }
  for (const group of groups.filter((own) => doseTimes?.[own].every(({ length }) => length === 0))) {
    files.remark(
      `group '${shape.groups[group].name}' has no doses, and so no outcome of an interval; a treatment with 'amount: 0' would give it intervals.`,
    );
  }
  return { which: which as IntervalPlan['which'], count: which === 'each' ? most : 1, doseTimes };
}

function plannedDoseTimes({ doseTimes = [], columns }: TrialShape, byOccasion: boolean): number[][][] {
  const occasions = byOccasion ? columns.find(({ name }) => name === 'occasion') : undefined;
  return doseTimes.map((times, group) =>
    (occasions?.times?.[group] ?? [0]).map((start, index, starts) =>
      times.filter((time) => (index === 0 || !isBefore(time, start)) && isBefore(time, starts[index + 1] ?? Infinity)),
    ),
  );
}

const isChosen = (occasion: SharedKeys['occasion'], number = 1): boolean =>
  typeof occasion !== 'number' || number === occasion;

/** Every subject's rows or, with `occasion`, those of each occasion that it names. */
export function chosenSpans(data: Trial, occasion: SharedKeys['occasion']): Span[] {
  return Array.from({ length: data.subjectCount }, (_, subject) =>
    occasion === undefined ? [wholeSpan(data, subject)] : occasionsOf(data, subject),
  ).flatMap((spans) => spans.filter(({ number }) => isChosen(occasion, number)));
}

function mostDoses(data: Trial, occasion: SharedKeys['occasion']): number {
  return chosenSpans(data, occasion).reduce((most, span) => Math.max(most, recordedDoseTimes(data, span).length), 0);
}

export function wholeSpan({ firstRow }: Trial, subject: number): Span {
  return { subject, first: firstRow[subject], end: firstRow[subject + 1], origin: 0 };
}

/** The distinct times of a file's doses in a span. A dose between two occasions is the later one's if it starts that. */
function recordedDoseTimes({ doses, firstRow, time }: Trial, { subject, first, end }: Span): number[] {
  const times: number[] = [];
  for (let dose = doses?.first[subject] ?? 0; doses && dose < doses.first[subject + 1]; dose++) {
    const row = firstRow[subject] + doses.rowsBefore[dose];
    const startsAt = (start: number): boolean =>
      row > start || (row === start && sameTime(doses.time[dose], time[row]));
    const isInSpan =
      (first === firstRow[subject] || startsAt(first)) && (end === firstRow[subject + 1] || !startsAt(end));
    if (
      isInSpan &&
      doses.amount[dose] >= 0 &&
      doses.adm[dose] >= 0 &&
      !doses.steadyRate?.[dose] &&
      !doses.implied?.[dose]
    ) {
      times.push(doses.time[dose]);
    }
  }
  return distinctTimes(times);
}

/** The intervals that an outcome asks for, given the doses' times and, where delays have moved them, the planned ones. */
export function chosenIntervals(
  { which }: IntervalPlan,
  times: readonly number[],
  planned: readonly number[] = times,
): DosingInterval[] {
  const lastLength = planned.length > 1 ? planned[planned.length - 1] - planned[planned.length - 2] : Infinity;
  const all = times.map((from, dose) => ({
    from,
    to: times[dose + 1] ?? from + lastLength,
    isLast: dose === times.length - 1,
  }));
  return which === 'each' ? all : which === 'last' ? all.slice(-1) : all.slice(which - 1, which);
}

export function delaysOf({ prescriptions }: Trial, subject: number): readonly Delay[] {
  return prescriptions?.delays?.[subject] ?? [];
}

/** The intervals that an outcome asks for, in one span of a subject's rows. */
export function intervalsIn(plan: IntervalPlan, trial: Trial, span: Span, group: number): DosingInterval[] {
  if (!plan.doseTimes) {
    return chosenIntervals(plan, recordedDoseTimes(trial, span));
  }
  const planned = plan.doseTimes[group][(span.number ?? 1) - 1];
  const delays = delaysOf(trial, span.subject);
  if (delays.length === 0) {
    return chosenIntervals(plan, planned);
  }
  const moved = [...planned];
  for (const dose of trial.prescriptions?.planned[group] ?? []) {
    const number = indexOfTime(planned, dose.time);
    if (number >= 0) {
      moved[number] = Math.max(moved[number], dose.time + delayOf(delays, dose));
    }
  }
  return chosenIntervals(
    plan,
    moved.sort((a, b) => a - b),
    planned,
  );
}
