import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { OutcomePlan } from '../../../outcomes/plan.ts';
import type { Ignoring } from '../../../outcomes/values/kind.ts';

/**
 * Completes an `ignoreAfter` with the outcomes that must be worked out again for it, which are all those behind `reads`.
 * `fitted` are the columns that a model reads as events.
 */
export function planIgnoring(
  after: readonly string[] | undefined,
  { reads, fitted = [] }: { readonly reads: readonly string[]; readonly fitted?: readonly string[] },
  outcomes: readonly OutcomePlan[],
  { shape }: EvaluationContext,
): Ignoring | undefined {
  if (!after?.length) {
    return undefined;
  }
  const inputs = new Set<OutcomePlan>();
  const seen = new Set<string>();
  const visit = (name: string): void => {
    const outcome = outcomes.find((one) => one.name === name);
    if (outcome && !seen.has(name)) {
      seen.add(name);
      outcome.reads.forEach(visit);
      inputs.add(outcome);
    }
  };
  reads.forEach(visit);
  const events = [...fitted, ...outcomes.flatMap((outcome) => (outcome.kind === 'event' ? outcome.output : []))];
  const followed = [...new Set(events)].filter(
    (name) => !shape.columns.some((column) => column.name === name && column.intervalCensored),
  );
  return { after, followed, inputs: [...inputs] };
}
