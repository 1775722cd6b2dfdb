import { RunError } from '../errors/run-error.ts';
import { adviceFor } from '../result/advice.ts';
import type { FitResult, PointResult, Result, ResultRow, RunResult } from '../result/result.ts';

function commonestReason(
  points: readonly PointResult[],
  kind: ResultRow<PointResult, 'reasons'>['kind'],
  name: string,
): string {
  const counts = new Map<string, number>();
  for (const row of points.flatMap(({ reasons }) => reasons)) {
    if (row.kind === kind && row.name === name) {
      counts.set(row.reason, (counts.get(row.reason) ?? 0) + row.count);
    }
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 'no reason was given';
}

/** The analyses or comparisons that gave no result in any of their rows. One empty group of a sweep is not enough. */
function fruitless(rows: readonly (readonly [name: string, hasResult: boolean])[]): string[] {
  const fruitful = new Set(rows.filter(([, hasResult]) => hasResult).map(([name]) => name));
  return [...new Set(rows.map(([name]) => name))].filter((name) => !fruitful.has(name));
}

function runFailures({ points }: RunResult): string[] {
  const analyses = points.flatMap((point) => point.analyses.map((row) => [row.analysis, row.converged > 0] as const));
  const comparisons = points.flatMap(({ comparisons, replicates }) =>
    comparisons.map((row) => [row.name, row.undecided < replicates] as const),
  );
  return [
    ...fruitless(analyses).map((name) => {
      const reason = commonestReason(points, 'failed', name);
      return `the analysis '${name}' failed in every replicate: ${reason}. ${adviceFor(reason)}`;
    }),
    ...fruitless(comparisons).map(
      (name) =>
        `the comparison '${name}' is undecided in every replicate: ${commonestReason(points, 'undecided', name)}`,
    ),
  ];
}

function fitFailures({ fits }: FitResult): string[] {
  return fits
    .filter(({ converged, evaluated }) => !converged && !evaluated)
    .map(
      ({ analysis, reason }) =>
        `the analysis '${analysis}' did not converge${reason ? `: ${reason}` : ''}. ${adviceFor(reason)}`,
    );
}

/** Why a finished result must not pass for an answer. A rate of 0 from failed fits would read as low power. */
export function failuresOf(result: Result): string[] {
  return result.command === 'run' ? runFailures(result) : fitFailures(result);
}

/** The command calls this last: the result stays written and shown, since it tells the user what went wrong. */
export function refuseIfFruitless(result: Result): void {
  const failures = failuresOf(result);
  if (failures.length > 0) {
    throw new RunError(failures.join('\n'));
  }
}
