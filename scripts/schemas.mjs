// Writes schemas/ from the sources that the types also come from. A test fails if they are out of date.
import { mkdirSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const contents = `
  export { publishedScenarioSchema } from './src/scenario/schema/publish.ts';
  export { RESULT_SCHEMA } from './src/result/schema.ts';`;
const { outputFiles } = await build({
  stdin: { contents, resolveDir: '.' },
  bundle: true,
  format: 'esm',
  write: false,
});
const sources = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

mkdirSync('schemas', { recursive: true });
writeFileSync('schemas/scenario.schema.json', `${JSON.stringify(sources.publishedScenarioSchema(), null, 2)}\n`);
writeFileSync('schemas/result.schema.json', `${JSON.stringify(sources.RESULT_SCHEMA, null, 2)}\n`);
