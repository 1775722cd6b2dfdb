import type { Site } from '../../../errors/site.ts';
import { allowOnly } from '../../../keys/checks.ts';
import { roundingOf } from '../../../numerics/rounding.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { Change, OutcomePlan, RecordsOutcome } from '../../../outcomes/plan.ts';
import { checkBelowLimit } from '../../../outcomes/values/below-limit.ts';
import { WITHOUT_BASELINE } from '../../../outcomes/values/records/read.ts';
import {
  plannedVisits,
  recordedVisits,
  requireTime,
  timeRestarts,
  timeRoundingOf,
  timesWithin,
  type Visits,
  visitsInRecords,
} from '../../../outcomes/values/records/visits.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import type { WrittenEvaluation, WrittenOutcome } from '../../schema/evaluation.ts';

type Take = RecordsOutcome['take'];

const CROSSINGS: readonly Take[] = ['timeToAbove', 'timeToBelow'];
const WITH_THRESHOLD: readonly Take[] = ['timeAbove', 'timeBelow', ...CROSSINGS];
/** These need no more of the window than the subject has. */
const SINGLE_RECORDS: readonly Take[] = ['at', 'first', 'last', ...CROSSINGS];
/** These add up what lies between records. */
const SPANS: readonly Take[] = ['auc', 'timeAbove', 'timeBelow'];
/** These hang on the record at the end of the window, where a trough is. */
const TO_THE_END: readonly Take[] = [...SPANS, 'last', 'min', 'timeOfMin'];
const TIMELESS: readonly Take[] = ['first', 'last', 'min', 'max', 'mean', 'sum'];

/** A mean or a sum is of the records as they were taken. */
function seesBothSides(take: WrittenOutcome['take'] | 'at' = 'at'): boolean {
  return take !== 'at' && take !== 'mean' && take !== 'sum';
}

/** The outputs that the outcomes read on both sides of the doses, if they are variables without error. */
export function windowedOutputs({ outcomes = {} }: Pick<WrittenEvaluation, 'outcomes'>): string[] {
  return Object.values(outcomes).flatMap(({ output, take }) => (seesBothSides(take) ? (output ?? []) : []));
}

/** An outcome of an output's records: the value at a time, a summary of a window, or the time of a crossing. */
export function planRecords(
  written: WrittenOutcome,
  site: Site,
  { column, take }: { readonly column: ColumnShape; readonly take: Take },
  context: EvaluationContext,
): RecordsOutcome & Pick<OutcomePlan, 'due'> {
  checkKeys(written, site, take);
  checkBelowLimit(written.belowLimit, site, [column], context.shape);
  const outcome: RecordsOutcome = {
    kind: 'records',
    output: column.name,
    take,
    between: written.at === undefined ? planWindow(written, site) : [written.at, written.at],
    timeRounding: timeRoundingOf(context.data),
    threshold: written.threshold ?? Number.NaN,
    change: planChange(written, site),
    belowLimit: written.belowLimit,
    occasion: planOccasion(written, site, take, context),
  };
  const needs = { stay: !SINGLE_RECORDS.includes(take) && !written.partial, carry: written.missing === 'last' };
  const schedule = context.shape.simulated ? simulatedSchedule : recordedSchedule;
  const { due, stayUntil, carryTo, visitRange, needed } = schedule(outcome, site, column, context, needs);
  return {
    ...outcome,
    due,
    visitRange: seesBothSides(take) ? visitRange : undefined,
    stayUntil: needs.stay ? stayUntil : undefined,
    needed: needs.stay ? needed : undefined,
    carryTo: needs.carry ? carryTo : undefined,
  };
}

function checkKeys(written: WrittenOutcome, site: Site, take: Take): void {
  const allowed: (keyof WrittenOutcome)[] = ['output', 'change', 'baseline', 'missing', 'belowLimit', 'occasion'];
  allowed.push(...(take === 'at' ? (['at'] as const) : (['take', 'between'] as const)));
  if (WITH_THRESHOLD.includes(take)) {
    allowed.push('threshold');
  }
  // What needs no whole window is partial already, and may say so.
  if (!SINGLE_RECORDS.includes(take) || (take !== 'at' && written.partial)) {
    allowed.push('partial');
  }
  allowOnly(written, site, allowed, take === 'at' ? "a value 'at' one time" : `'take: ${take}'`);
  if (WITH_THRESHOLD.includes(take) && written.threshold === undefined) {
    site.fail(`'take: ${take}' needs a 'threshold'`);
  }
}

