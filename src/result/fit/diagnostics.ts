import type { Diagnostics } from '../../estimate/diagnostics.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';
import { type CsvFile, csvFile, csvLine } from '../csv.ts';
import type { OutputLayout } from '../layout/records.ts';
import { type FitResult, finite } from '../result.ts';
import { evenlySpaced, forPlotting, plotted } from '../thin.ts';
import type { Diagnosed } from './checks.ts';

type Plots = FitResult['plots'];

/** How much of each table the report draws, for each analysis and output. */
const MOST = { residuals: 600, profiles: 60, records: 40, individuals: 12, curvePoints: 60, effects: 200 };

export function profilesOf({ name: output, categories }: OutputLayout, trial: Trial): Plots['profiles'] {
  const values = trial.rows.get(output)?.values;
  if (!values || categories.length > 0) {
    return [];
  }
  const ids = subjectColumn(trial, 'id');
  const groups = subjectColumn(trial, 'group').values;
  const subjects = Array.from({ length: trial.subjectCount }, (_, subject) => subject);
  return evenlySpaced(subjects, MOST.profiles).flatMap((subject) => {
    const [first, end] = [trial.firstRow[subject], trial.firstRow[subject + 1]];
    const rows = Array.from({ length: end - first }, (_, row) => first + row).filter((row) =>
      Number.isFinite(values[row]),
    );
    const key = { output, id: ids.levels?.[ids.values[subject]] ?? '', group: trial.groups[groups[subject]] };
    return evenlySpaced(rows, MOST.records).map((row) => ({
      ...key,
      time: trial.time[row] + 0,
      value: values[row] + 0,
    }));
  });
}

export function diagnosticTables(analyses: Diagnosed): Pick<FitResult, 'shrinkage' | 'starts' | 'covariateSteps'> {
  return {
    shrinkage: analyses.flatMap(({ analysis, diagnostics: { shrinkage = [] } }) =>
      shrinkage.map((row) => ({ analysis, effect: row.effect, shrinkage: finite(row.shrinkage) })),
    ),
    starts: analyses.flatMap(({ analysis, diagnostics: { starts = [] } }) =>
      starts.flatMap(({ start, converged, minus2LogLikelihood, estimates }) =>
        Object.entries(estimates).map(([term, estimate]) => ({
          analysis,
          start,
          converged,
          minus2LogLikelihood: finite(minus2LogLikelihood),
          term,
          estimate: finite(estimate),
        })),
      ),
    ),
    covariateSteps: analyses.flatMap(({ analysis, diagnostics: { covariateSteps = [] } }) =>
      covariateSteps.map((row) => ({ analysis, ...row, change: finite(row.change), p: finite(row.p) })),
    ),
  };
}

function thinBy<Row>(rows: readonly Row[], keyOf: (row: Row) => string, count: number): Row[] {
  return [...groupBy(rows, keyOf).values()].flatMap((own) => evenlySpaced(own, count));
}

function thinned(analysis: string, diagnostics: Diagnostics): Pick<Plots, 'residuals' | 'curves' | 'effects'> {
  const { residuals = [], curves = [], effects = [] } = diagnostics;
  const drawn = new Set([...new Set(curves.map(({ id }) => id))].slice(0, MOST.individuals));
  const seriesOf = ({ output, id }: { output: string; id: string }): string => csvLine([output, id]);
  // The subjects whose curves are drawn keep their observations.
  const kept = new Set([
    ...thinBy(
      residuals.filter(({ id }) => drawn.has(id)),
      seriesOf,
      MOST.records,
    ),
    ...thinBy(residuals, ({ output }) => output, MOST.residuals),
  ]);
  return {
    residuals: [...kept].map(({ CWRES, NPDE, ...row }) => ({
      analysis,
      ...row,
      ...plotted(row, ['time', 'observed', 'population', 'individual', 'weighted']),
      ...(CWRES !== undefined && { CWRES: forPlotting(CWRES), NPDE: forPlotting(NPDE ?? Number.NaN) }),
    })),
    curves: thinBy(
      curves.filter(({ id }) => drawn.has(id)),
      seriesOf,
      MOST.curvePoints,
    ).map((row) => ({
      analysis,
      ...row,
      ...plotted(row, ['population', 'individual']),
    })),
    effects: thinBy(effects, ({ effect }) => effect, MOST.effects).map(({ id, effect, mode, covariates }) => ({
      analysis,
      id,
      effect,
      mode: forPlotting(mode),
      covariates: Object.fromEntries(
        Object.entries(covariates).map(([name, value]) => [name, typeof value === 'number' ? finite(value) : value]),
      ),
    })),
  };
}

export function diagnosticPlots(analyses: Diagnosed): Pick<Plots, 'residuals' | 'curves' | 'effects'> {
  const all = analyses.map(({ analysis, diagnostics }) => thinned(analysis, diagnostics));
  return {
    residuals: all.flatMap(({ residuals }) => residuals),
    curves: all.flatMap(({ curves }) => curves),
    effects: all.flatMap(({ effects }) => effects),
  };
}

const PREDICTION_FIELDS = [
  'row',
  'id',
  'time',
  'output',
  'observed',
  'PRED',
  'IPRED',
  'IWRES',
  'CWRES',
  'NPDE',
] as const;

/** The whole tables of predictions, residuals and conditional modes, which the result holds thinned or not at all. */
export function diagnosticFiles(analyses: Diagnosed): CsvFile[] {
  const fields = ['output', 'id', 'group', 'time', 'observed', 'population', 'individual', 'weighted'] as const;
  const residuals = analyses.flatMap(({ analysis, diagnostics: { residuals = [] } }) =>
    residuals.map((row) => [analysis, ...fields.map((field) => row[field])]),
  );
  const effects = analyses.flatMap(({ analysis, diagnostics: { effects = [] } }) =>
    effects.map(({ id, effect, mode }) => [analysis, id, effect, mode]),
  );
  const predictions = analyses.flatMap(({ analysis, diagnostics: { predictions = [] } }) =>
    predictions
      .toSorted((a, b) => a.row - b.row)
      .map((row) => [analysis, ...PREDICTION_FIELDS.map((field) => row[field])]),
  );
  return [
    ...(predictions.length > 0 ? [csvFile('predictions.csv', ['analysis', ...PREDICTION_FIELDS], predictions)] : []),
    ...(residuals.length > 0 ? [csvFile('residuals.csv', ['analysis', ...fields], residuals)] : []),
    ...(effects.length > 0 ? [csvFile('effects.csv', ['analysis', 'id', 'effect', 'mode'], effects)] : []),
  ];
}
