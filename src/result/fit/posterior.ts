import type { Diagnostics } from '../../estimate/diagnostics.ts';
import type { Fit, Term } from '../../estimate/fit.ts';
import { drawsOf } from '../../estimate/uncertainty/draws.ts';
import { quantileOfSorted } from '../../numerics/summaries.ts';
import { type CsvFile, csvFile } from '../csv.ts';
import { histogram } from '../histogram.ts';
import type { FitResult } from '../result.ts';
import { forPlotting } from '../thin.ts';

type Plots = FitResult['plots'];
type SampledTerm = Term & { readonly posterior: NonNullable<Term['posterior']> };

const TRACE_LENGTH = 150;
const DENSITY_BINS = 32;
/** The share of the draws, on each side, that a density leaves out so that a long tail does not flatten it. */
const TAIL = 0.001;
/** Binomial weights, which smooth a histogram as a normal kernel would. */
const SMOOTHING = [1, 8, 28, 56, 70, 56, 28, 8, 1];

function sampledTerms({ terms }: Fit): SampledTerm[] {
  return terms.filter((term): term is SampledTerm => term.posterior !== undefined);
}

/** The file is numbered, since an analysis's name may not be a safe file name. Its columns are those of R's posterior. */
export function drawsFile(fit: Fit, analysis: number): CsvFile | undefined {
  const terms = fit.terms.flatMap((term) => {
    const draws = drawsOf(term);
    return draws ? { name: term.name, draws, chains: term.posterior?.chains ?? 1 } : [];
  });
  if (terms.length === 0) {
    return undefined;
  }
  const [{ draws, chains }] = terms;
  const perChain = draws.length / chains;
  const rows = Array.from(draws, (_, draw) => [
    Math.floor(draw / perChain) + 1,
    (draw % perChain) + 1,
    ...terms.map((term) => term.draws[draw]),
  ]);
  return csvFile(`draws-${analysis + 1}.csv`, ['.chain', '.iteration', ...terms.map(({ name }) => name)], rows);
}

export function traceRows(analysis: string, fit: Fit): Plots['traces'] {
  return sampledTerms(fit).flatMap(({ name, posterior: { draws, chains } }) => {
    const perChain = draws.length / chains;
    const every = Math.ceil(perChain / TRACE_LENGTH);
    return Array.from({ length: chains }, (_, chain) => {
      const kept = draws.subarray(chain * perChain, (chain + 1) * perChain).filter((_, draw) => draw % every === 0);
      return { analysis, term: name, chain: chain + 1, every, draws: Array.from(kept, forPlotting) };
    });
  });
}

function densityOf(draws: Float64Array): { values: number[]; densities: number[] } {
  const sorted = draws.filter(Number.isFinite).sort();
  const [low, high] = [TAIL, 1 - TAIL].map((p) => quantileOfSorted(sorted, p));
  const { start, width, counts } = histogram(
    sorted.filter((draw) => draw >= low && draw <= high),
    DENSITY_BINS,
  );
  const densities = counts.map((_, bin) => {
    let [sum, weights] = [0, 0];
    SMOOTHING.forEach((weight, offset) => {
      const count = counts[bin + offset - (SMOOTHING.length - 1) / 2];
      if (count !== undefined) {
        sum += weight * count;
        weights += weight;
      }
    });
    return sum / weights / (sorted.length * width);
  });
  return { values: counts.map((_, bin) => start + (bin + 0.5) * width), densities };
}

export function densityRows(analysis: string, fit: Fit, { priorDensities = [] }: Diagnostics): Plots['densities'] {
  return fit.terms.flatMap((sampled) => {
    const [term, draws] = [sampled.name, drawsOf(sampled)];
    if (!draws) {
      return [];
    }
    const prior = priorDensities.filter((row) => row.term === term);
    const curves = [
      { kind: sampled.posterior ? 'posterior' : 'draws', ...densityOf(draws) },
      { kind: 'prior', values: prior.map(({ value }) => value), densities: prior.map(({ density }) => density) },
    ] as const;
    return curves
      .filter(({ values }) => values.length > 0)
      .map(({ kind, values, densities }) => ({
        analysis,
        term,
        kind,
        values: values.map(forPlotting),
        densities: densities.map(forPlotting),
      }));
  });
}
