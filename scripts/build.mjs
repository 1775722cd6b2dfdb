// Bundles the command, the library and the worker threads into dist/. The libraries go in too: as their own hundreds of
// files they would add half a second to every run.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

/** Names this build in every run's hash, so that results of different code never share a folder. */
function hashOfSource() {
  const hash = createHash('sha256').update(readFileSync('package-lock.json'));
  const files = readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
  for (const file of files.sort()) {
    hash.update(readFileSync(`src/${file}`));
  }
  return hash.digest('hex').slice(0, 16);
}

/** The licence of each bundled package, under its name. */
function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const namesByText = new Map();
  for (const folder of folders) {
    const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? readFileSync(`${folder}/${file}`, 'utf8') : `Licence: ${license}`;
    namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
  }
  return Array.from(namesByText, ([text, names]) => `## ${names.join(', ')}\n\n${text}`).join('\n\n');
}

/**
 * The detector of encodings has stages that no option turns off. Guessing the type of file takes a table that starts
 * with BMI for a bitmap. Guessing the language, and ranking the one 8-bit encoding that it may choose, need a model of
 * a megabyte, which would add 80 ms to every command. Telling ASCII and binary files apart changes no decoded text,
 * and would take a seventh of the time of a large fit.
 */
const UNWANTED_STAGES = {
  language: 'export const fillLanguages = (data, results) => results;',
  statistical: 'export const scoreCandidates = () => [];',
  postprocess: 'export const postprocessResults = (data, results) => results;',
  ascii: 'export const detectAscii = () => null;',
  binary: 'export const isBinary = () => false;',
  magic: 'export const detectMagic = () => null;',
};
const encodingsOnly = {
  name: 'encodings-only',
  setup: ({ onLoad }) =>
    onLoad(
      { filter: new RegExp(`jschardet.build.pipeline.(${Object.keys(UNWANTED_STAGES).join('|')})\\.js$`) },
      ({ path }) => ({
        contents: UNWANTED_STAGES[basename(path, '.js')],
      }),
    ),
};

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
writeFileSync('dist/THIRD-PARTY-LICENCES.md', licencesOf(Object.keys(metafile.inputs)));
