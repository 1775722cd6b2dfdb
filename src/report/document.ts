import { drawable } from './chart/labels.ts';
import type { Mark } from './chart/marks.ts';
import type { Plot } from './chart/plot.ts';

/** A report before it is given a form. Every string in it is plain text. */
export interface Section {
  readonly heading: string;
  readonly blocks: readonly SectionPart[];
}

export type SectionPart = Paragraph | ReportTable | Figure | Diagram | Listing;

export interface Paragraph {
  readonly kind: 'paragraph';
  readonly text: string;
}

export interface ReportTable {
  readonly kind: 'table';
  readonly title?: string;
  readonly columns: readonly { readonly title: string; readonly numeric: boolean; readonly cells: readonly string[] }[];
  readonly note: string;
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
  readonly arrows: readonly { readonly from: number; readonly to: number; readonly label: string }[];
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

const GUIDES: readonly Mark[] = ['rule', 'dashedRule', 'shade'];

export function paragraph(text: string): Paragraph {
  return { kind: 'paragraph', text };
}

/** A caption is those of its sentences that apply. A plot of nothing gives no figure. */
export function figure(title: string, sentences: readonly (string | false)[], wanted: Plot): Figure[] {
  const plot = drawable(wanted);
  const drawn = plot.layers.some(({ mark }) => !GUIDES.includes(mark));
  return drawn ? [{ kind: 'figure', title, caption: sentences.filter(Boolean).join(' '), plot }] : [];
}
