import { drawable, labelsOf } from './chart/labels.ts';
import { GUIDES } from './chart/marks.ts';
import type { Plot } from './chart/plot.ts';

/** A report before it is given a form. Every string in it is plain text. */
export interface Section {
  readonly heading: string;
  readonly blocks: readonly SectionPart[];
}

export type SectionPart = Paragraph | ReportTable | Figure | Diagram | Listing | Facts;

export interface Paragraph {
  readonly kind: 'paragraph';
  readonly text: string;
}

export interface ReportTable {
  readonly kind: 'table';
  readonly title: string;
  readonly columns: readonly { readonly title: string; readonly numeric: boolean; readonly cells: readonly string[] }[];
  readonly note: string;
  /** The number of rows before any were left out. */
  readonly wholeLength: number;
}

export interface Figure {
  readonly kind: 'figure';
  readonly title: string;
  readonly caption: string;
  readonly plot: Plot;
}

/** Boxes joined by arrows, which go by the boxes' indices. */
export interface Diagram {
  readonly kind: 'diagram';
  readonly title: string;
  readonly caption: string;
  readonly nodes: readonly { readonly name: string; readonly detail: string; readonly isFilled: boolean }[];
  /** What a filled box stands for, in the legend. */
  readonly filledMeans: string;
  readonly arrows: readonly { readonly from: number; readonly to: number; readonly label: string }[];
}

/** Statements under their topics. */
export interface Facts {
  readonly kind: 'facts';
  readonly title: string;
  readonly items: readonly { readonly topic: string; readonly statements: readonly string[] }[];
}

export interface Listing {
  readonly kind: 'listing';
  readonly title: string;
  readonly text: string;
}

/** What a reader must learn first. */
export interface Answer {
  /** The answer, and then what qualifies it. */
  readonly sentences: readonly string[];
  readonly cautions: readonly string[];
}

/** A figure of more panels than this would not fit on a printed page, so it is split. */
const MOST_PANELS = 16;
const PANELS_IN_A_PART = 12;

export function paragraph(text: string): Paragraph {
  return { kind: 'paragraph', text };
}

/** The plot in parts of whole panels, in which each series keeps its colour. */
function partsOf(plot: Plot): Plot[] {
  const { panels, series } = labelsOf(plot);
  if (panels.length <= MOST_PANELS) {
    return [plot];
  }
  const size = PANELS_IN_A_PART - (PANELS_IN_A_PART % (plot.columns ?? 1));
  return Array.from({ length: Math.ceil(panels.length / size) }, (_, part) => {
    const own = new Set([undefined, ...panels.slice(part * size, (part + 1) * size)]);
    const layers = plot.layers.map((layer) => ({ ...layer, data: layer.data.filter(({ panel }) => own.has(panel)) }));
    return drawable({ ...plot, series, layers });
  });
}

/** A caption is those of its sentences that apply. A plot of nothing gives no figure, and one of many panels several. */
export function figure(title: string, sentences: readonly (string | false)[], wanted: Plot): Figure[] {
  const caption = sentences.filter(Boolean).join(' ');
  return partsOf(drawable(wanted))
    .filter(({ layers }) => layers.some(({ mark }) => !GUIDES.includes(mark)))
    .map((plot, index, { length }) => ({
      kind: 'figure',
      title: length > 1 ? `${title} (${index + 1} of ${length})` : title,
      caption,
      plot,
    }));
}
