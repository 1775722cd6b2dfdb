import type { Site } from '../../../errors/site.ts';
import { allowOnly, indexOfName, refuseRepeats } from '../../../keys/checks.ts';
import type { ComparisonPlan, EndpointPlan, GroupComparison, GroupTest, Statistic } from '../../../outcomes/plan.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { WrittenComparison } from '../../schema/evaluation.ts';
import { lostCensoring } from './censoring.ts';
import { ANY_NUMBER, planHypothesis, type Tested } from './hypothesis.ts';

type Key = keyof WrittenComparison;

/** The endpoint of a comparison, with its index. */
export type Compared = EndpointPlan & { readonly index: number };

export const MEANS: readonly Statistic[] = ['mean', 'geometricMean'];
const LOCATIONS: readonly Statistic[] = [...MEANS, 'median', 'proportion'];
const SIGNIFICANCE: readonly Key[] = ['alpha', 'adjust', 'spending', 'futility'];
const MARGINS: readonly Key[] = ['margin', 'equivalence'];

/** The statistics that each test is for (any, if none are listed), and the keys that it adds. */
const TESTS: Record<GroupTest, { statistics?: readonly Statistic[]; keys: readonly Key[]; paired?: true }> = {
  direct: { keys: MARGINS },
  welch: { statistics: LOCATIONS, keys: [...SIGNIFICANCE, ...MARGINS] },
  t: { statistics: LOCATIONS, keys: [...SIGNIFICANCE, ...MARGINS] },
  wilcoxon: { statistics: LOCATIONS, keys: SIGNIFICANCE },
  fisher: { statistics: ['proportion'], keys: SIGNIFICANCE },
  score: { statistics: ['proportion'], keys: [...SIGNIFICANCE, ...MARGINS] },
  logrank: { statistics: ['medianSurvival', 'survival'], keys: [...SIGNIFICANCE, 'strata'] },
  milestone: { statistics: ['survival'], keys: [...SIGNIFICANCE, ...MARGINS] },
  'paired-t': { statistics: LOCATIONS, keys: [...SIGNIFICANCE, ...MARGINS], paired: true },
  'signed-rank': { statistics: LOCATIONS, keys: SIGNIFICANCE, paired: true },
  mcnemar: { statistics: ['proportion'], keys: SIGNIFICANCE, paired: true },
};

const DEFAULT_TESTS: Partial<Record<Statistic, readonly [apart: GroupTest, paired: GroupTest]>> = {
  mean: ['welch', 'paired-t'],
  geometricMean: ['welch', 'paired-t'],
  median: ['wilcoxon', 'signed-rank'],
  proportion: ['fisher', 'mcnemar'],
  medianSurvival: ['logrank', 'logrank'],
};

export function planGroupComparison(
  written: WrittenComparison,
  site: Site,
  endpoint: Compared,
  shape: TrialShape,
): GroupComparison & Pick<ComparisonPlan, 'rows'> {
  const test = written.precision ? precisionTest(written, site, endpoint) : chooseTest(written, site, endpoint, shape);
  const reference =
    written.reference === undefined
      ? undefined
      : indexOfName(written.reference, shape.groups, 'group', site.at('reference'));
  const groups = planGroups(written, site, reference, shape);
  const onLogs =
    endpoint.statistic === 'geometricMean' && reference !== undefined && test !== 'wilcoxon' && test !== 'signed-rank';
  const ratio = onLogs || test === 'fisher' || test === 'logrank';
  const quantity: Pick<Tested, 'null' | 'range'> = ratio
    ? { null: 1, range: [0, Infinity] }
    : test === 'score' || test === 'milestone'
      ? { null: 0, range: [-1, 1] }
      : ANY_NUMBER;
  const directional = test === 'direct' ? 'a direct comparison' : undefined;
  return {
    kind: 'groups',
    rows: written.overGroups ? [null] : groups.map((group) => shape.groups[group].name),
    endpoint: endpoint.index,
    test,
    reference,
    family: groups.filter((group) => shape.groups[group].size > 0),
    hypothesis: planHypothesis(written, site, { ...quantity, directional, uncertain: shape.uncertain }),
    ratio,
    strata: planStrata(written, site, shape),
    adjust: written.adjust,
    overGroups: written.overGroups,
  };
}

