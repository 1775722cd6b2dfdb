import type { Diagram } from '../document.ts';
import { escapeHtml } from '../escape.ts';
import { legendPieces } from './legend.ts';
import { INK, pensFor } from './palette.ts';
import { BOLD, NARROW_WIDTH, sheetSvg } from './sheet.ts';
import { FONT_SIZE, fitApart, LINE_HEIGHT, linesSvg } from './text.ts';

interface Point {
  readonly x: number;
  readonly y: number;
}

/** A ring of more nodes needs more room than a phone has. */
const MOST_NARROW = 6;
const WIDE = 720;
const BOX = { width: 128, height: 56 };
const MARGIN = 6;
/** How far the middle of an arrow bends aside when another comes back along it. */
const BEND = 17;
const ARROWHEAD = 9;
const FILL = '#d9eaf5';
const COLOUR = pensFor(1, false)[0].colour;

/** The nodes in an order round a ring that keeps the arrows short, found by moving one node at a time. */
function ringOrder({ nodes, arrows }: Diagram): number[] {
  const lengthOf = (order: readonly number[]): number =>
    arrows.reduce((sum, { from, to }) => {
      const apart = Math.abs(order.indexOf(from) - order.indexOf(to));
      return sum + Math.min(apart, order.length - apart);
    }, 0);
  let order = [...nodes.keys()];
  for (let isShorter = true; isShorter; ) {
    const moved = order.slice(1).flatMap((node) => {
      const others = order.filter((other) => other !== node);
      return others.map((_, place) => others.toSpliced(place + 1, 0, node));
    });
    const best = moved.reduce((least, next) => (lengthOf(next) < lengthOf(least) ? next : least), order);
    isShorter = best !== order;
    order = best;
  }
  return order;
}

/** The centres of the boxes, clockwise from the top. On a ring, no arrow passes through a third box. */
function placeNodes(diagram: Diagram): { centres: Point[]; width: number; height: number } {
  const count = diagram.nodes.length;
  const order = ringOrder(diagram);
  const width = count > MOST_NARROW ? WIDE : NARROW_WIDTH;
  const turn = count > 4 && count <= MOST_NARROW ? 0 : 0.5;
  const angles = diagram.nodes.map((_, node) => (2 * Math.PI * (order.indexOf(node) - turn)) / count);
  const across = count > 1 ? ((width - BOX.width) / 2 - MARGIN) / Math.max(...angles.map(Math.sin)) : 0;
  const around = angles.map((angle) => ({ x: width / 2 + across * Math.sin(angle), y: -32 * count * Math.cos(angle) }));
  const top = Math.min(...around.map(({ y }) => y)) - BOX.height / 2 - MARGIN;
  const centres = around.map(({ x, y }) => ({ x, y: y - top }));
  return { centres, width, height: Math.max(...centres.map(({ y }) => y)) + BOX.height / 2 + MARGIN };
}

/** Where the line from a box's centre to a point has left the box by a small gap. */
function leaving(centre: Point, { x, y }: Point): Point {
  const share = Math.min((BOX.width / 2 + 3) / Math.abs(x - centre.x), (BOX.height / 2 + 3) / Math.abs(y - centre.y));
  return between(centre, { x, y }, share);
}

function between(from: Point, to: Point, share: number): Point {
  return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
}

const pair = ({ x, y }: Point): string => `${x.toFixed(1)},${y.toFixed(1)}`;

function arrowSvg(from: Point, to: Point, label: string, bend: number): { line: string; label: string } {
  const aside = (2 * bend) / Math.hypot(to.x - from.x, to.y - from.y);
  const middle = between(from, to, 0.5);
  const control = { x: middle.x + aside * (to.y - from.y), y: middle.y - aside * (to.x - from.x) };
  const [start, end] = [leaving(from, control), leaving(to, control)];
  const base = between(end, control, ARROWHEAD / Math.hypot(end.x - control.x, end.y - control.y));
  const wings = [-0.45, 0.45].map((side) => ({
    x: base.x + side * (end.y - base.y),
    y: base.y - side * (end.x - base.x),
  }));
  // Labels stand nearer the tail, since arrows that cross do so in their middles.
  const at = between(between(start, control, 0.33), between(control, end, 0.33), 0.33);
  return {
    line:
      `<path d="M${pair(start)}Q${pair(control)} ${pair(base)}" fill="none" stroke="${INK}" stroke-width="1.2"/>` +
      `<polygon points="${[end, ...wings].map(pair).join(' ')}" fill="${INK}"/>`,
    label: `<g stroke="#fff" stroke-width="7" stroke-linejoin="round" paint-order="stroke">${linesSvg([label], at.x, at.y)}</g>`,
  };
}

function boxSvg(
  { x, y }: Point,
  { name, detail, isFilled }: Diagram['nodes'][number],
  lines: readonly string[],
): string {
  const top = y - (LINE_HEIGHT * lines.length) / 2 - 1;
  const corner = `x="${(x - BOX.width / 2).toFixed(1)}" y="${(y - BOX.height / 2).toFixed(1)}"`;
  return (
    `<g><title>${escapeHtml(`${name}: ${detail}`)}</title>` +
    `<rect ${corner} width="${BOX.width}" height="${BOX.height}" rx="8" fill="${isFilled ? FILL : '#fff'}" stroke="${COLOUR}" stroke-width="1.5"/>` +
    `<g font-weight="bold">${linesSvg(lines, x, top)}</g>${linesSvg([detail], x, 2 * y - top)}</g>`
  );
}

const boxKey = (fill: string): string =>
  `<rect x="2" y="2" width="20" height="12" rx="3" fill="${fill}" stroke="${COLOUR}"/>`;
const ARROW_KEY = `<path d="M0,8h17v-3l7,3l-7,3v-3" fill="${INK}" stroke="${INK}"/>`;

/** A graph of hypotheses as a stand-alone SVG. */
export function diagramSvg(diagram: Diagram): string {
  const { centres, width, height } = placeNodes(diagram);
  const names = diagram.nodes.map(({ name }) => name);
  const fitted = fitApart(names, BOX.width - 8, 2, FONT_SIZE * BOLD);
  const arrows = diagram.arrows.map(({ from, to, label }) => {
    const comesBack = diagram.arrows.some((other) => other.from === to && other.to === from);
    return arrowSvg(centres[from], centres[to], label, comesBack ? BEND : 0);
  });
  const parts = [
    ...arrows.map(({ line }) => line),
    ...diagram.nodes.map((node, index) => boxSvg(centres[index], node, fitted[index])),
    ...arrows.map(({ label }) => label),
  ];
  const svg = `<g text-anchor="middle">${parts.join('')}</g>`;
  const legend = legendPieces([
    { text: 'hypothesis, with its share of alpha', key: boxKey('#fff') },
    ...(diagram.nodes.some(({ isFilled }) => isFilled) ? [{ text: diagram.filledMeans, key: boxKey(FILL) }] : []),
    ...(arrows.length > 0 ? [{ text: 'share passed on after a success', key: ARROW_KEY }] : []),
  ]);
  return sheetSvg(diagram.title, legend, [{ svg, width, height }], 1);
}
