import { variantIn } from '../../keys/variants.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { STATISTICS } from '../../outcomes/statistics/table.ts';
import type { RunResult } from '../../result/result.ts';
import { searchGoal, successSentences } from '../criterion.ts';
import type { Answer } from '../document.ts';
import { counted, formatCount, formatInterval, formatNumber, formatPercent, joinLabels, listOf } from '../format.ts';
import { imputationSentences } from '../imputation.ts';
import { runCautions } from './cautions.ts';
import { decisionSentences } from './decisions.ts';
import { escalationSentences } from './escalation.ts';
import { expectedSentences } from './expected.ts';
import { type EstimateEntry, errorSd, keyEstimateSets, singledOut } from './key-terms.ts';
import { optimalTimeSentences } from './optimal-times.ts';
import { extremes, formatRange, where } from './phrases.ts';
import { sparedSentences } from './precision.ts';
import { MOST_COMPARISONS, rangeOf, rateSentences } from './rate-sentences.ts';
import { type RateEntry, rateEntries } from './rates.ts';
import { formatValue, type Sweep, subjectsOf, sweepOf } from './sweep.ts';
import { testingSentences } from './testing.ts';

function searchSentences(sweep: Sweep): string[] {
  const searches = sweep.points.flatMap((point) => point.search.map((row) => ({ point, ...row })));
  if (searches.length === 0) {
    return [];
  }
  const [first] = searches;
  const goal = searchGoal(first);
  const found = searches.flatMap(({ value, ...rest }) => (value === null ? [] : { value, ...rest }));
  const missed = searches.filter(({ value }) => value === null);
  const [, best] = extremes(missed, ({ bestPower }) => bestPower);
  const ceiling =
    best &&
    `the best found is ${formatPercent(best.bestPower)}, at ${first.variable} = ${formatValue(best.bestValue)}${where(best.point, sweep)}`;
  if (found.length === 0) {
    return [`No value of ${first.variable} in the range searched ${goal}: ${ceiling}.`];
  }
  const smallest = `The smallest ${first.variable} that ${goal}`;
  if (searches.length === 1) {
    const interval = formatInterval(first.lower, first.upper, (value) =>
      typeof value === 'number' ? formatValue(value) : '',
    );
    const isExact = first.point.comparisons.some(
      ({ name, expectedPower, lower, upper }) =>
        name === first.comparison && expectedPower !== undefined && lower === upper,
    );
    return [
      `${smallest} is ${formatValue(found[0].value)}${isExact ? '' : ` (95% Monte Carlo interval ${interval})`}.`,
    ];
  }
  const each = (found.length <= 4 ? found : extremes(found, ({ value }) => value)).map(
    ({ value, point }) => `${formatValue(value)}${where(point, sweep)}`,
  );
  return [
    found.length <= 4 ? `${smallest} is ${listOf(each)}.` : `${smallest} ranges from ${each.join(' to ')}.`,
    ...(best ? [`At ${counted(missed.length, 'design point')} no value reaches that power: ${ceiling}.`] : []),
  ];
}

/** Where no term is singled out, the question is how well the model is recovered. */
function coverageSentences(entries: readonly EstimateEntry[], sweep: Sweep): string[] {
  const covered = entries.filter(({ row }) => row.coverage !== null && row.fits > 1);
  if (covered.length < 2) {
    return [];
  }
  const [least, most] = extremes(covered, ({ row }) => row.coverage ?? 0).map(
    ({ row, point }) => `${formatPercent(row.coverage)} for ${row.term} in ${row.analysis}${where(point, sweep)}`,
  );
  return [`The share of 95% intervals that hold the true value ranges from ${least} to ${most}.`];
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
    const bias = own.length === 1 && own[0].row.bias !== null ? ` (bias ${formatNumber(own[0].row.bias, 2)})` : '';
    const sds = own.map(({ row }) => errorSd(row) ?? 0);
    return `${formatRange(sds, formatNumber)} by ${item}${bias}`;
  });
  const over = sweep.points.length > 1 ? `Over the ${formatCount(sweep.points.length)} design points, the` : 'The';
  return [
    ...sparedSentences(set.title, entries, sweep),
    `${over} estimate of ${set.title} has an SD of ${listOf(parts)}.`,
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
  if (entries.length <= 6) {
    return [`On average, ${entries[0].name} is ${listOf(entries.map(part))}.`];
  }
  const [least, most] = extremes(entries, ({ mean }) => mean ?? 0).map(part);
  return [`On average, ${entries[0].name} ranges from ${least} to ${most}.`];
}

