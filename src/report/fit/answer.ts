import { groupBy } from '../../numerics/group-by.ts';
import { adviceFor, lacksInformation, namesUnidentified } from '../../result/advice.ts';
import type { FitResult, ResultRow } from '../../result/result.ts';
import { estimand, forecastCautions, isDrugEffect, isPosterior, rowLabel, successSentences } from '../criterion.ts';
import type { Answer } from '../document.ts';
import { counted, formatInterval, formatNumber, formatP, formatProbability, givenPercent, listOf } from '../format.ts';
import { unreachableCautions } from '../graph.ts';
import { imputationCautions, imputationSentences, tippingSentences } from '../imputation.ts';
import { unlabelled } from '../labelled.ts';
import { subjectsOf } from '../run/sweep.ts';
import { decidedSentences } from './decisions.ts';
import { evaluationSentences } from './evaluated.ts';
import { importAnswer } from './imported.ts';
import { resamplingAnswer } from './resampling.ts';
import { testingSentences } from './testing.ts';

type Comparison = ResultRow<FitResult, 'comparisons'>;

const MOST_SENTENCES = 4;
const MOST_TERMS = 8;
const MOST_MOVES = 10;
/** Fits whose -2 log-likelihoods are this close have found the same optimum. */
const SAME_OPTIMUM = 0.1;

function intervalClause({ lower, upper, alpha, alternative, test }: Comparison): string {
  const interval = formatInterval(lower, upper);
  if (!interval || alpha === null) {
    return '';
  }
  const level = givenPercent(1 - (alternative === 'equivalence' ? 2 : 1) * alpha);
  return `${level} ${isPosterior({ test }) ? 'credible ' : ''}interval ${interval}`;
}

function evidenceClause({ test, statistic, p, adjust }: Comparison): string {
  if (isPosterior({ test })) {
    return `posterior probability ${formatProbability(statistic)}`;
  }
  const name = adjust ? 'adjusted p' : 'p';
  return p === null ? '' : `${name} ${formatP(p).replace(/^(<?)/, (sign) => `${sign || '='} `)}`;
}

function estimatePhrase({ term, estimate, lower, upper }: ResultRow<FitResult, 'estimates'>): string {
  return `${term} ${formatNumber(estimate)}${lower === null ? '' : ` (${formatInterval(lower, upper)})`}`;
}

function comparisonSentence(comparison: Comparison, { estimates }: FitResult): string {
  const { name, group, reference, success, undecided, estimate, measure, test, of } = comparison;
  if (undecided) {
    return `${rowLabel(comparison)} cannot be decided: ${undecided}.`;
  }
  if (test === 'agree') {
    return `${listOf(of)} ${success ? 'agree' : 'disagree'}${group === null ? '' : ` for ${group}`}.`;
  }
  const decision = `${name} ${success ? 'succeeds' : 'does not succeed'}${group === null ? '' : ` for ${group}`}`;
  const details = [intervalClause(comparison), evidenceClause(comparison)].filter(Boolean).join('; ');
  const found = `: ${estimand(comparison, true)}${reference === null ? '' : ` against ${reference}`} is ${formatNumber(estimate)}`;
  if (test === 'likelihood-ratio') {
    return `${decision}: ${of[0]} ${success ? 'fits' : 'does not fit significantly'} better than ${of[1]} (${details}).`;
  }
  const effects = test === 'ima' ? estimates.filter((row) => row.analysis === of[0] && isDrugEffect(row)) : [];
  if (effects.length > 0) {
    return `${decision} (${details}): with 95% intervals, ${of[0]} gives ${listOf(effects.map(estimatePhrase))}.`;
  }
  return `${decision}${estimate === null || measure === null ? '' : found}${details && ` (${details})`}.`;
}

function estimateSentences({ estimates }: FitResult, analysis: string): string[] {
  const ordinary = estimates.filter((row) => row.analysis === analysis && row.mark === null && row.lower !== null);
  const parts = ordinary.map(estimatePhrase);
  return parts.length > 0 ? [`With 95% intervals, ${analysis} gives ${listOf(parts, MOST_TERMS)}.`] : [];
}

function fitSentences(result: FitResult): string[] {
  const { fits } = result;
  const converged = fits.filter((fit) => fit.converged);
  if (converged.length === 0) {
    return fits.length > 0 ? ['No fit converged, so there are no estimates to rely on.'] : [];
  }
  const [{ analysis, subjects, observations }] = converged;
  const all = fits.length === 2 ? 'Both' : `All ${fits.length}`;
  const which = converged.length === fits.length ? all : `${converged.length} of ${fits.length}`;
  const status =
    fits.length > 1
      ? `${which} analyses converged: ${listOf(converged.map((fit) => fit.analysis))}.`
      : `${analysis} converged on ${counted(observations, 'observation')} of ${counted(subjects, 'subject')}.`;
  return [status, ...converged.slice(0, MOST_SENTENCES).flatMap((fit) => estimateSentences(result, fit.analysis))];
}

