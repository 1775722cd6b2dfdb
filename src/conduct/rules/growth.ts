import type { Site } from '../../errors/site.ts';
import type { Growth } from '../../outcomes/adapt-plan.ts';
import type { LookClock, LooksPlan } from '../../outcomes/plan.ts';
import { totalSize } from '../../sim/plan.ts';
import type { Interim } from './interim.ts';
import type { RuleContext } from './rule.ts';

/** A count that is whole but for rounding error is not rounded up. */
const SLACK = 1e-9;

/** `site` is that of `resize`. `ownClock` counts the events of the comparison that the rule reads. */
export function planGrowth(max: number, site: Site, context: RuleContext, ownClock?: number): Growth {
  const { looks, shape } = context;
  const last = looks.count - 1;
  const waited = looks.clocks.filter(({ at }) => at[last] > 0);
  const ofEvents = waited.filter(({ by }) => by === 'events');
  if (ownClock === undefined && ofEvents.length > 1) {
    site.failAtKey("the last look counts several kinds of events, and 'resize' cannot tell which count to raise");
  }
  const clock = ownClock ?? looks.clocks.indexOf(ofEvents[0]);
  const subjects = totalSize(shape.groups);
  const growth = clock < 0 ? { planned: subjects, max } : { planned: looks.clocks[clock].at[last], max, clock };
  if (max < growth.planned) {
    const plan = clock < 0 ? 'subjects in all groups together' : 'events of the last look';
    site.at('max').fail(`'max' is below the planned ${growth.planned} ${plan}, and 'resize' never lowers that`);
  }
  const most = clock < 0 ? Infinity : subjects * eventsEach(looks.clocks[clock], context);
  if (max > most) {
    site.at('max').fail(`'resize' adds no subjects here, and the trial's ${subjects} can have at most ${most} events`);
  }
  if (clock < 0 && looks.finish.includes(Infinity) && waited.every(({ by }) => by === 'time')) {
    site.failAtKey(
      "an enlarged trial ends when all its subjects have finished, but their follow-up has no end: give the events an 'until', or time the looks by events",
    );
  }
  return growth;
}

function eventsEach(clock: LookClock, { shape }: RuleContext): number {
  const output = clock.by === 'events' && 'output' in clock.counted ? clock.counted.output : undefined;
  return output ? (shape.columns.find(({ name }) => name === output)?.mostEvents ?? Infinity) : 1;
}

/** The count as the rules have left it so far. */
export function currentCount(growth: Growth, { design: { total, looks } }: Interim): number {
  return growth.clock === undefined ? total : looks.clocks[growth.clock].at[looks.count - 1];
}

/** Raises the count to what is wanted, as far as `max` allows, and tells whether it rose. NaN leaves it as it is. */
export function raiseTo(wanted: number, growth: Growth, interim: Interim): boolean {
  const { design, enrolment } = interim;
  const count = Math.min(wanted, growth.max);
  if (!(count - SLACK > currentCount(growth, interim))) {
    return false;
  }
  if (growth.clock !== undefined) {
    design.looks = withLastCount(design.looks, growth.clock, Math.ceil(count - SLACK));
    return true;
  }
  const sizes = enrolment.planned.map((size, group) => {
    const partOf = (total: number): number => (total * size) / growth.planned;
    return Math.max(design.sizes[group], Math.min(Math.ceil(partOf(count) - SLACK), Math.floor(partOf(growth.max))));
  });
  if (sizes.every((size, group) => size === design.sizes[group])) {
    return false;
  }
  Object.assign(design, { total: count, sizes, looks: waitingForAll(design.looks, growth.planned) });
  return true;
}

function withLastCount(looks: LooksPlan, raised: number, count: number): LooksPlan {
  const clocks = looks.clocks.map((clock, index) =>
    index === raised ? { ...clock, at: [...clock.at.slice(0, -1), count] } : clock,
  );
  return { ...looks, clocks };
}

/** A last look that is set by the calendar alone would not see the added subjects, so it waits for them. */
function waitingForAll(looks: LooksPlan, planned: number): LooksPlan {
  const own = looks.clocks.findIndex(({ by }) => by === 'subjects');
  if (own >= 0) {
    return withLastCount(looks, own, looks.clocks[own].at[looks.count - 1] || planned);
  }
  const clocks = [...looks.clocks, { by: 'subjects', at: looks.atLatest.map(() => 0) } as const];
  return withLastCount({ ...looks, clocks }, looks.clocks.length, planned);
}
