import { groupBy } from '../result/group-by.ts';
import type { ComparisonDefinition } from '../result/result.ts';
import { distinct, formatGiven, joinLabels, listOf } from './format.ts';

type Compared = ComparisonDefinition & { readonly name: string; readonly group: string | null };

const NAMES: Readonly<Record<string, string>> = {
  welch: "Welch's t test",
  t: "Student's t test",
  wilcoxon: "Wilcoxon's rank-sum test",
  fisher: "Fisher's exact test",
  score: 'the score test',
  logrank: 'the log-rank test',
  milestone: 'the milestone z test',
  'paired-t': 'the paired t test',
  'signed-rank': 'the signed-rank test',
  mcnemar: "McNemar's test",
  bonferroni: "Bonferroni's adjustment",
  holm: "Holm's adjustment",
  hochberg: "Hochberg's adjustment",
  dunnett: "Dunnett's adjustment",
  sequence: 'the groups tested in a fixed order',
  'obrien-fleming': "O'Brien and Fleming's function",
  pocock: "Pocock's function",
};

export function rowLabel({ name, group }: Pick<Compared, 'name' | 'group'>): string {
  return group === null ? name : `${name}: ${group}`;
}

/** Under model averaging the labels can switch, so only these terms say what the drug does. */
export function isDrugEffect({ term }: { readonly term: string }): boolean {
  return /^drugEffect(_|$)/.test(term);
}

export function isRatio({ measure }: ComparisonDefinition): boolean {
  return measure?.endsWith('ratio') ?? false;
}

/** The estimate that means no effect. */
export function nullValue(definition: ComparisonDefinition): number {
  return isRatio(definition) ? 1 : 0;
}

/** What the comparison estimates, such as "difference in meanChange". */
export function estimand({ measure, of, term, test }: ComparisonDefinition, article = false): string {
  if (measure === 'term') {
    return `${term} in ${of[0]}`;
  }
  if (measure === 'value') {
    return of[0];
  }
  if (measure?.startsWith('difference of')) {
    return `${article ? 'the ' : ''}${measure} (in place of ${of[0]})`;
  }
  const what = test === 'logrank' ? measure : `${measure} ${measure === 'difference' ? 'in' : 'of'} ${of[0]}`;
  return `${article ? 'the ' : ''}${what}`;
}

/** Whether a success may lie on either side of the margin, so that the two must be shown apart. */
export function eitherWay({ benefit }: ComparisonDefinition): boolean {
  return benefit === 'either';
}

export function directionOf({ alternative, benefit }: ComparisonDefinition): number {
  if (alternative === 'less' || benefit === 'lower') {
    return -1;
  }
  return alternative === 'greater' || benefit === 'higher' ? 1 : 0;
}

function formatMargin(margin: number): string {
  return formatGiven(Number(margin.toPrecision(4)));
}

function claimOf(definition: ComparisonDefinition): string {
  const [first, second] = definition.margins.map(formatMargin);
  if (definition.alternative === 'equivalence') {
    return `lies between ${first} and ${second}`;
  }
  return `${['is below', 'differs from', 'is above'][directionOf(definition) + 1]} ${first}`;
}

function testClause(definition: ComparisonDefinition): string {
  const { test, of, reference, alternative, alpha, margins } = definition;
  const level = formatGiven(alpha ?? 0);
  const sided = `at ${alternative === 'two-sided' ? 'two' : 'one'}-sided alpha ${level}`;
  if (test === 'all' || test === 'any') {
    return `${test} of ${listOf(of)} ${test === 'all' ? 'succeed' : 'succeeds'}`;
  }
  if (test === 'agree') {
    return `${listOf(of)} come to the same conclusion`;
  }
  if (test === 'likelihood-ratio') {
    return `${of[0]} fits better than ${of[1]}, by the likelihood ratio at alpha ${level}`;
  }
  if (test === 'ima') {
    return `individual model averaging in ${of[0]} finds a drug effect, at alpha ${level}`;
  }
  if (test === 'contrasts') {
    const trend = ['falls', 'changes', 'rises'][directionOf(definition) + 1];
    return `${of[0]} ${trend} with dose in one of the candidate shapes, by the multiple contrast test ${sided}`;
  }
  const subject = `${estimand(definition, true)}${reference === null ? '' : ` against ${reference}`}`;
  if (alternative === 'precision') {
    return `the interval of ${subject} lies between ${listOf(margins.map(formatMargin))} times the estimate, at alpha ${level}`;
  }
  const claim = `${subject} ${claimOf(definition)}`;
  if (test === 'direct') {
    return `${claim}, with no test`;
  }
  if (test === 'bayes') {
    return `${claim}, with a posterior probability above ${formatGiven(1 - (alpha ?? 0))}`;
  }
  if (alternative === 'equivalence') {
    return `${claim}, by two one-sided tests at alpha ${level}`;
  }
  return `${claim}, ${test === 'term' ? '' : `by ${NAMES[test]} `}${sided}`;
}

/** What counts as a success, as a clause. */
export function criterion(definition: ComparisonDefinition): string {
  const { strata, adjust, overGroups, spending } = definition;
  return joinLabels(
    testClause(definition),
    strata.length > 0 && `stratified by ${listOf(strata)}`,
    adjust && `with ${NAMES[adjust]}`,
    spending && `spent over the looks by ${NAMES[spending]}`,
    overGroups && `for ${overGroups === 'any' ? 'at least one group' : 'every group'}`,
  );
}

/** Forecasts are shrunken and correlated, which a test of them does not know. */
export function forecastCautions(comparisons: readonly Compared[]): string[] {
  const names = distinct(
    comparisons.filter(({ forecast, alpha }) => forecast && alpha !== null).map(({ name }) => name),
  );
  if (names.length === 0) {
    return [];
  }
  return [
    `A test on forecasts (${listOf(names)}) may have more false positives than its alpha. A run with a nullCheck measures them.`,
  ];
}

/** The sign of every coefficient hangs on which category is the success. A 1 or a true condition needs no saying. */
export function successSentences(analyses: readonly { analysis: string; successLevel?: string | null }[]): string[] {
  const named = analyses.filter(({ successLevel }) => successLevel && successLevel !== '1' && successLevel !== 'TRUE');
  return Array.from(
    groupBy(named, ({ successLevel }) => successLevel),
    ([level, own]) => `In ${listOf(own.map(({ analysis }) => analysis))}, '${level}' counts as the success.`,
  );
}
