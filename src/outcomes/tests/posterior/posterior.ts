import type { Site } from '../../../errors/site.ts';
import { findRoot } from '../../../numerics/root.ts';
import { isMean, isProportion, type Statistic } from '../../statistics/statistic.ts';
import { type GroupTest, lacking, type TestInput } from '../group-test.ts';
import type { Hypothesis } from '../hypothesis.ts';
import { OF_MEANS, onOwnScale } from '../means.ts';
import type { Test, Untestable } from '../test.ts';
import type { Claim, Conjugate, Posterior, Side } from './conjugate.ts';
import { MEANS } from './means.ts';
import { describePriors, PRIOR_KEYS, type Priors, planPriors, type WrittenPriors } from './priors.ts';
import { PROPORTIONS } from './proportions.ts';

type WrittenPosterior = WrittenPriors & { readonly margin?: number; readonly equivalence?: readonly number[] };

/** The exact posterior probability that a proportion or a mean, or its difference from the reference's, is beyond a margin. */
export const posterior: GroupTest<Priors, typeof PRIOR_KEYS> = {
  label: 'a posterior probability',
  keys: PRIOR_KEYS,
  decidesBy: 'posterior',
  takesMargin: true,
  suits: (statistic) => isMean(statistic) || isProportion(statistic),
  measure: OF_MEANS.measure,
  plan(written: WrittenPosterior, site, shape, statistic) {
    if (written.reference === undefined) {
      checkOwnMargin(written, site, statistic);
    } else if (shape.sameSubjects) {
      site.at('test').fail("'test: posterior' takes the groups as independent, which with 'sameSubjects' they are not");
    }
    return planPriors(written, site, shape, statistic);
  },
  describe: describePriors,
  compare: (input, reference) => input.comparison.family.map((group) => testOf(input, group, reference)),
  alone: (sample, input) => testOf(input, input.cut.samplesOf(input.endpoint.outcome).indexOf(sample), undefined),
};

/** The default margin of 0 is no threshold for a proportion or a geometric mean. */
function checkOwnMargin(written: WrittenPosterior, site: Site, { label, isShare, onLogs }: Statistic): void {
  const key = written.equivalence ? 'equivalence' : 'margin';
  for (const value of isShare || onLogs ? [written[key]].flat() : []) {
    if (value === undefined) {
      site.fail(`name the 'reference' group, or the 'margin' that each group's ${label} is held against`);
    } else if (!(value > 0 && (onLogs || value < 1))) {
      site
        .at(key)
        .fail(`a ${label} to test against is ${onLogs ? 'above 0' : 'between 0 and 1'}, and cannot be ${value}`);
    }
  }
}

const conjugateOf = ({ statistic }: TestInput): Conjugate => (statistic.isShare ? PROPORTIONS : MEANS);

function evidenceOf(input: TestInput<Priors>, group: number): object | Untestable {
  return conjugateOf(input).evidenceOf(input.cut.samplesOf(input.endpoint.outcome)[group], group, input);
}

const isUntestable = (evidence: object | undefined): evidence is Untestable =>
  evidence !== undefined && 'reason' in evidence;

function posteriorOf(input: TestInput<Priors>, group: number, reference: number | undefined): Posterior | Untestable {
  const { cut, endpoint, options } = input;
  const isEmpty = (index: number): boolean => cut.samplesOf(endpoint.outcome)[index].values.length === 0;
  // A reference that has a prior needs no subjects: it is then a historical control.
  if (isEmpty(group) || (reference !== undefined && isEmpty(reference) && !options[reference])) {
    return lacking(cut, endpoint);
  }
  const [own, other] = [evidenceOf(input, group), reference === undefined ? undefined : evidenceOf(input, reference)];
  return [own, other].find(isUntestable) ?? conjugateOf(input).posteriorOf(own, other);
}

/** A probability above this has too few digits left in its distance from 1, which ranks the groups. */
const NEARLY_CERTAIN = 1 - 1e-9;

function testOf(input: TestInput<Priors>, group: number, reference: number | undefined): Test | Untestable {
  const law = posteriorOf(input, group, reference);
  if ('reason' in law) {
    return law;
  }
  const samples = input.cut.samplesOf(input.endpoint.outcome);
  const standardError = Math.sqrt(law.variance);
  const test: Test = {
    estimate: law.mean,
    standardError,
    df: Number.NaN,
    information: samples[group].values.length + (reference === undefined ? 0 : samples[reference].values.length),
    lacksP: true,
    against(margin, alternative) {
      const [side, opposite]: Side[] = alternative === 'less' ? ['less', 'greater'] : ['greater', 'less'];
      const statistic = law.probability({ margin, side });
      const p = statistic > NEARLY_CERTAIN ? law.probability({ margin, side: opposite }) : 1 - statistic;
      return { statistic, p, direction: law.mean - margin };
    },
    limit(share) {
      const excess = (margin: number): number => law.probability({ margin, side: 'less' }) - share;
      return share === 0 || share === 1 ? law.range[share] : findRoot(excess, ...law.bracket, 1e-8 * standardError);
    },
  };
  return onOwnScale(test, input.statistic);
}

function claimsOf({ alternative, margin, equivalence }: Hypothesis, { onLogs }: Statistic): Claim[] {
  const claim = (value: number, side: Side): Claim => ({ margin: onLogs ? Math.log(value) : value, side });
  return equivalence
    ? [claim(equivalence[0], 'greater'), claim(equivalence[1], 'less')]
    : [claim(margin, alternative === 'less' ? 'less' : 'greater')];
}

/** The chance that a group's row will succeed once every group has its `planned` size. NaN if the row has no test. */
export function predictiveOf(
  input: TestInput<Priors>,
  group: number,
  reference: number | undefined,
  planned: readonly number[],
): number {
  const law = posteriorOf(input, group, reference);
  if ('reason' in law) {
    return Number.NaN;
  }
  const { hypothesis } = input.comparison;
  // The plan holds 1 less the probability, and taking that from 1 again need not give the number that was written.
  const needed = Number((1 - hypothesis.alpha).toPrecision(15));
  const sizes = [planned[group], reference === undefined ? 0 : planned[reference]] as const;
  return law.predictive(claimsOf(hypothesis, input.statistic), needed, sizes);
}

/** Each of these groups' chance of being the best of them. There are none while a mean lacks its SD. */
export function bestAmong(input: TestInput<Priors>, groups: readonly number[]): readonly number[] | undefined {
  const evidence = groups.map((group) => evidenceOf(input, group));
  const side = input.comparison.hypothesis.alternative === 'less' ? 'less' : 'greater';
  return evidence.some(isUntestable) ? undefined : conjugateOf(input).chancesOfBest(evidence, side);
}
