import { describe, expect, test } from 'vitest';
import { simulation } from '../outcomes/support.ts';

describe('looks on several conditions', () => {
  const trial = (each, outputs = '{y: {times: [0, 2]}, death: {terminal: true}}') => `size: 20
groups: {control: {}, active: {}}
outputs: ${outputs}
accrual: {duration: 10}
looks: {each: [${each}]}
outcomes: {life: {output: death, take: timeToEvent}, final: {output: y, at: 2}}
`;
  const ascending = (values) => Array.from(values).sort((a, b) => a - b);

  test('a look waits for the last of its conditions, or for its latest time', async () => {
    const { trialOf, evaluate } = await simulation(
      trial(`{subjects: 10}, {events: {life: 12}, subjects: 20}, {events: {life: 13}, time: 500},
        {events: {life: 40}, atLatest: 900}`),
    );
    const planned = trialOf();
    const { entry, firstRow, time, rows } = planned;
    const deaths = ascending(
      entry.map((start, subject) => {
        const row = rows.get('death').values.indexOf(1, firstRow[subject]);
        return row >= 0 && row < firstRow[subject + 1] ? start + time[row] : Infinity;
      }),
    );
    const finished = ascending(entry.map((start) => start + 2));
    const { looks } = evaluate(planned);
    expect(looks.map((look) => look.time)).toEqual([finished[9], Math.max(deaths[11], finished[19]), 500, 500]);
  });

  test('a latest time also brings the looks before it, which are marked as short', async () => {
    const { replicates } = await simulation(trial('{events: {life: 39}}, {events: {life: 40}, atLatest: 3}'));
    expect(replicates(1)[0].looks).toMatchObject([
      { time: 3, reached: false },
      { time: 3, reached: false },
    ]);
  });

  test.each([
    ['{atLatest: 4}', 'needs something to wait for'],
    ['{events: {final: 4}}', "'final' is not a time to event"],
    ['{events: {life: 41}}', 'can have at most 40'],
    ['{events: {life: 9}}, {time: 4}, {events: {life: 8}, time: 3}', 'looks must increase'],
    ['{events: {life: 9}, time: 5, atLatest: 4}', 'cannot come by 4'],
    ['{time: 5}, {events: {life: 9}, atLatest: 4}', 'looks must increase'],
    ['{time: 5, atLatest: 6}', "'atLatest' has no effect"],
    ['{subjects: 5}, {subjects: 40}', 'until'],
  ])('%s is refused', async (each, reason) => {
    await expect(simulation(trial(each))).rejects.toThrow(reason);
  });
});
