import type { Site } from '../../../errors/site.ts';
import { roundingOf } from '../../../numerics/rounding.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import type { EvaluationContext } from '../../context.ts';
import { isCrossing, type Summary } from '../../summaries/summary.ts';
import { summaryOf } from '../../summaries/table.ts';
import type { Change } from '../change.ts';
import type { Outcome } from '../kind.ts';
import type { RecordsOutcome } from './plan.ts';
import { plannedVisits, recordedVisits, requireTime, timesWithin, type Visits, visitsInRecords } from './visits.ts';

/** What an outcome's window means for each group, given the times at which its output is recorded. */
type WindowSchedule = Pick<Outcome, 'due'> & Pick<RecordsOutcome, 'stayUntil' | 'carryTo' | 'visitRange' | 'needed'>;

/** A missed visit would leave a sum too small, and so would one at an end of an area. */
export function neededTimes({ needs }: Summary, times: readonly number[]): number[] {
  const isEnd = (index: number): boolean => index === 0 || index === times.length - 1;
  return times.filter((_, index) => needs === 'everyVisit' || (needs === 'bothEnds' && isEnd(index)));
}

function neededVisits({ take, between }: RecordsOutcome, planned: () => readonly Visits[]): RecordsOutcome['needed'] {
  const summary = summaryOf(take);
  if (summary.needs !== 'everyVisit' && summary.needs !== 'bothEnds') {
    return undefined;
  }
  const needed: number[][][] = [];
  for (const visits of planned()) {
    needed[visits.group] ??= [];
    needed[visits.group][visits.occasion - 1] = neededTimes(summary, timesWithin(visits, between));
  }
  return needed;
}

/** The share of a window that may fall outside its output times. */
export const MOST_LOST = 0.01;

/** A window is not interpolated at its ends, so one that ends between two output times is shorter than was written. */
function remarkIfShortened(
  { take, between }: RecordsOutcome,
  visits: Visits,
  subject: string,
  files: EvaluationContext['files'],
): void {
  const [all, own] = [timesWithin(visits, [-Infinity, Infinity]), timesWithin(visits, between)];
  const [first, last] = [own[0], own[own.length - 1]];
  const lost = [first > all[0] ? first - between[0] : 0, last < all[all.length - 1] ? between[1] - last : 0];
  if (lost[0] + lost[1] <= MOST_LOST * (last - first)) {
    return;
  }
  const [from, to] = [first, last].map((time) => Number(time.toPrecision(12)));
  files.remark(
    `the ${take} of ${subject} between ${between[0]} and ${between[1]} covers only ${from} to ${to}, its output times in that window; add output times at the window's ends to cover it all.`,
  );
}

export function simulatedSchedule(
  outcome: RecordsOutcome,
  site: Site,
  column: ColumnShape,
  { shape, files }: EvaluationContext,
): WindowSchedule {
  const summary = summaryOf(outcome.take);
  const all = plannedVisits(column, shape, outcome.occasion);
  if (all.length === 0) {
    site.at('occasion').fail(`'${column.name}' is not recorded in occasion ${outcome.occasion}`);
  }
  const [{ times: usual }] = all;
  const alike = all.every(
    ({ times }) => times.length === usual.length && times.every((time, visit) => time === usual[visit]),
  );
  const windows = all.map((visits) => {
    const subject = `'${column.name}'${alike ? '' : ` in group '${shape.groups[visits.group].name}'`}`;
    const times = checkedTimes(outcome, site, visits, subject);
    if (summary.needs === 'bothEnds' && times.length > 1) {
      remarkIfShortened(outcome, visits, subject, files);
    }
    const needed = summary.needs === 'firstRecord' ? times[0] : times[times.length - 1];
    const due = visits.origin + Math.max(0, isCrossing(summary) ? 0 : needed, outcome.change?.baseline ?? 0);
    return { group: visits.group, times, due };
  });
  if (summary.needs === 'bothEnds' && windows.every(({ times }) => times.length === 1)) {
    site.fail(`'${column.name}' has only one time in this window, so its ${summary.label} would always be 0`);
  }
  if (outcome.occasion && summary.readsEnd) {
    refuseLostEnd(outcome, site, column, shape);
  }
  const byGroup = shape.groups.map((_, index) => windows.filter(({ group }) => group === index));
  const carryTo = byGroup.map((own) => [...new Set(own.flatMap(({ times }) => times))].sort((a, b) => a - b));
  return {
    due: byGroup.map((own) => own.at(-1)?.due ?? Infinity),
    stayUntil: carryTo.map((times) => times.at(-1) ?? 0),
    carryTo,
    visitRange: carryTo.map((times) => [times[0] ?? 0, times.at(-1) ?? 0]),
    needed: column.skippable ? neededVisits(outcome, () => all) : undefined,
  };
}

