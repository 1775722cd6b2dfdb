import type { Site } from '../../../errors/site.ts';
import { allowOnly, indexOfName, refuseRepeats } from '../../../keys/checks.ts';
import { listed, namesOf } from '../../../keys/variants.ts';
import type { ComparisonPlan, EndpointPlan, GroupComparison } from '../../../outcomes/plan.ts';
import { isMean, type Statistic } from '../../../outcomes/statistics/statistic.ts';
import { STATISTICS, testedStatistic } from '../../../outcomes/statistics/table.ts';
import { type GroupTest, isRatio } from '../../../outcomes/tests/group-test.ts';
import { GROUP_TESTS, type GroupTestName } from '../../../outcomes/tests/table.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { WrittenComparison } from '../../schema/evaluation.ts';
import { lostCensoring } from './censoring.ts';
import { ANY_NUMBER, planHypothesis, type Tested } from './hypothesis.ts';

type Key = keyof WrittenComparison;

/** The endpoint of a comparison, with its index. */
export type Compared = EndpointPlan & { readonly index: number };

/** The keys that go with each way of deciding. */
const DECIDING: Record<NonNullable<GroupTest['decidesBy']> | 'p', readonly Key[]> = {
  p: ['alpha', 'adjust', 'spending', 'fractions', 'futility', 'combination'],
  posterior: ['probability'],
  estimate: [],
};

export function planGroupComparison(
  written: WrittenComparison,
  site: Site,
  endpoint: Compared,
  shape: TrialShape,
): GroupComparison & Pick<ComparisonPlan, 'rows'> {
  const name = written.precision ? precisionTest(written, site, endpoint) : chooseTest(written, site, endpoint, shape);
  const test: GroupTest = GROUP_TESTS[name];
  const statistic = testedStatistic(endpoint);
  const options = written.precision ? undefined : planTest(name, written, site, { statistic, shape });
  const reference =
    written.reference === undefined
      ? undefined
      : indexOfName(written.reference, shape.groups, 'group', site.at('reference'));
  const groups = planGroups(written, site, reference, shape);
  const measure = reference === undefined ? 'value' : test.measure(statistic);
  return {
    kind: 'groups',
    rows: written.overGroups ? [null] : groups.map((group) => shape.groups[group].name),
    endpoint: endpoint.index,
    test: name,
    options,
    reference,
    family: groups.filter((group) => shape.groups[group].size > 0),
    hypothesis: planHypothesis(written, site, {
      ...rangeOf(measure, statistic),
      directional: test.decidesBy && test.label,
      bayesian: test.decidesBy === 'posterior',
      uncertain: shape.uncertain,
    }),
    measure,
    strata: planStrata(written, site, shape),
    adjust: written.adjust,
    overGroups: written.overGroups,
  };
}

function rangeOf(measure: GroupComparison['measure'], { isShare }: Statistic): Pick<Tested, 'null' | 'range'> {
  if (isRatio(measure)) {
    return { null: 1, range: [0, Infinity] };
  }
  return isShare && measure !== 'value' ? { null: 0, range: [-1, 1] } : ANY_NUMBER;
}

function precisionTest(written: WrittenComparison, site: Site, endpoint: EndpointPlan): GroupTestName {
  allowOnly(
    written,
    site,
    ['endpoint', 'groups', 'precision', 'alpha', 'overGroups'],
    "the 'precision' of each group's endpoint",
  );
  requireMean(endpoint, site, "'precision' is for");
  return 't';
}

/** `use` begins the message, as in "contrasts are of". */
export function requireMean({ name, statistic }: EndpointPlan, site: Site, use: string): void {
  if (!isMean(STATISTICS[statistic])) {
    site
      .at('endpoint')
      .fail(`${use} a ${listed(namesOf(STATISTICS, isMean), 'or a')}, and '${name}' is a ${statistic}`);
  }
}

