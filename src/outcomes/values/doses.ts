import { isBefore } from '../../numerics/same-time.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { DosesOutcome } from '../plan.ts';
import { addPoint, emptyCurve, SUMMARIES } from './curve.ts';

/** Doses go on as planned after a subject has left, but only those until then are known. */
export function dosesOutcome({ take, between, adm, stayUntil }: DosesOutcome, trial: Trial): Column {
  const { doses, leftAt } = trial;
  const group = subjectColumn(trial, 'group').values;
  const values = new Float64Array(trial.subjectCount).fill(Number.NaN);
  const curve = emptyCurve();
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const known = leftAt?.[subject] ?? (stayUntil ? lastTime(trial, subject) : Infinity);
    if (stayUntil && isBefore(known, stayUntil[group[subject]])) {
      continue;
    }
    const until = Math.min(between[1], known);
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
      values[subject] = SUMMARIES[take](curve, Number.NaN);
    }
  }
  return { values };
}

/** Of a subject's rows and doses. */
function lastTime({ firstRow, time, doses }: Trial, subject: number): number {
  const ofRows = firstRow[subject + 1] > firstRow[subject] ? time[firstRow[subject + 1] - 1] : -Infinity;
  if (!doses || doses.first[subject + 1] === doses.first[subject]) {
    return ofRows;
  }
  return Math.max(ofRows, doses.time[doses.first[subject + 1] - 1]);
}
