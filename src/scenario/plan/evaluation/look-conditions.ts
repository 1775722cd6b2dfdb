import type { Site } from '../../../errors/site.ts';
import { allowOnly, indexOfName } from '../../../keys/checks.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { CountedEvents, LookClock, LooksPlan, OutcomePlan } from '../../../outcomes/plan.ts';
import { startOf } from '../../../outcomes/values/first-of.ts';
import { findOutput } from '../../../outcomes/values/keys.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import type { WrittenLooks } from '../../schema/evaluation.ts';

type Timing = Pick<LooksPlan, 'clocks' | 'atLatest'>;
type WrittenLook = NonNullable<WrittenLooks['each']>[number];

/** What the looks can count. `columns` are those of `outcomes`. */
export interface Countable extends Pick<EvaluationContext, 'shape' | 'accrual'> {
  readonly outcomes: readonly OutcomePlan[];
  readonly columns: readonly ColumnShape[];
}

/** Events that a look counts, and how many there can be. */
interface Events {
  readonly counted: CountedEvents;
  readonly most: number;
}

/** When the looks come. `by` and `at` are the case in which all looks have one condition, on the same clock. */
export function planTiming(written: WrittenLooks, site: Site, trial: Countable): Timing {
  const { by, at, each } = written;
  if (each) {
    allowOnly(written, site, ['each', 'stopWith'], "looks that are listed in 'each'");
    return planEach(each, site.at('each'), trial);
  }
  if (!by || !at) {
    site.fail(`'looks' need ${by ? "'at'" : at ? "'by'" : "'by' and 'at'"}, or else a list of conditions in 'each'`);
  }
  if (by !== 'events') {
    allowOnly(written, site, ['by', 'at', 'stopWith'], `looks by ${by}`);
  }
  at.forEach((value, look) => {
    if (look > 0 && value <= at[look - 1]) {
      site.at('at', look).fail(`looks must increase, but ${value} follows ${at[look - 1]}`);
    }
    if (by !== 'time' && !Number.isInteger(value)) {
      site
        .at('at', look)
        .fail(`a look comes at a whole number of ${by}, not ${value}: ceil(…) rounds a share of the size up`);
    }
  });
  const [last, lastSite] = [at[at.length - 1], site.at('at', at.length - 1)];
  const atLatest = at.map(() => Infinity);
  if (by === 'events') {
    const events = eventsOf(written, site, trial);
    checkEvents(last, lastSite, events, trial.shape);
    return { clocks: [{ by, at, counted: events.counted }], atLatest };
  }
  if (by === 'subjects') {
    checkSubjects(last, lastSite, trial, site.at('by'));
  }
  return { clocks: [{ by, at }], atLatest };
}

function planEach(each: readonly WrittenLook[], site: Site, trial: Countable): Timing {
  const counted = new Map<string, CountedEvents>();
  for (const [look, { events = {}, subjects }] of each.entries()) {
    for (const [name, count, at] of site.at(look, 'events').entries(events)) {
      const own = eventsOfOutcome(name, at, trial);
      checkEvents(count, at, own, trial.shape);
      counted.set(name, own.counted);
    }
    if (subjects) {
      checkSubjects(subjects, site.at(look, 'subjects'), trial);
    }
  }
  const counts = (name: string): number[] =>
    each.map(({ events }) => new Map(Object.entries(events ?? {})).get(name) ?? 0);
  const clocks: LookClock[] = [
    ...Array.from(counted, ([name, counted]) => ({ by: 'events', at: counts(name), counted }) as const),
    ...(['subjects', 'time'] as const).map((by) => ({ by, at: each.map((look) => look[by] ?? 0) })),
  ].filter(({ at }) => at.some(Boolean));
  for (const look of each.keys()) {
    checkOrder(each, look, clocks, site.at(look));
  }
  // No look can come after the latest time of a later one.
  const atLatest = each.map((_, look) => Math.min(...each.slice(look).map(({ atLatest }) => atLatest ?? Infinity)));
  return { clocks, atLatest };
}

/** A look must wait for something, and be able to come after those before it. */
function checkOrder(each: readonly WrittenLook[], look: number, clocks: readonly LookClock[], site: Site): void {
  const { time = 0, atLatest } = each[look];
  const own = clocks.filter(({ at }) => at[look] > 0);
  if (own.length === 0) {
    site.fail("a look needs something to wait for: 'events', 'subjects' or 'time'");
  }
  const before = each.slice(0, look);
  const isMetBefore = ({ by, at }: LookClock): boolean =>
    before.some((earlier, index) => at[index] >= at[look] && (by === 'time' || earlier.atLatest === undefined));
  if (own.every(isMetBefore)) {
    site.fail('looks must increase, but all that this one waits for has happened by an earlier look');
  }
  if (atLatest === undefined) {
    return;
  }
  if (own.every(({ by }) => by === 'time')) {
    site.at('atLatest').failAtKey("'atLatest' has no effect on a look that waits for a 'time' alone");
  }
  if (atLatest < time) {
    site.at('atLatest').fail(`this look cannot come by ${atLatest}, since it waits for the time ${time}`);
  }
  const passed = Math.max(0, ...before.map((earlier) => earlier.atLatest ?? earlier.time ?? 0));
  if (atLatest <= passed) {
    site.at('atLatest').fail(`looks must increase, but ${atLatest} follows an earlier look's ${passed}`);
  }
}

function subjectsWho(shape: TrialShape, counts: (group: number) => boolean = () => true): number {
  return shape.groups.reduce((sum, { size }, group) => sum + (counts(group) ? size : 0), 0);
}

function checkSubjects(count: number, site: Site, { shape, accrual }: Countable, kindSite: Site = site): void {
  if (count > subjectsWho(shape)) {
    site.fail(`this look needs ${count} subjects, but the trial has only ${subjectsWho(shape)}`);
  }
  if (!accrual) {
    kindSite.fail("looks by subjects need 'accrual': without it, all subjects finish together");
  }
}

function checkEvents(count: number, site: Site, { most }: Events, shape: TrialShape): void {
  if (count > most) {
    site.fail(
      `this look needs ${count} events, but the trial's ${subjectsWho(shape)} subjects can have at most ${most}`,
    );
  }
}

function eventsOf({ output, outcome }: WrittenLooks, site: Site, trial: Countable): Events {
  if (outcome !== undefined) {
    if (output !== undefined) {
      site.at('outcome').failAtKey("looks count the events of an 'output' or of an 'outcome', not of both");
    }
    return eventsOfOutcome(outcome, site.at('outcome'), trial);
  }
  if (output === undefined) {
    site.fail("looks by events need the 'output' whose events are counted");
  }
  const { role, times, mostEvents = Infinity } = findOutput(output, site.at('output'), trial.shape);
  if (role !== 'event') {
    site.at('output').fail(`'${output}' is not an event; to count crossings of a threshold, name their 'outcome'`);
  }
  const followed = subjectsWho(trial.shape, (group) => Boolean(times?.[group]?.length));
  return { counted: { output }, most: mostEvents * followed };
}

function eventsOfOutcome(name: string, site: Site, { outcomes, columns, shape }: Countable): Events {
  const index = indexOfName(name, columns, 'outcome', site);
  if (columns[index].role !== 'timeToEvent') {
    site.fail(`'${name}' is not a time to event`);
  }
  if (startOf(outcomes[index]) !== 1) {
    site.fail(`'${name}' counts from the start of a later occasion, and a look needs times from entry`);
  }
  return { counted: { outcome: index }, most: subjectsWho(shape, (group) => outcomes[index].due[group] < Infinity) };
}
