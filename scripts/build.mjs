// Bundles the command, the library and the worker threads into dist/. The libraries go in too: as their own hundreds of
// files they would add half a second to every run.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { encodingsOnly } from './encodings-only.mjs';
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
const node = build({
  ...shared,
  entryPoints: {
    trialsim: 'src/cli/main.ts',
    index: 'src/index.ts',
    command: 'src/cli/command-worker.ts',
    fit: 'src/node/threads/fit-worker.ts',
    worker: 'src/node/threads/pool-worker.ts',
    likelihood: 'src/node/threads/likelihood-worker.ts',
  },
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // piscina starts threads from its own files; vega needs no canvas for SVG.
  external: ['piscina', 'canvas'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
  },
  // Names are kept, for profiles and stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
});
const inputs = (await Promise.all([explorer, node])).flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync('dist/THIRD-PARTY-LICENCES.md', noticesFor(new Set(inputs)));
