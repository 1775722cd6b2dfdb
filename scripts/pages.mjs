// Bundles the code that a report carries. Each bundle becomes a module of build/pages/, which the report imports as text.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { build } from 'esbuild';
import { noticesFor } from './notices.mjs';

async function bundle(name, pack) {
  const { outputFiles, metafile } = await build({
    entryPoints: [`src/browser/report/${name}.ts`],
    bundle: true,
    write: false,
    metafile: true,
    minify: true,
    target: 'es2022',
    legalComments: 'none',
    logLevel: 'warning',
  });
  const libraries = Object.keys(metafile.inputs).filter((file) => file.includes('node_modules/'));
  // A page is mailed without the package, so it takes the notices of its libraries along.
  const notices = libraries.length > 0 ? `/* ${noticesFor(libraries).replaceAll('*/', '* /')} */` : '';
  const code = outputFiles[0].text + notices;
  const hash = `sha256-${createHash('sha256').update(code).digest('base64')}`;
  writeFileSync(`build/pages/${name}.js`, `export default ${JSON.stringify({ text: pack(code), hash })};\n`);
}

mkdirSync('build/pages', { recursive: true });
await Promise.all([bundle('main', (code) => code), bundle('choose', (code) => deflateSync(code).toString('base64'))]);
