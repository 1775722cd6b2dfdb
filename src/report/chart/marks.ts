import { INK } from './palette.ts';

/** SVG paths within a square from −1 to 1. */
const SHAPES = {
  cross: 'M-0.8,-0.8L0.8,0.8M-0.8,0.8L0.8,-0.8',
  up: 'M0,-1L1,0.8L-1,0.8Z',
  down: 'M0,1L1,-0.8L-1,-0.8Z',
  left: 'M1,-0.8L0,0L1,0.8',
  right: 'M-1,-0.8L0,0L-1,0.8',
  ring: 'M-1,0A1,1 0 1 0 1,0A1,1 0 1 0 -1,0Z',
};

const DASH = [5, 4];

/** A kind of Vega mark, and the values of its channels. */
export interface Style {
  readonly type: 'rect' | 'area' | 'line' | 'rule' | 'symbol';
  /** The channel that takes the series' colour, or ink. */
  readonly paint?: 'fill' | 'stroke';
  readonly fill?: string;
  readonly stroke?: string;
  readonly strokeWidth?: number;
  readonly strokeDash?: readonly number[];
  readonly strokeCap?: 'round';
  readonly opacity?: number;
  readonly fillOpacity?: number;
  readonly interpolate?: 'step-after';
  readonly shape?: string;
  /** The square of a symbol's width. */
  readonly size?: number;
  /** Whether a line is drawn wider, to show under another. */
  readonly isWidened?: boolean;
}

const line = (strokeWidth: number, more?: Partial<Style>): Style => ({
  type: 'line',
  paint: 'stroke',
  strokeWidth,
  ...more,
});
const rule = (strokeWidth: number, more?: Partial<Style>): Style => line(strokeWidth, { type: 'rule', ...more });
const outline = (shape: string): Style => line(1.3, { type: 'symbol', shape, size: 60 });

export const MARKS = {
  line: line(2),
  dashedLine: line(1.4, { strokeDash: DASH }),
  thinLine: line(0.7, { opacity: 0.5 }),
  step: line(2, { interpolate: 'step-after' }),
  band: { type: 'area', paint: 'fill', opacity: 0.15 },
  faintBand: { type: 'area', paint: 'fill', opacity: 0.07 },
  dot: { type: 'symbol', paint: 'fill', size: 44 },
  // A line with a gap after each point is drawn as round dots, in a tenth of the text that symbols take.
  speck: line(4, { strokeCap: 'round', opacity: 0.6 }),
  whisker: rule(1.5),
  box: rule(11),
  median: { type: 'symbol', shape: 'M0,-1L0,1', size: 121, stroke: '#fff', strokeWidth: 2 },
  bar: { type: 'rect', paint: 'fill', stroke: '#fff', strokeWidth: 0.6 },
  block: { type: 'rect', paint: 'fill', fillOpacity: 0.22, stroke: '#fff', strokeWidth: 1 },
  rule: rule(1, { stroke: INK }),
  dashedRule: rule(1, { stroke: INK, strokeDash: DASH }),
  shade: { type: 'rect', fill: '#e3e6ea', opacity: 0.8 },
  cross: outline(SHAPES.cross),
  up: outline(SHAPES.up),
  down: outline(SHAPES.down),
  left: outline(SHAPES.left),
  right: outline(SHAPES.right),
  ring: outline(SHAPES.ring),
} satisfies Record<string, Style>;

export type Mark = keyof typeof MARKS;

/** The marks that show what to compare the data with. */
export const GUIDES: readonly Mark[] = ['rule', 'dashedRule', 'shade'];

export const ROW_BAR = rule(18);
export const DIVIDER = rule(1, { stroke: '#d4d8dd' });
