import type { Site } from '../../../errors/site.ts';
import { allowOnly, type NamedValue } from '../../../keys/checks.ts';
import { listed } from '../../../keys/variants.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import { planEventColumns } from '../../../outcomes/ignore-after.ts';
import type { OutcomeKind } from '../../../outcomes/values/kind.ts';
import {
  CHOOSING_KEYS,
  isTimeToEvent,
  kindOf,
  OUTCOME_KINDS,
  type OutcomePlan,
} from '../../../outcomes/values/table.ts';
import type { ColumnShape } from '../../../trial/shape.ts';
import type { WrittenOutcome } from '../../schema/evaluation.ts';

/** `outcomes` are the columns of all the outcomes. One that reads others is completed once those are planned. */
export function planOutcome(
  [name, { ignoreAfter, ...written }, site]: NamedValue<WrittenOutcome>,
  outcomes: readonly ColumnShape[],
  context: EvaluationContext,
): OutcomePlan {
  const sources = ['output', ...CHOOSING_KEYS];
  if (!sources.some((key) => key in written)) {
    const quoted = sources.map((key) => `'${key}'`);
    site.fail(`an outcome needs ${listed(quoted, 'or')}`);
  }
  const kind = kindOf(written);
  const chosen: OutcomeKind = OUTCOME_KINDS[kind];
  const fallback = planFallback(written, site, chosen);
  if (chosen.allows !== 'checkedInPlan') {
    allowOnly(written, site, chosen.allows, chosen.label, chosen);
  }
  if (ignoreAfter && (kind === 'forecast' || written.occasion === 'each')) {
    const analysis = kind === 'forecast' ? 'makes this forecast' : 'reads this outcome of each occasion';
    site.at('ignoreAfter').failAtKey(`put 'ignoreAfter' on the analysis that ${analysis}`);
  }
  const after = ignoreAfter && planEventColumns(ignoreAfter, site.at('ignoreAfter'), context);
  return {
    kind,
    ignoring: after && { after, followed: [], inputs: [] },
    name,
    isTimeToEvent: isTimeToEvent(written),
    fallback,
    due: context.shape.groups.map(() => 0),
    reads: [] as readonly string[],
    ...chosen.plan(written, site, { ...context, name, outcomes }),
  } as OutcomePlan;
}

function planFallback(written: WrittenOutcome, site: Site, { carriesForward }: OutcomeKind): number {
  const { missing = 'exclude' } = written;
  const at: Site = site.at('missing');
  if (missing === 'exclude') {
    return Number.NaN;
  }
  if (typeof missing === 'string' && missing !== 'last') {
    at.fail(`'missing' is exclude, last or a number, not '${missing}'`);
  }
  if (isTimeToEvent(written)) {
    at.failAtKey("'missing' has no effect on a time to event, which is censored instead");
  }
  if (typeof missing === 'number') {
    return missing;
  }
  if (!carriesForward) {
    const remedy = written.expression === undefined ? '' : '; put it on the outcomes that the expression reads';
    at.fail(`only an output's records can be carried forward${remedy}`);
  }
  return Number.NaN;
}
