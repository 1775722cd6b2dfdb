import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { listed, namesOf } from '../../keys/variants.ts';
import { checkExpression } from '../../model/expression/compile.ts';
import { evaluateCondition } from '../../model/expression/condition.ts';
import { type Expression, namesIn } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import { normalCdf } from '../../numerics/distributions.ts';
import type { TestPlan } from '../../outcomes/comparisons/decide.ts';
import { predictiveProbability } from '../../outcomes/comparisons/posterior.ts';
import { isProportion } from '../../outcomes/statistics/statistic.ts';
import { STATISTICS } from '../../outcomes/statistics/table.ts';
import type { GroupTest } from '../../outcomes/tests/group-test.ts';
import { GROUP_TESTS } from '../../outcomes/tests/table.ts';
import { type Information, planInformation } from './information.ts';
import type { Interim, Rows } from './interim.ts';
import { benefitZ, conditionalPowerZ } from './power.ts';
import { type ReadComparison, type RuleContext, rowsOf } from './rule.ts';

/** A condition on each row of a comparison. */
export interface Condition {
  readonly rows: Rows;
  readonly expression: Expression;
  readonly information?: Information;
}

/** A number of a row that a condition can read. */
interface Quantity {
  /** Why a comparison does not have it, to follow the comparison's name. */
  lacking(comparison: TestPlan, context: RuleContext): string | undefined;
  of(condition: Condition, member: number, interim: Interim): number;
}

function decidesBy(comparison: TestPlan, { analyses }: RuleContext): GroupTest['decidesBy'] {
  if (comparison.kind === 'term') {
    return analyses[comparison.analysis].bayesian ? 'posterior' : undefined;
  }
  return comparison.kind === 'groups' ? (GROUP_TESTS[comparison.test] as GroupTest).decidesBy : undefined;
}

export function lacksP(comparison: TestPlan, context: RuleContext): string | undefined {
  return comparison.hypothesis.precision || decidesBy(comparison, context) === 'estimate' ? 'makes no test' : undefined;
}

export function lacksZ(comparison: TestPlan, context: RuleContext): string | undefined {
  const { benefit, equivalence } = comparison.hypothesis;
  const isDirected = benefit !== 0 || equivalence || comparison.kind === 'likelihood';
  const remedy = "does not say which side is a benefit: give it 'alternative: less' or greater, or a 'benefit'";
  return lacksP(comparison, context) ?? (isDirected ? undefined : remedy);
}

/** The outcomes of the row's own group, or of all the groups of a dose-response test. */
function valuesOf({ rows }: Condition, member: number, interim: Interim): Float64Array[] {
  const comparison = interim.comparisonOf(rows);
  if (!('endpoint' in comparison)) {
    return [];
  }
  const samples = interim.analysis.samplesOf(interim.plan.endpoints[comparison.endpoint].outcome);
  const groups = comparison.kind === 'groups' ? [comparison.family[member]] : comparison.groups;
  return groups.map((group) => samples[group].values);
}

const QUANTITIES = {
  estimate: {
    lacking: ({ kind }) => (kind === 'likelihood' || kind === 'contrasts' ? 'estimates nothing' : undefined),
    of: ({ rows }, member, interim) => interim.resultOf(rows, member).test.estimate,
  },
  z: {
    lacking: lacksZ,
    of: ({ rows }, member, interim) => benefitZ(interim.resultOf(rows, member), interim.comparisonOf(rows)),
  },
  p: {
    lacking: lacksP,
    of({ rows }, member, interim) {
      const { p, unadjusted = p } = interim.resultOf(rows, member);
      return unadjusted;
    },
  },
  n: {
    lacking: () => undefined,
    of(condition, member, interim) {
      const comparison = interim.comparisonOf(condition.rows);
      return 'analysis' in comparison
        ? interim.analysis.fits[comparison.analysis].subjects
        : valuesOf(condition, member, interim).reduce((sum, { length }) => sum + length, 0);
    },
  },
  responders: {
    lacking: (comparison, { endpoints }) =>
      comparison.kind === 'groups' && isProportion(STATISTICS[endpoints[comparison.endpoint].statistic])
        ? undefined
        : 'is not of a proportion',
    of: (condition, member, interim) => valuesOf(condition, member, interim)[0].reduce((sum, value) => sum + value, 0),
  },
  conditionalPower: {
    lacking: (comparison, context) =>
      comparison.kind === 'likelihood' ? 'has no z that drifts: test a term' : lacksZ(comparison, context),
    of: ({ rows, information }, member, interim) =>
      normalCdf(conditionalPowerZ(information as Information, rows, member, interim)(1)),
  },
  probability: {
    lacking: (comparison, context) =>
      lacksP(comparison, context) ??
      (decidesBy(comparison, context) === 'posterior' ? undefined : "is not Bayesian: it has a 'p'"),
    of: ({ rows }, member, interim) => interim.resultOf(rows, member).statistic,
  },
  predictiveProbability: {
    lacking: (comparison) =>
      comparison.kind === 'groups' && comparison.test === 'posterior' ? undefined : "does not have 'test: posterior'",
    of({ rows }, member, interim) {
      const comparison = interim.comparisonOf(rows);
      const sizes = interim.subjectsBy(interim.design.looks.count - 1).map(Math.round);
      return comparison.kind === 'groups'
        ? predictiveProbability(comparison, interim.analysis, comparison.family[member], sizes)
        : Number.NaN;
    },
  },
} satisfies Record<string, Quantity>;

type QuantityName = keyof typeof QUANTITIES;

/** Refuses a quantity that the comparison does not have. */
export function checkQuantity(
  name: QuantityName,
  { comparison }: ReadComparison,
  context: RuleContext,
  fail: Site['fail'],
): void {
  const { lacking }: Quantity = QUANTITIES[name];
  const reason = lacking(comparison, context);
  if (reason) {
    fail(`there is no '${name}' here, since '${comparison.name}' ${reason}`);
  }
}

const TESTS = ['||', '&&', '==', '!=', '<', '<=', '>', '>='];

function isCondition(expression: Expression): boolean {
  return expression.kind === 'chain'
    ? TESTS.includes(expression.operators[0])
    : expression.kind === 'unary' && expression.operator === '!';
}

export function planCondition(site: Site, read: ReadComparison, context: RuleContext): Condition {
  const expression = parseExpression(site.source());
  const known = namesOf(QUANTITIES);
  const names = namesIn(expression);
  if (names.length === 0 || !isCondition(expression)) {
    site.fail(`this must be a condition, such as z < 0, on a row's ${listed(known, 'or')}`);
  }
  let information: Information | undefined;
  for (const { name, place } of names) {
    const fail = (reason: string): never => {
      throw new InputError(reason, place);
    };
    const quantity = known.find((one) => one === name) ?? fail(`a rule cannot read '${name}'${suggest(name, known)}`);
    checkQuantity(quantity, read, context, fail);
    information = quantity === 'conditionalPower' ? planInformation(read, context, fail) : information;
  }
  checkExpression(expression, names);
  return { rows: rowsOf(read), expression, information };
}

/** Those of the members whose rows meet the condition. One that a missing number leaves open is not met. */
export function meeting(condition: Condition, members: readonly number[], interim: Interim): number[] {
  const columnOf = (name: string): { values: Float64Array } => {
    const { of }: Quantity = QUANTITIES[name as QuantityName];
    return { values: new Float64Array(members.map((member) => of(condition, member, interim))) };
  };
  const met = evaluateCondition(condition.expression, columnOf, members.length);
  return members.filter((_, place) => met[place] === 1);
}
