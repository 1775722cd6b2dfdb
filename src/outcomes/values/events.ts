import type { Site } from '../../errors/site.ts';
import { allowOnly } from '../../keys/checks.ts';
import { listed, namesOf } from '../../keys/variants.ts';
import { either } from '../../numerics/either.ts';
import { timeRounding } from '../../numerics/rounding.ts';
import { allocate } from '../../numerics/slab.ts';
import { rowColumn, subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import { isCrossing } from '../summaries/summary.ts';
import { SUMMARIES } from '../summaries/table.ts';
import { planOutput, type SharedKeys } from './keys.ts';
import type { Outcome, OutcomeContext, OutcomeKind } from './kind.ts';
import type { Cutoff } from './times.ts';
import { describeWindow } from './words.ts';

export const EVENT_TAKES = ['timeToEvent', 'eventCount', 'followUp'] as const;

export interface EventOutcome {
  readonly output: string;
  readonly take: (typeof EVENT_TAKES)[number];
  /**
   * Where follow-up can end. A look can end it at any time, or if events are interval-censored at the last visit before.
   * In real data it may go on over rows that say nothing of the event, and if the file marks only the events, it does so
   * for subjects who have no mark at all.
   */
  readonly ends: 'anyTime' | 'lastVisit' | 'lastRow' | 'lastRowOfAll';
  /** For a simulated intercurrent event, each group's end of follow-up. It can come between visits, where no row is. */
  readonly until?: readonly number[];
}

export const event: OutcomeKind<EventOutcome> = {
  label: 'an outcome of events',
  chosenBy: { takes: EVENT_TAKES },
  describe(written, say) {
    const what = {
      timeToEvent: 'time to the first event',
      eventCount: 'number of events',
      followUp: 'length of follow-up',
    };
    return `the ${what[written.take as keyof typeof what]} of ${say.name(written.output ?? '')} ${describeWindow(written, say)}`;
  },
  isTimeToEvent: ({ take }) => take === 'timeToEvent',
  allows: 'checkedInPlan',
  plan: planEvent,
  values: (outcome, { whole, cutoff }) => eventOutcome(outcome, whole, cutoff),
};

function planEvent(
  written: SharedKeys & Pick<EventOutcome, 'take'>,
  site: Site,
  { shape, data }: OutcomeContext,
): EventOutcome & Pick<Outcome, 'due'> {
  const { take } = written;
  const column = planOutput(written, site, shape);
  allowOnly(written, site, ['output', 'take', 'missing'], `'take: ${take}'`);
  if (column.intercurrent && take !== 'timeToEvent') {
    site.at('take').fail(`'${column.name}' is an intercurrent event: take its timeToEvent, or its value 'at' a visit`);
  }
  if (shape.simulated && column.role !== 'event' && !column.intercurrent) {
    const crossings = listed(namesOf(SUMMARIES, isCrossing), 'or');
    site.at('take').fail(`'${column.name}' is not an event; the time until it passes a level is ${crossings}`);
  }
  // Only a count may be above 1: for the others it is more likely a code, such as 2 for a death.
  const isValid = (value: number): boolean => value === 0 || value === 1 || (take === 'eventCount' && value > 1);
  const marks = data && rowColumn(data, column.name).values;
  const odd = marks?.find((value) => !isValid(value) && !Number.isNaN(value));
  if (odd !== undefined) {
    const remedy = `make such a column under 'data.define', as in ${column.name} == ${odd}`;
    site
      .at('output')
      .fail(`an event's column holds 1 at an event and 0 otherwise, but '${column.name}' has ${odd}: ${remedy}`);
  }
  const due = shape.groups.map((_, group) => (!shape.simulated || column.times?.[group]?.length ? 0 : Infinity));
  const simulatedEnd = column.intervalCensored ? 'lastVisit' : 'anyTime';
  const ends = marks ? (marks.includes(0) ? 'lastRow' : 'lastRowOfAll') : simulatedEnd;
  const until = column.intercurrent ? column.times?.map((times) => times[times.length - 1]) : undefined;
  return { output: column.name, take, ends, until, due };
}

/**
 * The outcome is missing for a subject of whose event nothing is recorded. It stops at a look by itself, which spares
 * a survival trial the copying of its rows at each look.
 */
export function eventOutcome({ output, take, ends, until }: EventOutcome, trial: Trial, cutoff?: Cutoff): Column {
  const { subjectCount, firstRow, time } = trial;
  const events = rowColumn(trial, output).values;
  const values = allocate(Float64Array, subjectCount);
  const seen = take === 'timeToEvent' ? allocate(Uint8Array, subjectCount) : undefined;
  const { time: look = Infinity, entry: entries } = cutoff ?? {};
  const [counts, endsAtLook, followsAll] = [take === 'eventCount', ends === 'anyTime', ends === 'lastRowOfAll'];
  const endsAtLastRow = followsAll || ends === 'lastRow';
  const groups = until && subjectColumn(trial, 'group').values;
  for (let subject = 0; subject < subjectCount; subject++) {
    const entry = entries ? entries[subject] : 0;
    let count = 0;
    let end = followsAll && firstRow[subject + 1] > firstRow[subject] ? 0 : Number.NaN;
    let isCensoredByRow = false;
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
      isCensoredByRow = events[row] === 0 && end > 0;
      if (seen && count > 0) {
        break;
      }
    }
    if (seen && count > 0) {
      seen[subject] = 1;
    } else if (groups && entry <= look) {
      end = Math.max(0, Math.min(until[groups[subject]], trial.leftAt?.[subject] ?? Infinity, look - entry));
    } else if (endsAtLastRow && !isCensoredByRow && !Number.isNaN(end)) {
      end = time[firstRow[subject + 1] - 1];
    }
    values[subject] = counts && !Number.isNaN(end) ? count : end;
  }
  const rounding = take === 'followUp' ? new Float64Array(subjectCount).fill(timeRounding(values)) : undefined;
  return { values, seen, rounding };
}

/** Times to event, each followed without a break, as a look has them. */
export function censoredAt({ time: look, entry }: Cutoff, times: Float64Array, happened: Uint8Array): Column {
  const values = allocate(Float64Array, times.length);
  const seen = allocate(Uint8Array, times.length);
  for (let subject = 0; subject < times.length; subject++) {
    const isLater = entry[subject] + times[subject] > look;
    values[subject] = either(isLater, look - entry[subject], times[subject]);
    seen[subject] = happened[subject] & (1 - +isLater);
  }
  return { values, seen };
}
