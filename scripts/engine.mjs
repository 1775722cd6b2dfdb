// Builds the engine, which src/node/engine.ts loads, with its bytecode and the small files that start it.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

const LIBRARY = 'src/index.ts';
const THREADS = {
  command: 'src/cli/command-worker.ts',
  fit: 'src/node/threads/fit-worker.ts',
  worker: 'src/node/threads/pool-worker.ts',
  likelihood: 'src/node/threads/likelihood-worker.ts',
};

/** V8 keeps the bytecode only of functions that have run. This runs those that most scenarios need. */
const REHEARSAL = 'scripts/rehearsal.yaml';

async function rehearse({ run }) {
  const out = mkdtempSync(join(tmpdir(), 'trialsim-'));
  try {
    await run(REHEARSAL, { threads: 1, out });
  } finally {
    rmSync(out, { recursive: true });
  }
}

/** ASCII is read without decoding. esbuild escapes all but patterns, in which an escape means the same. */
function asAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** `options` are esbuild's, for Node. Gives esbuild's result for the engine. */
export async function buildEngine(options) {
  const script = { ...options, format: 'cjs', supported: { 'dynamic-import': false } };
  await build({ ...script, entryPoints: { 'load-engine': 'src/node/engine.ts' }, outExtension: { '.js': '.cjs' } });
  const { ENGINE_FILE, BYTECODE_FILE, loadEngine } = createRequire(import.meta.url)('../dist/load-engine.cjs');
  const entryLines = Object.entries({ ...THREADS, library: LIBRARY }).map(
    ([name, file]) => `exports.${name} = () => require('./${file}');`,
  );
  const built = await build({
    ...script,
    stdin: { contents: entryLines.join('\n'), resolveDir: '.' },
    outdir: undefined,
    outfile: `dist/${ENGINE_FILE}`,
    define: { ...options.define, 'import.meta.url': 'engineUrl' },
    banner: { js: '(function (exports, require, engineUrl) {"use strict";' },
    footer: { js: '})' },
    write: false,
  });
  writeFileSync(`dist/${ENGINE_FILE}`, asAscii(built.outputFiles[0].text));

  const engine = loadEngine(resolve('dist'));
  const library = engine.entries.library();
  await rehearse(library);
  writeFileSync(`dist/${BYTECODE_FILE}`, engine.script.createCachedData());

  // A thread starts sooner from CommonJS, which needs no loader of modules.
  for (const name of Object.keys(THREADS)) {
    const start = `require('./load-engine.cjs').loadEngine(__dirname).entries.${name}()`;
    // Under --import, Node loads even CommonJS as a module, whose exports must then be an object or a function.
    writeFileSync(`dist/${name}.cjs`, `module.exports = ${start}.default ?? {};\n`);
  }
  writeFileSync(
    'dist/index.js',
    `import { fileURLToPath } from 'node:url';
import { loadEngine } from './load-engine.cjs';
export const { ${Object.keys(library).join(', ')} } = loadEngine(fileURLToPath(new URL('.', import.meta.url))).entries.library();
`,
  );
  return built;
}
