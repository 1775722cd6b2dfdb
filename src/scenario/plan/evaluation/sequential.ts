import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import { namesOf } from '../../../keys/variants.ts';
import type { ComparisonPlan, Sequential } from '../../../outcomes/plan.ts';
import { SPENDING_FUNCTIONS } from '../../../outcomes/spending/table.ts';
import type { Hypothesis } from '../../../outcomes/tests/hypothesis.ts';
import type { WrittenComparison } from '../../schema/evaluation.ts';

/** The scenario's looks: the count or time of each, or else only a list of them. */
interface Looks {
  readonly at?: readonly number[];
  readonly each?: readonly unknown[];
}

export function planSequential(
  written: WrittenComparison,
  site: Site,
  hypothesis: Hypothesis,
  looks?: Looks,
): Sequential | undefined {
  const { futility } = written;
  if (written.spending === undefined) {
    const why = "needs 'spending', which may be none: without it a comparison is tested only at the last look";
    refuseKeys(written, site, ['futility', 'fractions'], why);
    return undefined;
  }
  const spending = planSpending(written.spending, site.at('spending'));
  if (!looks) {
    return site.at('spending').failAtKey("'spending' needs 'looks', at the top of the scenario");
  }
  if (hypothesis.precision) {
    site.at('spending').failAtKey("'spending' has no effect beside 'precision', which is no test");
  }
  if (futility && hypothesis.benefit === 0 && !hypothesis.equivalence) {
    site
      .at('futility')
      .failAtKey("'futility' needs a direction: 'alternative: less' or greater, or 'benefit: lower' or higher");
  }
  const fractions = planFractions(written, site, looks, spending.spending !== 'none');
  const interims = fractions.length - 1;
  if (futility && futility.length !== interims) {
    const which = written.fractions ? "each of the 'fractions'" : 'each look';
    site.at('futility').fail(`'futility' needs a bound for ${which} but the last: ${interims}, not ${futility.length}`);
  }
  return { ...spending, fractions, futility: futility ?? [] };
}

/** Whether its own bounds can stop a comparison before its last look. */
export function canStopEarly({ sequential }: ComparisonPlan): boolean {
  return sequential !== undefined && (sequential.spending !== 'none' || sequential.futility.length > 0);
}

function planSpending(
  written: NonNullable<WrittenComparison['spending']>,
  site: Site,
): Pick<Sequential, 'spending' | 'parameter'> {
  const [given, parameter] = typeof written === 'string' ? [written] : (Object.entries(written)[0] ?? ['hsd']);
  const names = namesOf(SPENDING_FUNCTIONS);
  const spending = names.find((name) => name === given.toLowerCase());
  if (!spending) {
    return site.fail(`'spending' cannot be '${given}'${suggest(given, names)}`);
  }
  if (SPENDING_FUNCTIONS[spending].keys && parameter === undefined) {
    site.fail(`${SPENDING_FUNCTIONS[spending].label} needs its parameter, as in 'spending: {${spending}: -4}'`);
  }
  return { spending, parameter };
}

function planFractions(
  { fractions }: WrittenComparison,
  site: Site,
  { at, each = at ?? [] }: Looks,
  areNeeded: boolean,
): readonly number[] {
  const count = each.length;
  if (!fractions) {
    if (!at && areNeeded && count > 1) {
      site.fail(
        "looks with 'each' imply no spending times: give this comparison its 'fractions', one for each look up to the 1 at which it is last tested",
      );
    }
    return each.map((_, look) => (at ? at[look] / at[count - 1] : (look + 1) / count));
  }
  const list = site.at('fractions');
  if (fractions.length > count) {
    list.fail(`there are ${fractions.length} 'fractions', but the trial has only ${count} look${count > 1 ? 's' : ''}`);
  }
  for (const [look, fraction] of fractions.entries()) {
    if (look > 0 && fraction <= fractions[look - 1]) {
      list.at(look).fail(`'fractions' must increase, but ${fraction} follows ${fractions[look - 1]}`);
    }
  }
  const last = fractions.length - 1;
  if (fractions[last] !== 1) {
    list.at(last).fail(`'fractions' must end with 1, where the comparison is last tested, not ${fractions[last]}`);
  }
  return fractions;
}
