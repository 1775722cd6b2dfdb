import type { Scenario } from '../scenario/scenario.ts';
import { headingOf, type ScenarioHeading } from './heading.ts';
import type { PointResult, RunResult } from './result.ts';

type RunHeading = ScenarioHeading & Pick<Scenario, 'replicates' | 'axes' | 'nullCheck'>;

interface RunParts {
  readonly version: string;
  readonly points: readonly PointResult[];
  readonly partial?: { readonly done: number; readonly wanted: number };
}

export function runResult(scenario: RunHeading, { version, points, partial }: RunParts): RunResult {
  return {
    command: 'run',
    ...headingOf(scenario, version),
    replicates: scenario.replicates,
    partial: partial ? { done: partial.done, wanted: partial.wanted } : null,
    axes: scenario.axes.map(({ name, variables }) => ({ name, variables: [...variables] })),
    nullCheck: scenario.nullCheck ? { ...scenario.nullCheck } : null,
    points: [...points],
  };
}