function endpointSentences({ endpoints, groups }: FitResult): string[] {
  const first = endpoints.filter(({ name, value }) => name === endpoints[0].name && value !== null);
  if (first.length === 0) {
    return [`The data hold ${counted(subjectsOf({ groups }), 'subject')}.`];
  }
  return [
    `${first[0].name} is ${listOf(first.map(({ value, group }) => `${formatNumber(value)}${groups.length > 1 ? ` in ${group}` : ''}`))}.`,
  ];
}

function startSentences({ starts }: FitResult): string[] {
  return [...groupBy(starts, ({ analysis }) => analysis)].flatMap(([analysis, rows]) => {
    const ends = [...groupBy(rows, ({ start }) => start).values()].map(([{ converged, minus2LogLikelihood }]) =>
      converged && minus2LogLikelihood !== null ? minus2LogLikelihood : Infinity,
    );
    const best = ends.reduce((least, end) => Math.min(least, end));
    const reached = ends.filter((end) => end < best + SAME_OPTIMUM).length;
    return ends.length > 1 ? `${reached} of the ${ends.length} starts of ${analysis} reached its best fit.` : [];
  });
}

function stepSentences({ covariateSteps }: FitResult): string[] {
  return [...groupBy(covariateSteps, ({ analysis }) => analysis)].map(([analysis, steps]) => {
    const moves = steps
      .filter(({ taken }) => taken)
      .map(({ direction, term }) => `${direction === 'forward' ? 'added' : 'removed'} ${term}`);
    return `The covariate search of ${analysis} ${moves.length > 0 ? listOf(moves, MOST_MOVES) : 'left the model as it began'}.`;
  });
}

function because(reason: string | null): string {
  return reason ? `: ${reason}.` : '.';
}

/** A derived term takes the mark of a part on a boundary, and may have an interval all the same. */
function isUnusual({ mark, lower }: ResultRow<FitResult, 'estimates'>): boolean {
  return mark === 'boundary' ? lower === null : mark !== null && mark !== 'fixed';
}

function cautionsOf({ fits, estimates }: FitResult): string[] {
  const bounded = groupBy(
    fits.filter(({ boundary }) => boundary),
    ({ reason }) => reason,
  );
  const boundaries = [...bounded].map(([reason, own]) => {
    const names = listOf(own.map(({ analysis }) => analysis));
    if (namesUnidentified(reason) || lacksInformation(reason)) {
      return `In ${names}, ${reason}. ${adviceFor(reason)}`;
    }
    return reason?.includes('on a boundary')
      ? `In ${names}, ${reason}.`
      : `${names} ended on a boundary${because(reason)}`;
  });
  const others = fits.flatMap(({ analysis, converged, boundary, evaluated, reason, rowsLeftOut }) => {
    const unsaid = estimates
      .filter((row) => row.analysis === analysis && isUnusual(row) && !reason?.includes(unlabelled(row.term)))
      .map(({ term, mark }) => `${term} (${mark})`);
    const sentences = [
      !converged && !evaluated && `${analysis} did not converge${because(reason)} ${adviceFor(reason)}`,
      converged && !boundary && reason && `In ${analysis}, ${reason}.`,
      !boundary && lacksInformation(reason) && adviceFor(reason),
      unsaid.length > 0 && `In ${analysis}, these are no ordinary estimates: ${listOf(unsaid)}.`,
      rowsLeftOut > 0 && `${analysis} leaves out ${counted(rowsLeftOut, 'row')} with a missing value.`,
    ];
    return sentences.filter(Boolean).join(' ') || [];
  });
  return [...others, ...boundaries];
}

function averagingCautions({ comparisons }: FitResult): string[] {
  return comparisons.some(({ test }) => test === 'ima')
    ? [
        'In a small trial, or with an effect that varies, model averaging may have more false positives than its alpha. A run that re-randomises these subjects measures them.',
      ]
    : [];
}

export function fitAnswer(result: FitResult): Answer {
  const describe = (comparison: Comparison): string => comparisonSentence(comparison, result);
  const compared = result.comparisons.slice(0, MOST_SENTENCES).map(describe);
  const undecided = result.comparisons.slice(MOST_SENTENCES).filter((row) => row.undecided);
  const sentences =
    [
      evaluationSentences(result),
      [...testingSentences(result), ...compared],
      fitSentences(result),
      endpointSentences(result),
    ].find(({ length }) => length > 0) ?? [];
  const imported = importAnswer(result);
  const resampling = resamplingAnswer(result);
  return {
    sentences: [
      ...(imported.verdict ? [imported.verdict] : []),
      ...decidedSentences(result),
      ...sentences,
      ...imported.sentences,
      ...resampling.sentences,
      ...tippingSentences(result),
      ...imputationSentences(result.fits),
      ...successSentences(result.fits),
      ...stepSentences(result),
      ...startSentences(result),
    ],
    cautions: [
      ...(result.interrupted ? ['This fit is unfinished. Give its command again to finish it.'] : []),
      ...imported.cautions,
      ...undecided.slice(0, MOST_SENTENCES).map(describe),
      ...unreachableCautions(result.graph),
      ...cautionsOf(result),
      ...resampling.cautions,
      ...imputationCautions(result),
      ...forecastCautions(result.comparisons),
      ...averagingCautions(result),
    ],
  };
}
