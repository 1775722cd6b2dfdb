import { type Curve, excess } from './curve.ts';
import type { Summary } from './summary.ts';

export const min = peakValue('minimum', -1);
export const max = peakValue('maximum', 1);
export const timeOfMin = peakTime('time of the minimum', -1);
export const timeOfMax = peakTime('time of the maximum', 1);

function peakValue(label: string, sign: 1 | -1): Summary {
  return { ...traits(sign), label, ignoresTimes: true, value: (curve) => curve.values[peak(curve, sign)] };
}

function peakTime(label: string, sign: 1 | -1): Summary {
  return { ...traits(sign), label, isTime: true, value: (curve) => curve.times[peak(curve, sign)] };
}

function traits(sign: 1 | -1): Pick<Summary, 'needs' | 'dropsBaseline' | 'readsEnd'> {
  return { needs: 'stay', dropsBaseline: true, readsEnd: sign < 0 };
}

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
