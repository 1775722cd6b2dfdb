import { type Curve, excess } from './curve.ts';
import { peak } from './peaks.ts';
import type { Summary } from './summary.ts';

const FEWEST_POINTS = 3;

/** A line through more points is preferred unless its adjusted R² is this far below the best. */
const ALLOWANCE = 1e-4;

export const halfLife: Summary = {
  label: 'half-life',
  needs: 'stay',
  value: (curve) => Math.LN2 / terminalRate(curve),
};

/**
 * The terminal rate constant, or NaN if no line falls. A line is fitted to the logarithms of the last three positive
 * values after the peak, then of the last four, and so on. The sums are updated point by point, as in Welford's method.
 */
export function terminalRate(curve: Curve): number {
  const { times, values } = curve;
  const first = peak(curve, 1);
  let [count, meanTime, meanLog, timeSquares, logSquares, products] = [0, 0, 0, 0, 0, 0];
  let [lastValue, isFlat] = [Number.NaN, true];
  // The best adjusted R² of all lines, and that of the line whose rate is taken.
  let [best, fit, rate] = [-Infinity, -Infinity, Number.NaN];
  for (let point = curve.length - 1; times[point] > times[first]; point--) {
    if (!(values[point] > 0)) {
      continue;
    }
    if (count++ === 0) {
      lastValue = values[point];
    }
    // Values that differ by rounding alone have no slope, however well a line fits them.
    isFlat &&= excess(curve, point, lastValue) === 0;
    const log = Math.log(values[point]);
    const timeStep = times[point] - meanTime;
    const logStep = log - meanLog;
    meanTime += timeStep / count;
    meanLog += logStep / count;
    timeSquares += timeStep * (times[point] - meanTime);
    logSquares += logStep * (log - meanLog);
    products += timeStep * (log - meanLog);
    if (count < FEWEST_POINTS || isFlat || timeSquares === 0) {
      continue;
    }
    const adjusted = 1 - ((1 - products ** 2 / (timeSquares * logSquares)) * (count - 1)) / (count - 2);
    // Each line has more points than those before it, so it takes their place whenever it qualifies.
    if (products < 0 && adjusted > best - ALLOWANCE) {
      [rate, fit] = [-products / timeSquares, adjusted];
    }
    best = Math.max(best, adjusted);
  }
  return fit > best - ALLOWANCE ? rate : Number.NaN;
}
