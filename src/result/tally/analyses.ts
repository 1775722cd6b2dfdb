import type { Fit, Term } from '../../estimate/fit.ts';
import { termInterval } from '../../outcomes/term-inference.ts';
import {
  addRanked,
  type Distribution,
  mergeDistributions,
  noDistribution,
  type Ranks,
  spreadOf,
} from '../distribution.ts';
import { ignoredField, type TallyLayout } from '../layout.ts';
import {
  addValue,
  countOf,
  type Moments,
  meanOf,
  mergeMoments,
  noMoments,
  rootMeanSquareOf,
  sdOf,
} from '../moments.ts';
import { finite, type PointResult } from '../result.ts';
import { countReason, mergeReasons, type Reasons, totalOf } from './counts.ts';
import { type Replicate, trueValue } from './replicate.ts';

interface TermTally {
  boundary: number;
  intervals: number;
  covered: number;
  readonly estimates: Moments;
  readonly standardErrors: Moments;
  readonly truths: Moments;
  readonly errors: Moments;
  /** A sample of the estimates, for their percentiles. Journals that earlier versions stored lack it. */
  readonly sample?: Distribution;
}

export interface AnalysisTally {
  rowsLeftOut: number;
  readonly boundary: Reasons;
  readonly failed: Reasons;
  /**
   * The terms go by name, since a covariate search or an absent level changes the terms from one replicate to the next.
   */
  readonly terms: Map<string, TermTally>;
}

const MOMENTS = ['estimates', 'standardErrors', 'truths', 'errors'] as const;
const COVERAGE = 0.95;
/** An expected standard error comes with no estimates, and so with no spread or error of theirs. */
const NOTHING_FITTED = {
  expected: true,
  sd: null,
  bias: null,
  rmse: null,
  coverage: null,
  p5: null,
  p50: null,
  p95: null,
};

export function noAnalysis(): AnalysisTally {
  return { rowsLeftOut: 0, boundary: new Map(), failed: new Map(), terms: new Map() };
}

function termTally({ terms }: AnalysisTally, name: string): Required<TermTally> {
  const known = terms.get(name);
  if (known) {
    return known as Required<TermTally>;
  }
  const [estimates, standardErrors, truths, errors] = MOMENTS.map(noMoments);
  const fresh = {
    boundary: 0,
    intervals: 0,
    covered: 0,
    estimates,
    standardErrors,
    truths,
    errors,
    sample: noDistribution(),
  };
  terms.set(name, fresh);
  return fresh;
}

function addCoverage(tally: TermTally, term: Term, truth: number): void {
  const holds = ({ lower, upper }: { lower: number; upper: number }): boolean => lower <= truth && truth <= upper;
  // A t quantile is slow, and the normal interval that lies inside its interval settles most replicates.
  const hasT = Number.isFinite(term.df);
  const inner = termInterval(hasT ? { ...term, df: Infinity } : term, COVERAGE);
  if (Number.isNaN(inner.lower) || Number.isNaN(inner.upper)) {
    return;
  }
  tally.intervals++;
  if (holds(inner) || (hasT && holds(termInterval(term, COVERAGE)))) {
    tally.covered++;
  }
}

/** Under separation an estimate is wherever the iterations stopped, and would swamp the mean. */
function isEstimated({ estimate, mark }: Term): boolean {
  return Number.isFinite(estimate) && mark !== 'separated' && mark !== 'aliased';
}

export function addFit(tally: AnalysisTally, analysis: number, replicate: Replicate, ranks: Ranks): void {
  const fit: Fit = replicate.replicateResult.fits[analysis];
  tally.rowsLeftOut += fit.rowsLeftOut;
  if (fit.status !== 'converged') {
    countReason(tally[fit.status], fit.reason);
  }
  for (const term of fit.terms) {
    const own = termTally(tally, term.name);
    if (fit.status === 'failed' || !isEstimated(term)) {
      continue;
    }
    if (fit.status === 'boundary') {
      own.boundary++;
    }
    addValue(own.estimates, term.estimate);
    addRanked(own.sample, term.estimate, ranks);
    addValue(own.standardErrors, term.standardError);
    const truth = trueValue(replicate, analysis, term.name);
    if (!Number.isNaN(truth)) {
      addValue(own.truths, truth);
      addValue(own.errors, term.estimate - truth);
      addCoverage(own, term, truth);
    }
  }
}

export function mergeAnalysis(tally: AnalysisTally, later: AnalysisTally): void {
  tally.rowsLeftOut += later.rowsLeftOut;
  mergeReasons(tally.boundary, later.boundary);
  mergeReasons(tally.failed, later.failed);
  for (const [name, term] of later.terms) {
    const own = termTally(tally, name);
    own.boundary += term.boundary;
    own.intervals += term.intervals;
    own.covered += term.covered;
    for (const key of MOMENTS) {
      mergeMoments(own[key], term[key]);
    }
    if (term.sample) {
      mergeDistributions(own.sample, term.sample);
    }
  }
}

function percentilesOf(sample = noDistribution()): Record<'p5' | 'p50' | 'p95', number | null> {
  const { p5, p50, p95 } = spreadOf(sample);
  return { p5, p50, p95 };
}

export function analysisTables(
  layout: TallyLayout,
  tallies: AnalysisTally[],
  replicates: number,
): Pick<PointResult, 'estimates' | 'analyses'> {
  return {
    estimates: tallies.flatMap(({ terms }, index) =>
      Array.from(
        terms,
        ([term, { boundary, estimates, standardErrors, truths, errors, covered, intervals, sample }]) => ({
          analysis: layout.analyses[index].name,
          term,
          fits: countOf(estimates),
          boundary,
          mean: finite(meanOf(estimates)),
          sd: finite(sdOf(estimates)),
          meanStandardError: finite(meanOf(standardErrors)),
          truth: finite(meanOf(truths)),
          bias: finite(meanOf(errors)),
          rmse: finite(rootMeanSquareOf(errors)),
          coverage: finite(covered / intervals),
          chosen: layout.analyses[index].chosen.includes(term),
          ...percentilesOf(sample),
          ...labelOf(term, layout.analyses[index]),
          ...(layout.analyses[index].expected && NOTHING_FITTED),
        }),
      ),
    ),
    analyses: tallies.map(({ boundary, failed, rowsLeftOut }, index) => ({
      analysis: layout.analyses[index].name,
      converged: replicates - totalOf(failed),
      boundary: totalOf(boundary),
      failed: totalOf(failed),
      meanRowsLeftOut: rowsLeftOut / replicates,
      successLevel: layout.analyses[index].successLevel ?? null,
      ...ignoredField(layout, layout.analyses[index]),
      ...(layout.analyses[index].imputation && { imputation: layout.analyses[index].imputation }),
    })),
  };
}

function labelOf(term: string, { labels }: TallyLayout['analyses'][number]): { label?: string } {
  const label = labels?.find(({ name }) => name === term)?.label;
  return label ? { label } : {};
}