export function planWindow({ between }: WrittenOutcome, site: Site): readonly [number, number] {
  if (!between) {
    return [-Infinity, Infinity];
  }
  if (between[0] > between[1]) {
    site.at('between').fail(`'between' runs backwards, from ${between[0]} to ${between[1]}`);
  }
  return [between[0], between[1]];
}

export function planChange({ change, baseline }: WrittenOutcome, site: Site): Change | undefined {
  if (!change && baseline !== undefined) {
    site.at('baseline').failAtKey("'baseline' has no effect without 'change'");
  }
  return change && { form: change, baseline: baseline ?? 0 };
}

function planOccasion(
  written: WrittenOutcome,
  site: Site,
  take: Take,
  { shape, data }: EvaluationContext,
): RecordsOutcome['occasion'] {
  const { occasion } = written;
  const usesTime = !TIMELESS.includes(take) || written.between || written.change || written.missing === 'last';
  if (usesTime && data && timeRestarts(data, data.rows.get('occasion'))) {
    site.fail(
      "a reset takes time back within one of the data's occasions, so this outcome could be of either side of it; give the rows after it an occasion of their own",
    );
  }
  if (occasion === undefined) {
    if (usesTime && data && timeRestarts(data)) {
      site.fail(
        "time restarts in the data's occasions, so say which this outcome is of: 'occasion: 1', or 'occasion: each'",
      );
    }
    return undefined;
  }
  const at: Site = site.at('occasion');
  if (!shape.columns.some(({ name }) => name === 'occasion')) {
    at.failAtKey('this trial has no occasions');
  }
  if (typeof occasion === 'number') {
    return occasion;
  }
  if (occasion !== 'each') {
    at.fail(`'occasion' is a number or 'each', not '${occasion}'`);
  }
  if (CROSSINGS.includes(take)) {
    at.fail('a time to event is one value per subject, so it needs the number of one occasion');
  }
  return occasion;
}

/** For each group. */
type Schedule = Pick<OutcomePlan, 'due'> & Pick<RecordsOutcome, 'stayUntil' | 'carryTo' | 'visitRange' | 'needed'>;

/** A missed visit would leave a sum too small, and so would one at an end of an area. */
function neededVisits({ take, between }: RecordsOutcome, planned: () => readonly Visits[]): RecordsOutcome['needed'] {
  if (take !== 'sum' && !SPANS.includes(take)) {
    return undefined;
  }
  const needed: number[][][] = [];
  for (const visits of planned()) {
    needed[visits.group] ??= [];
    needed[visits.group][visits.occasion - 1] = timesWithin(visits, between).filter(
      (_, index, { length }) => take === 'sum' || index === 0 || index === length - 1,
    );
  }
  return needed;
}

/** The share of a window that may fall outside its output times. */
const MOST_LOST = 0.01;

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

function simulatedSchedule(
  outcome: RecordsOutcome,
  site: Site,
  column: ColumnShape,
  { shape, files }: EvaluationContext,
): Schedule {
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
    if (SPANS.includes(outcome.take) && times.length > 1) {
      remarkIfShortened(outcome, visits, subject, files);
    }
    const needed = outcome.take === 'first' ? times[0] : times[times.length - 1];
    const due =
      visits.origin + Math.max(0, CROSSINGS.includes(outcome.take) ? 0 : needed, outcome.change?.baseline ?? 0);
    return { group: visits.group, times, due };
  });
  if (SPANS.includes(outcome.take) && windows.every(({ times }) => times.length === 1)) {
    site.fail(`'${column.name}' has only one time in this window, so its ${outcome.take} would always be 0`);
  }
  if (outcome.occasion && TO_THE_END.includes(outcome.take)) {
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
    if (next?.group !== own.group || next.occasion !== own.occasion + 1 || !sameTime(next.times[0], next.origin)) {
      continue;
    }
    const length = next.origin - own.origin;
    const isWanted =
      sameTime(between[1], length) ||
      all.some(
        (other) => other.group === own.group && timesWithin(other, between).some((time) => sameTime(time, length)),
      );
    if (!isWanted) {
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

function recordedSchedule(
  outcome: RecordsOutcome,
  site: Site,
  column: ColumnShape,
  { shape, data }: EvaluationContext,
  needs: { readonly stay: boolean; readonly carry: boolean },
): Schedule {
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
  if (
    change &&
    WITHOUT_BASELINE.has(take) &&
    times.every((time) => Math.abs(time - change.baseline) <= roundingOf(time, visits.rounding))
  ) {
    site.fail(`${subject} has no record but its baseline to take the ${take} of`);
  }
  return times;
}

function requireBaseline({ baseline }: Change, site: Site, visits: Visits, subject: string): void {
  requireTime(visits, baseline, subject, site.at('baseline'), ", which 'change' takes as its 'baseline'");
}
