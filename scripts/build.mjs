// Bundles the command, the library and the worker into dist/.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = { trialsim: 'src/cli/main.ts', index: 'src/index.ts', worker: 'src/run/worker.ts' };

/** Names this build in every run's hash, so that results of different code never share a folder. */
function hashOfSource() {
  const hash = createHash('sha256').update(JSON.stringify(dependencies));
  const files = readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
  for (const file of files.sort()) hash.update(readFileSync(`src/${file}`));
  return hash.digest('hex').slice(0, 16);
}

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
  define: { ENGINE_BUILD: JSON.stringify(hashOfSource()) },
  logLevel: 'warning',
});
