import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { rebuildReport } from '../../src/node/stored.ts';
import { plotSvg } from '../../src/report/chart/svg.ts';
import { fitApart, shortenApart, textWidth } from '../../src/report/chart/text.ts';
import { figureFiles, figureName } from '../../src/report/figure-files.ts';
import { figureHtml } from '../../src/report/html/figure.ts';
import { twoArms } from '../result/scenarios.ts';
import { runInto, scratch } from '../run/harness.ts';

const AXES = { x: { title: 'Week' }, y: { title: 'Level' } };
const curve = (series, ys, panel?) => ys.map((y, x) => ({ series, panel, x, y }));
const found = (svg, pattern) => [...svg.matchAll(pattern)].map((match) => match[1]);
const hoversIn = (svg) => found(svg, /<title>(.*?)<\/title>/g).map((text) => text.replaceAll('&#xA;', '\n'));
const linesIn = (svg) => found(svg, /class="mark-line role-mark"><path ([^>]*)/g);

describe('long names', () => {
  it('keep the part in which they differ', () => {
    const names = [50, 150].map((dose) => `canakinumab with methotrexate and folic acid, ${dose} mg, every four weeks`);
    const [low, high] = shortenApart(names, 30);
    expect(low).toMatch(/^canakinu.* 50 mg/);
    expect(high).toMatch(/^canakinu.* 150 mg/);
  });

  it('never come out the same, or wider than their room', () => {
    const part = fc.constantFrom('a'.repeat(40), 'dose ', ' ', '…', '1', '2', '1: ', '😀', 'W'.repeat(9));
    const name = fc.array(part, { maxLength: 8 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(fc.uniqueArray(name, { maxLength: 8 }), (names) => {
        const fitted = fitApart(names, 150, 2);
        expect(new Set(fitted.map((lines) => lines.join('\n'))).size).toBe(names.length);
        expect(Math.max(...fitted.flat().map((line) => textWidth(line)))).toBeLessThanOrEqual(150);
      }),
      { seed: 21 },
    );
  });
});

describe('a chart', () => {
  it('tells the values of every series at an x, and those of a row', async () => {
    const data = [...curve('low', [1, 2.5]), ...curve('high', [1, 1234.56])];
    const band = data.map((datum) => ({ ...datum, y: 0, y2: 2000 }));
    const layers = [
      { mark: 'band', data: band },
      { mark: 'line', data },
    ];
    expect(hoversIn(await plotSvg('', { ...AXES, layers }))[1]).toBe(
      'Week: 1\nlow: 2.5; 0 to 2000\nhigh: 1235; 0 to 2000',
    );
    const stacked = { mark: 'bar', data: [{ y: 'look 1', series: 'futility', x: 0.25, x2: 0.35 }] };
    const rows = { x: { title: '', format: 'percent' }, y: { title: '' }, layers: [stacked] };
    expect(hoversIn(await plotSvg('', rows))).toEqual(['look 1, futility: 10.0%']);
  });

  it('widens the lines that others would hide, and no others', async () => {
    const data = [...['a', 'b', 'c'].flatMap((name) => curve(name, [1, 2, 4])), ...curve('d', [1, 4, 1])];
    const svg = await plotSvg('', { ...AXES, layers: [{ mark: 'line', data }] });
    expect(linesIn(svg).map((line) => Number(line.match(/stroke-width="(.*?)"/)[1]))).toEqual([10, 2, 6, 2, 2, 2]);
    expect(svg).toContain('drawn wider');
  });

  it('widens a line only where it is hidden', async () => {
    const data = [...curve('a', [0, 1, 1, 1, 0]), ...curve('b', [1, 0, 1, 1, 1])];
    const [wide, whole] = linesIn(await plotSvg('', { ...AXES, layers: [{ mark: 'line', data }] })).map((line) =>
      found(line, /[ML]([\d.]+,[\d.]+)/g),
    );
    expect(whole).toHaveLength(5);
    expect(wide).toEqual(whole.slice(2, 4));
  });

  it('draws a panel as it would with no other before it', async () => {
    const last = curve('a', [300, 100, 200], 'last');
    const plotOf = (first) => ({
      x: { title: '', free: true },
      y: { title: '', free: true },
      series: ['a', 'b'],
      layers: [{ mark: 'line', data: [...first, ...last] }],
    });
    const [one, other] = await Promise.all(
      [curve('a', [300, 0], 'first'), curve('b', [-5, 1, 2, 3, 9], 'first')].map((first) => plotSvg('', plotOf(first))),
    );
    // The highest value is at the top of the axis, and the lowest at the foot of its 210 pixels.
    expect(linesIn(one)[1]).toMatch(/^d="M8,0L[\d.]+,210L[\d.]+,105"/);
    expect(linesIn(other)[1]).toBe(linesIn(one)[1]);
  });

  it('has ticks on both sides of 1 on a short log axis', async () => {
    const data = [0.7, 1.45].map((x) => ({ x, y: `${x}` }));
    const svg = await plotSvg('', { ...AXES, x: { title: '', log: true }, layers: [{ mark: 'dot', data }] });
    expect(found(svg, /<text[^>]*>([^<]*)/g)).toEqual(expect.arrayContaining(['0.8', '1', '1.2']));
  });
});

describe('figures/', () => {
  it('has safe names, which stay apart', async () => {
    expect(figureName('../../HbA1c (%) over time: "C:\\é"')).toBe('hba1c-over-time-c-é');
    expect(Buffer.byteLength(figureName('𠀀'.repeat(300)))).toBeLessThan(245);
    const plot = { ...AXES, layers: [{ mark: 'line', data: curve('</svg>', [1, 2]) }] };
    const page = await Promise.all(
      ['Y', 'y', 'y 2', '?'].map((title) => figureHtml({ kind: 'figure', title, caption: '', plot })),
    );
    expect([...figureFiles(page.join('')).keys()]).toEqual(['y.svg', 'y-2.svg', 'y-2-2.svg', 'chart.svg']);
  });

  it("holds the page's charts, loses those of an earlier run, and keeps a user's files", async () => {
    const out = join(scratch(), 'out');
    const figure = (name) => join(out, 'figures', name);
    const dropout = { mechanism: 'MCAR', output: 'y', rate: 0.2 };
    const { outputs } = await runInto(out, twoArms({ replicates: 5, dropout }));
    const names = readdirSync(figure(''));
    expect(names).toContain('retention-by-visit.svg');
    expect(names).toHaveLength(found(outputs['report.html'], /<figure data-name="(\w)/g).length);
    for (const name of names) {
      expect(outputs['report.html']).toContain(readFileSync(figure(name), 'utf8').trim());
    }
    writeFileSync(figure('mine.svg'), 'mine');
    await runInto(out, twoArms({ replicates: 5 }), { force: true });
    const left = [...names.filter((name) => name !== 'retention-by-visit.svg'), 'mine.svg'].sort();
    expect(readdirSync(figure('')).sort()).toEqual(left);
    rmSync(figure(left[0]));
    await rebuildReport({ folder: out });
    expect(readdirSync(figure('')).sort()).toEqual(left);
    expect(existsSync(join(out, 'comparisons.csv'))).toBe(true);
  });

  it("moves aside a user's file of that name", async () => {
    const out = join(scratch(), 'out');
    mkdirSync(out);
    writeFileSync(join(out, 'figures'), 'mine');
    const { outputs } = await runInto(out, twoArms({ replicates: 5 }), { force: true });
    expect(outputs['figures.kept']).toBe('mine');
    expect(outputs[join('figures', 'y-over-time.svg')]).toMatch(/^<svg xmlns/);
  });
});
