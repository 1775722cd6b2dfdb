import { groupsRead } from '../../../conduct/rules/rule.ts';
import type { Site } from '../../../errors/site.ts';
import { listed, namesOf } from '../../../keys/variants.ts';
import type { RulePlan } from '../../../outcomes/adapt-plan.ts';
import type { TestPlan } from '../../../outcomes/comparisons/decide.ts';
import { INTERSECTIONS } from '../../../outcomes/comparisons/intersections.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { Combination, EvaluationPlan, GroupComparison, StagesOfSubjects } from '../../../outcomes/plan.ts';
import { type GroupTest, isRatio } from '../../../outcomes/tests/group-test.ts';
import { GROUP_TESTS, type GroupTestName } from '../../../outcomes/tests/table.ts';
import type { WrittenComparison, WrittenEvaluation, WrittenLooks } from '../../schema/evaluation.ts';
import { outcomesNamed, type Source, type Sources, sourceOf, stepsBehind, timingOf } from './data-timing.ts';

/** A closed test of n groups has 2ⁿ − 1 intersections. */
const MOST_GROUPS = 16;

interface Design extends Sources {
  readonly plan: EvaluationPlan;
  readonly rules: readonly RulePlan[];
}

/** `combination: none` is the test that a comparison makes anyway, and inverse-normal implies `spending: none`. */
export function withImpliedKeys(
  { combination, ...written }: WrittenComparison,
  site: Site,
  looks: WrittenLooks | undefined,
): WrittenComparison {
  if (combination !== 'inverse-normal') {
    if (written.adjust === 'simes') {
      site.at('adjust').fail("simes is for the closed test of 'combination: inverse-normal'; otherwise use hochberg");
    }
    return written;
  }
  const test: GroupTest | undefined = GROUP_TESTS[written.test as GroupTestName];
  const hasNoZ = written.against ?? written.shapes ?? written.precision ?? written.probability ?? test?.decidesBy;
  if (hasNoZ || written.test === 'ima' || written.test === 'contrasts' || !(written.endpoint ?? written.term)) {
    site
      .at('combination')
      .fail("inverse-normal needs each stage's own z, from a test of groups or of a term that has a p-value");
  }
  if (!looks) {
    site.at('combination').fail("inverse-normal combines the stages between 'looks', and this scenario has none");
  }
  return { combination, ...written, spending: written.spending ?? 'none' };
}

/** Gives the comparisons their combination tests, and refuses one that would pool data which a rule has acted on. */
export function withCombinations(
  plan: EvaluationPlan,
  written: WrittenEvaluation,
  root: Site,
  { analyses, shape, files }: Omit<Sources, 'outcomes'> & Pick<EvaluationContext, 'files'>,
): EvaluationPlan {
  const design = { plan, outcomes: plan.outcomes, analyses, shape, rules: plan.adapt?.rules ?? [] };
  const entries = root.at('comparisons').entries(written.comparisons);
  const comparisons = plan.comparisons.map((comparison, index) => {
    const [, own, site] = entries[index];
    if (comparison.kind === 'joint' || own.combination === 'none') {
      return comparison;
    }
    if (!own.combination) {
      refuseSilentPooling(comparison, site, design);
      return comparison;
    }
    if (written.looks?.each && written.looks.each.length > 1 && !own.fractions) {
      site.fail("looks with 'each' imply no weights for the stages: give this comparison its 'fractions'");
    }
    if (comparison.kind === 'groups' && comparison.test === 'fisher' && own.test === undefined) {
      files.remark(
        `'${comparison.name}' combines Fisher's exact tests, which can lose much power: a stage with few responses may give p = 1, and no other stage makes up for that. Consider 'test: score', or state 'test: fisher'.`,
      );
    }
    const combination: Combination = {
      intersection: comparison.kind === 'groups' ? planIntersection(comparison, site, design) : undefined,
      subjects: planStages(comparison, site, design),
    };
    return { ...comparison, adjust: undefined, combination };
  });
  return { ...plan, comparisons };
}

