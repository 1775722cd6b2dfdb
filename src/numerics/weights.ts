/** The logarithm of the sum of two weights, from their logarithms. */
export const logSum = (a: number, b: number): number => Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));

/** Weights that add up to 1, from their logarithms. They are not numbers if every logarithm is −∞. */
export function normalisedWeights(logWeights: ArrayLike<number>): Float64Array {
  const logs = Float64Array.from(logWeights);
  const greatest = logs.reduce((most, logWeight) => Math.max(most, logWeight), -Infinity);
  const weights = logs.map((logWeight) => Math.exp(logWeight - greatest));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** The parts of a mixture after Bayes's rule, given the logarithm of the data's likelihood under each. */
export function reweighted<Part extends { readonly weight: number }>(
  parts: readonly Part[],
  logLikelihood: (part: number) => number,
): readonly Part[] {
  if (parts.length === 1) {
    return parts;
  }
  const weights = normalisedWeights(parts.map(({ weight }, part) => Math.log(weight) + logLikelihood(part)));
  return parts.map((part, index) => ({ ...part, weight: weights[index] }));
}
