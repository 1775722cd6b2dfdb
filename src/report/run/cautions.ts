import { groupBy } from '../../numerics/group-by.ts';
import { adviceFor } from '../../result/advice.ts';
import type { RunResult } from '../../result/result.ts';
import { forecastCautions, rowLabel } from '../criterion.ts';
import { counted, formatCount, formatNumber, formatPercent, givenPercent, listOf } from '../format.ts';
import { aboveAlpha, rateWithInterval } from './false-positives.ts';
import { biasInterval, biasOf, errorSd, formatBias, keyEstimates } from './key-terms.ts';
import { bracket } from './monte-carlo.ts';
import { greatest, where } from './phrases.ts';
import { isEmptyGroup, rateEntries } from './rates.ts';
import { labelOf, type Sweep } from './sweep.ts';
import { testingCautions } from './testing.ts';

/** The share of an analysis's fits on a boundary from which the answer speaks of them. */
const MANY_ON_BOUNDARY = 0.1;
/** A bias of this many SDs takes a one-sided error rate of 2.5% to 3.9%. */
const NOTABLE_BIAS = 0.2;
const MOST_NAMED = 3;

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

function liberalTests(sweep: Sweep): string[] {
  const checks = rateEntries(sweep).flatMap(
    ({ item, point, row: { name, group, test, alpha, adjust }, falsePositives, familywise }) => {
      // An exact posterior promises no level, and one that says when to give up should succeed without an effect.
      if (!falsePositives || alpha === null || test === 'posterior') {
        return [];
      }
      // An adjusted comparison promises its alpha for all of its groups together, which is one check.
      if (adjust && familywise && point.comparisons.find((row) => row.name === name)?.group !== group) {
        return [];
      }
      return { point, alpha, ...(adjust && familywise ? { item: name, ...familywise } : { item, ...falsePositives }) };
    },
  );
  const overall = aboveAlpha(checks);
  const mostAreHigh = 2 * overall.high.length > checks.length;
  // One test's clear excess says nothing of another's.
  const verdicts = [...groupBy(overall.high, ({ item }) => item)].map(([item, own]) => {
    const worst = greatest(own, ({ rate }) => rate);
    return {
      count: own.length,
      isClear: mostAreHigh || aboveAlpha(own, checks.length).isClear,
      words: `${item} has ${rateWithInterval(worst, labelOf(worst.point, sweep.axes))} at alpha ${givenPercent(worst.alpha)}`,
    };
  });
  return Array.from(
    groupBy(verdicts, ({ isClear }) => isClear),
    ([isClear, own]) => {
      const parts = listOf(own.map(({ words }) => words));
      const high = own.reduce((sum, { count }) => sum + count, 0);
      return isClear
        ? `Too many false positives, which also flatter the power: ${parts}.`
        : `False positives are above alpha in ${high} of ${formatCount(checks.length)} checks, which may be chance: ${parts}. More replicates would tell.`;
    },
  );
}

function boundaryCautions(sweep: Sweep): string[] {
  const shares = sweep.points.flatMap((point) =>
    point.analyses.map(({ analysis, boundary, converged }) => ({ point, analysis, share: boundary / converged })),
  );
  const many = shares.filter(({ share }) => share >= MANY_ON_BOUNDARY);
  const worst = [...groupBy(many, ({ analysis }) => analysis).values()].map((own) =>
    greatest(own, ({ share }) => share),
  );
  if (worst.length === 0) {
    return [];
  }
  const parts = worst.map(
    ({ analysis, share }) => `${sweep.points.length > 1 ? 'up to ' : ''}${formatPercent(share)} in ${analysis}`,
  );
  const { point, analysis } = greatest(worst, ({ share }) => share);
  const reasons = point.reasons.filter(({ kind, name }) => kind === 'boundary' && name === analysis);
  const why = reasons.length > 0 ? ` Most often, ${greatest(reasons, ({ count }) => count).reason}.` : '';
  return [
    `Many fits end on a boundary, where standard errors and tests may not hold: ${listOf(parts, MOST_NAMED + 1)}.${why}`,
  ];
}

/** A bias is clear if it is large enough to matter, and its interval leaves out zero even at Bonferroni's level. */
function biasCautions(sweep: Sweep): string[] {
  const entries = sweep.points.flatMap((point) =>
    keyEstimates(point).flatMap((row) =>
      row.bias === null ? [] : { point, row, inSds: Math.abs(row.bias) / (errorSd(row) ?? Infinity) },
    ),
  );
  const clear = entries.filter(({ row, inSds }) => {
    const bias = inSds >= NOTABLE_BIAS ? biasOf(row, 1 - 0.05 / entries.length) : undefined;
    // Without noise, the bias is what the optimiser's tolerance leaves.
    return bias && bias.lower * bias.upper > 0 && Math.abs(bias.value) > 1e-4 * Math.abs(row.truth ?? 0) + 1e-12;
  });
  const parts = [...groupBy(clear, ({ row }) => `${row.analysis}\n${row.term}`).values()]
    .map((own) => greatest(own, ({ inSds }) => inSds))
    .sort((a, b) => b.inSds - a.inSds)
    .map(({ point, row }) => {
      const details = bracket(labelOf(point, sweep.axes), `95% Monte Carlo interval ${biasInterval(row)}`);
      return `${row.term} in ${row.analysis} by ${formatBias(row.bias)} from a truth of ${formatNumber(row.truth)}${details}`;
    });
  return parts.length > 0 ? [`Estimates are clearly biased: ${listOf(parts, MOST_NAMED + 1)}.`] : [];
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
    ...boundaryCautions(sweep),
    ...biasCautions(sweep),
    ...testingCautions(sweep),
    ...(nullCheck ? liberalTests(sweep) : unmeasuredTests(sweep)),
    redraws > 0 &&
      `${counted(redraws, 'draw')} of the parameters fell out of range or gave an impossible correlation matrix, and had to be repeated.`,
    single && 'One replicate cannot tell a chance of success. Set replicates to 1000 or more.',
  ].filter((caution) => typeof caution === 'string');
}
