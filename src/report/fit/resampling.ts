import type { FitResult, ResultRow } from '../../result/result.ts';
import type { Answer, ReportTable, SectionPart } from '../document.ts';
import { formatCount } from '../format.ts';
import { numberColumn, tableOf, textColumn } from '../table.ts';
import { drawFigures } from './posterior.ts';

type Resampling = ResultRow<Required<FitResult>, 'resampling'>;

const NAMES = { bootstrap: 'the bootstrap', sir: 'SIR' } as const;

function sentenceOf({ analysis, method, attempts, effectiveSize, units }: Resampling, { fits }: FitResult): string {
  const start = `The standard errors and intervals of ${analysis} come from`;
  if (method === 'sir') {
    return `${start} sampling importance resampling (SIR), with an effective size of ${formatCount(Math.floor(effectiveSize))}.`;
  }
  const areSets = Number(units) < Number(fits.find((fit) => fit.analysis === analysis)?.subjects);
  const drawn = `${formatCount(Number(units))} ${areSets ? 'sets of subjects who share a random effect' : 'subjects'}`;
  const failed = attempts > effectiveSize ? formatCount(attempts - effectiveSize) : 'none';
  return `${start} ${formatCount(attempts)} bootstrap fits of ${drawn}, of which ${failed} failed.`;
}

/** Says where the intervals come from, for each analysis that has `uncertainty`. */
export function resamplingAnswer(result: FitResult): Answer {
  const { resampling = [] } = result;
  return {
    sentences: resampling.map((row) => sentenceOf(row, result)),
    cautions: resampling.flatMap(({ analysis, method, caution }) =>
      caution ? `In ${NAMES[method]} of ${analysis}, ${caution}.` : [],
    ),
  };
}

function failureTable({ bootstrapFailures = [] }: FitResult): ReportTable[] {
  return tableOf(
    bootstrapFailures,
    [
      textColumn('Analysis', ({ analysis }) => analysis),
      textColumn('Why a bootstrap fit failed', ({ reason }) => reason),
      numberColumn('Fits', ({ count }) => formatCount(count)),
    ],
    { title: 'Bootstrap fits that failed', note: 'The intervals leave these fits out.' },
  );
}

export function resamplingBlocks(result: FitResult): SectionPart[] {
  return [...drawFigures(result), ...failureTable(result)];
}
