import { sameTime } from '../../numerics/same-time.ts';
import { FIRST_WITHDRAWAL } from '../../sim/intercurrent/intercurrent.ts';
import { subjectColumn } from '../../trial/columns.ts';
import { hadEvent } from '../../trial/ignore-after.ts';
import type { TallyLayout } from '../layout.ts';
import { addValue, countOf, type Moments, meanOf, mergeMoments, noMoments, rootMeanSquareOf } from '../moments.ts';
import { finite, type PointResult, type RecordTables } from '../result.ts';
import { mergeCounts, zeros } from './counts.ts';
import type { Replicate } from './replicate.ts';

/** What became of one group's subjects. */
export interface GroupTally {
  /** The subjects enrolled less those planned. Journals of format 1 lack it: their trials enrolled as planned. */
  beyondPlan: number;
  lost: number;
  /** How many had each intercurrent event, and how many left because of it. Journals of format 1 lack them. */
  readonly intercurrent: number[];
  readonly withdrawn: number[];
  dosed: boolean;
  /** How many were first absent at each visit. */
  readonly leavers: number[];
  /** One for each of the layout's forecast errors. */
  readonly errors: Moments[];
}

function visitsOf({ outputs, simulated }: TallyLayout, group: number): number[] {
  return simulated ? [...new Set(outputs.flatMap(({ times }) => times[group]))].sort((a, b) => a - b) : [];
}

export function noGroups(layout: TallyLayout): GroupTally[] {
  return layout.groups.map((_, group) => ({
    beyondPlan: 0,
    lost: 0,
    intercurrent: zeros(layout.intercurrent?.length ?? 0),
    withdrawn: zeros(layout.intercurrent?.length ?? 0),
    dosed: false,
    leavers: zeros(visitsOf(layout, group).length),
    errors: layout.errors.map(noMoments),
  }));
}

export function groupAdder(layout: TallyLayout, tallies: GroupTally[]): (replicate: Replicate) => void {
  const visits = layout.groups.map((_, group) => visitsOf(layout, group));
  return ({ replicateResult, escalation }) => {
    const { trial, sizes = escalation?.enrolled ?? [] } = replicateResult;
    const { doses, leftAt, droppedOut, subjectCount } = trial;
    const groups = subjectColumn(trial, 'group').values;
    for (const [group, size] of sizes.entries()) {
      tallies[group].beyondPlan += size - layout.groups[group].size;
    }
    for (let subject = 0; droppedOut && subject < subjectCount; subject++) {
      tallies[groups[subject] | 0].lost += Math.min(droppedOut[subject], 1);
    }
    layout.intercurrent?.forEach((name, event) => {
      hadEvent(trial, name).forEach((had, subject) => {
        const tally = tallies[groups[subject] | 0];
        tally.intercurrent[event] += had;
        tally.withdrawn[event] += Number(droppedOut?.[subject] === FIRST_WITHDRAWAL + event);
      });
    });
    for (let subject = 0; doses && subject < subjectCount; subject++) {
      if (doses.first[subject + 1] > doses.first[subject]) {
        tallies[groups[subject] | 0].dosed = true;
      }
    }
    for (let subject = 0; leftAt && layout.outputs.length > 0 && subject < subjectCount; subject++) {
      const left = leftAt[subject];
      if (left === Infinity) {
        continue;
      }
      const group = groups[subject] | 0;
      const missed = visits[group].findIndex((time) => time > left && !sameTime(time, left));
      if (missed >= 0) {
        tallies[group].leavers[missed]++;
      }
    }
    layout.errors.forEach(({ outcome, less }, error) => {
      const finals = less === undefined ? undefined : replicateResult.outcomes.get(less)?.values;
      replicateResult.outcomes.get(outcome)?.values.forEach((value, subject) => {
        addValue(tallies[groups[subject]].errors[error], value - (finals?.[subject] ?? 0));
      });
    });
  };
}

export function mergeGroup(tally: GroupTally, later: GroupTally): void {
  tally.beyondPlan += later.beyondPlan ?? 0;
  tally.lost += later.lost;
  if (later.intercurrent) {
    mergeCounts(tally.intercurrent, later.intercurrent);
    mergeCounts(tally.withdrawn, later.withdrawn);
  }
  tally.dosed ||= later.dosed;
  mergeCounts(tally.leavers, later.leavers);
  for (const [index, error] of tally.errors.entries()) {
    mergeMoments(error, later.errors[index]);
  }
}

/** How many subjects each group enrolled, over all the replicates. */
export function enrolledCounts(layout: TallyLayout, tallies: GroupTally[], replicates: number): number[] {
  return layout.groups.map(({ size }, group) => size * replicates + tallies[group].beyondPlan);
}

export function groupTables(
  layout: TallyLayout,
  tallies: GroupTally[],
  replicates: number,
): Pick<RecordTables, 'groups' | 'forecastErrors'> {
  const enrolled = enrolledCounts(layout, tallies, replicates);
  return {
    groups: layout.groups.map(({ name, size }, group) => ({
      group: name,
      size,
      meanSize: finite(enrolled[group] / replicates),
      dosed: tallies[group].dosed,
    })),
    forecastErrors: layout.errors.flatMap(({ name }, error) =>
      layout.groups.map((group, index) => {
        const errors = tallies[index].errors[error];
        const [meanError, rmse] = [meanOf(errors), rootMeanSquareOf(errors)].map(finite);
        return { name, group: group.name, n: countOf(errors), meanError, rmse };
      }),
    ),
  };
}

export function intercurrentTable(
  layout: TallyLayout,
  tallies: GroupTally[],
  replicates: number,
): PointResult['intercurrent'] {
  const enrolled = enrolledCounts(layout, tallies, replicates);
  return (layout.intercurrent ?? []).flatMap((name, event) =>
    layout.groups.map((group, index) => ({
      name,
      group: group.name,
      share: finite(tallies[index].intercurrent[event] / enrolled[index]),
      withdrawn: finite(tallies[index].withdrawn[event] / enrolled[index]),
    })),
  );
}

export function retentionTable(
  layout: TallyLayout,
  tallies: GroupTally[],
  replicates: number,
): PointResult['retention'] {
  if (tallies.every(({ lost }) => lost === 0)) {
    return [];
  }
  const enrolled = enrolledCounts(layout, tallies, replicates);
  return layout.groups.flatMap(({ name }, group) => {
    let staying = enrolled[group];
    return (staying === 0 ? [] : visitsOf(layout, group)).map((time, visit) => {
      staying -= tallies[group].leavers[visit];
      return { group: name, time, share: staying / enrolled[group] };
    });
  });
}
