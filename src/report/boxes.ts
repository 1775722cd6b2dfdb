import type { Spread } from '../result/distribution.ts';
import type { Datum, Layer } from './chart/plot.ts';

export const BOX_CAPTION = 'A box spans the quartiles about the median, and its line the 5th to the 95th percentile.';

/** A box no wider than this share of its line would be hidden by the white mark of its median. */
const LEAST_BOX = 0.01;

function isFlat({ p5, p25, p75, p95 }: Spread): boolean {
  return (p75 ?? 0) - (p25 ?? 0) <= LEAST_BOX * ((p95 ?? 0) - (p5 ?? 0));
}

export function boxLayers(boxes: readonly (Spread & { at: Datum })[]): Layer[] {
  const flat = boxes.filter(isFlat);
  return [
    { mark: 'whisker', data: boxes.map(({ at, p5, p95 }) => ({ ...at, x: p5, x2: p95 })) },
    { mark: 'box', data: boxes.map(({ at, p25, p75 }) => ({ ...at, x: p25, x2: p75 })) },
    { mark: 'median', data: boxes.filter((box) => !isFlat(box)).map(({ at, p50 }) => ({ ...at, x: p50 })) },
    { mark: 'dot', data: flat.map(({ at, p50 }) => ({ ...at, x: p50 })) },
  ];
}