function precisionTest(written: WrittenComparison, site: Site, { name, statistic }: EndpointPlan): GroupTest {
  allowOnly(
    written,
    site,
    ['endpoint', 'groups', 'precision', 'alpha', 'overGroups'],
    "the 'precision' of each group's endpoint",
  );
  if (!MEANS.includes(statistic)) {
    site.at('endpoint').fail(`'precision' is for a mean or a geometricMean, and '${name}' is a ${statistic}`);
  }
  return 't';
}

function chooseTest(
  written: WrittenComparison,
  site: Site,
  { name, statistic: own, argument }: EndpointPlan,
  shape: TrialShape,
): GroupTest {
  // No other quantile has a test: those of means and ranks are about the middle of the values.
  const statistic = own === 'quantile' && argument === 0.5 ? 'median' : own;
  const usual =
    written.adjust === 'dunnett' && MEANS.includes(statistic) && !shape.sameSubjects
      ? 't'
      : DEFAULT_TESTS[statistic]?.[shape.sameSubjects ? 1 : 0];
  const test = written.test ?? usual;
  const at: Site = site.at('test');
  if (!test && statistic === 'survival') {
    at.fail(
      `say how '${name}' is tested: 'test: milestone' compares survival at ${argument}, and 'test: logrank' the whole curves`,
    );
  }
  if (!test) {
    at.fail(`there is no usual test of a ${statistic}: write 'test: direct' to compare the values as they are`);
  }
  if (test === 'ima' || test === 'contrasts') {
    at.fail(`'test: ${test}' is for an 'analysis', not an 'endpoint'`);
  }
  const { statistics, keys, paired } = TESTS[test];
  if (statistics && !statistics.includes(statistic)) {
    const advice =
      statistic === 'survival' ? 'its tests are milestone and logrank' : `its usual test is ${usual ?? 'direct'}`;
    at.fail(`'${test}' is no test of a ${statistic}, which '${name}' is; ${advice}`);
  }
  if (paired && !shape.sameSubjects) {
    at.fail(`'${test}' is a paired test, which needs 'sameSubjects: true'`);
  }
  if (written.reference === undefined && test !== 'direct') {
    site.fail("name the 'reference' group; or, to hold each group's endpoint against a 'margin', write 'test: direct'");
  }
  if (test === 'fisher' && MARGINS.some((key) => key in written)) {
    site.fail("Fisher's test has no margin: use 'test: score'");
  }
  allowOnly(
    written,
    site,
    ['endpoint', 'reference', 'groups', 'test', 'alternative', 'benefit', 'overGroups', ...keys],
    `the ${test} test`,
  );
  checkAdjustment(written, site.at('adjust'), test);
  return test;
}

function checkAdjustment({ adjust, equivalence }: WrittenComparison, site: Site, test: GroupTest): void {
  if (adjust === 'dunnett' && test !== 't') {
    site.fail(`Dunnett's test pools the variance, so it needs 'test: t', not ${test}; holm suits any test`);
  }
  if (adjust === 'dunnett' && equivalence) {
    site.fail("Dunnett's test has no form for equivalence: use holm or bonferroni");
  }
}

function planGroups(
  written: WrittenComparison,
  site: Site,
  reference: number | undefined,
  shape: TrialShape,
): number[] {
  if (!written.groups) {
    const others = [...shape.groups.keys()].filter((group) => group !== reference);
    if (others.length === 0) {
      site.at('reference').fail(`'${written.reference}' is the only group, so there is none to compare with it`);
    }
    return others;
  }
  refuseRepeats(written.groups, site.at('groups'));
  return written.groups.map((name, place) => {
    if (name === written.reference) {
      site.at('groups', place).fail(`'${name}' is the reference`);
    }
    return indexOfName(name, shape.groups, 'group', site.at('groups', place));
  });
}

function planStrata({ strata = [] }: WrittenComparison, site: Site, shape: TrialShape): readonly string[] {
  const covariates = shape.columns.filter(({ name, perSubject }) => perSubject && name !== 'group' && name !== 'id');
  refuseRepeats(strata, site.at('strata'));
  for (const [place, name] of strata.entries()) {
    const { role, computedFrom } = covariates[indexOfName(name, covariates, 'covariate', site.at('strata', place))];
    if (role === 'timeToEvent') {
      site.at('strata', place).fail(`'${name}' is a time to event, and no covariate`);
    }
    if (computedFrom) {
      site.at('strata', place).fail(lostCensoring(`'${name}'`, computedFrom));
    }
  }
  return strata;
}
