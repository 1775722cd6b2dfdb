import type { Site } from '../../../errors/site.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import { isBefore, sameTime } from '../../../numerics/same-time.ts';
import { distinctTimes, indexOfTime } from '../../../numerics/times.ts';
import { periodAt } from '../../../sim/batch.ts';
import type { SimulationPlan } from '../../../sim/plan.ts';
import type { MovableDose } from '../../../trial/prescriptions.ts';
import { valueAtStep } from '../../range.ts';
import { planTimes, type WrittenTimes } from './values.ts';

/** When one of a group's treatments is due, and whether its rules can delay it. */
export interface DoseTimes {
  readonly times: readonly number[];
  readonly canDelay: boolean;
}

/** The time of one of an output's records. */
export interface SampleTime {
  readonly time: number;
  /** Whether it counts from an earlier dose, and so is taken before any dose that it falls on. */
  readonly isTrough?: boolean;
  readonly follows?: MovableDose;
}

export interface WrittenAfterDose {
  readonly afterDose?: WrittenTimes;
  readonly doses?: WrittenTimes;
  readonly from?: number;
  readonly to?: number;
  readonly by?: number;
}

/** The records at some times after each dose, in order. With `occasions`, the doses are numbered anew in each. */
export function planAfterDose(
  written: WrittenAfterDose,
  site: Site,
  treatments: readonly DoseTimes[],
  occasions: SimulationPlan['occasions'],
): SampleTime[] {
  refuseKeys(written, site, ['from', 'to', 'by'], "cannot stand beside 'afterDose', which may be a range itself");
  const offsets = planTimes(
    written.afterDose ?? site.fail("'doses' needs 'afterDose', the times after each of them"),
    site.at('afterDose'),
  );
  const all = distinctTimes(treatments.flatMap(({ times }) => times));
  if (all.length === 0) {
    site.fail("'afterDose' needs doses, and this group has none: give a placebo group a treatment with 'amount: 0'");
  }
  const chosen = (occasions?.starts ?? [0]).flatMap((_, period) => {
    const own = all.filter((time) => periodAt({ occasions }, time) === period);
    return written.doses === undefined ? own : numberedDoses(written.doses, site.at('doses'), own);
  });
  site.expandsTo(chosen.length * offsets.length);
  const canDelay = treatments.some((treatment) => treatment.canDelay);
  const samples = chosen.flatMap((dose) => {
    const treatment = treatments.findIndex(({ times, canDelay }) => canDelay && indexOfTime(times, dose) >= 0);
    const follows = treatment < 0 ? undefined : { treatment, time: dose };
    return offsets.map((offset) => {
      const time = valueAtStep({ from: dose, by: offset }, 1);
      return { time, dose, follows, isTrough: offset > 0 && (canDelay || indexOfTime(all, time) >= 0) };
    });
  });
  const merged = mergeRepeats(samples);
  refuseOvertaking(merged, site);
  return merged;
}

function numberedDoses(written: WrittenTimes, site: Site, doses: readonly number[]): number[] {
  return planTimes(written, site).map((number) => {
    if (!Number.isInteger(number) || number < 1) {
      site.fail(`doses are numbered 1, 2, 3, …, so there is no dose ${number}`);
    }
    return (
      doses[number - 1] ?? site.fail(`there is no dose ${number}: the last that is planned is dose ${doses.length}`)
    );
  });
}

/** A record that two doses ask for is taken once, and follows the later dose. */
function mergeRepeats(samples: readonly (SampleTime & { readonly dose: number })[]): SampleTime[] {
  const merged: SampleTime[] = [];
  for (const sample of samples.toSorted((a, b) => (sameTime(a.time, b.time) ? a.dose - b.dose : a.time - b.time))) {
    const repeated = sameTime(merged.at(-1)?.time ?? Number.NaN, sample.time) ? merged.pop() : undefined;
    merged.push({ ...sample, isTrough: sample.isTrough || repeated?.isTrough });
  }
  return merged;
}

/** An output's records must keep their order, whichever doses are delayed. */
function refuseOvertaking(samples: readonly SampleTime[], site: Site): void {
  for (let index = 1; index < samples.length; index++) {
    const [{ follows: first, time }, { follows: next, time: later }] = [samples[index - 1], samples[index]];
    if (first && (first.treatment !== next?.treatment || isBefore(next.time, first.time))) {
      site.fail(
        `a delay of the dose at ${first.time} could move the record at ${time} past that at ${later}: keep 'afterDose' ` +
          "within the time to the next dose, and list under 'doses' only those of one treatment",
      );
    }
  }
}
