import { INK } from './palette.ts';

/** SVG paths within a square from −1 to 1. */
export const SHAPES = {
  cross: 'M-0.8,-0.8L0.8,0.8M-0.8,0.8L0.8,-0.8',
  up: 'M0,-1L1,0.8L-1,0.8Z',
  down: 'M0,1L1,-0.8L-1,-0.8Z',
  left: 'M1,-0.8L0,0L1,0.8',
  right: 'M-1,-0.8L0,0L-1,0.8',
  ring: 'M-1,0A1,1 0 1 0 1,0A1,1 0 1 0 -1,0Z',
};

export type Shape = keyof typeof SHAPES;

export const DASH = [5, 4];
export const SHADE = '#e3e6ea';

const symbol = (shape: Shape): object => ({
  type: 'point',
  shape: SHAPES[shape],
  size: 60,
  strokeWidth: 1.3,
  opacity: 1,
});

/** Each mark in Vega-Lite's terms. */
export const MARKS = {
  line: { type: 'line', strokeWidth: 2, strokeJoin: 'round' },
  dashedLine: { type: 'line', strokeWidth: 1.4, strokeDash: DASH },
  thinLine: { type: 'line', strokeWidth: 0.7, opacity: 0.5, strokeJoin: 'round' },
  step: { type: 'line', strokeWidth: 2, interpolate: 'step-after' },
  band: { type: 'area', opacity: 0.15 },
  faintBand: { type: 'area', opacity: 0.07 },
  dot: { type: 'circle', size: 44, opacity: 1 },
  // A line with a gap after each point is drawn as round dots, in a tenth of the text that symbols take.
  speck: {
    type: 'line',
    strokeWidth: 4,
    strokeCap: 'round',
    opacity: 0.6,
    order: false,
    invalid: 'break-paths-filter-domains',
  },
  whisker: { type: 'rule', strokeWidth: 1.5 },
  box: { type: 'rule', strokeWidth: 11 },
  median: { type: 'tick', color: '#ffffff', thickness: 2, size: 11, opacity: 1, orient: 'vertical' },
  bar: { type: 'rect', stroke: '#ffffff', strokeWidth: 0.6 },
  block: { type: 'rect', fillOpacity: 0.22, stroke: '#ffffff', strokeWidth: 1 },
  rule: { type: 'rule', color: INK },
  dashedRule: { type: 'rule', color: INK, strokeDash: DASH },
  shade: { type: 'rect', color: SHADE, opacity: 0.8 },
  cross: symbol('cross'),
  up: symbol('up'),
  down: symbol('down'),
  left: symbol('left'),
  right: symbol('right'),
  ring: symbol('ring'),
};

export type Mark = keyof typeof MARKS;
