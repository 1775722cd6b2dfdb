import betaQuantile from '@stdlib/stats-base-dists-beta-quantile';

/**
 * The false-positive rates that are in keeping with `alpha`: the Clopper-Pearson 95% interval about alpha of the
 * replicates, which is 3.73% to 6.54% for 0.05 of 1,000.
 */
export function binomialBand(alpha: number, replicates: number): [number, number] {
  const expected = alpha * replicates;
  return [
    betaQuantile(0.025, expected, replicates - expected + 1),
    betaQuantile(0.975, expected + 1, replicates - expected),
  ];
}
