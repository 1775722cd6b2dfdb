import type { Site } from '../../../errors/site.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import type { Hypothesis } from '../../../outcomes/tests/hypothesis.ts';
import type { WrittenComparison } from '../../schema/evaluation.ts';

/** What a test is of. */
export interface Tested {
  /** A `direct` or Bayesian comparison, in words, which has no two-sided form. */
  readonly directional?: string;
  readonly bayesian?: boolean;
  /** The null value, and the range, both ends left out, of any other. */
  readonly null: number;
  readonly range: readonly [number, number];
  /** Whether the parameters are drawn, so that the effect may be harmful in some replicates. */
  readonly uncertain: boolean;
}

export const ANY_NUMBER = { null: 0, range: [-Infinity, Infinity] } as const;

const SIGNS = { lower: -1, higher: 1, either: 0, less: -1, greater: 1 } as const;

export function planHypothesis(written: WrittenComparison, site: Site, tested: Tested): Hypothesis {
  const alpha = tested.bayesian ? 1 - (written.probability ?? 0.975) : (written.alpha ?? 0.05);
  const plain = { alternative: 'two-sided', alpha, margin: tested.null, benefit: 0 } as const;
  if (written.precision) {
    // A posterior's interval leaves 1 - probability on each side.
    return {
      ...plain,
      alpha: tested.bayesian ? 2 * alpha : alpha,
      precision: planLimits('precision', written, site, tested),
    };
  }
  if (written.equivalence) {
    return { ...plain, equivalence: planLimits('equivalence', written, site, tested) };
  }
  const { margin = tested.null } = written;
  checkRange(margin, site.at('margin'), tested);
  return { ...plain, margin, ...planDirection(written, site, tested) };
}

function planDirection(
  written: WrittenComparison,
  site: Site,
  tested: Tested,
): Pick<Hypothesis, 'alternative' | 'benefit'> {
  const { alternative = 'two-sided', benefit } = written;
  if (alternative !== 'two-sided') {
    if (benefit && SIGNS[benefit] !== SIGNS[alternative]) {
      site.at('benefit').fail(`'benefit: ${benefit}' contradicts 'alternative: ${alternative}'`);
    }
    return { alternative, benefit: SIGNS[alternative] };
  }
  const sign = benefit ? SIGNS[benefit] : 0;
  if (tested.directional) {
    if (sign === 0) {
      site.fail(`${tested.directional} needs a direction: 'alternative: less' or 'alternative: greater'`);
    }
    return { alternative: sign < 0 ? 'less' : 'greater', benefit: sign };
  }
  if (tested.uncertain && !benefit) {
    site.fail(
      "with uncertain parameters the effect may be harmful, which a two-sided test would count as success: state 'benefit: lower', higher or either",
    );
  }
  return { alternative, benefit: sign };
}

function planLimits(
  key: 'equivalence' | 'precision',
  written: WrittenComparison,
  site: Site,
  tested: Tested,
): [number, number] {
  const others = (['margin', 'alternative', 'benefit', 'equivalence'] as const).filter((other) => other !== key);
  refuseKeys(written, site, others, `has no effect beside '${key}'`);
  const [low, high] = written[key] ?? [];
  if (!(low < high)) {
    site.at(key).fail(`the lower limit of '${key}' must come first`);
  }
  if (key === 'precision' && !(low < 1 && high > 1)) {
    site
      .at(key)
      .fail("the limits of 'precision' are multiples of the estimate on either side of 1, such as [0.6, 1.4]");
  }
  if (key === 'equivalence') {
    for (const limit of [low, high]) {
      checkRange(limit, site.at(key), tested);
    }
  }
  return [low, high];
}

function checkRange(value: number, site: Site, { range: [low, high] }: Tested): void {
  if (value > low && value < high) {
    return;
  }
  site.fail(
    high === Infinity
      ? `a ratio is above 0, and cannot be ${value}`
      : `a difference of proportions is between -1 and 1, and cannot be ${value}`,
  );
}
