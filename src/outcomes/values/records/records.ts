import type { Site } from '../../../errors/site.ts';
import { allowOnly } from '../../../keys/checks.ts';
import { keysOf, listed, namesOf } from '../../../keys/variants.ts';
import { isCrossing, picksRecord, type Summary } from '../../summaries/summary.ts';
import { SUMMARIES, summaryOf, type Take } from '../../summaries/table.ts';
import { checkBelowLimit } from '../below-limit.ts';
import { planChange } from '../change.ts';
import { EVENT_TAKES } from '../events.ts';
import { planInterval } from '../intervals.ts';
import { planOutput, planWindow, type SharedKeys } from '../keys.ts';
import type { Outcome, OutcomeContext, OutcomeKind } from '../kind.ts';
import { describeOutput, describeWindow } from '../words.ts';
import { scheduleIntervals } from './by-interval.ts';
import type { RecordsOutcome } from './plan.ts';
import { recordsOutcome } from './read.ts';
import { recordedSchedule, simulatedSchedule } from './schedule.ts';
import { timeRestarts, timeRoundingOf } from './visits.ts';

const KEYS = keysOf(SUMMARIES);

type WrittenRecords = SharedKeys & { readonly take?: Take };

/** An outcome of an output's records: the value at a time, a summary of a window, or the time of a crossing. */
export const records: OutcomeKind<RecordsOutcome, typeof KEYS> = {
  label: "an outcome of an output's records",
  keys: KEYS,
  chosenBy: { takes: namesOf(SUMMARIES) },
  describe(written: WrittenRecords, say) {
    const summary = summaryOf(written.take ?? 'at');
    const output = describeOutput(written, say);
    return `${summary.describe?.(output, written, say) ?? `the ${summary.label} of ${output}`} ${describeWindow(written, say)}`;
  },
  carriesForward: true,
  isTimeToEvent: ({ take = 'at' }: WrittenRecords) => isCrossing(summaryOf(take)),
  allows: 'checkedInPlan',
  plan: planRecords,
  values: (outcome, view) => recordsOutcome(outcome, view.seen(), outcome.fallback, view.cutoff),
};

/** The outputs that these outcomes read on both sides of the doses, if they are variables without error. */
export function windowedOutputs({
  outcomes = {},
}: {
  readonly outcomes?: Readonly<Record<string, SharedKeys>>;
}): string[] {
  const asRecorded: string[] = namesOf(SUMMARIES, (summary: Summary) => summary.asRecorded);
  return Object.values(outcomes).flatMap(({ output, take }) =>
    output && take && !asRecorded.includes(take) ? output : [],
  );
}

function planRecords(
  written: WrittenRecords,
  site: Site,
  context: OutcomeContext,
): RecordsOutcome & Pick<Outcome, 'due'> {
  const { take = 'at' } = written;
  const summary = summaryOf(take);
  const column = planOutput(written, site, context.shape, picksRecord(summary));
  if (column.role === 'event') {
    const [usual, ...others] = EVENT_TAKES;
    site.fail(`'${column.name}' is an event, so it needs 'take: ${usual}', ${listed(others, 'or')}`);
  }
  if (take === 'at' && written.at === undefined) {
    site.fail(`say which value of '${column.name}' this is: 'at' a time, or what to 'take'`);
  }
  const needsWindow = !picksRecord(summary) && !isCrossing(summary);
  checkKeys(written, site, take, needsWindow);
  const options = summary.plan?.(written, site);
  checkBelowLimit(written.belowLimit, site, [column], context.shape);
  const outcome: RecordsOutcome = {
    output: column.name,
    take,
    options,
    between: written.at === undefined ? planWindow(written, site) : [written.at, written.at],
    timeRounding: timeRoundingOf(context.data),
    change: planChange(written, site),
    belowLimit: written.belowLimit,
    occasion: planOccasion(written, site, summary, context),
  };
  const needs = { stay: needsWindow && !written.partial, carry: written.missing === 'last' };
  const recording = [...context.shape.groups.keys()].filter((group) => column.times?.[group].length);
  const interval = planInterval(written, site, context, recording);
  if (interval) {
    if (interval.which === 'each' && (isCrossing(summary) || column.levels)) {
      const kind = column.levels ? 'categories' : 'a time to event';
      site
        .at('interval')
        .fail(`the table of intervals cannot summarise ${kind}, so this needs the number of one interval`);
    }
    return { ...outcome, ...scheduleIntervals(outcome, interval, site, column, context, needs) };
  }
  const schedule = context.shape.simulated ? simulatedSchedule : recordedSchedule;
  const { due, stayUntil, carryTo, visitRange, needed } = schedule(outcome, site, column, context, needs);
  return {
    ...outcome,
    due,
    recordsMove: column.follows !== undefined,
    visitRange: summary.asRecorded ? undefined : visitRange,
    stayUntil: needs.stay ? stayUntil : undefined,
    needed: needs.stay ? needed : undefined,
    carryTo: needs.carry ? carryTo : undefined,
  };
}

function checkKeys(written: SharedKeys, site: Site, take: Take, needsWindow: boolean): void {
  const allowed: (keyof SharedKeys)[] = ['output', 'change', 'baseline', 'missing', 'belowLimit', 'occasion'];
  allowed.push(...(take === 'at' ? (['at'] as const) : (['take', 'between', 'interval'] as const)));
  // A summary that needs no whole window is partial already, and may say so.
  if (needsWindow || (take !== 'at' && written.partial)) {
    allowed.push('partial');
  }
  allowOnly(written, site, allowed, take === 'at' ? "a value 'at' one time" : `'take: ${take}'`, summaryOf(take));
}

function planOccasion(
  written: SharedKeys,
  site: Site,
  summary: Summary,
  { shape, data }: OutcomeContext,
): RecordsOutcome['occasion'] {
  const { occasion } = written;
  const usesTime =
    !summary.ignoresTimes || written.between || written.interval || written.change || written.missing === 'last';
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
  if (isCrossing(summary)) {
    at.fail('a time to event is one value per subject, so it needs the number of one occasion');
  }
  return occasion;
}
