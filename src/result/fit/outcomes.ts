import type { OutcomePlan } from '../../outcomes/plan.ts';
import type { ReplicateResult } from '../../outcomes/replicate-result.ts';
import { isPerInterval } from '../../outcomes/values/intervals.ts';
import { isPerOccasion } from '../../outcomes/values/outcome.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import { type Cell, type CsvFile, csvFile } from '../csv.ts';

/** A time to event means little without whether it ended in the event. */
function withStatus(name: string, column: Column): [string, Column][] {
  const { values, seen } = column;
  if (!seen) {
    return [[name, column]];
  }
  const status = values.map((time, subject) => (Number.isNaN(time) ? time : seen[subject]));
  return [
    [name, column],
    [`${name}.event`, { values: status }],
  ];
}

/** An outcome of each interval takes the columns `name.1`, `name.2` and so on. */
function byInterval(name: string, { values }: Column, { subjectCount }: Trial): [string, Column][] {
  return Array.from({ length: values.length / subjectCount }, (_, index) => [
    `${name}.${index + 1}`,
    { values: values.subarray(index * subjectCount, (index + 1) * subjectCount) },
  ]);
}

/** A line for each subject, with each outcome that is not of each occasion: their forecasts, for one. */
export function outcomeFiles(
  outcomes: readonly OutcomePlan[],
  replicateResult: ReplicateResult,
  trial: Trial,
): CsvFile[] {
  const listed = outcomes.filter((outcome) => !isPerOccasion(outcome));
  if (listed.length === 0) {
    return [];
  }
  const columns: [string, Column][] = [
    ['id', subjectColumn(trial, 'id')],
    ['group', subjectColumn(trial, 'group')],
    ...listed.flatMap((outcome) => {
      const column = replicateResult.outcomes.get(outcome.name) as Column;
      return isPerInterval(outcome) ? byInterval(outcome.name, column, trial) : withStatus(outcome.name, column);
    }),
  ];
  const rows = Array.from({ length: trial.subjectCount }, (_, subject) =>
    columns.map(([, { values, levels }]): Cell => (levels ? levels[values[subject]] : values[subject])),
  );
  return [
    csvFile(
      'outcomes.csv',
      columns.map(([name]) => name),
      rows,
    ),
  ];
}
