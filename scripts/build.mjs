// Bundles the command, the library and the worker threads into dist/. The libraries go in too: as their own hundreds of
// files they would add half a second to every run.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { encodingsOnly } from './encodings-only.mjs';
import { buildEngine } from './engine.mjs';
import { noticesFor } from './notices.mjs';

/** Names this build in every run's hash, so that results of different code never share a folder. */
function hashOfSource() {
  const hash = createHash('sha256').update(readFileSync('package-lock.json'));
  const files = readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
  for (const file of files.sort()) {
    hash.update(readFileSync(`src/${file}`));
  }
  return hash.digest('hex').slice(0, 16);
}

rmSync('dist', { recursive: true, force: true });
const shared = {
  outdir: 'dist',
  bundle: true,
  metafile: true,
  plugins: [encodingsOnly],
  define: { ENGINE_BUILD: JSON.stringify(hashOfSource()) },
  legalComments: 'none',
  logLevel: 'warning',
};
// The script that `explore` puts into each page. A page opened from a file can start only classic workers.
const explorer = build({
  ...shared,
  entryPoints: { explorer: 'src/browser/explorer/main.ts' },
  format: 'iife',
  platform: 'browser',
  target: 'es2023',
  minify: true,
});
const forNode = {
  ...shared,
  platform: 'node',
  target: 'node20.19',
  // piscina starts threads from its own files.
  external: ['piscina'],
  // Vega needs no canvas for SVG, and its module for Node searches for one.
  alias: { 'vega-canvas': join(createRequire(import.meta.url).resolve('vega-canvas'), '../vega-canvas.browser.js') },
  // Names are kept, for profiles and stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
};
// The command is in chunks, so that the main thread of a run, which only watches, loads next to nothing.
const command = build({
  ...forNode,
  entryPoints: { trialsim: 'src/cli/main.ts' },
  splitting: true,
  format: 'esm',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
  },
});
const bundles = await Promise.all([explorer, command, buildEngine(forNode)]);
const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync('dist/THIRD-PARTY-LICENCES.md', noticesFor(new Set(inputs)));
