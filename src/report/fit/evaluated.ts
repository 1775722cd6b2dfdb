import type { FitResult, ResultRow } from '../../result/result.ts';
import { counted, formatNumber, listOf } from '../format.ts';
import { formatLikelihood } from './tables.ts';

function likelihoodSentences(fit: ResultRow<FitResult, 'fits'>): string[] {
  const { analysis, observations, subjects, minus2LogLikelihood: ours, storedMinus2LogLikelihood: stored } = fit;
  if (ours === null) {
    return [];
  }
  const data = `${counted(observations, 'observation')} of ${counted(subjects, 'subject')}`;
  const found = `In ${analysis}, -2 log L is ${formatLikelihood(ours)} on ${data}.`;
  if (stored === undefined) {
    return [found];
  }
  const error = fit.storedStandardError
    ? `, with a Monte Carlo error of ${formatNumber(fit.storedStandardError, 2)}`
    : '';
  const gap = `${formatLikelihood(Math.abs(ours - stored))} ${ours < stored ? 'lower' : 'higher'}`;
  return [found, `The project's own is ${formatLikelihood(stored)}, by ${fit.storedMethod}${error}: ours is ${gap}.`];
}

/** The answer of `fit --evaluate`. It is empty for any other fit. */
export function evaluationSentences({ evaluated, fits }: FitResult): string[] {
  if (!evaluated) {
    return [];
  }
  const { at, leftOut } = evaluated;
  return [
    `Nothing was estimated: these figures are at the ${at}.`,
    ...fits.flatMap(likelihoodSentences),
    ...(leftOut.length > 0
      ? [`Formulas, draws and comparisons need estimation, so this leaves out ${listOf(leftOut)}.`]
      : []),
  ];
}
