import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { type RunResult, renderReport, run } from '../../src/index.ts';
import { executablePath } from '../browser/chromium.ts';
import { scratchFolder, twoArms } from '../result/scenarios.ts';

const HOSTILE = '</script><img src=x>';
const CHOICES = Array.from({ length: 14 }, (_, index) => `dose number ${index}`);

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

let sweep: RunResult;
beforeAll(async () => {
  const scenario = twoArms({
    replicates: 20,
    variables: { n: 20 },
    sweep: { effect: [0, 0.25, 0.5, 1], noise: [1, 2, 3, 4, 5, 6] },
    parameters: { values: { base_pop: 20, omega_base: 3, slope: '$effect', a: '$noise' } },
    groups: { placebo: { covariates: { dose: 0 } }, [HOSTILE]: { covariates: { dose: 1 } } },
  });
  sweep = await run(scenario, { threads: 1 });
});

it('says so when a sweep is more than a page can hold', async () => {
  const padding = [{ name: 'x'.repeat(1_500_000), kind: 'outcome', of: 'nothing', value: 0 }];
  const html = await renderReport({
    ...sweep,
    points: sweep.points.map((point) => ({ ...point, thresholds: padding })),
  });
  expect(html).toContain('take more than the 32 MB that a page can hold');
  expect(html).not.toMatch(/<select|unsafe-eval/);
});

describe.skipIf(!executablePath)('the page in Chromium', () => {
  const troubles = [];
  const addresses = {};
  let browser: Browser;
  let page: Page;

  async function save(name, result) {
    const file = join(folder, `${name}.html`);
    writeFileSync(file, await renderReport(result));
    addresses[name] = pathToFileURL(file).href;
  }

  async function open(name, options = {}) {
    page = await browser.newPage({ offline: true, ...options });
    page.on('request', (request) => request.url() !== addresses[name] && troubles.push(request.url()));
    page.on('console', (message) => troubles.push(message.text()));
    page.on('pageerror', (error) => troubles.push(error.message));
    await page.goto(addresses[name]);
  }

  /** Chooses in the lists with these titles, and waits for the page to say what it shows. */
  async function choose(choices, status) {
    for (const [title, label] of Object.entries(choices)) {
      await page.locator(`label:has(span:text-is("${title}")) select`).selectOption({ label });
    }
    await page.getByText(status).waitFor({ timeout: 60_000 });
  }

  const rowsOf = (section) => page.locator(`#${section} table`).last().locator('tbody tr:visible');
  const chartTexts = (section) => page.locator(`#${section} svg text`).allTextContents();
  const pageWidth = () => page.evaluate(() => document.documentElement.scrollWidth);

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
    await save('sweep', sweep);
  });

  afterEach(async () => {
    await page.close();
    expect(troubles.splice(0)).toEqual([]);
  });

  afterAll(() => browser?.close());

  it('draws a point that the overview lacks, and goes back to the overview', async () => {
    await open('sweep');
    const overview = await chartTexts('Outputs');
    expect(overview).toEqual(expect.arrayContaining(['effect = 0.5, noise = 1', 'effect = 1, noise = 4']));
    expect(overview).not.toContain('effect = 1, noise = 2');
    await choose({ effect: '1', noise: '2' }, 'Showing 1 of 24 design points, effect = 1, noise = 2.');
    const point = sweep.points.find(({ variables }) => variables.effect === 1 && variables.noise === 2);
    const means = await rowsOf('Endpoints').locator('td:nth-child(3)').allTextContents();
    expect(means).toEqual(point.endpoints.map(({ mean }) => mean.toPrecision(3)));
    expect(await chartTexts('Outputs')).toEqual(expect.arrayContaining(['y over time, at effect = 1, noise = 2']));
    expect(await page.locator('img').count()).toBe(0);
    await choose({ effect: 'all', noise: 'all' }, 'Showing the overview');
    expect(await chartTexts('Outputs')).toEqual(overview);
  });

  it("overlays a variable's values, in a panel for each group", async () => {
    await open('sweep');
    await choose({ effect: '1', noise: '3', 'Overlay the values of': 'effect' }, 'noise = 3, with effect overlaid.');
    const values = ['0', '0.25', '0.5', '1'].map((value) => `effect = ${value}`);
    expect(await chartTexts('Outputs')).toEqual(expect.arrayContaining(['placebo', HOSTILE, ...values]));
    const lines = page.locator('#Outputs .mark-line.role-mark path');
    const courses = await lines.evaluateAll((paths) => paths.map((path) => path.getAttribute('d')));
    // The effect leaves placebo alone, and so its four lines are one.
    expect(new Set(courses).size).toBe(5);
  });

  it('reads, unfolds and prints without scripts', async () => {
    await open('sweep', { javaScriptEnabled: false });
    expect(await page.locator('select:visible').count()).toBe(0);
    expect(await page.locator('#Outputs svg:visible').count()).toBeGreaterThan(0);
    expect(await page.locator('nav a').allTextContents()).toEqual(await page.locator('h2').allTextContents());
    await page.locator('nav').getByText('Endpoints').click();
    expect(await page.locator(':target h2').textContent()).toBe('Endpoints');
    expect(await rowsOf('Endpoints').count()).toBe(20);
    await page.emulateMedia({ media: 'print' });
    expect(await rowsOf('Endpoints').count()).toBe(48);
    await page.emulateMedia({ media: 'screen' });
    await page.locator('#Endpoints').getByText('All 48 rows').click();
    expect(await rowsOf('Endpoints').count()).toBe(48);
  });

  it('keeps a wide table within a narrow screen, and prints all its columns', async () => {
    const decisions = CHOICES.map((choice) => ({
      name: 'dose',
      choice,
      share: 1 / 14,
      lower: 0,
      upper: 1,
      nullShare: null,
      when: '',
    }));
    await save('wide', { ...sweep, points: sweep.points.slice(0, 2).map((point) => ({ ...point, decisions })) });
    await open('wide', { viewport: { width: 390, height: 800 } });
    const table = page.locator('#Decisions table');
    expect((await table.boundingBox()).width).toBeGreaterThan(700);
    expect(await pageWidth()).toBe(390);
    await page.emulateMedia({ media: 'print' });
    // A4 less its margins, at 96 pixels to the inch.
    await page.setViewportSize({ width: 672, height: 1000 });
    const last = await table.locator('td').last().boundingBox();
    expect(last.x + last.width).toBeLessThanOrEqual(672);
    expect(await pageWidth()).toBe(672);
  });

  it('offers the same of a result that the first release stored', async () => {
    const stored = JSON.parse(readFileSync('test/fixtures/stored-run/format-1/result.json', 'utf8'));
    await save('stored', stored);
    await open('stored');
    await page.locator('select').first().selectOption({ index: 1 });
    await page.getByText(`Showing 1 of ${stored.points.length} design points`).waitFor({ timeout: 60_000 });
    expect(await page.locator('#results svg').count()).toBeGreaterThan(2);
  });
});