function describeTrial({ points }: Sweep): string[] {
  if (points.length === 0) {
    return ['No replicate has finished yet.'];
  }
  const [{ groups, replicates, outputs }] = points;
  const trials = `${counted(replicates, 'trial')} of ${counted(subjectsOf(points[0]), 'subject')}`;
  const medians = points.flatMap((point) =>
    point.outputs.filter(({ output, p50 }) => output === outputs[0]?.output && p50 !== null),
  );
  const [least, most] = extremes(medians, ({ p50 }) => p50 ?? 0).map(
    ({ p50, time, group }) =>
      `${formatNumber(p50)} (${joinLabels(groups.length > 1 && group, `time ${formatValue(time)}`)})`,
  );
  return [
    least ? `The median of ${outputs[0].output} ranges from ${least} to ${most}.` : `Simulated ${trials}.`,
    'The scenario has no endpoint or comparison, so there is no chance of success to give.',
  ];
}

function durationSentences({ points }: Sweep, timeUnit: string | null): string[] {
  const trial = points.length === 1 ? points[0].durations.find(({ name }) => name === null) : undefined;
  if (!trial) {
    return [];
  }
  const duration = timeUnit ? `after ${formatNumber(trial.mean)} ${timeUnit}` : `at time ${formatNumber(trial.mean)}`;
  return [`On average the trial ends ${duration}, with ${formatNumber(trial.meanSubjects)} subjects.`];
}

function forecastSentences(sweep: Sweep): string[] {
  const errors = sweep.points.flatMap(({ forecastErrors }) => forecastErrors.filter(({ rmse }) => rmse !== null));
  const parts = [...groupBy(errors, ({ name }) => name)].map(([name, own]) => {
    const rmses = own.map(({ rmse }) => rmse ?? 0);
    return `${formatRange(rmses, formatNumber)} for ${name}`;
  });
  return parts.length > 0 ? [`The forecasts' RMSE is ${listOf(parts)}.`] : [];
}

/** The comparisons that get no sentence of their own. */
function laterComparisons(sweep: Sweep): RateEntry[][] {
  return [...groupBy(rateEntries(sweep), ({ row }) => row.name).values()].slice(MOST_COMPARISONS);
}

/** Agreements are written after what they compare, so the first comparisons' sentences seldom reach them. */
function agreementSentences(later: readonly RateEntry[][]): string[] {
  const parts = later
    .filter(([{ row }]) => row.test === 'agree')
    .map((own) => `${rangeOf(own.map(({ row }) => row.rate))} for ${own[0].row.of.join(' with ')}`);
  return parts.length > 0 ? [`The chance of the same conclusion is ${listOf(parts)}.`] : [];
}

/** A test on forecasts need not keep to its alpha, so its rate is given wherever the test stands in the list. */
function forecastTestSentences(later: readonly RateEntry[][]): string[] {
  const parts = later.flatMap((own) => {
    const rates = own.flatMap(({ row, falsePositives }) => (row.spurious ? row : falsePositives)?.rate ?? []);
    return own[0].row.forecast && rates.length > 0 ? `${rangeOf(rates)} for ${own[0].row.name}` : [];
  });
  return parts.length > 0 ? [`Of the other tests on forecasts, the false-positive rate is ${listOf(parts)}.`] : [];
}

function successRates(sweep: Sweep): string[] {
  return [...testingSentences(sweep), ...rateSentences(sweep)];
}

export function runAnswer(result: RunResult): Answer {
  const sweep = sweepOf(result);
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
  return {
    sentences: [
      result.partial ? `Partial run. ${lead}` : lead,
      ...rest,
      ...(found ? [`At ${search.variable} = ${formatValue(search.value ?? search.bestValue)}: ${found}`] : []),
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
