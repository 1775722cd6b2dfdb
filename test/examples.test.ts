import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { publishedScenarioSchema } from '../src/scenario/schema/publish.ts';
import { library, scratch } from './run/harness.ts';

const FEW_REPLICATES = 4;

const pages = ['README.md', ...readdirSync('docs', { recursive: true }).map((name) => join('docs', name))]
  .filter((file) => file.endsWith('.md'))
  .map((file) => ({ file, text: readFileSync(file, 'utf8') }));

const blocks = pages.flatMap(({ file, text }) =>
  Array.from(text.matchAll(/^```yaml\n(.*?)^```/gms), ([, yaml], at) => ({ name: `${file}, block ${at + 1}`, yaml })),
);
const isWhole = ({ yaml }) => /^# \S+\.yaml\n/.test(yaml);

/** Runs or fits a scenario, and checks that its report has every number that it names. */
async function expectToWork(file) {
  const { data, groups } = parse(readFileSync(file, 'utf8'));
  const result = await (data && !groups
    ? library.fit(file, { threads: 1 })
    : library.run(file, { threads: 1, replicates: FEW_REPLICATES }));
  expect(result.fits?.filter(({ converged }) => !converged) ?? []).toEqual([]);
  const report = await library.renderReport(result);
  expect(report).toContain('<svg');
  expect(report).not.toMatch(/>[^<]*\b(NaN|undefined|\[object)\b/);
}

describe('the bundled scenarios', () => {
  it.each(readdirSync('scenarios').filter((name) => name.endsWith('.yaml')))('%s', (name) =>
    expectToWork(join('scenarios', name)),
  );
});

describe('the manual', () => {
  it.each(blocks.filter(isWhole))('has a scenario that runs: $name', async ({ yaml }) => {
    const folder = scratch();
    cpSync('scenarios', folder, { recursive: true });
    writeFileSync(join(folder, 'example.yaml'), yaml);
    await expectToWork(join(folder, 'example.yaml'));
  });

  it('has only excerpts that fit the schema', () => {
    const fits = new Ajv({ strict: false }).compile(publishedScenarioSchema());
    const unfit = blocks.flatMap(({ name, yaml }) =>
      fits(parse(yaml)) ? [] : [`${name}: ${JSON.stringify(fits.errors[0])}`],
    );
    expect(unfit).toEqual([]);
  });

  it('has no broken link', () => {
    const broken = pages.flatMap(({ file, text }) =>
      Array.from(text.matchAll(/\]\((?!https?:)([^)#\s]+\.\w+)(?:#[^)]*)?\)/g), ([, link]) => join(dirname(file), link))
        .filter((path) => !existsSync(path))
        .map((path) => `${file}: ${path}`),
    );
    expect(broken).toEqual([]);
  });
});
