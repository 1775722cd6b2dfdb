// Bundles the command, the library and the worker into dist/.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = { trialsim: 'src/cli/main.ts', index: 'src/index.ts', worker: 'src/run/worker.ts' };

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file))),
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // stdlib is hundreds of tiny files, which every thread would spend 0.3 s loading, so it alone is bundled in.
  external: Object.keys(dependencies).filter((name) => !name.startsWith('@stdlib/')),
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
