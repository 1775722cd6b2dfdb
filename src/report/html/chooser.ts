import { toBase64 } from '@exodus/bytes/base64.js';
import type { Result, RunResult } from '../../result/result.ts';
import { formatCount } from '../format.ts';
import { levelsOf } from '../run/choice.ts';
import { formatValue, type Sweep, sweepOf } from '../run/sweep.ts';
import { element } from './element.ts';

/** The most JSON that a page carries. Compressed, it adds about a quarter as much, which can still be mailed. */
const MOST_MEGABYTES = 32;

/** What lets the reader of a sweep's report draw other design points. */
export interface Chooser {
  /** The controls, or the reason why there are none. */
  readonly html: string;
  /** The result and the code that draws it, packed. The page's script unpacks them once the reader chooses. */
  readonly cargo: string;
  /** What the page's policy must allow of scripts. */
  readonly sources: readonly string[];
}

const NO_CHOOSER: Chooser = { html: '', cargo: '', sources: [] };

/** The result as JSON, unless that is too long, which is found out without writing all of it. */
function jsonWithinLimit({ points, ...heading }: RunResult): string | undefined {
  const pieces: string[] = [];
  let length = 0;
  for (const point of points) {
    const piece = JSON.stringify(point);
    pieces.push(piece);
    length += piece.length;
    if (length > MOST_MEGABYTES * 1e6) {
      return undefined;
    }
  }
  return `${JSON.stringify(heading).slice(0, -1)},"points":[${pieces.join()}]}`;
}

async function packed(text: string): Promise<string> {
  const compressed = new Blob([text]).stream().pipeThrough(new CompressionStream('deflate'));
  return toBase64(new Uint8Array(await new Response(compressed).arrayBuffer()));
}

function selectHtml(name: string, title: string, options: readonly string[]): string {
  const list = options.map((option) => element('option', option || '(empty)')).join('');
  return `<label>${element('span', title)}<select name="${name}">${list}</select></label>`;
}

function formHtml(sweep: Sweep): string {
  const selects = [
    ...sweep.axes.map((axis) => selectHtml('level', axis.title, ['all', ...levelsOf(sweep, axis).map(formatValue)])),
    selectHtml('overlay', 'Overlay the values of', ['none', ...sweep.axes.map(({ title }) => title)]),
  ];
  const withoutScripts =
    'Where scripts may run, this page draws any design point, and overlays the values of a variable.';
  return `<div id="chooser"><form autocomplete="off" hidden>${selects.join('')}</form><p role="status" class="note">${withoutScripts}</p></div>`;
}

export async function chooserOf(result: Result): Promise<Chooser> {
  if (result.command === 'fit') {
    return NO_CHOOSER;
  }
  const sweep = sweepOf(result);
  if (sweep.axes.length === 0) {
    return NO_CHOOSER;
  }
  const json = jsonWithinLimit(result);
  if (json === undefined) {
    const reason = `The results of these ${formatCount(result.points.length)} design points take more than the ${MOST_MEGABYTES} MB that a page can hold, so it draws only some, and you cannot choose others. The results folder has them all. For a full report of some points, run the scenario again with --set for their variables.`;
    return { ...NO_CHOOSER, html: element('p', reason, 'caution') };
  }
  const { default: code } = await import('#pages/choose');
  const carried = (id: string, base64: string): string => `<script type="text/plain" id="${id}">${base64}</script>\n`;
  return {
    html: formHtml(sweep),
    cargo: carried('packed-result', await packed(json)) + carried('packed-code', code.text),
    // Vega compiles its expressions, none of which holds a user's text.
    sources: [code.hash, 'unsafe-eval'],
  };
}
