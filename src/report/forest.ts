import { groupBy } from '../numerics/group-by.ts';
import { isRatio } from '../outcomes/tests/group-test.ts';
import type { ComparisonDefinition } from '../result/result.ts';
import type { Datum, Plot } from './chart/plot.ts';
import { estimand, nullValue, rowLabel } from './criterion.ts';
import { type Figure, figure } from './document.ts';

interface Effect {
  readonly comparison: ComparisonDefinition & { readonly name: string; readonly group: string | null };
  readonly series: string;
  readonly value: number | null;
  readonly lower: number | null;
  readonly upper: number | null;
}

/** Forecast and final differences are in the same units, and are read against each other, as is one term in several analyses. */
function panelOf({ comparison }: Effect, all: readonly Effect[]): string {
  const forecasts = all.some((effect) => effect.comparison.forecast);
  const { measure, reference, term } = comparison;
  if (term !== null) {
    return term;
  }
  return forecasts && reference !== null ? `forecast and final ${measure}s` : estimand(comparison);
}

function rowOf({ comparison }: Effect, named: boolean): string {
  return `${(!named && comparison.group) || rowLabel(comparison)}${comparison.reference === null ? '' : ` vs ${comparison.reference}`}`;
}

function guidesOf(panel: string, effects: readonly Effect[]): { nulls: Datum[]; margins: Datum[] } {
  const { comparison } = effects[0];
  const none =
    comparison.measure === 'value' || comparison.alternative === 'precision' ? undefined : nullValue(comparison);
  const margins = effects.flatMap(({ comparison }) =>
    comparison.alternative === 'precision' ? [] : comparison.margins,
  );
  return {
    nulls: none === undefined ? [] : [{ panel, x: none }],
    margins: [...new Set(margins)].filter((x) => x !== none).map((x) => ({ panel, x })),
  };
}

/** The open end of a one-sided interval is drawn as far from the estimate as its other end. */
function endsOf(
  { value, lower, upper }: Effect,
  log: boolean,
): { from: number | null; to: number | null; open?: 'left' | 'right' } {
  const mirrored = (end: number): number | null =>
    value === null ? null : log ? (value * value) / end : 2 * value - end;
  const bounded = lower !== null && !(log && lower === 0);
  if (!bounded && upper !== null) {
    return { from: mirrored(upper), to: upper, open: 'left' };
  }
  return bounded && upper === null ? { from: lower, to: mirrored(lower), open: 'right' } : { from: lower, to: upper };
}

function forestPlot(effects: readonly Effect[], log: boolean): Plot {
  const named = effects.some(({ comparison }) => comparison.name !== effects[0].comparison.name);
  const panels = [...groupBy(effects, (effect) => panelOf(effect, effects))];
  const guides = panels.map(([panel, own]) => guidesOf(panel, own));
  const placed = panels.flatMap(([panel, own]) =>
    own.map((effect) => ({
      value: effect.value,
      ...endsOf(effect, log),
      at: { panel, y: rowOf(effect, named), series: effect.series },
    })),
  );
  return {
    x: { title: log ? 'Ratio (log scale)' : 'Estimate', log, free: true },
    y: { title: '', free: true },
    columns: 1,
    layers: [
      { mark: 'rule', data: guides.flatMap(({ nulls }) => nulls), label: 'no effect' },
      { mark: 'dashedRule', data: guides.flatMap(({ margins }) => margins), label: 'margin' },
      { mark: 'whisker', data: placed.map(({ at, from, to }) => ({ ...at, x: from, x2: to })) },
      { mark: 'dot', data: placed.map(({ at, value }) => ({ ...at, x: value })) },
      {
        mark: 'left',
        data: placed.map(({ at, from, open }) => ({ ...at, x: open === 'left' ? from : null })),
        label: 'no lower limit',
      },
      {
        mark: 'right',
        data: placed.map(({ at, to, open }) => ({ ...at, x: open === 'right' ? to : null })),
        label: 'no upper limit',
      },
    ],
  };
}

/** The comparisons' estimates against no effect and their margins, with ratios apart on a log scale. */
export function forestFigures(
  caption: (ofRatios: boolean) => readonly (string | false)[],
  effects: readonly Effect[],
): Figure[] {
  const estimated = effects.filter(({ comparison, value }) => comparison.measure !== null && value !== null);
  return [...groupBy(estimated, ({ comparison }) => isRatio(comparison.measure))].flatMap(([ratios, own]) =>
    figure(ratios ? 'Estimated ratios' : 'Estimated effects', caption(ratios), forestPlot(own, ratios)),
  );
}
