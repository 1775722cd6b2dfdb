import { variantIn } from '../../keys/variants.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { STATISTICS } from '../../outcomes/statistics/table.ts';
import type { RunResult } from '../../result/result.ts';
import { successSentences } from '../criterion.ts';
import type { Answer } from '../document.ts';
import { counted, formatCount, formatNumber, formatPercent, joinLabels, listOf } from '../format.ts';
import { imputationSentences } from '../imputation.ts';
import { labelled } from '../labelled.ts';
import { runCautions } from './cautions.ts';
import { decisionSentences } from './decisions.ts';
import { escalationSentences } from './escalation.ts';
import { expectedSentences } from './expected.ts';
import { rateSpan } from './false-positives.ts';
import { biasInterval, type EstimateEntry, formatBias, keyEstimateSets, singledOut } from './key-terms.ts';
import {
  areApart,
  bracket,
  rangeClause,
  type Simulated,
  simulatedMean,
  simulatedSd,
  simulatedShare,
  spanOf,
} from './monte-carlo.ts';
import { optimalTimeSentences } from './optimal-times.ts';
import { where } from './phrases.ts';
import { sdOf, sparedSentences } from './precision.ts';
import { MOST_COMPARISONS, rateSentences } from './rate-sentences.ts';
import { answeredEntries, byComparison, type RateEntry, rateEntries } from './rates.ts';
import { searchSentences } from './search-sentences.ts';
import { sizeAxisOf } from './size-needed.ts';
import { meanEnrolled, sizeSentences, trialSize } from './sizes.ts';
import { formatValue, type Sweep, sweepOf } from './sweep.ts';
import { testingSentences } from './testing.ts';

/** Where no term is singled out, the question is how well the model is recovered. */
function coverageSentences(entries: readonly EstimateEntry[], sweep: Sweep): string[] {
  const covered = entries.filter(({ row }) => row.coverage !== null && row.fits > 1);
  if (covered.length < 2) {
    return [];
  }
  const clause = rangeClause(covered, {
    figureOf: ({ row }) => simulatedShare(row.coverage ?? 0, row.fits),
    format: formatPercent,
    part: ({ row, point }) => `${formatPercent(row.coverage)} for ${row.term} in ${row.analysis}${where(point, sweep)}`,
  });
  return [`The share of 95% intervals that hold the true value ${clause}.`];
}

function estimateSentences(sweep: Sweep): string[] {
  const sets = keyEstimateSets(sweep);
  const [set] = sets;
  const general = sweep.points.every((point) => singledOut(point).length === 0);
  const all = sets.flatMap(({ entries }) => entries);
  const coverage = general ? coverageSentences(all, sweep) : [];
  if (coverage.length > 0) {
    return coverage;
  }
  const entries = set?.entries.filter(({ row }) => row.sd !== null) ?? [];
  if (entries.length === 0) {
    return [];
  }
  const parts = [...groupBy(entries, ({ item }) => item)].map(([item, own]) => {
    const [{ row }] = own;
    const hasBias = own.length === 1 && row.bias !== null;
    const bias = bracket(hasBias && `bias ${formatBias(row.bias)}, 95% Monte Carlo interval ${biasInterval(row)}`);
    return `${spanOf(own.map(sdOf), formatNumber)} by ${item}${bias}`;
  });
  const points = [...groupBy(entries, ({ point }) => point).values()];
  const isTied = parts.length > 1 && !points.some((own) => areApart(own.map(sdOf)));
  const over = sweep.points.length > 1 ? `Over the ${formatCount(sweep.points.length)} design points, the` : 'The';
  return [
    ...sparedSentences(set.title, entries, sweep),
    `${over} estimate of ${set.title} has an SD of ${listOf(parts)}.${isTied ? ' Monte Carlo error leaves open which is the most precise.' : ''}`,
  ];
}

function endpointSentences(sweep: Sweep): string[] {
  const all = sweep.points.flatMap((point) =>
    point.endpoints.filter(({ mean }) => mean !== null).map((row) => ({ point, ...row })),
  );
  const entries = all.filter(({ name }) => name === all[0].name);
  if (entries.length === 0) {
    return [];
  }
  const format = variantIn(STATISTICS, entries[0].summary)?.isShare ? formatPercent : formatNumber;
  const several = entries[0].point.groups.length > 1;
  const part = ({ mean, group, point, n }: (typeof entries)[number]): string =>
    `${format(mean)}${several ? ` in ${group}` : ''}${where(point, sweep)}` +
    (n < point.replicates ? ` (over the ${counted(n, 'trial')} in which it exists)` : '');
  const figureOf = ({ mean, sd, n }: (typeof entries)[number]): Simulated => simulatedMean(mean ?? 0, sd, n);
  // A single replicate is an example, and has no Monte Carlo error to go by.
  const isListed =
    entries.length <= 6 && (entries.length === 1 || entries.some(({ n }) => n < 2) || areApart(entries.map(figureOf)));
  const clause = isListed ? `is ${listOf(entries.map(part))}` : rangeClause(entries, { figureOf, format, part });
  return [`On average, ${entries[0].name} ${clause}.`];
}