function hasPValue(comparison: TestPlan, { analyses }: Design): boolean {
  const test: GroupTest | undefined = comparison.kind === 'groups' ? GROUP_TESTS[comparison.test] : undefined;
  const isBayesian = comparison.kind === 'term' && analyses[comparison.analysis].outline.bayesian;
  return !test?.decidesBy && !isBayesian && !comparison.hypothesis.precision;
}

/** The rules that act before a comparison's last test. */
function rulesBefore({ sequential }: TestPlan, { plan, rules }: Design): RulePlan[] {
  const last = (sequential?.fractions.length ?? plan.looks?.count ?? 1) - 1;
  return rules.filter(({ looks }) => looks.some((look) => look < last));
}

function refuseSilentPooling(comparison: TestPlan, site: Site, design: Design): void {
  if (!hasPValue(comparison, design)) {
    return;
  }
  const groups = groupsRead(comparison, design.shape.groups.length);
  const acting = rulesBefore(comparison, design).find(({ kind, closes = [], shares = [], raises, blinded }) => {
    // Dropping a group for its own poor result can only take a success away.
    const favoured = kind === 'keep' ? closes : shares;
    return raises ? !blinded : groups.some((group) => favoured.includes(group));
  });
  if (acting) {
    const hasZ = comparison.kind === 'groups' || comparison.kind === 'term';
    site.failAtKey(
      `'${acting.kind}' acts on the groups of '${comparison.name}' by their results, so a test of all the data may have more false positives than its alpha: ` +
        `write ${hasZ ? "'combination: inverse-normal' to hold the level, or " : ''}'combination: none' to pool the data regardless`,
    );
  }
}

function planIntersection(
  comparison: TestPlan & GroupComparison,
  site: Site,
  { shape }: Design,
): Combination['intersection'] {
  const { adjust, family, hypothesis, inGraph, overGroups } = comparison;
  const names = namesOf(INTERSECTIONS);
  const intersection = names.find((name) => name === adjust);
  if (adjust && !intersection) {
    site
      .at('adjust')
      .fail(`a closed test takes ${listed(names, 'or')}, not ${adjust}; with bonferroni it is Holm's procedure`);
  }
  if (family.length < 2) {
    return undefined;
  }
  if (!adjust && !inGraph && overGroups !== 'all') {
    const reason = `with several groups, inverse-normal is a closed test, which needs 'adjust': ${listed(names, 'or')}`;
    site.at('combination').fail(reason);
  }
  if (adjust && hypothesis.equivalence) {
    site.at('equivalence').failAtKey("a closed test has no form for equivalence: make the rows nodes of 'testing'");
  }
  if (adjust && family.length > MOST_GROUPS) {
    site.at('combination').fail(`a closed test takes at most ${MOST_GROUPS} groups, not ${family.length}`);
  }
  const { takesDunnett, poolsUnderNull }: GroupTest = GROUP_TESTS[comparison.test];
  const hasMargin = hypothesis.margin !== (isRatio(comparison.measure) ? 1 : 0);
  if (adjust === 'dunnett' && (shape.sameSubjects || !(takesDunnett || (poolsUnderNull && !hasMargin)))) {
    const what = shape.sameSubjects
      ? 'the same subjects'
      : `${comparison.test}${poolsUnderNull ? " with a 'margin'" : ''}`;
    const instead = comparison.test === 'fisher' ? ", or 'test: score'" : '';
    site
      .at('adjust')
      .fail(
        `Dunnett's test needs independent groups with one variance, and so does not suit ${what}: use simes or bonferroni${instead}`,
      );
  }
  return intersection;
}

function sourcesOfRule({ comparison, analysis }: RulePlan, design: Design): Source[] {
  if (comparison !== undefined) {
    return [sourceOf(design.plan.comparisons[comparison] as TestPlan, design.plan)];
  }
  return analysis === undefined ? [] : [{ kind: 'analysis', index: analysis }];
}

