/** Weights that add up to 1, from their logarithms. They are not numbers if every logarithm is −∞. */
export function normalisedWeights(logWeights: ArrayLike<number>): Float64Array {
  const logs = Float64Array.from(logWeights);
  const greatest = logs.reduce((most, logWeight) => Math.max(most, logWeight), -Infinity);
  const weights = logs.map((logWeight) => Math.exp(logWeight - greatest));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}
