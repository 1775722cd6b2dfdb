import { groupBy } from '../numerics/group-by.ts';
import type { FitResult } from '../result/result.ts';
import { counted, formatNumber, listOf } from './format.ts';

const MOST_SENTENCES = 6;

export function imputationSentences(analyses: readonly { analysis: string; imputation?: string }[]): string[] {
  const alike = groupBy(
    analyses.filter(({ imputation }) => imputation),
    ({ imputation }) => imputation,
  );
  return Array.from(
    alike,
    ([imputation, own]) =>
      `${listOf(own.map(({ analysis }) => analysis))} ${own.length > 1 ? 'impute' : 'imputes'} ${imputation}.`,
  ).slice(0, MOST_SENTENCES);
}

export function tippingSentences({ comparisons }: FitResult): string[] {
  return comparisons.flatMap(({ name, tippingPoint, alpha, undecided }) => {
    if (tippingPoint === undefined || undecided) {
      return [];
    }
    return tippingPoint === null
      ? `${name} has no tipping point: no shift of the imputed values makes p equal ${alpha}.`
      : `${name} tips at ${formatNumber(tippingPoint)}: adding that to the imputed values outside the reference group makes p equal ${alpha}.`;
  });
}

export function imputationCautions({ fits }: FitResult): string[] {
  return fits.flatMap(({ analysis, subjectsLeftOut }) =>
    subjectsLeftOut
      ? `${analysis} leaves out ${counted(subjectsLeftOut, 'subject')} for lack of a covariate of the imputation model.`
      : [],
  );
}
