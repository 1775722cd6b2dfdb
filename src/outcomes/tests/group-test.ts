import type { Site } from '../../errors/site.ts';
import type { Variant } from '../../keys/variants.ts';
import type { TrialShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';
import { logsOf, pairedDifferences, type Sample, type Values } from '../samples.ts';
import type { Endpoint, Statistic } from '../statistics/statistic.ts';
import type { Hypothesis } from './hypothesis.ts';
import { type Test, type Untestable, untestable } from './test.ts';

/** What a test estimates, in the words of the result. Any kind of ratio has the null value 1, and a difference 0. */
export type Measure = 'difference' | `difference of ${string}` | `${string}ratio`;

/**
 * A `test` of an endpoint's groups, to be entered in `table.ts`. It has `compare`, `alone` or both, which says whether
 * a comparison needs a `reference`. `Options` is the plain data that `plan` makes of the test's own `keys`.
 */
export type GroupTest<Options = unknown, Keys extends object = object> = Parts<Options, Keys> &
  (Required<Pick<Parts<Options, Keys>, 'compare'>> | Required<Pick<Parts<Options, Keys>, 'alone'>>);

interface Parts<Options, Keys extends object> extends Variant {
  readonly keys?: Keys;
  /** What success rests on, if not a p-value below `alpha`: the bare estimate, or a posterior `probability`. */
  readonly decidesBy?: 'estimate' | 'posterior';
  /** Whether it takes `margin` and `equivalence`. */
  readonly takesMargin?: boolean;
  readonly takesStrata?: boolean;
  /** Whether `compare` applies `adjust: dunnett` itself. */
  readonly takesDunnett?: boolean;
  /** Whether its variance is that of groups which are alike, so that their sizes give Dunnett's correlations. */
  readonly poolsUnderNull?: boolean;
  /** Whether it needs `sameSubjects`. */
  readonly paired?: boolean;
  /** Whether it can test an endpoint of this statistic. */
  suits(statistic: Statistic): boolean;
  /** What it estimates against a reference. */
  measure(statistic: Statistic): Measure;
  /** Its own checks of the comparison as it was written. Give `written` the type `Written<typeof KEYS>`. */
  plan?(written: object, site: Site, shape: TrialShape, statistic: Statistic): Options;
  /** Its options in words, for the result and the report, as in "the weights FH(0, 1)". */
  describe?(options: Options): string | undefined;
  /** A test of each group of the comparison's family against the reference. See `bySamples` and `byPairs`. */
  compare?(input: TestInput<Options>, reference: number): (Test | Untestable)[];
  /** The test of one group's endpoint, where there is no reference. */
  alone?(group: Sample, input: TestInput<Options>): Test | Untestable;
}

/** What a test knows of its comparison. Groups go by their index. */
export interface TestedGroups {
  /** The groups compared, less any of size 0, which count neither in `adjust` nor in `overGroups`. */
  readonly family: readonly number[];
  readonly hypothesis: Hypothesis;
  /** What is estimated: without a reference, each group's own value. */
  readonly measure: Measure | 'value';
  readonly strata: readonly string[];
  readonly adjust?: string;
}

/** What a test reads of a data cut. */
export interface TestedData {
  readonly whole: Trial;
  /** The outcomes that nobody has because a fit failed, with the reason. */
  readonly failures: ReadonlyMap<string, string>;
  /** A sample for each group. */
  samplesOf(outcome: string): readonly Sample[];
  /** The subjects who have an outcome, from its least value to its greatest. */
  orderOf(outcome: string): Int32Array;
}

export interface TestInput<Options = unknown> {
  readonly comparison: TestedGroups;
  readonly endpoint: Endpoint;
  readonly statistic: Statistic;
  readonly options: Options;
  readonly cut: TestedData;
}

export type Compare<Options> = (input: TestInput<Options>, reference: number) => (Test | Untestable)[];

export function isRatio(measure: string | null): boolean {
  return measure?.endsWith('ratio') ?? false;
}

/** Why an outcome cannot be tested in a group in which nobody has it. */
export function lacking(cut: TestedData, { outcome }: Endpoint): Untestable {
  return untestable(cut.failures.get(outcome) ?? 'no subject of a group has the outcome');
}

/** Tests those groups of the family in which somebody has the outcome. */
export function testFamily(
  { comparison, endpoint, cut }: TestInput,
  test: (group: Sample) => Test | Untestable,
): (Test | Untestable)[] {
  const samples = cut.samplesOf(endpoint.outcome);
  return comparison.family.map((group) =>
    samples[group].values.length > 0 ? test(samples[group]) : lacking(cut, endpoint),
  );
}

/** Makes `compare` of a test of two samples, each of which has at least one subject. */
export function bySamples<Options>(
  test: (group: Sample, reference: Sample, input: TestInput<Options>) => Test | Untestable,
): Compare<Options> {
  return (input, reference) => {
    const { cut, endpoint } = input;
    const control = cut.samplesOf(endpoint.outcome)[reference];
    return testFamily(input, (group) =>
      control.values.length > 0 ? test(group, control, input) : lacking(cut, endpoint),
    );
  };
}

/** Makes `compare` of a test of the differences within subjects. For a ratio they are differences of logarithms. */
export function byPairs<Options>(
  test: (differences: Values, input: TestInput<Options>) => Test | Untestable,
): Compare<Options> {
  return bySamples((group, reference, input) => {
    const [own, other] = isRatio(input.comparison.measure) ? [group, reference].map(logsOf) : [group, reference];
    const differences = pairedDifferences(input.cut.whole, own, other);
    return differences.values.length > 0
      ? test(differences, input)
      : untestable('no subject has the outcome in both groups');
  });
}
