import type { Diagram } from '../document.ts';
import { escapeHtml } from '../escape.ts';
import { shorten } from '../format.ts';
import { INK, pensFor } from './palette.ts';

interface Point {
  readonly x: number;
  readonly y: number;
}

const WIDTH = 840;
const BOX = { width: 164, height: 46 };
const NAME_LETTERS = 20;
const MARGIN = 12;
/** How far the middle of an arrow bends aside when another comes back along it. */
const BEND = 17;
const ARROWHEAD = 9;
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

/** The centres of the boxes, clockwise from the upper left. On a ring, no arrow passes through a third box. */
function placeNodes(diagram: Diagram): { centres: Point[]; height: number } {
  const count = diagram.nodes.length;
  const order = ringOrder(diagram);
  const across = count > 4 ? (WIDTH - BOX.width) / 2 - MARGIN : count === 2 ? 170 : 250;
  const down = 30 * count;
  const around = diagram.nodes.map((_, node) => {
    const angle = (2 * Math.PI * (order.indexOf(node) - 0.5)) / count;
    return { x: WIDTH / 2 + (count > 1 ? across * Math.sin(angle) : 0), y: -down * Math.cos(angle) };
  });
  const top = Math.min(...around.map(({ y }) => y)) - BOX.height / 2 - MARGIN;
  const centres = around.map(({ x, y }) => ({ x, y: y - top }));
  return { centres, height: Math.max(...centres.map(({ y }) => y)) + BOX.height / 2 + MARGIN };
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

function text({ x, y }: Point, words: string, style: string): string {
  return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" dy="0.35em" ${style}>${escapeHtml(words)}</text>`;
}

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
    label: text(at, label, 'stroke="#fff" stroke-width="7" stroke-linejoin="round" paint-order="stroke"'),
  };
}

function boxSvg({ x, y }: Point, { name, detail, isFilled }: Diagram['nodes'][number]): string {
  const corner = `x="${(x - BOX.width / 2).toFixed(1)}" y="${(y - BOX.height / 2).toFixed(1)}"`;
  return (
    `<g><title>${escapeHtml(name)}</title>` +
    `<rect ${corner} width="${BOX.width}" height="${BOX.height}" rx="8" fill="${isFilled ? '#d9eaf5' : '#fff'}" stroke="${COLOUR}" stroke-width="1.5"/>` +
    `${text({ x, y: y - 9 }, shorten(name, NAME_LETTERS), 'font-weight="600"')}${text({ x, y: y + 10 }, detail, '')}</g>`
  );
}

export function diagramSvg(diagram: Diagram): string {
  const { centres, height } = placeNodes(diagram);
  const arrows = diagram.arrows.map(({ from, to, label }) => {
    const comesBack = diagram.arrows.some((other) => other.from === to && other.to === from);
    return arrowSvg(centres[from], centres[to], label, comesBack ? BEND : 0);
  });
  const parts = [
    ...arrows.map(({ line }) => line),
    ...diagram.nodes.map((node, index) => boxSvg(centres[index], node)),
    ...arrows.map(({ label }) => label),
  ];
  const size = `width="${WIDTH}" height="${Math.ceil(height)}" viewBox="0 0 ${WIDTH} ${Math.ceil(height)}"`;
  return `<svg ${size} font-size="12.5" text-anchor="middle" fill="#1c2127">${parts.join('')}</svg>`;
}
