import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { encodingsOnly } from '../../scripts/encodings-only.mjs';
import { scratch, trialsim } from '../run/harness.ts';
import { executablePath } from './chromium.ts';

const bundled = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, readFileSync(join('scenarios', name), 'utf8')]));

describe.skipIf(!executablePath)('a run in Chromium', () => {
  let browser: Browser;
  let page: Page;

  beforeAll(async () => {
    const { outputFiles } = await build({
      entryPoints: ['src/browser/run.ts'],
      bundle: true,
      write: false,
      platform: 'browser',
      globalName: 'engine',
      plugins: [encodingsOnly],
    });
    browser = await chromium.launch({ executablePath });
    page = await browser.newPage({ offline: true });
    await page.addScriptTag({ content: outputFiles[0].text });
    await page.evaluate(`
      WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
        construct: (target, parts) => (globalThis.instances++, new target(...parts)),
      }), undefined`);
  }, 120_000);

  afterAll(() => browser?.close());

  /** Runs the first of the files, and counts the WebAssembly modules that this starts. */
  const runInPage = (files: Record<string, string>, options: object) =>
    page.evaluate(
      async ([files, options]) => {
        globalThis.instances = 0;
        const result = await globalThis.engine.run(Object.keys(files)[0], files, options);
        return { result, instances: globalThis.instances };
      },
      [files, options],
    );

  async function expectSameAsCommand(names: string[], replicates: number) {
    const words = ['--json', '--threads=1', `--replicates=${replicates}`, `--out=${scratch()}`];
    const expected = JSON.parse(trialsim(['run', join('scenarios', names[0]), ...words]).stdout);
    const { result, instances } = await runInPage(bundled(...names), { replicates });
    const counts = ({ points }) =>
      points.flatMap(({ comparisons }) =>
        comparisons.map(({ name, group, successes, undecided }) => [name, group, successes, undecided]),
      );
    expect(counts(expected).some(([, , successes]) => successes > 0 && successes < replicates)).toBe(true);
    expect(counts(result)).toEqual(counts(expected));
    expect(result.inputs).toEqual(expected.inputs);
    return { result, expected, instances };
  }

  it("gives the command's rates for an ODE model, which runs in WebAssembly", async () => {
    const { instances } = await expectSameAsCommand(['tumour-survival.yaml'], 12);
    expect(instances).toBeGreaterThan(0);
  });

  it("gives the command's rates and estimates for a refitted model in a file of its own", async () => {
    const { result, expected } = await expectSameAsCommand(['model-based-power.yaml', 'models/updrs-dose.txt'], 6);
    const means = ({ points }) => points.flatMap(({ estimates }) => estimates.map(({ mean }) => mean));
    expect(means(expected).length).toBeGreaterThan(0);
    expect(means(result)).toEqual(means(expected).map((mean) => expect.closeTo(mean, 3)));
  });

  it('places the error for a file that it was not given', async () => {
    await expect(runInPage(bundled('model-based-power.yaml'), {})).rejects.toThrow(
      /model-based-power.yaml:\d+:\d+: cannot read models\/updrs-dose.txt: there is no such file/,
    );
  });
});