/** The time to event that an outcome is, or that a Cox model fits. */
function timeToEventOf({ kind, index }: Source, { outcomes, analyses }: Design): string | undefined {
  if (kind === 'outcome') {
    return outcomes[index].isTimeToEvent ? outcomes[index].name : undefined;
  }
  const { estimator } = analyses[index];
  return estimator.kind === 'formula' && estimator.plan.model.kind === 'cox'
    ? estimator.plan.response.label
    : undefined;
}

/** Undefined for a time to event, whose stages are stretches of calendar time. */
function planStages(comparison: TestPlan, site: Site, design: Design): StagesOfSubjects | undefined {
  const at: Site = site.at('combination');
  const own = sourceOf(comparison, design.plan);
  const rules = rulesBefore(comparison, design);
  const timeToEvent = timeToEventOf(own, design);
  if (timeToEvent) {
    if (comparison.kind === 'groups' && (comparison.test !== 'logrank' || comparison.options)) {
      at.fail(
        "the stages of a time to event are increments of the plain log-rank score, so write 'test: logrank' without weights",
      );
    }
    const other = rules
      .flatMap((rule) => sourcesOfRule(rule, design))
      .find((source) => timeToEventOf(source, design) !== timeToEvent);
    if (other) {
      const { name } = (other.kind === 'outcome' ? design.outcomes : design.analyses)[other.index];
      at.fail(
        `a rule reads '${name}', another endpoint, which may foretell later events of the same subjects, so increments of the log-rank score would not hold the level; 'combination: none' pools the data regardless`,
      );
    }
    return undefined;
  }
  const strata = outcomesNamed(comparison.kind === 'groups' ? comparison.strata : [], design.outcomes);
  const steps = stepsBehind([own, ...strata], design.plan.steps, design);
  for (const { name, estimator } of steps.flatMap(({ kind, index }) =>
    kind === 'analysis' ? design.analyses[index] : [],
  )) {
    if (estimator.kind === 'method' && estimator.plan.history) {
      at.fail(`'${name}' fits its 'history' in every stage, so the stages would not be independent`);
    }
  }
  const { first, last } = timingOf(own, design);
  const isEndless = last.some((time, group) => time === Infinity && first[group] < Infinity);
  const isOfEvents = steps.some(({ kind, index }) =>
    kind === 'outcome' ? design.outcomes[index].kind === 'event' : design.analyses[index].outline.events?.length,
  );
  if (
    rules.some(({ raises, blinded }) => raises && !blinded && (isEndless || (isOfEvents && raises.clock !== undefined)))
  ) {
    at.fail(
      `'resize' decides by their results how long the first stage's subjects are followed, so inverse-normal would not hold the level of '${comparison.name}': ` +
        "test a time to event by 'logrank', or follow everyone for a fixed time with looks by subjects; 'combination: none' pools the data regardless",
    );
  }
  const read = rules.flatMap((rule) => sourcesOfRule(rule, design)).map((source) => timingOf(source, design).first);
  // An outcome that is followed until the trial ends is never complete, so it counts from when it is first seen.
  const wait = last.map((due, group) =>
    Math.min(due < Infinity ? due : first[group], ...read.map((times) => times[group])),
  );
  const areCompleteAtLook = wait.every((time, group) => time === last[group] || first[group] === Infinity);
  const wins = rules.some(
    (rule) => rule.kind === 'win' && rule.comparison === design.plan.comparisons.indexOf(comparison),
  );
  if (!areCompleteAtLook && (wins || comparison.sequential?.spending !== 'none')) {
    const why = read.length > 0 ? 'a rule reads subjects before their outcome is complete' : 'its follow-up has no end';
    (wins ? at : site.at('spending')).fail(
      `'${comparison.name}' cannot stop early for efficacy: ${why}, so a stage is not finished at its look; ` +
        (wins ? "take away the rule's 'win'" : "write 'spending: none'"),
    );
  }
  return { wait, areCompleteAtLook, steps };
}
