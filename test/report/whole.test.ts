import { rmSync } from 'node:fs';
import { afterAll, expect, it } from 'vitest';
import { fit } from '../../src/index.ts';
import { figure } from '../../src/report/document.ts';
import { fitSections } from '../../src/report/fit/sections.ts';
import { tableHtml } from '../../src/report/html/table.ts';
import { numberColumn, tableOf } from '../../src/report/table.ts';
import { realTrial, scratchFolder } from '../result/scenarios.ts';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const upTo = (length) => Array.from({ length }, (_, index) => index);

it('keeps every row of a table up to the limit, and names the limit past it', () => {
  const htmlOf = (rows) => tableHtml(tableOf(upTo(rows), [numberColumn('Row', String)], { title: 'Rows' })[0]);
  expect(htmlOf(5000).match(/<td/g)).toHaveLength(5000);
  expect(htmlOf(5000)).not.toContain('at most');
  expect(htmlOf(6000)).toContain('A page holds at most 5,000 rows of a table. These are 5,000 of 6,000.');
});

it('splits a chart of many panels into several, with the same guides and colours', () => {
  const data = upTo(30).map((index) => ({ panel: `p${index}`, series: index < 20 ? 'a' : 'b', x: 1, y: index }));
  const layers = [
    { mark: 'dot', data },
    { mark: 'rule', data: [{ y: 0 }] },
  ];
  const parts = figure('Many', [], { x: { title: 'x' }, y: { title: 'y' }, layers });
  expect(parts.map(({ title }) => title)).toEqual(['Many (1 of 3)', 'Many (2 of 3)', 'Many (3 of 3)']);
  expect(parts.flatMap(({ plot }) => plot.layers[0].data)).toEqual(data);
  expect(parts[2].plot).toMatchObject({ series: ['a', 'b'], layers: [{}, layers[1]] });
});

it("has the same checks of a fit's last analysis as of its first", async () => {
  const analyses = Object.fromEntries(upTo(7).map((index) => [`a${index}`, { formula: 'y ~ time' }]));
  const sections = fitSections(
    await fit(realTrial(folder, { analyses, comparisons: {} }), { base: folder, threads: 1 }),
  );
  const checksOf = (name) =>
    sections
      .find(({ heading }) => heading === `Checks of ${name}`)
      .blocks.map((block) => ({ ...block, title: block.title?.replace(`${name}: `, '') }));
  expect(checksOf('a0').length).toBeGreaterThan(1);
  expect(checksOf('a6')).toEqual(checksOf('a0'));
});
