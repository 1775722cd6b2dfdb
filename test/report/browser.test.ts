import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { run } from '../../src/index.ts';
import { renderReport } from '../../src/report/html.ts';
import { executablePath } from '../browser/chromium.ts';
import { scratchFolder, twoArms } from '../result/scenarios.ts';

const TITLE = '</title><script>document.title = "run"</script> & co';
const GROUPS = ['constructor', '</svg><img src=x>', `=1+1 "a" 'b' \\`, 'a.b[0]'];

describe.skipIf(!executablePath)('the report in Chromium', () => {
  const requests = [];
  const errors = [];
  let folder: string;
  let address: string;
  let browser: Browser;
  let page: Page;

  beforeAll(async () => {
    const scenario = twoArms({
      title: TITLE,
      timeUnit: '<b>"weeks"</b> \\',
      replicates: 30,
      variables: { effect: 0.25 },
      sweep: { n: [10, 20, 30] },
      dropout: { mechanism: 'MCAR', output: 'y', rate: 0.2 },
      groups: Object.fromEntries(GROUPS.map((name, dose) => [name, { covariates: { dose } }])),
      comparisons: { primary: { endpoint: 'meanChange', reference: GROUPS[0] } },
    });
    folder = scratchFolder();
    writeFileSync(join(folder, 'report.html'), await renderReport(await run(scenario, { threads: 1 })));
    address = pathToFileURL(join(folder, 'report.html')).href;
    browser = await chromium.launch({ executablePath });
    page = await browser.newPage({ offline: true });
    page.on('request', (request) => requests.push(request.url()));
    page.on('console', (message) => errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    await page.goto(address);
  }, 120_000);

  afterAll(async () => {
    await browser?.close();
    if (folder) {
      rmSync(folder, { recursive: true });
    }
  });

  it('asks for nothing but itself, and has no errors', () => {
    expect(requests).toEqual([address]);
    expect(errors).toEqual([]);
  });

  it("keeps users' text as text, in the page and in the charts", async () => {
    expect(await page.title()).toBe(TITLE);
    expect(await page.locator('h1').textContent()).toBe(TITLE);
    expect(await page.locator('head script, header script, main script, img, b').count()).toBe(0);
    expect(await page.locator('svg text').allTextContents()).toEqual(
      expect.arrayContaining([...GROUPS, 'Time (<b>"weeks"</b> \\)']),
    );
  });

  it('has the answer on its first screen', async () => {
    const answer = page.locator('.answer p').first();
    expect(await answer.textContent()).toMatch(/^For a power of 80%, primary needs/);
    expect((await answer.boundingBox()).y).toBeLessThan(300);
  });

  it('draws every chart with a titled axis, and with all its text inside it', async () => {
    const charts = await page.locator('figure > div > svg').evaluateAll((all) =>
      all.map((svg) => {
        const frame = svg.getBoundingClientRect();
        const boxes = [...svg.querySelectorAll('text')].map((text) => text.getBoundingClientRect());
        return {
          drawn: svg.querySelectorAll('.role-mark :is(path, line)').length > 0,
          titled: svg.querySelectorAll('.role-axis-title text').length > 0,
          cut: boxes.filter(({ left, right }) => left < frame.left - 1 || right > frame.right + 1).length,
        };
      }),
    );
    expect(charts).toEqual(new Array(6).fill({ drawn: true, titled: true, cut: 0 }));
  });

  it('fits the width of a printed page', async () => {
    await page.emulateMedia({ media: 'print' });
    // A4 less its margins, at 96 pixels to the inch.
    await page.setViewportSize({ width: 672, height: 1000 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(672);
  });
});