function chooseTest(written: WrittenComparison, site: Site, endpoint: EndpointPlan, shape: TrialShape): GroupTestName {
  const at: Site = site.at('test');
  const statistic = testedStatistic(endpoint);
  const suited = namesOf<GroupTestName, GroupTest>(GROUP_TESTS, (test) => test.suits(statistic));
  const real = suited.filter((name) => GROUP_TESTS[name].decidesBy !== 'estimate');
  const isDunnett = written.adjust === 'dunnett' && isMean(statistic) && !shape.sameSubjects;
  const named = statistic.usualTests?.[shape.sameSubjects ? 'paired' : 'independent'];
  const usual = real.find((name) => (isDunnett ? GROUP_TESTS[name].takesDunnett : name === named));
  const name = written.test ?? usual;
  if (!name && real.length > 0) {
    const choices = real.map((test) => `'test: ${test}' for the ${GROUP_TESTS[test].measure(statistic)}`);
    at.fail(`say how '${endpoint.name}' is tested: ${listed(choices, 'or')}`);
  }
  if (!name) {
    at.fail(
      `there is no usual test of a ${endpoint.statistic}: write 'test: direct' to compare the values as they are`,
    );
  }
  if (name === 'ima' || name === 'contrasts') {
    at.fail(`'test: ${name}' is for an 'analysis', not an 'endpoint'`);
  }
  if (!suited.includes(name)) {
    const advice = usual ? `its usual test is ${usual}` : `it takes ${listed(suited, 'or')}`;
    at.fail(`'${name}' is no test of a ${endpoint.statistic}, which '${endpoint.name}' is; ${advice}`);
  }
  return name;
}

/** Checks a comparison's keys against its test, and returns the test's own options. */
function planTest(
  name: GroupTestName,
  written: WrittenComparison,
  site: Site,
  { statistic, shape }: { readonly statistic: Statistic; readonly shape: TrialShape },
): unknown {
  const test: GroupTest = GROUP_TESTS[name];
  if (test.paired && !shape.sameSubjects) {
    site.at('test').fail(`'${name}' is a paired test, which needs 'sameSubjects: true'`);
  }
  if (written.reference === undefined && !test.alone) {
    const choices = testsThat(({ alone, suits }) => alone && suits(statistic));
    site.fail(`name the 'reference' group; or, to hold each group's endpoint against a 'margin', write ${choices}`);
  }
  const options = test.plan?.(written, site, shape, statistic);
  const allowed: Key[] = [
    ...(['endpoint', 'groups', 'test', 'alternative', 'benefit', 'overGroups'] as const),
    ...DECIDING[test.decidesBy ?? 'p'],
    ...(test.compare ? (['reference'] as const) : []),
    ...(test.takesMargin ? (['margin', 'equivalence'] as const) : []),
    ...(test.takesStrata ? (['strata'] as const) : []),
  ];
  if (written.strata && !test.takesStrata) {
    const choices = testsThat(({ takesStrata, suits }) => takesStrata && suits(statistic));
    const advice = choices ? `write ${choices}` : "adjust for them in an analysis's formula";
    site.at('strata').failAtKey(`'strata' has no effect on the ${name} test: ${advice}`);
  }
  allowOnly(written, site, allowed, `the ${name} test`, test);
  if (written.adjust === 'dunnett' && !test.takesDunnett && !written.combination) {
    const choices = testsThat(({ takesDunnett }) => takesDunnett);
    const staged = test.poolsUnderNull ? `. With looks, 'combination: inverse-normal' lets ${name} take dunnett` : '';
    site
      .at('adjust')
      .fail(`Dunnett's test pools the variance, so it needs ${choices}, not ${name}; holm suits any test${staged}`);
  }
  if (written.adjust === 'dunnett' && written.equivalence) {
    site.at('adjust').fail("Dunnett's test has no form for equivalence: use holm or bonferroni");
  }
  return options;
}

/** A list for a message, as in "'test: t' or 'test: welch'". */
function testsThat(isWanted: (test: GroupTest) => unknown): string {
  const choices = namesOf<GroupTestName, GroupTest>(GROUP_TESTS, isWanted).map((name) => `'test: ${name}'`);
  return listed(choices, 'or');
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
