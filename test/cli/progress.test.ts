import { expect, onTestFinished, test, vi } from 'vitest';
import { createProgressBar } from '../../src/cli/progress.ts';

/** What a bar writes for updates of [seconds, done, reused], out of 2,000. */
function drawn(updates: number[][], terminal = { isTTY: true, columns: 80 }): string[] {
  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => clock.mockRestore());
  const written: string[] = [];
  const bar = createProgressBar({ ...terminal, write: (text: string) => written.push(text) } as never);
  for (const [seconds, done, reused = 0] of updates) {
    clock.mockReturnValue(1000 * seconds);
    bar.update({ done, reused, total: 2000 });
  }
  bar.clear();
  return written;
}

test('the time left goes by the pace of computing, without the start-up or what was reused', () => {
  const lines = drawn([
    [0, 0],
    [60, 100],
    [68, 500],
  ]);
  expect(lines[1]).toMatch(/ 100 of 2,000 replicates$/);
  expect(lines[2]).toBe(`\r\x1b[K${'█'.repeat(6)}${'░'.repeat(18)} 500 of 2,000 replicates, 30 s left`);
  expect(
    drawn([
      [0, 300, 300],
      [1, 400, 300],
      [21, 500, 300],
    ])[2],
  ).toMatch(/, 5 min left$/);
  expect(
    drawn([
      [0, 1],
      [5, 2],
    ])[1],
  ).toMatch(/, 2 h 47 min left$/);
});

test('the bar fits its terminal and leaves no trace, and is not drawn elsewhere', () => {
  expect(drawn([[0, 2000]], { isTTY: true, columns: 11 })).toEqual([`\r\x1b[K${'█'.repeat(10)}`, '\r\x1b[K']);
  expect(drawn([[0, 2000]], { isTTY: false, columns: 80 })).toEqual([]);
});
