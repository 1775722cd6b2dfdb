import { wilsonInterval } from '../../numerics/summaries.ts';
import type { ReplicateResult } from '../../outcomes/replicate-result.ts';
import type { TallyLayout } from '../layout.ts';
import type { PointResult } from '../result.ts';
import { zeros } from './counts.ts';

/** For each decision, how many replicates made each of its choices. */
export type ChoiceTally = number[][];

export function noChoices({ decisions = [] }: TallyLayout): ChoiceTally {
  return decisions.map(({ choices }) => zeros(choices.length));
}

export function addChoices(tally: ChoiceTally, { choices }: ReplicateResult): void {
  choices?.forEach((choice, decision) => {
    tally[decision][choice]++;
  });
}

interface Tallied {
  readonly layout: TallyLayout;
  readonly tally: { readonly count: number; readonly choices: ChoiceTally };
}

function shareOf({ layout, tally }: Tallied, name: string, label: string): number | null {
  const { decisions = [] } = layout;
  const decision = decisions.findIndex((one) => one.name === name);
  const count = tally.choices[decision]?.[decisions[decision].choices.findIndex((one) => one.label === label)];
  return count === undefined || tally.count === 0 ? null : count / tally.count;
}

export function decisionTable({ layout, tally }: Tallied, nullCheck?: Tallied): Required<PointResult>['decisions'] {
  return (layout.decisions ?? []).flatMap(({ name, choices }, decision) =>
    choices.map(({ label, when }, choice) => {
      const count = tally.choices[decision][choice];
      return {
        name,
        choice: label,
        share: count / tally.count,
        ...wilsonInterval(count, tally.count),
        nullShare: nullCheck ? shareOf(nullCheck, name, label) : null,
        when: when || null,
      };
    }),
  );
}

/** A real trial decides once, so its shares are 0 or 1 and have no interval. */
export function decisionsMade(tallied: Tallied): Required<PointResult>['decisions'] {
  return decisionTable(tallied).map((row) => ({ ...row, lower: null, upper: null }));
}
