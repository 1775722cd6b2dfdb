import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { executablePath } from '../browser/chromium.ts';
import { scratchFolder, twoArms } from '../result/scenarios.ts';
import { runInto } from '../run/harness.ts';

const LONG =
  'canakinumab by injection on a background of methotrexate and folic acid, with the usual rescue therapy, at';
const GROUPS = ['<b>&amp; ]]> \u0001\uffff', `${LONG} 50 mg`, `${LONG} 150 mg`];

describe.skipIf(!executablePath)('charts in Chromium', () => {
  let out: string;
  let browser: Browser;
  let page: Page;

  beforeAll(async () => {
    out = join(scratchFolder(), 'out');
    const scenario = twoArms({
      replicates: 10,
      variables: { n: 10 },
      sweep: { effect: [0.1, 0.2, 0.3] },
      groups: Object.fromEntries(GROUPS.map((name, dose) => [name, { covariates: { dose } }])),
      comparisons: { primary: { endpoint: 'meanChange', reference: GROUPS[0] } },
      testing: { alpha: 0.05, order: GROUPS.slice(1).map((group) => `primary.${group}`) },
    });
    await runInto(out, scenario);
    browser = await chromium.launch({ executablePath });
    page = await browser.newPage({ offline: true, viewport: { width: 390, height: 800 } });
    await page.goto(pathToFileURL(join(out, 'report.html')).href);
  }, 120_000);

  afterAll(async () => {
    await browser?.close();
    rmSync(dirname(out), { recursive: true });
  });

  const textsOf = (svg: string) =>
    page.evaluate((source) => {
      const document = new DOMParser().parseFromString(source, 'image/svg+xml');
      return document.querySelector('parsererror')
        ? null
        : [...document.querySelectorAll('text')].map((text) => text.textContent);
    }, svg);

  async function saved(format: string) {
    const button = page.locator('figure[data-name="y-over-time"]').getByRole('button', { name: format });
    const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  it('are valid XML in figures/, the graph of hypotheses too', async () => {
    const names = readdirSync(join(out, 'figures'));
    expect(names.join()).toContain('graph-of-hypotheses');
    for (const name of names) {
      expect(await textsOf(readFileSync(join(out, 'figures', name), 'utf8')), name).not.toBeNull();
    }
  });

  it('save as SVG, with the title and a legend that tells long names apart', async () => {
    const { name, bytes } = await saved('SVG');
    const texts = await textsOf(bytes.toString());
    expect([name, texts[0]]).toEqual(['y-over-time.svg', 'y over time']);
    expect(texts.slice(1, 4).map((text) => text.match(/<b>&amp;|\d+ mg/)[0])).toEqual(['<b>&amp;', '50 mg', '150 mg']);
  });

  it('save as PNG, three times as large, on white, in the colours of the series', async () => {
    const { name, bytes } = await saved('PNG');
    const width = await page.locator('figure[data-name="y-over-time"] svg').getAttribute('width');
    const seen = await page.evaluate(async (base64) => {
      const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
      await image.decode();
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
      context.drawImage(image, 0, 0);
      const pixels = new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
      return { width: image.width, corner: pixels[0], hasBlue: pixels.includes(0xffb27200) };
    }, bytes.toString('base64'));
    expect({ name, ...seen }).toEqual({ name: 'y-over-time.png', width: 3 * width, corner: 0xffffffff, hasBlue: true });
  });

  it('are whole on a screen of 390 pixels, with text of 10 pixels', async () => {
    const { pageWidth, texts } = await page.evaluate(() => ({
      pageWidth: document.documentElement.scrollWidth,
      texts: [...document.querySelectorAll('.chart text')].map((text) => {
        const [box, frame] = [text, text.ownerSVGElement].map((each) => each.getBoundingClientRect());
        const { a, b } = text.getScreenCTM();
        const isSeen = box.left >= 0 && box.right <= 390 && box.bottom <= frame.bottom + 1;
        return {
          text: text.textContent,
          isSeen,
          size: Number.parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b),
        };
      }),
    }));
    expect(pageWidth).toBe(390);
    expect(texts.length).toBeGreaterThan(100);
    expect(texts.filter(({ isSeen, size }) => !isSeen || size < 9.95)).toEqual([]);
  });

  it('have values under the pointer', async () => {
    const strip = page.locator('figure[data-name="y-over-time"] .hovers path').last();
    await strip.hover();
    expect(await page.locator('path:hover > title').textContent()).toMatch(/^Time.*: \d+\n.*\n.* 50 mg: [-\d.]+; /);
  });
});
