import { labelIn, variantIn } from '../keys/variants.ts';
import { groupBy } from '../numerics/group-by.ts';
import { ADJUSTMENTS } from '../outcomes/comparisons/adjust.ts';
import { TESTING_FAMILY } from '../outcomes/comparisons/testing.ts';
import { SPENDING_FUNCTIONS } from '../outcomes/spending/table.ts';
import { type GroupTest, isRatio } from '../outcomes/tests/group-test.ts';
import { GROUP_TESTS } from '../outcomes/tests/table.ts';
import type { ComparisonDefinition, PointResult, ResultRow } from '../result/result.ts';
import { distinct, formatGiven, givenPercent, joinLabels, listOf } from './format.ts';

type Compared = ComparisonDefinition & { readonly name: string; readonly group: string | null };

export function rowLabel({ name, group }: Pick<Compared, 'name' | 'group'>): string {
  return group === null ? name : `${name}: ${group}`;
}

/** What a search looks for, as in "gives primary a power of 80% for high". */
export function searchGoal({
  comparison,
  group,
  rows,
  power,
}: Pick<ResultRow<Required<PointResult>, 'search'>, 'comparison' | 'group' | 'rows' | 'power'>): string {
  const [whole, part] = rows && comparison === TESTING_FAMILY ? ['the graph', 'node'] : [comparison, 'group'];
  const which = rows
    ? `${rows === 'any' ? 'at least one' : 'every'} ${part}${rows === 'all' ? ' at once' : ''}`
    : group;
  return `gives ${whole} a power of ${givenPercent(power)}${which === null ? '' : ` for ${which}`}`;
}

/** Under model averaging the labels can switch, so only these terms say what the drug does. */
export function isDrugEffect({ term }: { readonly term: string }): boolean {
  return /^drugEffect(_|$)/.test(term);
}

/** Whether the estimate is held against the margin as it is. */
export function hasNoTest({ measure, alpha }: ComparisonDefinition): boolean {
  return measure !== null && alpha === null;
}

/** Whether success is a posterior probability, which is then the row's `statistic`. */
export function isPosterior({ test }: Pick<ComparisonDefinition, 'test'>): boolean {
  return test === 'bayes' || variantIn<GroupTest>(GROUP_TESTS, test)?.decidesBy === 'posterior';
}

/** The estimate that means no effect. */
export function nullValue(definition: ComparisonDefinition): number {
  return isRatio(definition.measure) ? 1 : 0;
}

/** What the comparison estimates, such as "difference in meanChange". */
export function estimand({ measure, of, term }: ComparisonDefinition, article = false): string {
  if (measure === 'term') {
    return `${term} in ${of[0]}`;
  }
  if (measure === 'value') {
    return of[0];
  }
  if (measure?.startsWith('difference of')) {
    return `${article ? 'the ' : ''}${measure} (in place of ${of[0]})`;
  }
  const what = measure === 'hazard ratio' ? measure : `${measure} ${measure === 'difference' ? 'in' : 'of'} ${of[0]}`;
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
    const which = test === 'all' && of.length === 2 ? 'both' : `${test} of`;
    return `${which} ${listOf(of)} ${test === 'all' ? 'succeed' : 'succeeds'}`;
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
  const claimed = `${subject} ${claimOf(definition)}`;
  if (hasNoTest(definition)) {
    return `${claimed}, with no test`;
  }
  if (isPosterior(definition)) {
    return `${claimed}, with a posterior probability above ${formatGiven(1 - (alpha ?? 0))}`;
  }
  if (alternative === 'equivalence') {
    return `${claimed}, by two one-sided tests at alpha ${level}`;
  }
  return `${claimed}, ${test === 'term' ? '' : `by ${labelIn(GROUP_TESTS, test)} `}${sided}`;
}

function spendingClause({ spending, spendingParameter = null }: ComparisonDefinition): string | null {
  if (spending === 'none') {
    return 'spent only at its last look';
  }
  const parameter = spendingParameter === null ? '' : ` with gamma ${formatGiven(spendingParameter)}`;
  return spending && `spent over the looks by ${labelIn(SPENDING_FUNCTIONS, spending)}${parameter}`;
}

/** The group of a row, with the one that it is set against, so that the row can be read alone. */
export function groupsCompared({ group, reference, overGroups }: Compared): string {
  const own = group ?? (overGroups && `${overGroups === 'any' ? 'any' : 'every'} group`) ?? '';
  return own && reference !== null ? `${own} vs ${reference}` : own;
}

/** What a success claims, in a few words. A term's analysis is left to the sentences by the table. */
export function claim(definition: ComparisonDefinition): string {
  const { test, of, measure, term, alternative } = definition;
  if (measure === null) {
    const fit = test === 'likelihood-ratio' ? `${of[0]} fits better than ${of[1]}` : '';
    return ['all', 'any', 'agree'].includes(test) ? testClause(definition) : fit;
  }
  return `${term ?? estimand(definition)} ${alternative === 'precision' ? 'is precise enough' : claimOf(definition)}`;
}

/** The kinds of estimate, which are on different scales and so never share a column. A term may be a ratio's logarithm. */
export const ESTIMATE_KINDS = ['difference', 'ratio', 'value', 'term'] as const;

export function kindOfEstimate({ measure }: ComparisonDefinition): (typeof ESTIMATE_KINDS)[number] {
  if (measure === 'term' || measure === 'value') {
    return measure;
  }
  return isRatio(measure) ? 'ratio' : 'difference';
}

/** The middle of a run's estimates. A mean of ratios would lean above 1, so they have their median, which format 1 lacks. */
export function middleEstimate(row: ResultRow<PointResult, 'comparisons'>): number | null {
  return isRatio(row.measure) ? (row.estimateP50 ?? null) : row.meanEstimate;
}

/** What counts as a success, as a clause. */
export function criterion(definition: ComparisonDefinition): string {
  const { testOptions, strata, adjust, overGroups, combination } = definition;
  return joinLabels(
    testClause(definition),
    testOptions && `with ${testOptions}`,
    strata.length > 0 && `stratified by ${listOf(strata)}`,
    combination && 'on its stages combined by the inverse normal',
    adjust === TESTING_FAMILY
      ? 'as far as the graph gives it that alpha'
      : adjust && `${combination ? 'in a closed test ' : ''}with ${labelIn(ADJUSTMENTS, adjust)}`,
    spendingClause(definition),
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
