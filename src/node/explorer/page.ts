import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Parcel } from '../../browser/explorer/parcel.ts';
import { EXPLORER_STYLE } from '../../browser/explorer/style.ts';
import { escapeHtml } from '../../report/escape.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { packageRoot } from '../package-root.ts';

/** The page's only script. It unpacks the engine into a blob, which the page and each of its workers then load. */
const LOADER = `
const unpack = (id) => {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
};
Promise.all([unpack('engine'), unpack('parcel')]).then(([engine, parcel]) => {
  document.getElementById('parcel').textContent = parcel;
  const script = document.createElement('script');
  script.src = URL.createObjectURL(new Blob([engine], { type: 'text/javascript' }));
  document.body.append(script);
});
`;

/** Nothing can reach the network. Models and charts are compiled as the page runs, which needs `unsafe-eval`. */
const POLICY = [
  "default-src 'none'",
  `script-src 'sha256-${createHash('sha256').update(LOADER).digest('base64')}' blob: 'unsafe-eval'`,
  'worker-src blob:',
  "style-src 'unsafe-inline'",
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

/** Base 64 has no `<`, so no text of the user's can end the element or open a comment. */
const packed = (id: string, contents: string): string =>
  `<script type="application/gzip" id="${id}">${gzipSync(contents)
    .toString('base64')
    .replace(/.{1,960}/g, '\n$&')}</script>`;

const INTRODUCTION = 'Move a control, and the trial is simulated again on this device. Nothing is sent anywhere.';

const GENERATOR = '<meta name="generator" content="trialsim explore">';

export const isExplorerPage = (contents: Buffer): boolean =>
  contents.subarray(0, 200).toString().startsWith('<!doctype html>') && contents.subarray(0, 200).includes(GENERATOR);

export function explorerPage(parcel: Parcel, { title, description = '' }: Scenario): string {
  const paragraphs = [...description.split(/\n\s*\n/), INTRODUCTION].filter(Boolean);
  const own = (path: string): string => readFileSync(join(packageRoot, path), 'utf8');
  const licences = `${own('LICENSE')}\n${own('dist/THIRD-PARTY-LICENCES.md')}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
${GENERATOR}
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escapeHtml(title)}</title>
<style>${EXPLORER_STYLE}</style>
</head>
<body>
<header><h1>${escapeHtml(title)}</h1>${paragraphs.map((text) => `<p class="about">${escapeHtml(text)}</p>`).join('')}</header>
<p id="waiting">This page simulates the trial on your own device, and needs JavaScript. If it stays like this, save the file and open it in a web browser.</p>
<footer><details><summary>The licences of trialsim and its libraries</summary><pre>${escapeHtml(licences)}</pre></details></footer>
${packed('parcel', JSON.stringify(parcel))}
${packed('engine', own('dist/explorer.js'))}
<script>${LOADER}</script>
</body>
</html>
`;
}
