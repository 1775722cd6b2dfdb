import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { AnalysisOutline } from '../../../estimate/fit.ts';
import { allowOnly, indexOfName, refuseKeys, refuseRepeats } from '../../../keys/checks.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import type {
  ComparisonPlan,
  EndpointPlan,
  JointComparison,
  LikelihoodComparison,
  TermComparison,
} from '../../../outcomes/plan.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { WrittenComparison, WrittenEvaluation } from '../../schema/evaluation.ts';
import { withImpliedKeys } from './combination.ts';
import { planContrasts } from './contrasts.ts';
import { planGroupComparison } from './group-comparisons.ts';
import { ANY_NUMBER, planHypothesis } from './hypothesis.ts';
import { dependencyOrder } from './order.ts';
import { planSequential } from './sequential.ts';

const RULES = ['all', 'any', 'agree'] as const;

export function planComparisons(
  written: WrittenEvaluation,
  root: Site,
  endpoints: readonly EndpointPlan[],
  context: EvaluationContext,
): ComparisonPlan[] {
  const entries = root.at('comparisons').entries(written.comparisons);
  const named = entries.map(([name]) => ({ name }));
  const nodes = entries.map(([name, comparison, site]) => {
    const rule = RULES.find((key) => comparison[key]);
    const members = (rule && comparison[rule]) ?? [];
    const list = site.at(rule ?? 'all');
    refuseRepeats(members, list);
    return {
      name,
      site,
      rule,
      needs: members.map((member, place) => indexOfName(member, named, 'comparison', list.at(place))),
    };
  });
  const plans = new Array<ComparisonPlan>(nodes.length);
  for (const index of dependencyOrder(nodes)) {
    const { name, site, rule, needs } = nodes[index];
    const comparison = withImpliedKeys(entries[index][1], site, written.looks);
    if (rule) {
      plans[index] = {
        name,
        ...planJoint({ rule, members: needs }, comparison, site, { plans, shape: context.shape }),
      };
    } else {
      const test = planTest(comparison, site, endpoints, context);
      plans[index] = {
        name,
        rows: [null],
        ...test,
        sequential: planSequential(comparison, site, test.hypothesis, written.looks),
      };
    }
  }
  return plans;
}

function planJoint(
  { rule, members }: Pick<JointComparison, 'rule' | 'members'>,
  written: WrittenComparison,
  site: Site,
  { plans, shape }: { readonly plans: readonly ComparisonPlan[]; readonly shape: TrialShape },
): JointComparison & Pick<ComparisonPlan, 'rows'> {
  allowOnly(written, site, [rule, 'overGroups'], `'${rule}'`);
  const { overGroups } = written;
  const rows = sharedRows(
    members.map((member) => plans[member]),
    site.at(rule),
  );
  if (!overGroups) {
    return { kind: 'joint', rule, members, groups: rows, rows };
  }
  if (rows[0] === null) {
    site.at('overGroups').failAtKey("'overGroups' has no effect: these comparisons have one row each");
  }
  const groups = rows.filter((group) => shape.groups.some(({ name, size }) => name === group && size > 0));
  return { kind: 'joint', rule, members, groups, overGroups, rows: [null] };
}

/** The groups that the members have in common. A row without a group goes with any. */
function sharedRows(members: readonly ComparisonPlan[], site: Site): readonly (string | null)[] {
  const grouped = members.map(({ rows }) => rows).filter((rows) => rows[0] !== null);
  if (grouped.length === 0) {
    return [null];
  }
  const shared = grouped[0].filter((group) => grouped.every((rows) => rows.includes(group)));
  if (shared.length > 0) {
    return shared;
  }
  return site.fail(
    "these are joined group by group, but have no group in common; 'overGroups' makes a comparison one row, which goes with any",
  );
}

type TestPlan = ReturnType<
  typeof planGroupComparison | typeof planContrasts | typeof planTerm | typeof planLikelihoodRatio
>;

function planTest(
  written: WrittenComparison,
  site: Site,
  endpoints: readonly EndpointPlan[],
  context: EvaluationContext,
): TestPlan {
  if (written.endpoint !== undefined) {
    const index = indexOfName(written.endpoint, endpoints, 'endpoint', site.at('endpoint'));
    const plan =
      written.test === 'contrasts' || (!written.test && written.shapes) ? planContrasts : planGroupComparison;
    return plan(written, site, { ...endpoints[index], index }, context.shape);
  }
  if (written.analysis === undefined) {
    site.fail("a comparison needs an 'endpoint', an 'analysis', or one of 'all', 'any' and 'agree'");
  }
  const analysis = indexOfName(written.analysis, context.analyses, 'analysis', site.at('analysis'));
  if (written.term !== undefined) {
    return planTerm({ analysis, term: written.term }, written, site, context);
  }
  if (written.against !== undefined || written.test === 'ima') {
    return planLikelihoodRatio(analysis, written, site, context);
  }
  return site.fail(
    "say what is tested of the analysis: a 'term', its likelihood 'against' a nested analysis, or 'test: ima'",
  );
}

