import type { ReadComparison, RuleContext } from '../../../conduct/rules/rule.ts';
import { RULES, ruleOf } from '../../../conduct/rules/table.ts';
import type { Site } from '../../../errors/site.ts';
import type { AnalysisPlan } from '../../../estimate/analysis.ts';
import { indexOfName, refuseKeys } from '../../../keys/checks.ts';
import { listed, namesOf } from '../../../keys/variants.ts';
import type { AdaptPlan, RulePlan } from '../../../outcomes/adapt-plan.ts';
import type { TestPlan } from '../../../outcomes/comparisons/decide.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { EvaluationPlan, Step } from '../../../outcomes/plan.ts';
import type { WrittenRule } from '../../schema/evaluation.ts';
import type { WrittenPoint } from '../../schema/scenario.ts';
import { isBlinded } from './blinding.ts';
import { sourceOf, timingOf } from './data-timing.ts';
import { groupsOfTerm, type TermGroups } from './term-groups.ts';

/** The rest of the evaluation, as far as rules read it. */
export interface Adapted extends Pick<EvaluationPlan, 'outcomes' | 'endpoints' | 'comparisons'> {
  readonly looks?: RuleContext['looks'];
  readonly fitted: readonly AnalysisPlan[];
  /** The steps that some comparisons and analyses need. */
  stepsFor(wanted: { readonly comparisons?: readonly number[]; readonly analyses?: readonly number[] }): Step[];
}

export function refuseRealData(written: WrittenPoint, root: Site, { shape }: EvaluationContext): void {
  if (!shape.simulated) {
    refuseKeys(
      written,
      root,
      ['adapt'],
      "changes a simulated trial as it runs, and cannot act on real data: leave it out, and 'looks' too",
    );
  }
}

/** Checks the rules of `adapt`. `root` is the scenario's site. */
export function planAdapt(
  written: WrittenPoint,
  root: Site,
  plan: Adapted,
  context: EvaluationContext,
): AdaptPlan | undefined {
  const site: Site = root.at('adapt');
  if (!written.adapt?.length) {
    return undefined;
  }
  const { looks, comparisons, stepsFor } = plan;
  if (!looks) {
    site.failAtKey("'adapt' needs 'looks', at which its rules act");
  }
  const termGroups = comparisons.map((comparison) => groupsOfTerm(comparison, written, context));
  const rules = written.adapt.map((rule, place): RulePlan => {
    const own: Site = site.at(place);
    const kind = kindOf(rule, own);
    const at = planLooksOf(rule.look, own.at('look'), looks.count, kind);
    const read = rule.comparison === undefined ? undefined : readOf(rule.comparison, own.at('comparison'));
    if (read) {
      refuseKeys(rule, own, ['analysis'], "cannot stand beside 'comparison': a rule reads one or the other");
    }
    const name = rule.analysis;
    const analysis =
      name === undefined
        ? undefined
        : {
            index: indexOfName(name, context.analyses, 'analysis', own.at('analysis')),
            blinded: isBlinded(name, written, root, context.shape),
          };
    return {
      ...ruleOf(kind).plan(rule, own, { ...context, ...plan, looks, at, read, analysis }),
      kind,
      looks: at,
      comparison: read?.index,
      analysis: analysis?.index,
      blinded: analysis?.blinded ?? false,
      steps: stepsFor({ comparisons: read && [read.index], analyses: analysis && [analysis.index] }),
    };
  });
  return {
    rules,
    termGroups: termGroups.map((term) => term?.group),
    sharing: planSharing(rules, site),
    selected: planSelected(rules, plan, context),
  };

  function readOf(name: string, at: Site): ReadComparison {
    const index = indexOfName(name, comparisons, 'comparison', at);
    const comparison = comparisons[index];
    if (comparison.kind === 'joint') {
      at.fail(`'${name}' joins other comparisons, and has no numbers of its own: name one of its members`);
    }
    const hasFractions = written.comparisons?.[name].fractions !== undefined;
    const timing = timingOf(sourceOf(comparison, plan), { ...plan, analyses: plan.fitted, shape: context.shape });
    return { index, comparison, hasFractions, timing, ...closable(comparison, termGroups[index], context) };
  }
}

