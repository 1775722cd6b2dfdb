import type { Mark } from './marks.ts';

/** A chart, said in the few terms that the report needs. `plotSvg` has Vega draw it. */
export interface Plot {
  readonly x: Axis;
  readonly y: Axis;
  /** The layers, from the back to the front. Bars are always behind bands, then lines, rules and symbols. */
  readonly layers: readonly Layer[];
  /** The series in the order of their colours, so that a group has one colour throughout. By default, as they come. */
  readonly series?: readonly string[];
  /** Whether the series are ordered categories, which take a ramp of colours. */
  readonly ordered?: boolean;
  /** Whether the panels' headings make a legend of the series needless. */
  readonly noLegend?: boolean;
  /** The most panels side by side. */
  readonly columns?: number;
}

export interface Axis {
  readonly title: string;
  readonly format?: 'percent' | 'whole';
  readonly log?: boolean;
  readonly zero?: boolean;
  readonly domain?: readonly [number, number];
  /** Whether each panel has its own scale. */
  readonly free?: boolean;
}

export interface Layer {
  readonly mark: Mark;
  readonly data: readonly Datum[];
  /** What the mark stands for, in the legend. */
  readonly label?: string;
}

/** Text for `y` makes it a row's label. A datum with a null in it is not drawn. */
export interface Datum {
  readonly panel?: string;
  readonly series?: string;
  /** Tells apart the lines of one series. */
  readonly line?: string;
  readonly x?: number | null;
  readonly x2?: number | null;
  readonly y?: number | string | null;
  readonly y2?: number | null;
}

export const RATE_DOMAIN = [0, 1] as const;
