import type { Diagnostics } from '../estimate/diagnostics.ts';
import type { Fit } from '../estimate/fit.ts';
import type { ReplicateResult } from '../outcomes/replicate-result.ts';
import type { PointPlan, Scenario } from '../scenario/scenario.ts';
import type { CsvFile } from './csv.ts';
import { checkTables, residualDistributions } from './fit/checks.ts';
import { diagnosticFiles, diagnosticPlots, diagnosticTables, profilesOf } from './fit/diagnostics.ts';
import { comparisonRows, covarianceRows, estimateRows, fitRow } from './fit/estimates.ts';
import { methodOf } from './fit/method.ts';
import { outcomeFiles } from './fit/outcomes.ts';
import { densityRows, drawsFile, traceRows } from './fit/posterior.ts';
import { resamplingTables } from './fit/resampling.ts';
import { storedFields } from './fit/stored.ts';
import { createFold } from './fold.ts';
import { headingOf, type ScenarioHeading } from './heading.ts';
import { layoutOf } from './layout.ts';
import { endpointDefinition, recordTables } from './point.ts';
import { type FitResult, finite } from './result.ts';
import { FIT_SCHEMA, FIT_TABLE_NAMES } from './schema/fit.ts';
import { decisionsMade } from './tally/decisions.ts';

interface FitParts {
  readonly version: string;
  readonly plan: PointPlan;
  readonly replicateResult: ReplicateResult;
  /** One for each analysis. By default, each fit is asked for its own. */
  readonly diagnostics?: readonly (Diagnostics | undefined)[];
}

/** The result of `fit`, and the CSV files that hold more than it does: draws, and whole tables of subjects. */
export function fitResult(
  scenario: ScenarioHeading & Pick<Scenario, 'evaluated' | 'run'>,
  parts: FitParts,
): { result: FitResult; files: CsvFile[] } {
  const { version, plan, replicateResult } = parts;
  if (plan.source.kind !== 'data') {
    throw new Error('only a real trial has the result of a fit');
  }
  const { trial } = plan.source;
  const { evaluated, run } = scenario;
  const analyses = replicateResult.fits.map((fit, index) => ({
    analysis: plan.analyses[index].name,
    fit,
    diagnostics: parts.diagnostics?.[index] ?? fit.diagnose?.() ?? {},
    draws: drawsFile(fit, index),
  }));
  const layout = layoutOf(plan);
  const fold = createFold(layout);
  fold.add({ index: 0, replicateResult, truth: [], redraws: 0 });
  const result: FitResult = {
    command: 'fit',
    ...headingOf(scenario, version),
    ...(evaluated && { evaluated: { at: evaluated.at, leftOut: [...evaluated.leftOut] } }),
    ...(run && { differences: [...run.differences] }),
    fits: analyses.map(({ fit, draws, diagnostics }, index) => ({
      ...fitRow(plan.analyses[index].outline, fit, draws?.name ?? null, evaluated),
      method: methodOf(plan.analyses[index], fit),
      ...storedFields(run?.results, fit, diagnostics),
    })),
    estimates: analyses.flatMap(({ analysis, fit }) => estimateRows(analysis, fit)),
    covariances: analyses.flatMap(({ analysis, fit }) => covarianceRows(analysis, fit)),
    endpoints: replicateResult.endpoints.map(({ name, group, n, value }) => ({
      name,
      group,
      ...endpointDefinition(layout, name),
      n,
      value: finite(value),
    })),
    comparisons: comparisonRows(layout, replicateResult),
    ...(plan.evaluation.testing && { graph: [...(layout.graph ?? [])] }),
    decisions: decisionsMade({ layout, tally: fold.tally }),
    ...recordTables(layout, fold.tally),
    ...diagnosticTables(analyses),
    ...checkTables(analyses),
    ...resamplingTables(analyses),
    plots: {
      profiles: layout.outputs.flatMap((output) => profilesOf(output, trial)),
      ...diagnosticPlots(analyses),
      distributions: residualDistributions(analyses),
      traces: analyses.flatMap(({ analysis, fit }) => traceRows(analysis, fit)),
      densities: analyses.flatMap(({ analysis, fit, diagnostics }) => densityRows(analysis, fit, diagnostics)),
    },
  };
  const files = [
    ...analyses.flatMap(({ draws }) => draws ?? []),
    ...diagnosticFiles(analyses),
    ...outcomeFiles(plan.evaluation.outcomes, replicateResult, trial),
  ];
  return { result, files };
}

/** One analysis's rows in the result of an interrupted fit. */
export type AnalysisRows = Pick<FitResult, 'fits' | 'estimates'>;

export function analysisRows(analysis: string, fit: Fit): AnalysisRows {
  return { fits: [fitRow({ name: analysis }, fit, null)], estimates: estimateRows(analysis, fit) };
}

function emptyTables<Name extends string>(names: readonly Name[]): Record<Name, never[]> {
  return Object.fromEntries(names.map((name) => [name, []])) as Record<Name, never[]>;
}

/** The estimates of the analyses that had begun, and nothing that follows from them. */
export function interruptedFitResult(
  scenario: ScenarioHeading,
  version: string,
  analyses: readonly AnalysisRows[],
): FitResult {
  return {
    command: 'fit',
    ...headingOf(scenario, version),
    interrupted: true,
    ...emptyTables([...FIT_TABLE_NAMES, 'covariances']),
    fits: analyses.flatMap(({ fits }) => fits),
    estimates: analyses.flatMap(({ estimates }) => estimates),
    plots: emptyTables(FIT_SCHEMA.properties.plots.required),
  };
}
