import { eventDefinition } from '../../../sim/observation/events.ts';
import type { FollowedEvent, GroupPlan } from '../../../sim/plan.ts';
import type { WrittenEvaluation, WrittenLooks } from '../../schema/evaluation.ts';
import { planRecords } from './outputs.ts';
import type { FullGroup } from './written.ts';

/** The solvers need an end. No trial comes near this one, in any unit of time. */
const NEVER = 1e12;

type Bounds = Pick<FollowedEvent, 'horizon' | 'most'>;

/** The looks, with the last one at the most events that a rule can raise it to. */
export function farthestLooks({
  looks,
  adapt = [],
}: Pick<WrittenEvaluation, 'looks' | 'adapt'>): WrittenLooks | undefined {
  if (looks?.by !== 'events' || !looks.at) {
    return looks;
  }
  const last = Math.max(...looks.at, ...adapt.map(({ resize }) => resize?.max ?? 0));
  return { ...looks, at: [...looks.at.slice(0, -1), last] };
}

/** As `planRecords`, but under looks by events or time, an event with no `until` is followed until the trial ends. */
export function planRecordsUnder(
  looks: WrittenLooks | undefined,
  group: FullGroup,
  recorded: Parameters<typeof planRecords>[1],
): Pick<GroupPlan, 'series' | 'visits' | 'followed'> {
  const outputs = new Map(group.outputs);
  const open = new Map<number, Bounds>();
  const horizon = looks && horizonOf(looks);
  const isMortal = [...outputs.values()].some(
    ({ value }) => value.terminal && (value.until ?? value.times) === undefined,
  );
  for (const event of recorded.events.keys()) {
    const { name, maxEvents, intervalCensored, rightCensoringTime } = eventDefinition(recorded, event);
    const written = outputs.get(name);
    const hasEnd = (written?.value.until ?? written?.value.times ?? rightCensoringTime) !== undefined;
    if (!written || hasEnd || horizon === undefined || (horizon === NEVER && intervalCensored)) {
      continue;
    }
    const isEndless = horizon === NEVER && maxEvents === Infinity && !written.value.terminal;
    const isCounted = looks?.output === name;
    if (isEndless && !isCounted && !isMortal) {
      written.site.fail(
        `'${name}' recurs, the looks do not count it and no terminal event ends it, so it needs 'until', the end of follow-up`,
      );
    }
    // Nobody enters before 0, and one subject's events alone bring the last look.
    open.set(event, { horizon, most: isEndless && isCounted ? Math.max(...(looks.at ?? [])) : undefined });
    outputs.set(name, { ...written, value: { ...written.value, until: horizon } });
  }
  const records = planRecords({ ...group, outputs }, recorded);
  const followed = records.followed.map((one) =>
    open.has(one.event) ? { ...one, ...open.get(one.event), until: Infinity } : one,
  );
  return { ...records, followed };
}

/** The latest time that a look could see, or undefined if the trial ends only when its subjects have finished. */
function horizonOf({ by, at = [], each }: WrittenLooks): number | undefined {
  if (!each) {
    return by === 'subjects' ? undefined : by === 'time' ? Math.max(...at) : NEVER;
  }
  const { atLatest } = each[each.length - 1];
  if (atLatest !== undefined) {
    return atLatest;
  }
  if (each.every(({ events, time }) => !events && !time)) {
    return undefined;
  }
  return Math.max(
    ...each.map(({ events, subjects, time = 0, atLatest = NEVER }) => (events || subjects ? atLatest : time)),
  );
}
