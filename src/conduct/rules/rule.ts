import type { Site } from '../../errors/site.ts';
import type { AnalysisOutline } from '../../estimate/fit.ts';
import type { Variant } from '../../keys/variants.ts';
import type { RuleEffects } from '../../outcomes/adapt-plan.ts';
import type { TestPlan } from '../../outcomes/comparisons/decide.ts';
import type { EvaluationPlan, LooksPlan } from '../../outcomes/plan.ts';
import type { TrialShape } from '../../trial/shape.ts';
import type { Interim, Rows } from './interim.ts';

/** A rule of `adapt`, to be entered in `table.ts`. Its one key is its name. `Options` is plain data. */
export interface Rule<Options = unknown, Keys extends object = object> extends Variant {
  readonly keys: Keys;
  /** Whether it can act at the last look too. */
  readonly actsAtEnd?: boolean;
  /** Checks the rule as it was written. Give `written` the type `Written<typeof KEYS>`. */
  plan(written: object, site: Site, context: RuleContext): PlannedRule<Options>;
  /** Acts after a look's tests, and tells whether it changed anything. */
  act(options: Options, interim: Interim): boolean;
}

export interface PlannedRule<Options> extends RuleEffects {
  readonly options: Options;
  /** What it does, as in "Keeps the best group". */
  readonly description: string;
}

export interface RuleContext extends Pick<EvaluationPlan, 'outcomes' | 'endpoints'> {
  readonly shape: TrialShape;
  readonly accrual: boolean;
  readonly looks: Pick<LooksPlan, 'count' | 'clocks' | 'finish'>;
  /** The looks at which the rule acts. */
  readonly at: readonly number[];
  readonly analyses: readonly AnalysisOutline[];
  /** What the rule names: one of these two. */
  readonly read?: ReadComparison;
  readonly analysis?: { readonly index: number; readonly blinded: boolean };
}

/** The comparison that a rule reads. */
export interface ReadComparison extends Rows {
  readonly comparison: TestPlan;
  /** Whether the scenario states its `fractions`. */
  readonly hasFractions: boolean;
  /** In each group, how long after a subject's entry it first reads anything of them, and when it has all. */
  readonly timing: { readonly first: readonly number[]; readonly last: readonly number[] };
}

export function rowsOf({ index, groupsOf, reference }: ReadComparison): Rows {
  return { index, groupsOf, reference };
}

/** `what` is the rule's key, or the key within it that reads a comparison. */
export function requireComparison({ read, analysis }: RuleContext, site: Site, what: string): ReadComparison {
  if (analysis) {
    site.at('analysis').failAtKey(`'${what}' reads a 'comparison': write one that tests a 'term' of this analysis`);
  }
  return read ?? site.fail(`'${what}' needs the 'comparison' that it reads`);
}

/** The groups whose subjects a comparison reads. */
export function groupsRead(comparison: TestPlan, groupCount: number): readonly number[] {
  if (comparison.kind === 'groups') {
    return comparison.reference === undefined ? comparison.family : [comparison.reference, ...comparison.family];
  }
  return comparison.kind === 'contrasts' ? comparison.groups : Array.from({ length: groupCount }, (_, group) => group);
}
