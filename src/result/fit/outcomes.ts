import type { OutcomePlan } from '../../outcomes/plan.ts';
import type { ReplicateResult } from '../../outcomes/replicate-result.ts';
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

/** A line for each subject, with each outcome that has one value per subject: their forecasts, for one. */
export function outcomeFiles(
  outcomes: readonly OutcomePlan[],
  replicateResult: ReplicateResult,
  trial: Trial,
): CsvFile[] {
  const names = outcomes.filter((outcome) => !isPerOccasion(outcome)).map(({ name }) => name);
  if (names.length === 0) {
    return [];
  }
  const columns: [string, Column][] = [
    ['id', subjectColumn(trial, 'id')],
    ['group', subjectColumn(trial, 'group')],
    ...names.flatMap((name) => withStatus(name, replicateResult.outcomes.get(name) as Column)),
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
