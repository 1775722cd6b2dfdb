/** A trial's size in words, so that nobody takes the size of a group for that of the trial. */
import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult } from '../../result/result.ts';
import { counted, formatCount, listOf } from '../format.ts';
import { extremes, greatest } from './phrases.ts';
import { labelOf, type Sweep, subjectsOf } from './sweep.ts';

export interface TrialSize {
  /** The groups that have subjects. */
  readonly groups: readonly { readonly group: string; readonly size: number }[];
  /** Whether the groups are separate, the sequences of a crossover, or the same subjects over again. */
  readonly layout: 'parallel' | 'sequences' | 'same';
  /** The events that the last look waits for. */
  readonly events?: number;
  /** The mean number enrolled, where looks or rules make it differ from the plan. */
  readonly enrolled?: number;
}

const MOST_SIZES = 4;
const MOST_NAMED = 3;

/** For format 1, which stores no more: a value of the scenario at a point, if it is written out or is one variable. */
function writtenAt(written: unknown, { variables }: PointResult): unknown {
  const name = typeof written === 'string' ? written.match(/^\$\{?(\w+)\}?$/)?.[1] : undefined;
  return name === undefined ? written : variables[name];
}

export function eventsOf(point: PointResult, sweep: Sweep): number | undefined {
  const { by, at } = sweep.scenario.looks ?? {};
  const count = point.finalEvents ?? (by === 'events' && Array.isArray(at) && writtenAt(at.at(-1), point));
  return typeof count === 'number' ? count : undefined;
}

/** The mean number of people who enrol. A result without `meanSize` counts one who is in several groups once in each. */
export function meanEnrolled(point: PointResult, layout: TrialSize['layout']): number {
  const { groups, durations } = point;
  const places =
    durations.find(({ name }) => name === null)?.meanSubjects ??
    groups.reduce((sum, { size, meanSize }) => sum + (meanSize ?? size), 0);
  if (layout !== 'same') {
    return places;
  }
  const filled = places / subjectsOf(point);
  return groups.reduce((most, { size, meanSize }) => Math.max(most, meanSize ?? filled * size), 0);
}

export function trialSize(point: PointResult, sweep: Sweep): TrialSize {
  const { sameSubjects, regimens } = sweep.scenario;
  const isSame = point.sameSubjects ?? `${writtenAt(sameSubjects, point)}` === 'true';
  const planned: TrialSize = {
    groups: point.groups.filter(({ size }) => size > 0),
    layout: isSame ? 'same' : regimens ? 'sequences' : 'parallel',
    events: eventsOf(point, sweep),
  };
  const enrolled = meanEnrolled(point, planned.layout);
  return Math.round(enrolled) === totalOf(planned) ? planned : { ...planned, enrolled };
}

/** How many people take part. */
export function totalOf({ groups, layout }: TrialSize): number {
  return layout === 'same' ? groups.reduce((most, { size }) => Math.max(most, size), 0) : subjectsOf({ groups });
}

/** The size at a share of the way from one to another, with each count rounded up. */
export function sizeBetween(from: TrialSize, to: TrialSize, share: number): TrialSize {
  const between = (a: number, b: number): number => Math.ceil(a + share * (b - a) - 1e-9);
  const sizeBefore = (name: string): number => from.groups.find(({ group }) => group === name)?.size ?? 0;
  return {
    layout: to.layout,
    groups: to.groups.map(({ group, size }) => ({ group, size: between(sizeBefore(group), size) })),
    events: to.events && between(from.events ?? to.events, to.events),
    enrolled: (from.enrolled ?? to.enrolled) && between(from.enrolled ?? totalOf(from), to.enrolled ?? totalOf(to)),
  };
}

function subjectsInWords(trial: TrialSize): string {
  const { groups, layout } = trial;
  const total = totalOf(trial);
  const sets = [...groupBy(groups, ({ size }) => size)];
  if (groups.length < 2) {
    return counted(total, 'subject');
  }
  if (layout === 'same') {
    return `${counted(total, 'subject')} in all, ${sets.length > 1 ? 'shared by the groups' : 'the same in each group'}`;
  }
  const unit = layout === 'sequences' ? 'sequence' : 'group';
  const inAll = `${formatCount(total)} in all`;
  if (sets.length === 1) {
    return `${counted(groups[0].size, 'subject')} in each ${unit}, ${inAll}`;
  }
  if (sets.length > MOST_SIZES) {
    const [least, most] = extremes(groups, ({ size }) => size);
    return `${formatCount(least.size)} to ${counted(most.size, 'subject')} in each ${unit}, ${inAll}`;
  }
  const parts = sets.map(([size, own], index) => {
    const count = index === 0 ? counted(size, 'subject') : formatCount(size);
    const names = own.length > MOST_NAMED ? `${own.length} ${unit}s` : listOf(own.map(({ group }) => group));
    return `${count} in ${own.length > 1 ? 'each of ' : ''}${names}`;
  });
  return `${sets.some(([, own]) => own.length > 1) ? parts.join(', ') : listOf(parts)}, ${inAll}`;
}

/** As in "54 subjects in each group, 216 in all". */
export function sizeInWords(trial: TrialSize): string {
  const { events, enrolled } = trial;
  const subjects = subjectsInWords(trial);
  const planned = events === undefined ? subjects : `${subjects}, followed until ${counted(events, 'event')}`;
  return enrolled === undefined
    ? planned
    : `${planned}, as planned (${formatCount(Math.round(enrolled))} enrol on average)`;
}

/** Whether a size's words say a variable and its value already, as "54 subjects in each group" may. */
export function saysVariable(words: string, variable: string, value: number): boolean {
  return words.startsWith(`${formatCount(value)} ${variable.toLowerCase()}`);
}

/** What the sizes are: that of the trial, or those at the two ends of a sweep. */
export function sizeSentences(sweep: Sweep): string[] {
  const sizes = sweep.points.map((point) => ({ point, trial: trialSize(point, sweep) }));
  if (sizes.length === 0 || sweep.points.some(({ escalation }) => escalation?.length)) {
    return [];
  }
  const planOf = ({ trial }: (typeof sizes)[number]): string => sizeInWords({ ...trial, enrolled: undefined });
  const plans = [...groupBy(sizes, planOf).values()].map(([first]) => first);
  if (plans.length === 1) {
    const varies = sizes.some(({ trial, point }) => trial.enrolled !== undefined || point.rules?.length);
    // The sentence on the duration has the number who enrol.
    const isSaid = sizes.length > 1 || sizes[0].point.durations.length > 0;
    return [
      isSaid
        ? `The trial ${varies ? 'plans for' : 'has'} ${planOf(plans[0])}.`
        : `The trial has ${sizeInWords(sizes[0].trial)}.`,
    ];
  }
  const magnitude = ({ trial }: (typeof sizes)[number]): number => totalOf(trial) + (trial.events ?? 0);
  const least = greatest(plans, (plan) => -magnitude(plan));
  const most = greatest(
    plans.filter((plan) => plan !== least),
    magnitude,
  );
  const axes = sweep.axes.filter((axis) => axis.valueAt(least.point) !== axis.valueAt(most.point));
  const [first, second] = [least, most].map((plan) => labelOf(plan.point, axes));
  return [`With ${first}, the plan is for ${planOf(least)}; with ${second}, for ${planOf(most)}.`];
}
