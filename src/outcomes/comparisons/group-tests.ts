import { BoundedCache } from '../../numerics/cache.ts';
import { tCdf } from '../../numerics/distributions.ts';
import { type MaximumTail, maximumTQuantile, maximumTTail, sharedFactorTail } from '../../numerics/maximum-t.ts';
import { laterAmong, roundingOf } from '../../numerics/rounding.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { DataCut } from '../data-cut.ts';
import { countOnes, endpointRounding, endpointValue } from '../endpoints.ts';
import { kaplanMeier, type Milestone, survivalAt } from '../kaplan-meier.ts';
import type { Alternative, ContrastComparison, EndpointPlan, GroupComparison, GroupTest } from '../plan.ts';
import { logsOf, pairedDifferences, type Sample, stratify, type Values } from '../samples.ts';
import { contrastsTest } from '../tests/contrasts.ts';
import { logRankTest } from '../tests/logrank.ts';
import { type Moments, momentsOf, oneSampleTest, pooledVariance, studentTest, welchTest } from '../tests/means.ts';
import { milestoneTest } from '../tests/milestone.ts';
import { fisherTest, mcnemarTest, type Responders, scoreTest } from '../tests/proportions.ts';
import { rankSumTest, signedRankTest } from '../tests/ranks.ts';
import { directTest, exponentiated, type Test, type Untestable, untestable } from '../tests/test.ts';

interface Basis {
  readonly comparison: GroupComparison;
  readonly endpoint: EndpointPlan;
  readonly examination: DataCut;
}

type SampleTest = (group: Sample, reference: Sample, basis: Basis) => Test | Untestable;

const TWO_GROUPS: Record<Exclude<GroupTest, 'logrank'>, SampleTest> = {
  direct: (group, reference, { comparison, endpoint }) => {
    const [own, other] = [endpointValue(endpoint, group), endpointValue(endpoint, reference)];
    if (comparison.ratio) {
      return directTest(own / other, roundingOf(own / other));
    }
    return directTest(own - other, endpointRounding(group, own) + endpointRounding(reference, other));
  },
  welch: (group, reference, { endpoint }) =>
    fromScale(welchTest(moments(group, endpoint), moments(reference, endpoint)), endpoint),
  t: (group, reference, { endpoint }) =>
    fromScale(studentTest(moments(group, endpoint), moments(reference, endpoint)), endpoint),
  wilcoxon: (group, reference) => rankSumTest(group, reference),
  milestone: (group, reference, { endpoint }) =>
    milestoneTest(milestone(group, endpoint), milestone(reference, endpoint)),
  fisher: (group, reference, { endpoint }) => fisherTest(responders(group, endpoint), responders(reference, endpoint)),
  score: (group, reference, { comparison: { hypothesis }, endpoint }) =>
    scoreTest(
      responders(group, endpoint),
      responders(reference, endpoint),
      hypothesis.equivalence ?? [hypothesis.margin],
    ),
  'paired-t': paired((differences, endpoint) => fromScale(oneSampleTest(momentsOf(differences)), endpoint)),
  'signed-rank': paired(signedRankTest),
  mcnemar: paired(({ values }) => mcnemarTest(values)),
};

const knownTails = new BoundedCache<MaximumTail>(256);

const NOBODY = 'no subject of a group has the outcome';

/** A test for each group of the comparison's family. Under Dunnett's adjustment, their p-values are adjusted. */
export function groupTests(comparison: GroupComparison, examination: DataCut): (Test | Untestable)[] {
  const { test } = comparison;
  const endpoint = examination.plan.endpoints[comparison.endpoint];
  const basis = { comparison, endpoint, examination };
  if (test === 'logrank') {
    return logRankTests(basis);
  }
  const samples = examination.samplesOf(endpoint.outcome);
  const lacking = untestable(examination.failures.get(endpoint.outcome) ?? NOBODY);
  const groups = comparison.family.map((group) => samples[group]);
  const ifAnybody = (testOf: (group: Sample) => Test | Untestable): (Test | Untestable)[] =>
    groups.map((group) => (group.values.length > 0 ? testOf(group) : lacking));

  if (comparison.reference === undefined) {
    if (test === 'direct') {
      return ifAnybody((group) => valueTest(endpointValue(endpoint, group), group));
    }
    return ifAnybody((group) => fromScale(oneSampleTest(moments(group, endpoint)), endpoint));
  }
  const reference = samples[comparison.reference];
  if (reference.values.length === 0) {
    return groups.map(() => lacking);
  }
  if (comparison.adjust === 'dunnett') {
    return ifAnybody(dunnettTest(groups, reference, endpoint));
  }
  return ifAnybody((group) => TWO_GROUPS[test](group, reference, basis));
}

