import { transforms } from 'vega-dataflow';
import { axisticks, datajoin, encode, scale, sortitems } from 'vega-encode';
import { parse } from 'vega-parser';
import { textMetrics } from 'vega-scenegraph';
import {
  aggregate,
  collect,
  compare,
  expression,
  facet,
  field,
  key,
  params,
  proxy,
  relay,
  sieve,
} from 'vega-transforms';
import type { Runtime } from 'vega-typings';
import { View } from 'vega-view';
import { bound, mark, overlap, render, viewlayout } from 'vega-view-transforms';
import type { Piece } from './sheet.ts';
import { type Panel, panelSpec } from './spec.ts';
import { textWidth } from './text.ts';

// The package `vega` would also bring maps, force layouts and every other transform, and take twice as long to load.
Object.assign(
  transforms,
  { aggregate, collect, compare, expression, facet, field, key, params, proxy, relay, sieve },
  { axisticks, datajoin, encode, scale, sortitems, bound, mark, overlap, render, viewlayout },
);
textMetrics.width = ({ fontSize }, text) => textWidth(`${text ?? ''}`, fontSize);

/** A drawn panel, with the place of its axes' upper left corner. */
export interface DrawnPanel extends Piece {
  readonly left: number;
  readonly top: number;
}

const runtimes = new Map<string, Runtime>();

/** Vega's SVG, rewritten step by step. Users' text cannot match, since its `<`, `>` and quoted `"` are escaped. */
const REWRITES: readonly (readonly [RegExp, (found: string, ...groups: string[]) => string])[] = [
  [/^<svg[^>]*>|<\/svg>$|<path class="(?:back|fore)ground"[^>]*>|<g [^>]*\/>|<text [^>]*(?:\/>|><\/text>)/g, () => ''],
  [/<text [^>]* opacity="0">[^<]*<\/text>/g, () => ''],
  // The sheet sets the font, and is one image to a screen reader.
  [
    /<(?:g|text|path|line) [^>]*>/g,
    (tag) =>
      tag.replace(
        / (?:role|aria-roledescription|aria-hidden|font-family|font-size|pointer-events)="[^"]*"| opacity="1"/g,
        '',
      ),
  ],
  [/<g [^>]*>/g, (tag) => tag.replace(/ aria-label="[^"]*"/, '')],
  // A browser shows a shape's title on hover, with no script.
  [/<path aria-label="([^"]*)"([^>]*)\/>/g, (_, text, rest) => `<path${rest}><title>${text}</title></path>`],
  // A tenth of a pixel is enough, and halves the file.
  [
    /<(?:path|line|text) [^>]*>/g,
    (tag) => tag.replace(/\d+\.\d{3,}/g, (number) => `${Math.round(10 * Number(number)) / 10}`),
  ],
];

function fail(error: unknown): never {
  throw error;
}

function runtimeFor({ across, up }: Panel['signals']): Runtime {
  const types = `${across.type} ${up.type}`;
  const runtime = runtimes.get(types) ?? parse(panelSpec(across.type, up.type));
  runtimes.set(types, runtime);
  return runtime;
}

/** Draws the panels of one chart in one view. A view that outlived its chart would make the SVG depend on earlier ones. */
export async function drawPanels(panels: readonly Panel[]): Promise<DrawnPanel[]> {
  // Left to itself, Vega logs a fault and goes on to draw an empty chart.
  const view = Object.assign(new View(runtimeFor(panels[0].signals), { renderer: 'none' }), { error: fail });
  const drawn: DrawnPanel[] = [];
  for (const { signals, data } of panels) {
    for (const [name, value] of Object.entries(signals)) {
      view.signal(name, value);
    }
    for (const [name, values] of Object.entries(data)) {
      view.data(name, values);
    }
    const svg = await view.toSVG();
    const [width, height] = (svg.match(/viewBox="0 0 (\S+) (\S+)"/) ?? []).slice(1).map(Number);
    const [left, top] = view.origin();
    drawn.push({ svg: REWRITES.reduce((text, [from, to]) => text.replace(from, to), svg), width, height, left, top });
  }
  return drawn;
}
