import { groupBy } from '../../numerics/group-by.ts';
import { wilsonInterval } from '../../numerics/summaries.ts';
import { adviceFor } from '../../result/advice.ts';
import type { RunResult } from '../../result/result.ts';
import { forecastCautions, rowLabel } from '../criterion.ts';
import { counted, formatCount, formatPercent, givenPercent, listOf } from '../format.ts';
import { greatest, where } from './phrases.ts';
import { isEmptyGroup, rateEntries } from './rates.ts';
import type { Sweep } from './sweep.ts';
import { testingCautions } from './testing.ts';

function worstReason(sweep: Sweep, kind: 'failed' | 'undecided'): string[] {
  const tallies = sweep.points.flatMap((point) => {
    const reasons = point.reasons.filter((row) => row.kind === kind && !isEmptyGroup(point, row.group));
    return [...groupBy(reasons, rowLabel)].map(([label, rows]) => ({
      point,
      label,
      reason: rows[0].reason,
      share: rows.reduce((sum, { count }) => sum + count, 0) / point.replicates,
    }));
  });
  if (tallies.length === 0) {
    return [];
  }
  const { point, label, reason, share } = greatest(tallies, (tally) => tally.share);
  const amount = `${tallies.length > 1 ? 'up to ' : ''}${formatPercent(share)} of replicates${where(point, sweep)}`;
  if (kind === 'failed') {
    return [`The fit of ${label} failed in ${amount}, most often because: ${reason}. ${adviceFor(reason)}`];
  }
  return [
    `${label} was undecided in ${amount}, most often because: ${reason}. An undecided replicate counts as no success.`,
  ];
}

/** The level is shared out over the rows, so that chance alone seldom raises the alarm in a large sweep. */
function liberalTests(sweep: Sweep): string[] {
  const checks = rateEntries(sweep).flatMap(
    ({ item, point, row: { name, test, alpha, adjust }, falsePositives, familywise }) => {
      // An exact posterior promises no level, and one that says when to give up should succeed without an effect.
      if (!falsePositives || alpha === null || test === 'posterior') {
        return [];
      }
      // An adjusted comparison promises its alpha for all of its groups together.
      return { point, alpha, ...(adjust && familywise ? { item: name, ...familywise } : { item, ...falsePositives }) };
    },
  );
  const level = 1 - 0.05 / checks.length;
  const liberal = checks.filter(
    ({ successes, replicates, alpha }) => wilsonInterval(successes, replicates, level).lower > alpha,
  );
  const parts = [...groupBy(liberal, ({ item }) => item)].map(([item, own]) => {
    const { rate, alpha, point } = greatest(own, (check) => check.rate);
    return `${item} has ${formatPercent(rate)}${where(point, sweep)} at alpha ${givenPercent(alpha)}`;
  });
  return parts.length > 0 ? [`Too many false positives, which also flatter the power: ${listOf(parts)}.`] : [];
}

function unmeasuredTests(sweep: Sweep): string[] {
  return forecastCautions(rateEntries(sweep).flatMap(({ row }) => (row.spurious ? [] : row)));
}

export function runCautions({ partial, nullCheck }: RunResult, sweep: Sweep): string[] {
  const undecided = worstReason(sweep, 'undecided');
  const redraws = sweep.points.reduce((sum, point) => sum + point.redraws, 0);
  const single =
    !partial &&
    sweep.points.some(
      ({ replicates, comparisons }) =>
        replicates === 1 && comparisons.some(({ expectedPower }) => expectedPower === undefined),
    );
  return [
    partial &&
      `This run is partial: ${formatCount(partial.done)} of ${counted(partial.wanted, 'replicate')} are done. Run it again to finish it.`,
    ...(undecided.length > 0 ? undecided : worstReason(sweep, 'failed')),
    ...testingCautions(sweep),
    ...(nullCheck ? liberalTests(sweep) : unmeasuredTests(sweep)),
    redraws > 0 &&
      `${counted(redraws, 'draw')} of the parameters fell out of range or gave an impossible correlation matrix, and had to be repeated.`,
    single && 'One replicate cannot tell a chance of success. Set replicates to 1000 or more.',
  ].filter((caution) => typeof caution === 'string');
}