function planTerm(
  { analysis, term }: Pick<TermComparison, 'analysis' | 'term'>,
  written: WrittenComparison,
  site: Site,
  { analyses, shape, isFit }: EvaluationContext,
): TermComparison {
  const { name, terms, unlisted, bayesian, imputation, resampled } = analyses[analysis];
  if (!terms.includes(term) && !unlisted?.test(term)) {
    site.at('term').fail(`'${name}' has no term '${term}'${suggest(term, terms)}`);
  }
  const [first] = shape.groups;
  if (first.size === 0 && !bayesian && shape.groups.some((group) => term.split(':').includes(`group${group.name}`))) {
    site
      .at('term')
      .fail(
        `'${first.name}' has no subjects, so '${term}' would be measured from another group; test one of the analysis's 'contrasts', which name their reference`,
      );
  }
  const common = ['analysis', 'term', 'alternative', 'benefit', 'margin', 'equivalence', 'precision'] as const;
  if (bayesian) {
    allowOnly(written, site, [...common, 'probability'], "a Bayesian term, whose success is a posterior 'probability'");
  } else {
    allowOnly(
      written,
      site,
      [...common, 'alpha', 'spending', 'fractions', 'futility', 'combination', 'tippingPoint'],
      "a term's t or z test",
    );
  }
  const { tippingPoint } = written;
  if (tippingPoint) {
    const at: Site = site.at('tippingPoint');
    if (!imputation) {
      at.failAtKey(`a tipping point shifts imputed values, but '${name}' has no 'impute'`);
    }
    if (resampled) {
      at.failAtKey(
        `a tipping point needs the errors at every shift, which the bootstrap of '${name}' does not give: use an analysis without 'uncertainty'`,
      );
    }
    if (!isFit) {
      at.failAtKey("'tippingPoint' is for 'trialsim fit'; in a run, sweep the 'delta' of 'impute'");
    }
    refuseKeys(
      written,
      site,
      ['precision', 'spending'],
      "cannot stand beside 'tippingPoint', which needs one p-value and its alpha",
    );
  }
  const directional = bayesian ? 'a posterior probability' : undefined;
  const hypothesis = planHypothesis(written, site, {
    ...ANY_NUMBER,
    bayesian,
    directional,
    uncertain: shape.uncertain,
  });
  return { kind: 'term', analysis, term, hypothesis, tippingPoint };
}

function planLikelihoodRatio(
  analysis: number,
  written: WrittenComparison,
  site: Site,
  { analyses, shape }: EvaluationContext,
): LikelihoodComparison {
  const common = {
    kind: 'likelihood',
    analysis,
    hypothesis: planHypothesis({ alpha: written.alpha }, site, { ...ANY_NUMBER, uncertain: false }),
  } as const;
  const full = analyses[analysis];
  // These tests have no direction, and may say so.
  const undirected = (['alternative', 'benefit'] as const).filter(
    (key) => written[key] === 'two-sided' || written[key] === 'either',
  );
  if (written.against === undefined) {
    allowOnly(written, site, ['analysis', 'test', 'alpha', ...undirected], 'the test of individual model averaging');
    if (!full.averaged) {
      site.at('analysis').fail(`'test: ima' needs an analysis with 'averageOver', which '${full.name}' lacks`);
    }
    if (!full.terms.includes('thetaMix')) {
      site.at('analysis').fail(`'${full.name}' fixes thetaMix, which is what 'test: ima' tests`);
    }
    checkLikelihood(full, site.at('analysis'));
    return { ...common, against: 'base', df: 1 };
  }
  allowOnly(written, site, ['analysis', 'against', 'df', 'alpha', ...undirected], 'a likelihood ratio');
  const at: Site = site.at('against');
  const against = indexOfName(written.against, analyses, 'analysis', at);
  const nested = analyses[against];
  if (against === analysis) {
    at.fail(`'${full.name}' cannot be tested against itself`);
  }
  checkLikelihood(full, site.at('analysis'));
  checkLikelihood(nested, at);
  if (full.likelihood !== nested.likelihood) {
    at.fail(
      `these likelihoods cannot be compared: that of '${full.name}' is ${full.likelihood}, and that of '${nested.name}' is ${nested.likelihood}`,
    );
  }
  const isLarger = nested.terms.length > full.terms.length && full.terms.every((term) => nested.terms.includes(term));
  if (isLarger && !written.df) {
    at.fail(`'${nested.name}' is the larger model: make it the 'analysis', and test it 'against' '${full.name}'`);
  }
  const freed = full.fixed?.find((term) => nested.terms.includes(term) && !nested.fixed?.includes(term));
  if (freed) {
    at.fail(`'${nested.name}' is not nested in '${full.name}': it estimates '${freed}', which '${full.name}' fixes`);
  }
  return { ...common, against, df: written.df, place: shape.simulated ? undefined : at.place };
}

function checkLikelihood({ name, restricted, bayesian, imputation }: AnalysisOutline, site: Site): void {
  if (imputation) {
    site.fail(`'${name}' is pooled over imputations, and so has no likelihood: test a 'term' of it`);
  }
  if (bayesian) {
    site.fail(`'${name}' is a Bayesian fit, which has no likelihood ratio: test a 'term' of it`);
  }
  if (restricted) {
    site.fail(`'${name}' is fitted by REML, whose likelihoods cannot be compared: give both analyses 'reml: false'`);
  }
}
