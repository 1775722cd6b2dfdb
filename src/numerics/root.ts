const MOST_STEPS = 200;

/**
 * Where a monotone function is 0 between `low` and `high`, to within `tolerance`; the nearer end if it keeps one sign.
 * Secant steps, with bisection whenever they leave the bracket or stall. The function may be infinite.
 */
export function findRoot(f: (x: number) => number, low: number, high: number, tolerance = 1e-10): number {
  let [previous, previousValue] = [low, f(low)];
  let [x, value] = [high, f(high)];
  const lowSign = Math.sign(previousValue);
  if (lowSign * value >= 0) {
    return Math.abs(previousValue) < Math.abs(value) ? low : high;
  }
  let [lastStep, stepBefore] = [Infinity, Infinity];
  for (let step = 0; step < MOST_STEPS && value !== 0 && high - low > tolerance; step++) {
    const secant = x - (value * (x - previous)) / (value - previousValue);
    const usable = secant >= low && secant <= high && Math.abs(secant - x) < stepBefore / 2;
    // A step of at least half the tolerance lands beyond a root that is nearer than that, and so closes the bracket.
    const next = usable ? Math.min(Math.max(secant, low + tolerance / 2), high - tolerance / 2) : (low + high) / 2;
    [stepBefore, lastStep] = [lastStep, Math.abs(next - x)];
    [previous, previousValue, x, value] = [x, value, next, f(next)];
    if (Math.sign(value) === lowSign) {
      low = x;
    } else {
      high = x;
    }
  }
  return x;
}
