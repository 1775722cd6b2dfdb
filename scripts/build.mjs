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
const { metafile } = await build({
  entryPoints: {
    trialsim: 'src/cli/main.ts',
    index: 'src/index.ts',
    command: 'src/cli/command-worker.ts',
    fit: 'src/node/threads/fit-worker.ts',
    worker: 'src/node/threads/pool-worker.ts',
    likelihood: 'src/node/threads/likelihood-worker.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  metafile: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // piscina starts threads from its own files; vega needs no canvas for SVG.
  external: ['piscina', 'canvas'],
  plugins: [encodingsOnly],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
  },
  define: { ENGINE_BUILD: JSON.stringify(hashOfSource()) },
  // Names are kept, for profiles and stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'none',
  logLevel: 'warning',
});
writeFileSync('dist/THIRD-PARTY-LICENCES.md', noticesFor(Object.keys(metafile.inputs)));
