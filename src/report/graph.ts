import { reachable } from '../outcomes/comparisons/graph.ts';
import { TESTING_FAMILY } from '../outcomes/comparisons/testing.ts';
import type { GraphRow } from '../result/result.ts';
import { type Diagram, paragraph, type SectionPart } from './document.ts';
import { formatGiven, listOf } from './format.ts';
import { numberColumn, tableOf, textColumn } from './table.ts';

const MOST_DRAWN = 10;
/** More arrows than this leave no room for their labels. */
const MOST_LABELLED = 20;

/** Edges of 0.999 and 0.001 must not read as 1 and 0. */
function formatShare(share: number): string {
  return formatGiven(Number(share.toPrecision(share > 0.99 ? 10 : 3)));
}

function arrowsOf(graph: readonly GraphRow[]): { from: number; to: number; share: number }[] {
  return graph.flatMap(({ passesTo, shares }, from) =>
    passesTo.map((name, place) => ({ from, to: graph.findIndex(({ node }) => node === name), share: shares[place] })),
  );
}

function drawing(graph: readonly GraphRow[], fill: Fill, note: string | false): Diagram[] {
  if (graph.length > MOST_DRAWN) {
    return [];
  }
  const arrows = arrowsOf(graph);
  const caption = [
    'Each box has its share of alpha at the start.',
    arrows.length > 0 && 'A node that succeeds passes its alpha along the arrows, in the shares given.',
    note,
  ];
  return [
    {
      kind: 'diagram',
      title: `The graph of hypotheses, at alpha ${formatGiven(graph[0].alpha)}`,
      caption: caption.filter(Boolean).join(' '),
      nodes: graph.map((row) => ({ name: row.node, detail: formatShare(row.weight), isFilled: fill.isFilled(row) })),
      filledMeans: fill.meaning,
      arrows: arrows.map(({ from, to, share }) => ({
        from,
        to,
        label: arrows.length > MOST_LABELLED ? '' : formatShare(share),
      })),
    },
  ];
}

/** Which of the boxes are shaded, and what the legend calls them. */
interface Fill {
  readonly isFilled: (row: GraphRow) => boolean;
  readonly meaning: string;
}

interface GraphView {
  readonly graph: readonly GraphRow[];
  readonly comparisons: readonly { name: string; alpha: number | null; adjust: string | null }[];
  readonly fill?: Fill;
  readonly note?: string | false;
}

/** The graph of `testing`, drawn and listed. */
export function graphBlocks({ graph, comparisons, fill, note = false }: GraphView): SectionPart[] {
  if (graph.length === 0) {
    return [];
  }
  const columns = [
    textColumn<GraphRow>('Hypothesis', ({ node }) => node),
    numberColumn<GraphRow>('Share of alpha at the start', ({ weight }) => formatShare(weight)),
    numberColumn<GraphRow>('Alpha at the start', ({ weight, alpha }) => formatShare(weight * alpha)),
    textColumn<GraphRow>('Passes its alpha to', ({ passesTo, shares }) =>
      listOf(passesTo.map((name, place) => `${name} (${formatShare(shares[place])})`)),
    ),
  ];
  const outside = new Set(
    comparisons.filter(({ alpha, adjust }) => alpha !== null && adjust !== TESTING_FAMILY).map(({ name }) => name),
  );
  return [
    ...drawing(graph, fill ?? { isFilled: ({ weight }) => weight > 0, meaning: 'has alpha at the start' }, note),
    ...tableOf(graph, columns, { title: 'How the graph shares and passes alpha' }),
    ...(outside.size > 0
      ? [paragraph(`Outside the graph, and so not covered by its alpha: ${listOf([...outside])}.`)]
      : []),
  ];
}

export function unreachableCautions(graph: readonly GraphRow[] = []): string[] {
  const weights = graph.map(({ weight }) => weight);
  const edges = graph.map(({ passesTo }) => graph.map(({ node }) => Number(passesTo.includes(node))));
  const reached = reachable({ weights, edges }, new Array(graph.length).fill(true));
  const names = graph.filter((_, node) => !reached[node]).map(({ node }) => node);
  return names.length > 0 ? [`No alpha of the graph ever reaches ${listOf(names)}, which cannot succeed.`] : [];
}
