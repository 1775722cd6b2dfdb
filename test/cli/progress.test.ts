import { expect, test } from 'vitest';
import { createProgressBar, progressLine } from '../../src/cli/progress.ts';

test('the time left goes by what has been computed, not by what was reused', () => {
  expect(progressLine({ done: 500, reused: 0, total: 2000 }, 10_000)).toMatch(
    /^█{6}░{18} 500 of 2,000 replicates, 30 s left$/,
  );
  expect(progressLine({ done: 500, reused: 400, total: 2000 }, 20_000)).toMatch(/, 5 min left$/);
  expect(progressLine({ done: 1, reused: 0, total: 2000 }, 5000)).toMatch(/, 2 h 47 min left$/);
  expect(progressLine({ done: 500, reused: 500, total: 2000 }, 10_000)).toMatch(/replicates$/);
});

test('the bar fits its terminal and leaves no trace, and is not drawn elsewhere', () => {
  const drawn = (isTTY: boolean) => {
    const written: string[] = [];
    const bar = createProgressBar({ isTTY, columns: 11, write: (text: string) => written.push(text) } as never);
    bar.update({ done: 1, reused: 0, total: 1 });
    bar.clear();
    return written;
  };
  expect(drawn(true)).toEqual([`\r\x1b[K${'█'.repeat(10)}`, '\r\x1b[K']);
  expect(drawn(false)).toEqual([]);
});
