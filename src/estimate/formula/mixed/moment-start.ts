import type { CovarianceRoot } from './covariance-root.ts';
import type { RandomEffects } from './effects.ts';
import type { ProfiledDeviance } from './profiled-deviance.ts';

/** No start is below this variance, since a search that starts at zero would stay there. */
const LEAST_VARIANCE = 0.02;

/**
 * The covariance of each term's effects that would be best if there were one grouping factor and its L levels had the
 * same n rows. The deviance's derivative by G = ΛΛ' is then L n/(1 + n) (I − T) at G = I, where T is the mean product
 * of the levels' own estimates over what G = I expects.
 */
export function momentEstimates(
  { blocks, width, factors }: RandomEffects,
  root: CovarianceRoot,
  deviance: ProfiledDeviance,
  rows: number,
): Float64Array[] | undefined {
  const [{ levels }] = factors;
  if (factors.length > 1) {
    return undefined;
  }
  root.moveTo(Float64Array.from(root.pointFor(undefined)));
  deviance.evaluate();
  const n = rows / levels;
  const ratio = (i: number, j: number): number =>
    Number(i === j) - (root.derivatives[i * width + j] * (1 + n)) / (2 * rows);
  let between = 0;
  for (let i = 0; i < width; i++) {
    between += ratio(i, i);
  }
  // The residual variance within levels, over the one that was profiled out.
  const within = (n - between) / (n - width);
  if (!(n > width && within > 0)) {
    return undefined;
  }
  return blocks.map(({ offset, size }) => {
    const covariance = new Float64Array(size * size);
    for (let i = 0; i < size; i++) {
      for (let j = 0; j <= i; j++) {
        covariance[i * size + j] = ((ratio(offset + i, offset + j) * (1 + n)) / within - Number(i === j)) / n;
      }
      covariance[i * size + i] = Math.max(covariance[i * size + i], LEAST_VARIANCE);
    }
    return covariance;
  });
}