function kindOf(rule: WrittenRule, site: Site): string {
  const kinds = namesOf(RULES);
  const [kind, other] = kinds.filter((name) => rule[name] !== undefined);
  if (other) {
    site.at(other).failAtKey(`a rule does one thing: write '${kind}' and '${other}' as two rules, in their order`);
  }
  return kind ?? site.fail(`say what this rule does: ${listed(kinds, 'or')}`);
}

/** The looks at which a rule acts, from 0. */
function planLooksOf(look: WrittenRule['look'], site: Site, count: number, kind: string): number[] {
  const each = Array.from({ length: count - 1 }, (_, index) => index + 1);
  if (typeof look === 'string' && look !== 'each') {
    site.fail(`'look' is a number, a list of numbers or 'each', and not '${look}'`);
  }
  const numbers = typeof look === 'string' ? each : [look].flat();
  if (numbers.length === 0) {
    site.fail(
      `this rule can never act: ${look === 'each' ? 'the trial has no look before the last' : 'it names no look'}`,
    );
  }
  return numbers.map((number, place) => {
    const at: Site = Array.isArray(look) ? site.at(place) : site;
    if (number < 1 || number > count) {
      at.fail(`there is no look ${number}: the trial has ${count}, numbered from 1`);
    }
    if (number === count && !ruleOf(kind).actsAtEnd) {
      at.fail(`'${kind}' can never act at look ${number}, which is the last and ends the trial`);
    }
    if (numbers.indexOf(number) < place) {
      at.fail(`look ${number} is listed twice`);
    }
    return number - 1;
  });
}

/** A row without a group of its own stands for all the groups that it reads. */
function closable(
  comparison: TestPlan,
  term: TermGroups | undefined,
  { shape }: EvaluationContext,
): Pick<ReadComparison, 'groupsOf' | 'reference'> {
  if (comparison.kind === 'groups') {
    return { groupsOf: comparison.family.map((group) => [group]), reference: comparison.reference };
  }
  if (term) {
    return { groupsOf: [[term.group]], reference: term.reference };
  }
  return { groupsOf: [comparison.kind === 'contrasts' ? comparison.groups : [...shape.groups.keys()]] };
}

/** All the rules that allocate must do so among the same groups, and each at looks of its own. */
function planSharing(rules: readonly RulePlan[], site: Site): readonly number[] {
  const allocating = rules.filter(({ shares }) => shares);
  const { shares: sharing = [] } = allocating[0] ?? {};
  for (const [order, rule] of allocating.entries()) {
    const own: Site = site.at(rules.indexOf(rule));
    if (rule.shares?.length !== sharing.length || rule.shares.some((group) => !sharing.includes(group))) {
      own.at('comparison').fail('an earlier rule allocates among other groups than this comparison has');
    }
    const twice = rule.looks.find((look) => allocating.slice(0, order).some(({ looks }) => looks.includes(look)));
    if (twice !== undefined) {
      own.at('look').fail(`an earlier rule allocates at look ${twice + 1}, and could never act if this one did too`);
    }
  }
  return sharing;
}

/**
 * The bias of selection is measured against the same trials without rules. That would double the cost of a refit, and
 * says nothing where the true effect differs from trial to trial.
 */
function planSelected(
  rules: readonly RulePlan[],
  { comparisons, stepsFor }: Adapted,
  { shape }: EvaluationContext,
): AdaptPlan['selected'] {
  const closes = rules.flatMap((rule) => rule.closes ?? []);
  const selected = [...comparisons.keys()].filter((index) => {
    const comparison = comparisons[index];
    return (
      !shape.uncertain &&
      comparison.kind === 'groups' &&
      !comparison.overGroups &&
      comparison.family.some((group) => closes.includes(group)) &&
      stepsFor({ comparisons: [index] }).every(({ kind }) => kind === 'outcome')
    );
  });
  return { comparisons: selected, steps: stepsFor({ comparisons: selected }) };
}
