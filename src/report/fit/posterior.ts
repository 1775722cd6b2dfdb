import { groupBy } from '../../numerics/group-by.ts';
import type { FitResult, ResultRow } from '../../result/result.ts';
import type { Datum, Plot } from '../chart/plot.ts';
import { type Figure, figure } from '../document.ts';
import { distinct } from '../format.ts';

type Plots = FitResult['plots'];

const DENSITY_AXES: Pick<Plot, 'x' | 'y'> = {
  x: { title: 'Value', free: true },
  y: { title: 'Density', free: true, zero: true },
};

function curveOf({ term, values, densities }: ResultRow<Plots, 'densities'>, series?: string): Datum[] {
  return values.map((x, index) => ({ panel: term, series, x, y: densities[index] }));
}

export function overlaidPosteriors({ densities }: Plots): Figure[] {
  const posteriors = densities.filter(({ kind }) => kind === 'posterior');
  const shared = [...groupBy(posteriors, ({ term }) => term).values()].filter(({ length }) => length > 1).flat();
  return figure('Posteriors of the analyses', [], {
    ...DENSITY_AXES,
    series: distinct(shared.map(({ analysis }) => analysis)),
    layers: [{ mark: 'line', data: shared.flatMap((row) => curveOf(row, row.analysis)) }],
  });
}

/** The draws of the bootstrap and of SIR, against each analysis's estimate. */
export function drawFigures({ plots, estimates }: FitResult): Figure[] {
  const drawn = plots.densities.filter(({ kind }) => kind === 'draws');
  const marked = estimates.filter((row) =>
    drawn.some(({ analysis, term }) => row.analysis === analysis && row.term === term),
  );
  return figure(
    'Draws of the estimates',
    ['The vertical line is the estimate. The intervals hold the middle 95% of the draws.'],
    {
      ...DENSITY_AXES,
      series: distinct(drawn.map(({ analysis }) => analysis)),
      layers: [
        { mark: 'line', data: drawn.flatMap((row) => curveOf(row, row.analysis)) },
        { mark: 'dashedRule', data: marked.map(({ term, estimate }) => ({ panel: term, x: estimate })) },
      ],
    },
  );
}

export function posteriorFigures({ densities, traces }: Plots, analysis: string): Figure[] {
  const own = densities.filter((row) => row.analysis === analysis);
  const draws = traces
    .filter((row) => row.analysis === analysis)
    .flatMap(({ term, chain, every, draws }) =>
      draws.map((y, index) => ({ panel: term, series: `chain ${chain}`, x: 1 + index * every, y })),
    );
  return [
    ...figure('Prior and posterior', ['The solid line is the posterior.'], {
      ...DENSITY_AXES,
      layers: [
        { mark: 'line', data: own.filter(({ kind }) => kind === 'posterior').flatMap((row) => curveOf(row, '')) },
        {
          mark: 'dashedLine',
          data: own.filter(({ kind }) => kind === 'prior').flatMap((row) => curveOf(row)),
          label: 'prior',
        },
      ],
    }),
    ...figure('Traces', ['Chains that have converged overlap, and show no drift.'], {
      x: { title: 'Draw', format: 'whole' },
      y: { title: 'Value', free: true },
      layers: [{ mark: 'thinLine', data: draws }],
    }),
  ];
}
