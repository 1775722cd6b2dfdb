import { TESTING_FAMILY } from '../../outcomes/comparisons/testing.ts';
import type { ComparisonPlan } from '../../outcomes/plan.ts';
import type { GroupTest } from '../../outcomes/tests/group-test.ts';
import type { Hypothesis } from '../../outcomes/tests/hypothesis.ts';
import { GROUP_TESTS } from '../../outcomes/tests/table.ts';
import type { PointPlan } from '../../scenario/scenario.ts';
import type { ComparisonDefinition } from '../result.ts';
import { isSpurious } from './rerandomised.ts';
import { comparedOutcomes } from './sources.ts';

export interface ComparisonLayout {
  readonly name: string;
  readonly group: string | null;
  readonly definition: ComparisonDefinition;
  readonly spurious: boolean;
  /** With `spending`, each look's futility bound, or null where it has none. Otherwise empty. */
  readonly looks: readonly (number | null)[];
}

/** A comparison of several groups. */
export interface FamilyLayout {
  readonly name: string;
  /** Its rows among the replicate result's comparisons, less those of groups without subjects. */
  readonly rows: readonly number[];
  /** Whether a success is false when there is no effect. That two comparisons agree is not. */
  readonly claimsEffect: boolean;
  /** Whether a row that is made of several groups counts as one. */
  readonly wholeRows?: boolean;
}

const BLANK = {
  term: null,
  reference: null,
  measure: null,
  alternative: null,
  benefit: null,
  alpha: null,
  margins: [],
  strata: [],
  adjust: null,
  overGroups: null,
  spending: null,
  forecast: false,
  testOptions: null,
};

function describeHypothesis(hypothesis: Hypothesis): Partial<ComparisonDefinition> {
  const { alternative, alpha, margin, benefit, equivalence, precision } = hypothesis;
  if (equivalence) {
    return { alternative: 'equivalence', alpha, margins: [...equivalence] };
  }
  if (precision) {
    return { alternative: 'precision', alpha, margins: [...precision] };
  }
  const sign = alternative === 'two-sided' ? ['lower', 'either', 'higher'][benefit + 1] : null;
  return { alternative, alpha, margins: [margin], benefit: sign };
}

function define(comparison: ComparisonPlan, { shape, analyses, evaluation }: PointPlan): ComparisonDefinition {
  switch (comparison.kind) {
    case 'groups':
    case 'contrasts': {
      const { name } = evaluation.endpoints[comparison.endpoint];
      const common = { of: [name], ...BLANK, ...describeHypothesis(comparison.hypothesis) };
      if (comparison.kind === 'contrasts') {
        return { test: 'contrasts', ...common };
      }
      const test: GroupTest = GROUP_TESTS[comparison.test];
      return {
        test: comparison.test,
        ...common,
        reference: comparison.reference === undefined ? null : shape.groups[comparison.reference].name,
        measure: comparison.measure,
        strata: [...comparison.strata],
        adjust: comparison.adjust ?? null,
        alpha: test.decidesBy === 'estimate' ? null : common.alpha,
        testOptions: test.describe?.(comparison.options) ?? null,
      };
    }
    case 'term': {
      const { name, outline } = analyses[comparison.analysis];
      return {
        test: outline.bayesian ? 'bayes' : 'term',
        of: [name],
        ...BLANK,
        ...describeHypothesis(comparison.hypothesis),
        term: comparison.term,
        measure: 'term',
      };
    }
    case 'likelihood': {
      const { analysis, against, hypothesis } = comparison;
      const of = (against === 'base' ? [analysis] : [analysis, against]).map((index) => analyses[index].name);
      return { test: against === 'base' ? 'ima' : 'likelihood-ratio', of, ...BLANK, alpha: hypothesis.alpha };
    }
    case 'joint':
      return {
        test: comparison.rule,
        of: comparison.members.map((index) => evaluation.comparisons[index].name),
        ...BLANK,
      };
  }
}

/** Whether a rule can stop a row of this comparison. */
function isRuled({ adapt, comparisons }: PointPlan['evaluation'], index: number): boolean {
  const stops = adapt?.rules.some(({ kind, closes, comparison }) => closes || (kind === 'win' && comparison === index));
  return comparisons[index].kind !== 'joint' && stops === true;
}

export function comparisonLayouts(plan: PointPlan): ComparisonLayout[] {
  return plan.evaluation.comparisons.flatMap((comparison, index) => {
    const { name, rows, sequential, combination } = comparison;
    const overGroups = ('overGroups' in comparison && comparison.overGroups) || null;
    const definition = {
      ...define(comparison, plan),
      ...(combination && { combination: 'inverse-normal', adjust: combination.intersection ?? null }),
      ...(comparison.inGraph && { adjust: TESTING_FAMILY }),
      overGroups,
      spending: sequential?.spending ?? null,
      spendingParameter: sequential?.parameter ?? null,
      forecast: comparedOutcomes(comparison, plan).some(({ kind }) => kind === 'forecast'),
    };
    const count = sequential?.fractions.length ?? (isRuled(plan.evaluation, index) ? plan.evaluation.looks?.count : 0);
    const looks = Array.from({ length: count ?? 0 }, (_, look) => sequential?.futility[look] ?? null);
    const spurious = isSpurious(comparison, plan);
    return rows.map((group) => ({ name, group, definition, spurious, looks }));
  });
}

export function familyLayouts({ evaluation, shape }: PointPlan, layouts: readonly ComparisonLayout[]): FamilyLayout[] {
  const isEmpty = (group: string | null): boolean =>
    shape.groups.some(({ name, size }) => name === group && size === 0);
  return evaluation.comparisons.flatMap((comparison) => {
    const { name, kind } = comparison;
    const joined = kind === 'groups' ? comparison.family : kind === 'joint' ? comparison.groups : [];
    if (Math.max(comparison.rows.length, joined.length) < 2) {
      return [];
    }
    const rows = layouts.flatMap((layout, row) => (layout.name === name && !isEmpty(layout.group) ? row : []));
    return { name, rows, claimsEffect: kind !== 'joint' || comparison.rule !== 'agree' };
  });
}
