import type { Site } from '../../../errors/site.ts';
import type { Model } from '../../../model/ir/model.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { distinctTimes, indexOfTime } from '../../../numerics/times.ts';
import { type GroupPlan, isBeforeDose, type Visit } from '../../../sim/plan.ts';
import { planTimes } from './values.ts';
import type { FullGroup } from './written.ts';

type Schedule = Pick<GroupPlan, 'visits' | 'series' | 'treatments'> & Pick<Model, 'vocabulary'>;

/** The group's visits, with their windows and their chances of being missed. `starts` are the trial's, then its occasions'. */
export function planVisits(written: FullGroup['visits'], group: Schedule, starts: readonly number[]): readonly Visit[] {
  if (!written) {
    return group.visits;
  }
  // Visits that a delay can part have one time, and are missed, early or late together.
  const times = distinctTimes(group.visits.map(({ time }) => time));
  const skips = new Map<number, number>();
  const windows = new Map<number, { window: Visit['window']; site: Site }>();
  for (const [index, entry] of written.value.entries()) {
    const site: Site = written.site.at(index);
    if (entry.skip === undefined && entry.window === undefined) {
      site.fail("give 'skip', 'window' or both");
    }
    const window = entry.window === undefined ? undefined : planWindow(entry.window, site.at('window'));
    const chosen = entry.times === undefined ? times.slice(1) : planTimes(entry.times, site.at('times'));
    if (chosen.length === 0) {
      site.fail("this applies to the visits after the first, and there are none: give 'times'");
    }
    for (const time of chosen) {
      const visit = indexOfTime(times, time);
      if (visit < 0) {
        site.at('times').fail(`no output is recorded at ${time}, so it is no visit`);
      }
      if (entry.skip !== undefined && skips.has(visit)) {
        site.at('skip').fail(`the visit at ${time} has 'skip' already`);
      }
      if (window && windows.has(visit)) {
        site.at('window').fail(`the visit at ${time} has a window already`);
      }
      if (entry.skip !== undefined) {
        skips.set(visit, entry.skip);
      }
      if (window) {
        windows.set(visit, { window, site: site.at('window') });
      }
    }
  }
  const visits = times.map(
    (time, visit): Visit => ({ time, window: windows.get(visit)?.window ?? [0, 0], skip: skips.get(visit) ?? 0 }),
  );
  for (const [visit, { site }] of windows) {
    checkWindow(group, visits, visit, site, starts);
  }
  return group.visits.map(({ time, follows }) => ({ ...visits[indexOfTime(times, time)], follows }));
}

function planWindow(written: number | readonly number[], site: Site): Visit['window'] {
  const [early, late] = typeof written === 'number' ? [-written, written] : written;
  if (early > 0 || late < 0) {
    site.fail('a window is a length of time either way, or [early, late] around 0, as in [-1, 2]');
  }
  return [early, late];
}

/** A visit must keep its order among the others, its occasion, and its side of a dose that it is meant to precede. */
function checkWindow(
  group: Schedule,
  visits: readonly Visit[],
  visit: number,
  site: Site,
  starts: readonly number[],
): void {
  const { series, treatments } = group;
  const reach = (index: number, side: 0 | 1): number => visits[index].time + visits[index].window[side];
  const { time } = visits[visit];
  const [earliest, latest] = [reach(visit, 0), reach(visit, 1)];
  const fail = (reason: string): never => site.fail(`the window of the visit at ${time} ${reason}`);
  if (visit > 0 && isBefore(earliest, reach(visit - 1, 1))) {
    fail(`overlaps the visit at ${visits[visit - 1].time}`);
  }
  if (visit + 1 < visits.length && isBefore(reach(visit + 1, 0), latest)) {
    fail(`overlaps the visit at ${visits[visit + 1].time}`);
  }
  const crossed = starts.find((start) => isBefore(earliest, start) && isBefore(start, latest));
  if (isBefore(earliest, starts[0])) {
    fail(
      `spans the start of the trial${starts[0] > 0 ? `'s model, at ${starts[0]}; give the model a ${group.vocabulary.startTime}` : ''}`,
    );
  }
  if (crossed !== undefined) {
    fail(`spans the start of ${crossed ? `an occasion, at ${crossed}` : 'the trial'}`);
  }
  const isTrough = series.some((one) =>
    one.visits.some((own, record) => group.visits[own].time === time && isBeforeDose(one, record)),
  );
  if (isTrough && latest > time && treatments.some(({ times }) => indexOfTime(times, time) >= 0)) {
    fail(`runs past the dose that its 'beforeDose' record must precede: write it as [${visits[visit].window[0]}, 0]`);
  }
}
