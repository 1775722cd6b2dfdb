import { timeRounding } from '../../numerics/rounding.ts';
import { allocate } from '../../numerics/slab.ts';
import { rowColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { EventOutcome } from '../plan.ts';
import type { Cutoff } from './times.ts';

/**
 * Missing for a subject of whose event nothing is recorded. It stops at a look by itself, which spares a survival
 * trial the copying of its rows at each.
 */
export function eventOutcome({ output, take, ends }: EventOutcome, trial: Trial, cutoff?: Cutoff): Column {
  const { subjectCount, firstRow, time } = trial;
  const events = rowColumn(trial, output).values;
  const values = allocate(Float64Array, subjectCount);
  const seen = take === 'timeToEvent' ? allocate(Uint8Array, subjectCount) : undefined;
  const { time: look = Infinity, entry: entries } = cutoff ?? {};
  const [counts, endsAtLook, followsAll] = [take === 'eventCount', ends === 'anyTime', ends === 'lastRowOfAll'];
  const endsAtLastRow = followsAll || ends === 'lastRow';
  for (let subject = 0; subject < subjectCount; subject++) {
    const entry = entries ? entries[subject] : 0;
    let count = 0;
    let end = followsAll && firstRow[subject + 1] > firstRow[subject] ? 0 : Number.NaN;
    let closed = false;
    for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
      if (Number.isNaN(events[row])) {
        continue;
      }
      if (entry + time[row] > look) {
        if (endsAtLook) {
          end = look - entry;
        }
        break;
      }
      count += events[row];
      end = time[row];
      closed = events[row] === 0 && end > 0;
      if (seen && count > 0) {
        break;
      }
    }
    if (seen && count > 0) {
      seen[subject] = 1;
    } else if (endsAtLastRow && !closed && !Number.isNaN(end)) {
      end = time[firstRow[subject + 1] - 1];
    }
    values[subject] = counts && !Number.isNaN(end) ? count : end;
  }
  const rounding = take === 'followUp' ? new Float64Array(subjectCount).fill(timeRounding(values)) : undefined;
  return { values, seen, rounding };
}

/** The earliest event of some times to event. With none, it is censored at the earliest censoring, or missing if one is. */
export function firstEvent(parts: readonly Column[], subjectCount: number): Column {
  const values = allocate(Float64Array, subjectCount);
  const seen = allocate(Uint8Array, subjectCount);
  for (let subject = 0; subject < subjectCount; subject++) {
    let event = Infinity;
    let censoring = Infinity;
    for (const part of parts) {
      const time = part.values[subject];
      if (part.seen?.[subject] && time < event) {
        event = time;
      }
      censoring = Math.min(censoring, time);
    }
    seen[subject] = event < Infinity ? 1 : 0;
    values[subject] = event < Infinity ? event : censoring;
  }
  return { values, seen };
}
