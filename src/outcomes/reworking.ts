import type { Reworking } from '../estimate/fit.ts';
import { isBefore } from '../numerics/same-time.ts';
import { subjectColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';
import type { OutcomePlan } from './plan.ts';
import type { View } from './values/kind.ts';
import { dueBy, outcomeColumn } from './values/outcome.ts';

/**
 * Among the `wanted` outcomes and those that they read, the ones that depend on the output's records at times for
 * which `mayChange` holds, each after its inputs. It must hold for any time later than one for which it does.
 */
export function outcomesReading(
  outcomes: readonly OutcomePlan[],
  wanted: readonly string[],
  output: string,
  mayChange: (time: number) => boolean,
): OutcomePlan[] {
  const reading = new Set<OutcomePlan>();
  const visited = new Set<OutcomePlan>();
  const visit = (name: string): boolean => {
    const outcome = outcomes.find((candidate) => candidate.name === name);
    if (outcome && !visited.has(outcome)) {
      visited.add(outcome);
      const readsItself = 'output' in outcome && outcome.output === output && !('analysis' in outcome);
      if (outcome.reads.filter(visit).length > 0 || (readsItself && mayChange(lastTimeRead(outcome)))) {
        reading.add(outcome);
      }
    }
    return outcome !== undefined && reading.has(outcome);
  };
  wanted.forEach(visit);
  return [...reading];
}

function lastTimeRead(outcome: OutcomePlan): number {
  if (outcome.kind !== 'records' || outcome.occasion !== undefined) {
    return Infinity;
  }
  return Math.max(outcome.between[1], outcome.change?.baseline ?? -Infinity) + outcome.timeRounding;
}

/** Works the `wanted` outcomes out again, on trials in which the output has changed from the time `start`. */
export function reworkingOf(
  view: View,
  outcomes: readonly OutcomePlan[],
  { wanted, output, start }: { readonly wanted: readonly string[]; readonly output: string; readonly start: number },
): Reworking {
  const changing = outcomesReading(outcomes, wanted, output, (time) => !isBefore(time, start));
  const { cutoff, fits, given } = view;
  const group = subjectColumn(view.whole, 'group').values;
  const isDue = cutoff && dueBy(view.whole, cutoff);
  return {
    names: changing.map(({ name }) => name),
    apply(trial: Trial): Trial {
      if (changing.length === 0) {
        return trial;
      }
      const subjects = new Map(trial.subjects);
      const whole = { ...trial, subjects };
      for (const outcome of changing) {
        const column = outcomeColumn(outcome, { whole, given, cutoff, fits, seen: () => whole });
        // The completed trial ends at the look, so only the view knows who is running late.
        for (let subject = 0; isDue && subject < group.length; subject++) {
          if (!isDue(subject, outcome.due[group[subject]])) {
            column.values[subject] = Number.NaN;
          }
        }
        subjects.set(outcome.name, column);
      }
      return whole;
    },
  };
}
