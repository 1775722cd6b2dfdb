import { choice } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import type { Curve } from './curve.ts';
import type { Summary } from './summary.ts';
import { terminalRate } from './terminal-phase.ts';

const KEYS = {
  rule: choice(
    'How an area joins the records: by straight lines (the default), or by exponential ones where the values fall.',
    ['linear', 'linearUpLogDown'],
  ),
} as const;

export type AreaRule = (typeof KEYS.rule.enum)[number];

const AREA = {
  keys: KEYS,
  needs: 'bothEnds',
  plan: ({ rule = 'linear' }: Written<typeof KEYS>): AreaRule => rule,
} as const;

export const auc: Summary<AreaRule, typeof KEYS> = {
  ...AREA,
  label: 'area',
  describe: (output) => `the area under the curve of ${output}`,
  readsEnd: true,
  value: (curve, rule) => areaUpTo(curve, curve.length - 1, rule),
  magnification: ({ times, length }) => times[length - 1] - times[0],
};

/** The area up to the last positive value, and beyond it under the terminal exponential. */
export const aucInfinity: Summary<AreaRule, typeof KEYS> = {
  ...AREA,
  label: 'area to infinity',
  extrapolates: true,
  value(curve, rule) {
    let last = curve.length - 1;
    while (last > 0 && !(curve.values[last] > 0)) {
      last--;
    }
    return areaUpTo(curve, last, rule) + curve.values[last] / terminalRate(curve);
  },
};

/** No exponential reaches 0, so a fall to 0 or below is a straight line under either rule. */
function areaUpTo({ times, values }: Curve, last: number, rule: AreaRule): number {
  const isLogDown = rule === 'linearUpLogDown';
  let total = 0;
  for (let point = 1; point <= last; point++) {
    const before = values[point - 1];
    const after = values[point];
    const width = times[point] - times[point - 1];
    total +=
      isLogDown && after > 0 && after < before
        ? (width * (before - after)) / Math.log1p((before - after) / after)
        : (width * (after + before)) / 2;
  }
  return total;
}
