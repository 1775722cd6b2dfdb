import { type Stream, uniformAt } from '../numerics/random.ts';
import { subjectColumn } from '../trial/columns.ts';
import { type Enrolment, extended, stillToEnter, withEntry } from './enrolment.ts';

/** The subjects of each group who have not entered by the calendar time, in the trial's order. */
function waitingAt({ trial, entry, open }: Enrolment, time: number): number[][] {
  const group = subjectColumn(trial, 'group').values;
  const waiting = open.map((): number[] => []);
  for (let subject = 0; subject < entry.length; subject++) {
    if (entry[subject] > time) {
      waiting[group[subject] | 0].push(subject);
    }
  }
  return waiting;
}

/**
 * Gives each place that the `sharing` groups have after the calendar time to one of them at random, in proportion to
 * their weights. The place keeps its time of entry, and that group's next subject takes it.
 */
export function reallocated(
  before: Enrolment,
  {
    sharing,
    weights,
    time,
  }: { readonly sharing: readonly number[]; readonly weights: readonly number[]; readonly time: number },
  stream: Stream,
): Enrolment {
  const drawn = sharing.filter((group) => weights[group] > 0);
  const total = drawn.reduce((sum, group) => sum + weights[group], 0);
  const times = before.open.map((): number[] => []);
  for (const [place, subject] of stillToEnter(before, sharing, time).entries()) {
    let rest = total * uniformAt(stream, place, 0);
    let choice = 0;
    for (; choice < drawn.length - 1 && rest >= weights[drawn[choice]]; choice++) {
      rest -= weights[drawn[choice]];
    }
    times[drawn[choice]].push(before.entry[subject]);
  }
  const more = waitingAt(before, time).map(({ length }, group) => Math.max(0, times[group].length - length));
  const grown = more.some(Boolean) ? extended(before, more, () => Infinity) : before;
  const waiting = waitingAt(grown, time);
  const entry = grown.entry.slice();
  for (const group of sharing) {
    for (const [place, subject] of waiting[group].entries()) {
      entry[subject] = times[group][place] ?? Infinity;
    }
  }
  return withEntry(grown, entry);
}
