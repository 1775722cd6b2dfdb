import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { refuseKeys } from '../../keys/checks.ts';
import { element, integer, interval, number, text } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { checkExpression, evaluateColumns } from '../../model/expression/compile.ts';
import { type Expression, namesIn } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import { normalCdf, normalQuantile } from '../../numerics/distributions.ts';
import { findRoot } from '../../numerics/root.ts';
import type { Growth } from '../../outcomes/adapt-plan.ts';
import { checkQuantity } from './condition.ts';
import { currentCount, planGrowth, raiseTo } from './growth.ts';
import { type Information, planInformation } from './information.ts';
import type { Interim, Rows } from './interim.ts';
import { benefitZ, conditionalPowerZ } from './power.ts';
import { type PlannedRule, type Rule, type RuleContext, requireComparison, rowsOf } from './rule.ts';

const KEYS = {
  resize: element(
    'Raises the trial’s total size or, if the last look counts events, that count.',
    {
      conditionalPower: number('To what gives this power at the effect seen.', {
        exclusiveMinimum: 0,
        exclusiveMaximum: 1,
      }),
      zone: interval('Only if the conditional power as planned is in here. The default is anywhere below the aim.'),
      to: text('In place of conditionalPower: to this expression of the terms of the rule’s analysis.'),
      max: integer('The most subjects in all, or events.', { minimum: 1 }),
    },
    ['max'],
  ),
} as const;

type WrittenResize = NonNullable<Written<typeof KEYS>['resize']>;

export interface ByPower {
  readonly rows: Rows;
  readonly information: Information;
  readonly power: number;
  readonly zone: readonly number[];
}

export interface ByTerms {
  readonly analysis: number;
  readonly to: Expression;
}

type Resizing = (ByPower | ByTerms) & { readonly growth: Growth };

export const resize: Rule<Resizing, typeof KEYS> = {
  label: 're-estimating the size',
  keys: KEYS,
  plan(keys: Written<typeof KEYS>, site, context) {
    const written = keys.resize as WrittenResize;
    const planned =
      written.to === undefined ? planByPower(written, site, context) : planByTerms(written, site, context);
    const raises = planned.options.growth;
    const unit = raises.clock === undefined ? 'subjects' : 'events';
    return {
      ...planned,
      description: `Raises the ${raises.planned} ${unit} to at most ${raises.max}, ${planned.description}`,
      raises,
    };
  },
  act(options, interim) {
    const wanted = 'to' in options ? countByTerms(options, interim) : countByPower(options, interim);
    return wanted > 0 && interim.openGroups().includes(true) && raiseTo(wanted, options.growth, interim);
  },
};

function planByPower(
  { conditionalPower: power, zone, max }: WrittenResize,
  site: Site,
  context: RuleContext,
): PlannedRule<Resizing> {
  const own: Site = site.at('resize');
  if (power === undefined) {
    own.fail("'resize' needs an aim: a 'conditionalPower', or 'to', an expression of an analysis's terms");
  }
  const read = requireComparison(context, site, 'conditionalPower');
  const { comparison } = read;
  const fail = (reason: string): never => own.at('conditionalPower').failAtKey(reason);
  checkQuantity('conditionalPower', read, context, fail);
  const information = planInformation(read, context, fail);
  const growth = planGrowth(max, own, context, information.by === 'events' ? information.clock : undefined);
  if (information.lastLook < context.looks.count - 1) {
    fail(`'resize' moves only the last look, and '${comparison.name}' is last tested before that`);
  }
  if (growth.clock !== undefined && information.by === 'subjects') {
    fail(
      `with looks by events, 'resize' adds events and no subjects, and '${comparison.name}' does not test those events`,
    );
  }
  const [low, high] = zone ?? [0, power];
  if (!(low >= 0 && low < high && high <= 1)) {
    own.at('zone').fail("'zone' is a range of conditional power between 0 and 1, with its lower limit first");
  }
  if (low >= power) {
    own.at('zone').fail(`this rule can never act: in its 'zone' the conditional power is already ${power} or more`);
  }
  return {
    options: { rows: rowsOf(read), information, power, zone: [low, Math.min(high, power)], growth },
    description: `for a conditional power of ${power} in ${comparison.name}${zone ? `, if it is between ${low} and ${high}` : ''}`,
  };
}

function planByTerms(written: WrittenResize, site: Site, context: RuleContext): PlannedRule<Resizing> {
  const own: Site = site.at('resize');
  refuseKeys(written, own, ['conditionalPower', 'zone'], "cannot stand beside 'to', which is the new size itself");
  if (!context.analysis) {
    return own
      .at('to')
      .failAtKey("'to' is an expression of an analysis's terms, so the rule needs an 'analysis', and no 'comparison'");
  }
  const { index, blinded } = context.analysis;
  const { name, terms, unlisted } = context.analyses[index];
  const to = parseExpression(own.at('to').source());
  const reads = namesIn(to);
  const unknown = reads.find((read) => !terms.includes(read.name) && !unlisted?.test(read.name));
  if (unknown) {
    throw new InputError(`'${name}' has no term '${unknown.name}'${suggest(unknown.name, terms)}`, unknown.place);
  }
  checkExpression(to, reads);
  return {
    options: { analysis: index, to, growth: planGrowth(written.max, own, context) },
    description: `by ${written.to} of the ${blinded ? 'blinded' : 'unblinded'} analysis ${name}`,
  };
}

/** NaN if the fit failed. */
function countByTerms({ analysis, to }: ByTerms, interim: Interim): number {
  const { status, terms } = interim.analysis.fits[analysis];
  const estimateOf = (name: string): number => terms.find((term) => term.name === name)?.estimate ?? Number.NaN;
  return status === 'failed' ? Number.NaN : evaluateColumns(to, (name) => ({ values: [estimateOf(name)] }), 1)[0];
}

/** Of several open rows, the one with the highest z decides. NaN if there is none, or it is outside the zone. */
function countByPower({ rows, information, power, zone, growth }: Resizing & ByPower, interim: Interim): number {
  const comparison = interim.comparisonOf(rows);
  const [best] = [...rows.groupsOf.keys()]
    .filter((member) => interim.monitor.isOpen(rows.index, member))
    .map((member) => ({ member, z: benefitZ(interim.resultOf(rows, member), comparison) }))
    .filter(({ z }) => !Number.isNaN(z))
    .sort((a, b) => b.z - a.z || 0);
  if (!best) {
    return Number.NaN;
  }
  const powerZ = conditionalPowerZ(information, rows, best.member, interim);
  const asPlanned = normalCdf(powerZ(1));
  if (!(asPlanned >= zone[0] && asPlanned < zone[1])) {
    return Number.NaN;
  }
  const count = currentCount(growth, interim);
  const aim = normalQuantile(power);
  const most = growth.max / count;
  if (!(best.z > 0 && powerZ(most) > aim)) {
    return growth.max;
  }
  // Any rise makes a last look by time wait for all subjects, which alone may give the power.
  return Math.max(count + 0.5, count * findRoot((factor) => powerZ(factor) - aim, 1, most));
}
