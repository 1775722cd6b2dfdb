import { type Curve, excess } from './curve.ts';
import type { Summary } from './summary.ts';

const PEAK = { needs: 'stay', dropsBaseline: true } as const;
const TROUGH = { ...PEAK, readsEnd: true };

export const min: Summary = {
  ...TROUGH,
  label: 'minimum',
  ignoresTimes: true,
  value: (curve) => curve.values[peak(curve, -1)],
};

export const max: Summary = {
  ...PEAK,
  label: 'maximum',
  ignoresTimes: true,
  value: (curve) => curve.values[peak(curve, 1)],
};

export const timeOfMin: Summary = {
  ...TROUGH,
  label: 'time of the minimum',
  isTime: true,
  value: (curve) => curve.times[peak(curve, -1)],
};

export const timeOfMax: Summary = {
  ...PEAK,
  label: 'time of the maximum',
  isTime: true,
  value: (curve) => curve.times[peak(curve, 1)],
};

/** The first of the highest points, or with `sign` -1 of the lowest. */
export function peak(curve: Curve, sign: 1 | -1): number {
  let best = 0;
  for (let point = 1; point < curve.length; point++) {
    if (sign * excess(curve, point, curve.values[best]) > 0) {
      best = point;
    }
  }
  return best;
}
