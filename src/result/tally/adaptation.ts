import type { EvaluationPlan } from '../../outcomes/plan.ts';
import type { ReplicateResult } from '../../outcomes/replicate-result.ts';
import { isRatio } from '../../outcomes/tests/group-test.ts';
import { addValue, countOf, type Moments, meanOf, mergeMoments, noMoments, sdOf } from '../moments.ts';
import { finite, type PointResult } from '../result.ts';
import { mergeCounts, zeros } from './counts.ts';

export interface AdaptationLayout {
  readonly rules: readonly Omit<NonNullable<PointResult['rules']>[number], 'rule' | 'acted'>[];
  readonly groups: readonly string[];
  /** The rows whose estimates selection can bias. `unadapted` is where an `Adaptation` has the estimate without rules. */
  readonly selected: readonly {
    readonly name: string;
    readonly group: number;
    readonly row: number;
    /** Whether the estimate is a ratio, whose logarithms are averaged. */
    readonly onLogScale: boolean;
    readonly unadapted: readonly [comparison: number, member: number];
  }[];
}

/** How many replicates ended with each count. */
type Frequencies = Map<number, number>;

export interface AdaptationTally {
  /** In how many replicates each group was closed, and each rule acted. */
  readonly closed: number[];
  readonly acted: number[];
  readonly subjects: Frequencies;
  readonly events: Frequencies;
  readonly selected: { readonly kept: Moments; readonly unadapted: Moments }[];
}

export function adaptationLayout(
  { adapt, comparisons }: EvaluationPlan,
  groups: readonly string[],
): AdaptationLayout | undefined {
  if (!adapt) {
    return undefined;
  }
  const closable = adapt.rules.flatMap(({ closes = [] }) => closes);
  const selected = adapt.selected.comparisons.flatMap((index, place) => {
    const comparison = comparisons[index];
    const firstRow = comparisons.slice(0, index).reduce((sum, { rows }) => sum + rows.length, 0);
    return (comparison.kind === 'groups' ? comparison.family : []).map((group, member) => ({
      name: comparison.name,
      group,
      row: firstRow + comparison.rows.indexOf(groups[group]),
      onLogScale: comparison.kind === 'groups' && isRatio(comparison.measure),
      unadapted: [place, member] as const,
    }));
  });
  return {
    rules: adapt.rules.map(({ kind, looks, comparison, description }) => ({
      kind,
      looks: looks.map((look) => look + 1).join(', '),
      comparison: comparison === undefined ? null : comparisons[comparison].name,
      description,
    })),
    groups,
    selected: selected.filter(({ group }) => closable.includes(group)),
  };
}

export function noAdaptation({ rules, groups, selected }: AdaptationLayout): AdaptationTally {
  return {
    closed: zeros(groups.length),
    acted: zeros(rules.length),
    subjects: new Map(),
    events: new Map(),
    selected: selected.map(() => ({ kept: noMoments(), unadapted: noMoments() })),
  };
}

function addFrequency(frequencies: Frequencies, count: number | undefined, times: number): void {
  if (count !== undefined) {
    frequencies.set(count, (frequencies.get(count) ?? 0) + times);
  }
}

export function addAdaptation(
  tally: AdaptationTally,
  layout: AdaptationLayout,
  { adaptation, comparisons, end }: ReplicateResult,
): void {
  if (!adaptation) {
    return;
  }
  mergeCounts(tally.closed, adaptation.closed.map(Number));
  mergeCounts(tally.acted, adaptation.acted.map(Number));
  addFrequency(tally.subjects, end?.subjects, 1);
  addFrequency(tally.events, adaptation.events, 1);
  for (const [index, { group, row, onLogScale, unadapted }] of layout.selected.entries()) {
    const own = tally.selected[index];
    const scaled = onLogScale ? Math.log : Number;
    addValue(own.unadapted, scaled(adaptation.unadapted?.[unadapted[0]][unadapted[1]] ?? Number.NaN));
    if (!adaptation.closed[group]) {
      addValue(own.kept, scaled(comparisons[row].estimate));
    }
  }
}

export function mergeAdaptation(tally: AdaptationTally, later: AdaptationTally): void {
  mergeCounts(tally.closed, later.closed);
  mergeCounts(tally.acted, later.acted);
  for (const unit of ['subjects', 'events'] as const) {
    for (const [count, times] of later[unit]) {
      addFrequency(tally[unit], count, times);
    }
  }
  for (const [index, { kept, unadapted }] of tally.selected.entries()) {
    mergeMoments(kept, later.selected[index].kept);
    mergeMoments(unadapted, later.selected[index].unadapted);
  }
}

export function adaptationTables(
  layout: AdaptationLayout,
  tally: AdaptationTally,
  replicates: number,
): Pick<PointResult, 'rules' | 'finalSizes' | 'selection'> {
  return {
    rules: layout.rules.map((rule, index) => ({ rule: index + 1, ...rule, acted: tally.acted[index] / replicates })),
    finalSizes: (['subjects', 'events'] as const).flatMap((unit) =>
      [...tally[unit]].sort(([a], [b]) => a - b).map(([count, times]) => ({ unit, count, share: times / replicates })),
    ),
    selection: layout.selected.map(({ name, group, onLogScale }, index) => {
      const { kept, unadapted } = tally.selected[index];
      const unscaled = onLogScale ? Math.exp : Number;
      return {
        name,
        group: layout.groups[group],
        kept: countOf(kept),
        meanIfKept: finite(unscaled(meanOf(kept))),
        meanAsPlanned: finite(unscaled(meanOf(unadapted))),
        bias: finite(meanOf(kept) - meanOf(unadapted)),
        biasError: finite(Math.sqrt(sdOf(kept) ** 2 / countOf(kept) + sdOf(unadapted) ** 2 / countOf(unadapted))),
      };
    }),
  };
}
