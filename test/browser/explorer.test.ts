import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { formatPercent } from '../../src/report/format.ts';
import { library, scratch, trialsim } from '../run/harness.ts';
import { executablePath } from './chromium.ts';

const HOSTILE = '</script><!--<script>document.title="run"</script><img src=x>';

const REFIT = `# A comment with </script> and <!-- in it.
title: '${HOSTILE}'
labels: {n: '${HOSTILE}', active: '</svg><img src=x>'}
replicates: 150
variables: {gain: 3}   # points
nullCheck: {gain: 0}
sweep:
  n: [20, 40, 60]
size: $n
groups: {placebo: {}, active: {}}
responses:
  score: {type: continuous, times: [0, 8], mean: {placebo: 50, active: [50, 50 + $gain]}, sd: 8, correlation: 0.6}
outcomes: {baseline: {output: score, at: 0}, final: {output: score, at: 8}}
analyses: {ancova: {formula: final ~ baseline + group}}
comparisons: {primary: {analysis: ancova, term: groupactive}}
`;

const ODE = `replicates: 60
model: |
  [INDIVIDUAL]
  input = {rate_pop, omega_rate}
  DEFINITION:
  rate = {distribution=logNormal, typical=rate_pop, sd=omega_rate}
  [LONGITUDINAL]
  input = {rate, slowing, treated, b}
  EQUATION:
  t_0 = 0
  x_0 = 10
  ddt_x = rate*(1 - slowing*treated)*x*(1 - x/100)
  DEFINITION:
  y = {distribution=logNormal, prediction=x, errorModel=constant(b)}
parameters:
  values: {rate_pop: 0.1, omega_rate: 0.3, slowing: 0.1, b: 0.1}
size: 20
outputs: {y: {times: [0, 20]}}
groups: {placebo: {covariates: {treated: 0}}, active: {covariates: {treated: 1}}}
outcomes: {last: {output: y, at: 20}}
endpoints: {meanLast: {outcome: last, statistic: mean}}
comparisons: {primary: {endpoint: meanLast, reference: placebo}}
`;

describe.skipIf(!executablePath)('the explorer in Chromium, offline from a file', () => {
  let browser: Browser;

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  }, 120_000);

  afterAll(() => browser?.close());

  async function open(scenario: string, width: number) {
    const cwd = scratch();
    writeFileSync(join(cwd, 'trial.yaml'), scenario);
    expect(trialsim(['explore', 'trial.yaml'], { cwd }).stderr).toBe('');
    const page = await browser.newPage({ offline: true, viewport: { width, height: 800 } });
    page.setDefaultTimeout(90_000);
    const complaints = [];
    page.on('request', (request) => /^(file|blob):/.test(request.url()) || complaints.push(request.url()));
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    onTestFinished(() => page.close());
    await page.goto(pathToFileURL(join(cwd, 'trial.html')).href);
    await finished(page);
    const save = async (): Promise<string> => {
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('text=Save scenario')]);
      await download.saveAs(join(cwd, 'trial.yaml'));
      return join(cwd, 'trial.yaml');
    };
    return { page, cwd, save, complaints };
  }

  const finished = (page: Page) => page.waitForSelector('body[data-state=done]');
  const box = (page: Page, name: string) => page.locator(`[data-name="${name}"] [type=text]`);
  /** The pinned values and the present ones, in the first row of a table. */
  const shown = (page: Page, table = 0) =>
    page.locator('.figures').nth(table).locator('tbody tr:first-child b').allTextContents();

  async function type(page: Page, name: string, value: string) {
    await box(page, name).fill(value);
    await page.keyboard.press('Enter');
  }

  it("refits a formula, compares with a pinned state, and saves a scenario that gives the page's rates", async () => {
    const { page, save, complaints } = await open(REFIT, 1300);
    const [first] = await shown(page);
    await page.click('text=Pin to compare');
    await page.locator('[data-name=n] [type=range]').press('End');
    await type(page, 'gain', '2');
    await type(page, 'responses.score.sd', '7');
    await finished(page);
    const file = await save();
    const [{ comparisons, falsePositives, variables }] = (await library.run(file, { threads: 1 })).points;
    expect(variables).toEqual({ n: 60, gain: 2 });
    expect(await shown(page)).toEqual([first, formatPercent(comparisons[0].rate)]);
    expect(formatPercent(comparisons[0].rate)).not.toBe(first);
    expect((await shown(page, 1))[1]).toBe(formatPercent(falsePositives[0].rate));
    expect(readFileSync(file, 'utf8')).toBe(
      REFIT.replace('[20, 40, 60]', '[60]').replace('{gain: 3}', '{gain: 2}').replace('sd: 8', 'sd: 7'),
    );

    await page.click('text=Reset');
    await page.waitForSelector('#details:not(.stale) svg');
    expect(await shown(page)).toEqual([first, first]);
    expect([await page.title(), await page.textContent('h1')]).toEqual([HOSTILE, HOSTILE]);
    expect(await page.textContent('[data-name=n] label')).toBe(HOSTILE);
    expect(await page.locator('img').count()).toBe(0);
    expect(complaints).toEqual([]);
  }, 240_000);

  it("solves an ODE on a phone's screen, drops a long run at a change, and shows the command's message", async () => {
    const { page, cwd, save, complaints } = await open(ODE, 390);
    // The logistic curve from 10 to 100, at time 20.
    const atEnd = (rate: number) => `${Number((100 / (1 + 9 * Math.exp(-20 * rate))).toPrecision(4))}`;
    expect(await page.textContent('#curves')).toContain(atEnd(0.09));
    await page.locator('details').evaluateAll((all) => all.map((each) => each.setAttribute('open', '')));
    await type(page, 'replicates', '100000000');
    await page.waitForSelector('#status:has-text("of 100,000,000")');
    await type(page, 'slowing', '0.2');
    await type(page, 'replicates', '50');
    await finished(page);
    expect(await page.textContent('#curves')).toContain(atEnd(0.08));
    const [{ comparisons }] = (await library.run(await save(), { threads: 1 })).points;
    expect(comparisons[0].rate * (1 - comparisons[0].rate)).toBeGreaterThan(0);
    expect(await shown(page)).toEqual([formatPercent(comparisons[0].rate)]);
    await page.waitForSelector('#details:not(.stale) svg');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);

    await type(page, 'omega_rate', '-1');
    await page.waitForSelector('body[data-state=fault]');
    await save();
    const { stderr } = trialsim(['check', 'trial.yaml'], { cwd });
    expect(stderr).toMatch(/^trial.yaml:16:39: /);
    expect(await page.textContent('#fault')).toBe(stderr.trim());
    expect(complaints).toEqual([]);
  }, 240_000);
});
