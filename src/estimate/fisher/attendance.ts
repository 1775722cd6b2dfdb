import { streamAt, uniformAt } from '../../numerics/random.ts';
import type { CandidateCluster } from './candidates.ts';

/** The clusters are split into about so many, which differ in the samples that they miss. */
const MOST_CLUSTERS = 256;

/**
 * Splits each cluster by the samples that it misses: in every way if those are few, and else in some that are drawn.
 * `skips` are the chances of a miss, by group and then by the sample's place in time.
 */
export function withMissedVisits(
  clusters: readonly CandidateCluster[],
  skips: readonly (readonly number[])[],
): CandidateCluster[] {
  const most = Math.ceil(MOST_CLUSTERS / clusters.length);
  const stream = streamAt(1, 'missed samples');
  return clusters.flatMap((cluster, index) => {
    const uncertain = [...cluster.rows.keys()].flatMap((group) =>
      skips[group].flatMap((skip, sample) => (skip > 0 ? { group, sample, skip } : [])),
    );
    if (uncertain.length === 0) {
      return cluster;
    }
    const isExact = 2 ** uncertain.length <= most;
    return Array.from({ length: isExact ? 2 ** uncertain.length : most }, (_, way) => {
      const missed = skips.map((own) => own.map(() => false));
      let chance = 1;
      for (const [at, { group, sample, skip }] of uncertain.entries()) {
        missed[group][sample] = isExact ? ((way >> at) & 1) === 1 : uniformAt(stream, index * most + way, at) < skip;
        chance *= missed[group][sample] ? skip : 1 - skip;
      }
      return { ...cluster, missed, weight: cluster.weight * (isExact ? chance : 1 / most) };
    });
  });
}
