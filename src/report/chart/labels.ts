import { distinct } from '../format.ts';
import { type Pen, pensFor } from './palette.ts';
import type { Axis, Datum, Layer, Plot } from './plot.ts';

/** A plot's labels in order, and the pen of each series. */
export interface Labels {
  readonly panels: readonly string[];
  readonly series: readonly string[];
  readonly pens: readonly Pen[];
}

function fits(value: Datum['y'], { log }: Axis): boolean {
  return value !== null && !(log && typeof value === 'number' && value <= 0);
}

/** The plot without what cannot be drawn. */
export function drawable(plot: Plot): Plot {
  const isDrawable = ({ x, x2, y, y2 }: Datum): boolean =>
    fits(x, plot.x) && fits(x2, plot.x) && fits(y, plot.y) && fits(y2, plot.y);
  const layers = plot.layers.map((layer): Layer => ({ ...layer, data: layer.data.filter(isDrawable) }));
  return { ...plot, layers: layers.filter(({ data }) => data.length > 0) };
}

export function labelsOf(plot: Plot): Labels {
  const data = plot.layers.flatMap((layer) => layer.data);
  const series = plot.series ?? distinct(data.flatMap((datum) => datum.series ?? []));
  // Guides come first among the layers, and may be in some of the panels only.
  const ordered = [...data.filter((datum) => datum.series !== undefined), ...data];
  return {
    panels: distinct(ordered.flatMap(({ panel }) => panel ?? [])),
    series,
    pens: pensFor(series.length, plot.ordered ?? false),
  };
}
