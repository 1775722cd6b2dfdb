import type { OutcomePlan } from '../../outcomes/plan.ts';

/** The intercurrent events after which these outcomes, or any behind them, ignore the records. */
export function eventsIgnored(
  names: readonly string[],
  outcomes: readonly OutcomePlan[],
  own: readonly string[] = [],
): string[] {
  const [events, read] = [new Set(own), new Set(names)];
  // A set's iteration takes in what is added to it on the way.
  for (const name of read) {
    const outcome = outcomes.find((one) => one.name === name);
    for (const event of outcome?.ignoring?.after ?? []) {
      events.add(event);
    }
    for (const input of outcome?.reads ?? []) {
      read.add(input);
    }
  }
  return [...events];
}
