import type { Site } from '../../../errors/site.ts';
import type { NamedValue } from '../../../keys/checks.ts';
import { namesIn } from '../../../model/expression/expression.ts';
import { parseExpression } from '../../../model/expression/parse.ts';
import { isOutcome } from '../../../outcomes/context.ts';
import { isTimeToEvent } from '../../../outcomes/values/table.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import { columnsNamedIn } from '../../data/named-columns.ts';
import type { WrittenAnalysis } from '../../schema/analyses.ts';
import type { WrittenEvaluation, WrittenOutcome } from '../../schema/evaluation.ts';
import { computedTimeIn } from './censoring.ts';
import { dependencyOrder } from './order.ts';

type WrittenScope = WrittenEvaluation & { readonly analyses?: Readonly<Record<string, WrittenAnalysis>> };

/** An outcome may take a column's name, as in `death: {output: death, …}`, unless an analysis could then mean either. */
function mayShadow(
  { name, role }: ColumnShape,
  outcome: WrittenOutcome,
  { analyses = {} }: WrittenScope,
  root: Site,
): boolean {
  // A model has many parameters that a user never thinks of as columns.
  if (role === 'parameter') {
    return true;
  }
  if (role === 'design' || outcome.occasion === 'each' || outcome.interval === 'each') {
    return false;
  }
  if (Object.values(analyses).some(({ method }) => method)) {
    return false;
  }
  // A formula can read a time to event only in Surv(), where the column would make no sense.
  const reading = Object.entries(analyses).map(([analysis, { formula, where }]) => [
    analysis,
    isTimeToEvent(outcome) ? { where } : { formula, where },
  ]);
  return !columnsNamedIn({ analyses: Object.fromEntries(reading) }, root).mentioned.has(name);
}

/** The columns that the outcomes add to a trial, for analyses to read. */
export function outcomeColumns(written: WrittenScope, site: Site, shape: TrialShape): ColumnShape[] {
  const entries = site.at('outcomes').entries(written.outcomes);
  const columns = entries.map(([name, outcome, at]): ColumnShape => {
    const { output, analysis, occasion } = outcome;
    const namesake = shape.columns.find((column) => column.name === name && !isOutcome(column));
    if (namesake && !mayShadow(namesake, outcome, written, site)) {
      at.failAtKey(`the trial already has a column '${name}'; give the outcome another name`);
    }
    const perInterval = outcome.interval === 'each';
    if (perInterval && columnsNamedIn({ analyses: written.analyses }, site).mentioned.has(name)) {
      at.at('interval').fail(
        `an analysis reads '${name}', which has a value in each interval: give 'interval' a number`,
      );
    }
    const levels = analysis ? undefined : shape.columns.find((column) => column.name === output)?.levels;
    return {
      name,
      levels,
      role: isTimeToEvent(outcome) ? 'timeToEvent' : 'outcome',
      perSubject: occasion !== 'each' && !perInterval,
      perInterval,
    };
  });
  return withComputedTimes(columns, entries);
}

/** Marks the expressions that compute with a time to event, or with another expression that does. */
function withComputedTimes(
  columns: readonly ColumnShape[],
  entries: readonly NamedValue<WrittenOutcome>[],
): ColumnShape[] {
  const marked = [...columns];
  const indices = new Map(columns.map(({ name }, index) => [name, index]));
  const columnOf = (name: string): ColumnShape | undefined => marked[indices.get(name) ?? -1];
  const nodes = entries.map(([name, outcome, site]) => {
    const expression = outcome.expression === undefined ? undefined : parseExpression(site.at('expression').source());
    // An expression's own name in it is the column that the outcome shadows.
    const others = expression ? namesIn(expression).filter((input) => input.name !== name) : [];
    return { name, site, expression, needs: others.flatMap((input) => indices.get(input.name) ?? []) };
  });
  for (const index of dependencyOrder(nodes)) {
    const { expression } = nodes[index];
    const found = expression && computedTimeIn(expression, columnOf);
    if (found) {
      const keepsCensoring = !computedTimeIn(expression, columnOf, true);
      marked[index] = { ...marked[index], computedFrom: found.time, keepsCensoring };
    }
  }
  return marked;
}