/**
 * The record at the start of an occasion has that occasion's parameters, doses and washout, so it cannot close the
 * window of the one before. The window wants it if it ends there, or if another occasion's has a record as late.
 */
function refuseLostEnd(
  { between, occasion, take }: RecordsOutcome,
  site: Site,
  column: ColumnShape,
  shape: TrialShape,
): void {
  const all = plannedVisits(column, shape, 'each');
  for (const [index, own] of all.entries()) {
    const next = all[index + 1];
    if (occasion !== 'each' && occasion !== own.occasion) {
      continue;
    }
    const isFollowed = next?.group === own.group && next.occasion === own.occasion + 1;
    if (!isFollowed || !sameTime(next.times[0], next.origin)) {
      continue;
    }
    const length = next.origin - own.origin;
    const endsAsLate = (other: Visits): boolean =>
      other.group === own.group && timesWithin(other, between).some((time) => sameTime(time, length));
    if (!sameTime(between[1], length) && !all.some(endsAsLate)) {
      continue;
    }
    const last = Number(timesWithin(own, between).at(-1)?.toPrecision(12));
    site
      .at('occasion')
      .fail(
        `the record of '${column.name}' at ${next.origin} belongs to occasion ${next.occasion}, so the ${take} in occasion ${own.occasion} ` +
          `would stop short, at ${last}: end 'between' before the next occasion starts, with an output time there`,
      );
  }
}

export function recordedSchedule(
  outcome: RecordsOutcome,
  site: Site,
  column: ColumnShape,
  { shape, data }: EvaluationContext,
  needs: { readonly stay: boolean; readonly carry: boolean },
): WindowSchedule {
  const { between, change, occasion, take } = outcome;
  const visits = data
    ? recordedVisits(column.name, data, occasion)
    : { group: 0, occasion: 1, origin: 0, times: [], rounding: 0 };
  const subject = `'${column.name}'`;
  if (visits.times.length === 0 && typeof occasion === 'number') {
    site.at('occasion').fail(`${subject} is not recorded in occasion ${occasion}`);
  }
  // Interim data may not have got as far as the outcome yet.
  const reaches = (time: number): boolean => visits.times.some((visit) => time - visits.rounding <= visit);
  const begun = reaches(between[0]);
  const times = begun ? checkedTimes(outcome, site, visits, subject) : [];
  if (!begun && change && visits.times.length > 0) {
    requireBaseline(change, site, visits, subject);
  }
  // Records that say who left are those of a simulation, whose window ended at its last visit.
  const end = (data?.leftAt && times.at(-1)) ?? between[1];
  // Until the data reach it, a number for the missing would make everyone a failure.
  const isDue = needs.carry || reaches(needs.stay && end < Infinity ? end : between[0]);
  const forAll = <Value>(value: Value): Value[] => shape.groups.map(() => value);
  return {
    due: forAll(isDue ? 0 : Infinity),
    stayUntil: end < Infinity ? forAll(end) : undefined,
    carryTo: forAll(times.length > 0 && take !== 'at' ? times : [between[1]]),
    visitRange: data?.rows.get(column.name)?.sides && forAll([times[0], times[times.length - 1]]),
    needed: data?.leftAt && neededVisits(outcome, () => visitsInRecords(column.name, data, shape, occasion)),
  };
}

/** The times in the outcome's window, of which there must be one. */
function checkedTimes(
  { take, between, change }: RecordsOutcome,
  site: Site,
  visits: Visits,
  subject: string,
): number[] {
  if (take === 'at') {
    requireTime(visits, between[0], subject, site.at('at'));
  }
  if (change) {
    requireBaseline(change, site, visits, subject);
  }
  const times = timesWithin(visits, between);
  if (times.length === 0) {
    site.at('between').fail(`${subject} is not recorded between ${between[0]} and ${between[1]}`);
  }
  const isBaseline = (time: number): boolean =>
    change !== undefined && Math.abs(time - change.baseline) <= roundingOf(time, visits.rounding);
  if (summaryOf(take).dropsBaseline && times.every(isBaseline)) {
    site.fail(`${subject} has no record but its baseline to take the ${take} of`);
  }
  return times;
}

export function requireBaseline({ baseline }: Change, site: Site, visits: Visits, subject: string): void {
  requireTime(visits, baseline, subject, site.at('baseline'), ", which 'change' takes as its 'baseline'");
}
