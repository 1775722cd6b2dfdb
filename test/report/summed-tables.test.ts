import { expect, it } from 'vitest';
import { estimateSections } from '../../src/report/run/estimates.ts';

const analysis = (name, failed, meanRowsLeftOut) => ({
  analysis: name,
  converged: 10 - failed,
  boundary: 0,
  failed,
  meanRowsLeftOut,
});
const reason = (kind, group, text, count) => ({ kind, name: 'a', group, reason: text, count });

function tablesOf(points) {
  const full = points.map((point) => ({ estimates: [], comparisons: [], analyses: [], reasons: [], ...point }));
  const [, { blocks }] = estimateSections({ points: full, axes: [] });
  return blocks.map(({ columns }) =>
    columns[0].cells.map((_, row) => columns.map(({ cells }) => cells[row]).join('|')),
  );
}

it('sums failures and their reasons over the design points, with the commonest reason first', () => {
  const points = [
    { analyses: [analysis('a', 1, 2), analysis('b', 0, 0)], reasons: [reason('failed', null, 'singular', 1)] },
    {
      analyses: [analysis('a', 3, 5), analysis('b', 0, 0)],
      reasons: [reason('failed', null, 'singular', 3), reason('undecided', 'high', 'no events', 6)],
    },
  ];
  expect(tablesOf(points)).toEqual([['a|16|0|4|3.50'], ['a: high|undecided|no events|6', 'a|failed|singular|4']]);
});

it('has no such tables without analyses', () => {
  expect(tablesOf([{}])).toEqual([]);
});