export function doseResponseTest(comparison: ContrastComparison, examination: DataCut): Test | Untestable {
  const endpoint = examination.plan.endpoints[comparison.endpoint];
  const samples = examination.samplesOf(endpoint.outcome);
  const groups = comparison.groups.map((group) => moments(samples[group], endpoint));
  if (groups.some(({ n }) => n === 0)) {
    return untestable(examination.failures.get(endpoint.outcome) ?? NOBODY);
  }
  return contrastsTest(groups, comparison.shapes);
}

/** Student's test with the variance pooled over the family, against the largest of the family's statistics. */
function dunnettTest(
  family: Sample[],
  reference: Sample,
  endpoint: EndpointPlan,
): (group: Sample) => Test | Untestable {
  const control = moments(reference, endpoint);
  const groups = family.map((group) => moments(group, endpoint)).filter(({ n }) => n > 0);
  const pooled = pooledVariance([control, ...groups]);
  const loadings = groups.map(({ n }) => Math.sqrt(n / (n + control.n)));
  const tailOf = (sides: 1 | 2): MaximumTail =>
    knownTails.get(`${sides} ${control.n} ${groups.map(({ n }) => n)}`, () => sharedFactorTail(loadings, sides));
  const ownLevel = (level: number, alternative: Alternative): number => {
    const sides = alternative === 'two-sided' ? 2 : 1;
    return sides * tCdf(-maximumTQuantile(level, pooled.df, sides * groups.length, tailOf(sides)), pooled.df);
  };
  return (group) => {
    const test = fromScale(studentTest(moments(group, endpoint), control, pooled), endpoint);
    if ('reason' in test) {
      return test;
    }
    return {
      ...test,
      ownLevel,
      against: (margin, alternative) => {
        const result = test.against(margin, alternative);
        const t = result.statistic;
        const outward = alternative === 'two-sided' ? Math.abs(t) : alternative === 'less' ? -t : t;
        const tail = tailOf(alternative === 'two-sided' ? 2 : 1);
        return { ...result, p: maximumTTail(outward, pooled.df, tail), unadjusted: result.p };
      },
    };
  };
}

function logRankTests({ comparison, endpoint, examination }: Basis): (Test | Untestable)[] {
  const { family, reference, strata } = comparison;
  const { values: time, seen } = subjectColumn(examination.whole, endpoint.outcome);
  if (!seen || reference === undefined) {
    throw new Error('a log-rank test needs a time to event and a reference');
  }
  const groups = subjectColumn(examination.whole, 'group').values;
  const order = examination.orderOf(endpoint.outcome);
  const subjects = stratify(examination.whole, strata, order);
  const isLater = laterAmong(time, order);
  return family.map((group) => logRankTest({ time, seen, isLater, groups, group, reference }, subjects));
}

function paired(test: (differences: Values, endpoint: EndpointPlan) => Test | Untestable): SampleTest {
  return (group, reference, { comparison, endpoint, examination }) => {
    const differences = comparison.ratio
      ? pairedDifferences(examination.whole, logsOf(group), logsOf(reference))
      : pairedDifferences(examination.whole, group, reference);
    return differences.values.length > 0
      ? test(differences, endpoint)
      : untestable('no subject has the outcome in both groups');
  };
}

function fromScale(test: Test | Untestable, { statistic }: EndpointPlan): Test | Untestable {
  return statistic === 'geometricMean' ? exponentiated(test) : test;
}

/** Geometric means are tested on logs. */
function moments(sample: Sample, { statistic }: EndpointPlan): Moments {
  return momentsOf(statistic === 'geometricMean' ? logsOf(sample) : sample);
}

function milestone({ values, seen }: Sample, { argument }: EndpointPlan): Milestone {
  return survivalAt(kaplanMeier(values, seen), argument);
}

function valueTest(value: number, sample: Sample): Test | Untestable {
  return directTest(value, endpointRounding(sample, value));
}

function responders({ values }: Sample, endpoint: EndpointPlan): Responders {
  return { count: countOnes(values, endpoint), n: values.length };
}
