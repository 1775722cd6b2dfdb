import type { ComparisonDefinition } from '../result/result.ts';
import { formatGiven, listOf } from './format.ts';

type Compared = ComparisonDefinition & { readonly name: string; readonly group: string | null };

const TESTS: Readonly<Record<string, string>> = {
  welch: "Welch's t test",
  t: "Student's t test",
  wilcoxon: "Wilcoxon's rank-sum test",
  fisher: "Fisher's exact test",
  score: 'the score test',
  logrank: 'the log-rank test',
  'paired-t': 'the paired t test',
  'signed-rank': 'the signed-rank test',
  mcnemar: "McNemar's test",
  contrasts: 'the multiple contrast test',
};

export function rowLabel({ name, group }: Pick<Compared, 'name' | 'group'>): string {
  return group === null ? name : `${name}: ${group}`;
}

export function isRatio({ measure }: ComparisonDefinition): boolean {
  return measure?.endsWith('ratio') ?? false;
}

/** The estimate that means no effect. */
export function nullValue(definition: ComparisonDefinition): number {
  return isRatio(definition) ? 1 : 0;
}

/** What the comparison estimates, such as "difference in meanChange". */
export function estimand({ measure, of, term, test }: ComparisonDefinition): string {
  if (test === 'contrasts') return `trend in ${of[0]} over the groups`;
  if (test === 'logrank') return 'hazard ratio';
  if (measure === 'term') return `${term} in ${of[0]}`;
  return measure === 'value' ? of[0] : `${measure} ${measure === 'difference' ? 'in' : 'of'} ${of[0]}`;
}

/** Whether a success may lie on either side of the margin, so that the two must be shown apart. */
export function eitherWay({ benefit }: ComparisonDefinition): boolean {
  return benefit === 'either';
}

function claimOf({ alternative, benefit, margins }: ComparisonDefinition): string {
  const [first, second] = margins.map(formatGiven);
  if (alternative === 'equivalence') return `lies between ${first} and ${second}`;
  if (alternative === 'less' || benefit === 'lower') return `is below ${first}`;
  return alternative === 'greater' || benefit === 'higher' ? `is above ${first}` : `differs from ${first}`;
}

/** What counts as a success, as a clause. */
export function criterion(definition: ComparisonDefinition): string {
  const { test, of, reference, alternative, alpha, margins } = definition;
  const level = formatGiven(alpha ?? 0);
  if (test === 'all' || test === 'any') return `${test} of ${listOf(of)} ${test === 'all' ? 'succeed' : 'succeeds'}`;
  if (test === 'agree') return `${listOf(of)} come to the same conclusion`;
  if (test === 'likelihood-ratio')
    return `${of[0]} fits better than ${of[1]}, by the likelihood ratio at alpha ${level}`;
  if (test === 'ima') return `individual model averaging in ${of[0]} finds a drug effect, at alpha ${level}`;
  const subject = `${definition.measure === 'term' || definition.measure === 'value' ? '' : 'the '}${estimand(definition)}`;
  const against = reference === null ? subject : `${subject} against ${reference}`;
  if (alternative === 'precision') {
    return `the interval of ${against} lies within ${listOf(margins.map(formatGiven))} times the estimate, at alpha ${level}`;
  }
  const claim = `${against} ${claimOf(definition)}`;
  if (test === 'direct') return `${claim}, with no test`;
  if (test === 'bayes') return `${claim}, with a posterior probability above ${formatGiven(1 - (alpha ?? 0))}`;
  if (alternative === 'equivalence') return `${claim}, by two one-sided tests at alpha ${level}`;
  return `${claim}, ${test === 'term' ? '' : `by ${TESTS[test]} `}at ${alternative === 'two-sided' ? 'two' : 'one'}-sided alpha ${level}`;
}
