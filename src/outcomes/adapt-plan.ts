import type { Step } from './step.ts';

/** The rules of `adapt`, as plain data. Groups, comparisons, analyses and looks go by their index. */
export interface AdaptPlan {
  readonly rules: readonly RulePlan[];
  /** By comparison: the group whose effect it tests, if it is of a term that names one. */
  readonly termGroups: readonly (number | undefined)[];
  /** The groups that share their places under `allocate`. */
  readonly sharing: readonly number[];
  /** The comparisons whose estimates the closing of groups can bias, with the steps that they need. */
  readonly selected: { readonly comparisons: readonly number[]; readonly steps: readonly Step[] };
}

export interface RulePlan extends RuleEffects {
  /** Its key, which is its name in `conduct/rules/table.ts`. */
  readonly kind: string;
  /** What the rule's `plan` returned. */
  readonly options: unknown;
  /** The rule in words. */
  readonly description: string;
  readonly looks: readonly number[];
  /** What it reads: one of these two. */
  readonly comparison?: number;
  readonly analysis?: number;
  /** Whether all that it reads could be known without unblinding the trial. */
  readonly blinded: boolean;
  /** The outcomes and analyses that it needs, each after all that it reads. */
  readonly steps: readonly Step[];
}

/** What the rest of the plan must know of a rule. */
export interface RuleEffects {
  /** The groups that it can close. */
  readonly closes?: readonly number[];
  /** The groups whose places it allocates among them. */
  readonly shares?: readonly number[];
  readonly raises?: Growth;
}

/** What a rule raises, from the `planned` count to at most `max`. */
export interface Growth {
  readonly planned: number;
  readonly max: number;
  /** The clock of events whose last count it raises. Without one, it raises the trial's total size. */
  readonly clock?: number;
}