function describeTrial({ points }: Sweep): string[] {
  if (points.length === 0) {
    return ['No replicate has finished yet.'];
  }
  const [{ groups, replicates, outputs }] = points;
  const medians = points.flatMap((point) =>
    point.outputs.filter(({ output, p50 }) => output === outputs[0]?.output && p50 !== null),
  );
  const clause = (): string =>
    rangeClause(medians, {
      // The median of normal values has √(π/2) times the error of their mean.
      figureOf: ({ p50, sd, n }) => simulatedMean(p50 ?? 0, Math.sqrt(Math.PI / 2) * (sd ?? 0), Math.max(2, n)),
      format: formatNumber,
      part: ({ p50, time, group }) =>
        `${formatNumber(p50)} (${joinLabels(groups.length > 1 && group, `time ${formatValue(time)}`)})`,
    });
  return [
    medians.length > 0
      ? `The median of ${outputs[0].output} ${clause()}.`
      : `Simulated ${counted(replicates, 'trial')}.`,
    'The scenario has no endpoint or comparison, so there is no chance of success to give.',
  ];
}

function durationSentences(sweep: Sweep, timeUnit: string | null): string[] {
  const { points } = sweep;
  const trial = points.length === 1 ? points[0].durations.find(({ name }) => name === null) : undefined;
  if (!trial) {
    return [];
  }
  const duration = timeUnit ? `after ${formatNumber(trial.mean)} ${timeUnit}` : `at time ${formatNumber(trial.mean)}`;
  const subjects = meanEnrolled(points[0], trialSize(points[0], sweep).layout);
  return [`On average the trial ends ${duration}, with ${formatNumber(subjects)} subjects in all.`];
}

function forecastSentences(sweep: Sweep): string[] {
  const errors = sweep.points.flatMap(({ forecastErrors }) => forecastErrors.filter(({ rmse }) => rmse !== null));
  const parts = [...groupBy(errors, ({ name }) => name)].map(([name, own]) => {
    const rmses = own.map(({ rmse, n }) => simulatedSd(rmse ?? 0, n));
    return `${spanOf(rmses, formatNumber)} for ${name}`;
  });
  return parts.length > 0 ? [`The forecasts' RMSE is ${listOf(parts)}.`] : [];
}

/** The comparisons that get no sentence of their own. */
function laterComparisons(sweep: Sweep): RateEntry[][] {
  return byComparison(answeredEntries(sweep)).slice(MOST_COMPARISONS);
}

/** Agreements are written after what they compare, so the first comparisons' sentences seldom reach them. */
function agreementSentences(later: readonly RateEntry[][]): string[] {
  const parts = later
    .filter(([{ row }]) => row.test === 'agree')
    .map((own) => `${rateSpan(own.map(({ row }) => row))} for ${own[0].row.of.join(' with ')}`);
  return parts.length > 0 ? [`The chance of the same conclusion is ${listOf(parts)}.`] : [];
}

/** A test on forecasts need not keep to its alpha, so its rate is given wherever the test stands in the list. */
function forecastTestSentences(later: readonly RateEntry[][]): string[] {
  const parts = later.flatMap((own) => {
    const rates = own.flatMap(({ row, falsePositives }) => (row.spurious ? row : falsePositives) ?? []);
    return own[0].row.forecast && rates.length > 0 ? `${rateSpan(rates)} for ${own[0].row.name}` : [];
  });
  return parts.length > 0 ? [`Of the other tests on forecasts, the false-positive rate is ${listOf(parts)}.`] : [];
}

function successRates(sweep: Sweep): string[] {
  return [...testingSentences(sweep), ...rateSentences(sweep)];
}

export function runAnswer(stored: RunResult, chosen?: Sweep): Answer {
  const result = labelled(stored);
  const sweep = chosen ?? sweepOf(result);
  const answers = [
    escalationSentences,
    searchSentences,
    successRates,
    expectedSentences,
    estimateSentences,
    endpointSentences,
    describeTrial,
  ];
  const main = answers.reduce<string[]>((found, answer) => (found.length > 0 ? found : answer(sweep)), []);
  // A search's answer comes first, since the decisions are those at the value that it found.
  const searched = sweep.points.some(({ search }) => search.length > 0);
  const [lead, ...rest] = searched ? [...main, ...decisionSentences(sweep)] : [...decisionSentences(sweep), ...main];
  const [search] = sweep.points.length === 1 ? sweep.points[0].search : [];
  const found = search ? [...rateSentences(sweep, search.comparison), ...testingSentences(sweep)].join(' ') : '';
  const later = laterComparisons(sweep);
  // The size that is needed has been said with what it means.
  const isSized =
    searched ||
    byComparison(rateEntries(sweep))
      .slice(0, 1)
      .some((own) => sizeAxisOf(own, sweep));
  return {
    sentences: [
      result.partial ? `Partial run. ${lead}` : lead,
      ...rest,
      ...(found ? [`At ${search.variable} = ${formatValue(search.value ?? search.bestValue)}: ${found}`] : []),
      ...(isSized ? [] : sizeSentences(sweep)),
      ...optimalTimeSentences(sweep),
      ...forecastTestSentences(later),
      ...agreementSentences(later),
      ...imputationSentences(sharedImputations(sweep)),
      ...successSentences(sweep.points[0]?.analyses ?? []),
      ...forecastSentences(sweep),
      ...durationSentences(sweep, result.timeUnit),
    ],
    cautions: runCautions(result, sweep),
  };
}

/** An imputation that a variable changes has no one description. */
function sharedImputations({ points }: Sweep): { analysis: string; imputation?: string }[] {
  return (points[0]?.analyses ?? []).map(({ analysis, imputation }, at) => ({
    analysis,
    imputation: points.every(({ analyses }) => analyses[at]?.imputation === imputation)
      ? imputation
      : imputation && 'missing values in a way that changes with the variables',
  }));
}
