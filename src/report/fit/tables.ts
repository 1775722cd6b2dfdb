import type { FitResult, ResultRow } from '../../result/result.ts';
import { claim, ESTIMATE_KINDS, groupsCompared, isPosterior, kindOfEstimate } from '../criterion.ts';
import type { ReportTable } from '../document.ts';
import { formatCount, formatInterval, formatNumber, formatP, formatProbability } from '../format.ts';
import { type Column, numberColumn, tableOf, textColumn } from '../table.ts';

const ALL = 200;
const LONGEST_LABEL = 32;
const INTERVAL_NOTE = "An interval has the level and the sides of its comparison's test.";

export function formatLikelihood(value: number | null): string {
  return value?.toFixed(2) ?? '';
}

function decisionOf({ test, success, undecided }: ResultRow<FitResult, 'comparisons'>): string {
  if (undecided) {
    return 'undecided';
  }
  if (test === 'agree') {
    return success ? 'agree' : 'disagree';
  }
  return success ? 'success' : 'no success';
}

export function comparisonTable({ comparisons }: FitResult, most = ALL): ReportTable[] {
  type Row = ResultRow<FitResult, 'comparisons'>;
  const columns: Column<Row>[] = [
    textColumn('Comparison', ({ name }) => name),
    textColumn('Groups', groupsCompared),
    textColumn('Success means', claim),
    ...ESTIMATE_KINDS.flatMap((kind): Column<Row>[] => {
      const ofKind = (cell: (row: Row) => string) => (row: Row) => (kindOfEstimate(row) === kind ? cell(row) : '');
      return [
        numberColumn(
          `Estimated ${kind}`,
          ofKind(({ estimate }) => formatNumber(estimate, 4)),
        ),
        numberColumn(
          'Its interval',
          ofKind(({ lower, upper }) => formatInterval(lower, upper)),
          INTERVAL_NOTE,
        ),
      ];
    }),
    numberColumn('Test statistic', (row) => (isPosterior(row) ? '' : formatNumber(row.statistic, 4))),
    numberColumn('Posterior probability', (row) => (isPosterior(row) ? formatProbability(row.statistic) : '')),
    numberColumn('df', ({ df }) => formatNumber(df)),
    numberColumn('p', ({ p }) => formatP(p)),
    numberColumn('Tipping point', ({ tippingPoint }) =>
      tippingPoint === undefined ? '' : formatNumber(tippingPoint) || 'none',
    ),
    textColumn('Result', decisionOf),
  ];
  return tableOf(comparisons, columns, { title: 'Results of the comparisons', most });
}

export function fitTable({ fits, differences }: FitResult, most = ALL): ReportTable[] {
  const columns: Column<ResultRow<FitResult, 'fits'>>[] = [
    textColumn('Analysis', ({ analysis }) => analysis),
    textColumn('Status', ({ converged, boundary, evaluated }) =>
      evaluated ? 'not estimated' : boundary ? 'on a boundary' : converged ? 'converged' : 'failed',
    ),
    textColumn('Success is', ({ successLevel = null }) => successLevel),
    numberColumn('Subjects', ({ subjects }) => formatCount(subjects)),
    numberColumn('Observations', ({ observations }) => formatCount(observations)),
    numberColumn('Values imputed', ({ imputed }) => (imputed === undefined ? '' : formatCount(imputed))),
    numberColumn('Rows left out', ({ rowsLeftOut }) => (rowsLeftOut > 0 ? formatCount(rowsLeftOut) : '')),
    // Only a control stream's fit has `differences`. Its readers know the objective, which lacks the constants of -2 log L.
    numberColumn('Objective', ({ objective = null }) => (differences ? formatLikelihood(objective) : '')),
    numberColumn("NONMEM's own", ({ storedObjective = null }) => formatLikelihood(storedObjective)),
    numberColumn('-2 log L', ({ minus2LogLikelihood }) => formatLikelihood(minus2LogLikelihood)),
    numberColumn('Stored -2 log L', ({ storedMinus2LogLikelihood = null }) =>
      formatLikelihood(storedMinus2LogLikelihood),
    ),
    numberColumn('AIC', ({ aic, divergences }) => (divergences !== null ? '' : formatLikelihood(aic))),
    numberColumn('BIC', ({ bic, divergences }) => (divergences !== null ? '' : formatLikelihood(bic))),
    numberColumn('Divergences', ({ divergences }) => formatNumber(divergences)),
    numberColumn('Predictive p', ({ predictiveP }) => formatP(predictiveP)),
  ];
  const note =
    fits.filter(({ minus2LogLikelihood }) => minus2LogLikelihood !== null).length > 1
      ? 'Likelihoods compare only between fits of the same data and history, and under REML of the same fixed terms.'
      : '';
  return tableOf(fits, columns, { title: 'The fit of each analysis', most, note });
}

/** On these scales 0 is out of a term's range, so there is nothing to test. */
function isTested({ p, scale }: ResultRow<FitResult, 'estimates'>): boolean {
  return p !== null && !['log', 'logit', 'probit'].includes(scale);
}

function formatRelativeError({ estimate, standardError }: ResultRow<FitResult, 'estimates'>): string {
  return estimate && standardError !== null ? `${formatNumber((100 * standardError) / Math.abs(estimate), 2)}%` : '';
}

export function estimateTable({ estimates, fits, evaluated }: FitResult, most = ALL): ReportTable[] {
  // Only a model's fit has an objective. A regression's coefficients are read against 0, and not by their relative errors.
  const modelled = new Set(fits.filter(({ objective }) => objective !== undefined).map(({ analysis }) => analysis));
  const failed = new Set(fits.filter((fit) => !fit.converged && !fit.evaluated).map(({ analysis }) => analysis));
  const columns: Column<ResultRow<FitResult, 'estimates'>>[] = [
    textColumn('Analysis', ({ analysis }) => (fits.length > 1 ? analysis : '')),
    textColumn('Term', ({ term }) => term),
    textColumn('Label', ({ label = '' }) =>
      label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label,
    ),
    numberColumn(evaluated ? 'Value' : 'Estimate', ({ estimate }) => formatNumber(estimate, 4)),
    numberColumn('SE', ({ standardError }) => formatNumber(standardError)),
    numberColumn('RSE', (row) => (modelled.has(row.analysis) ? formatRelativeError(row) : '')),
    numberColumn('95% interval', ({ lower, upper }) => formatInterval(lower, upper)),
    numberColumn('df', ({ df }) => formatNumber(df)),
    numberColumn('p', (row) => (isTested(row) ? formatP(row.p) : '')),
    numberColumn('R-hat', ({ rhat }) => rhat?.toFixed(3) ?? ''),
    numberColumn('ESS', ({ ess }) => ess?.toFixed(0) ?? ''),
    textColumn('Note', ({ analysis, mark }) => mark ?? (failed.has(analysis) ? 'not converged' : '')),
  ];
  const gaps = estimates.some(isTested) && estimates.some((row) => row.p !== null && !isTested(row));
  const note = [
    gaps &&
      'p tests a term against 0, and is left out where the term is estimated on a scale, such as the log, that has no 0.',
    estimates.some(({ term }) => term === 'thetaMix') &&
      "Under model averaging, the model's own terms describe two kinds of subject, and not the arms.",
  ];
  return tableOf(estimates, columns, {
    title: evaluated ? 'Values of the terms' : 'Estimates of the terms',
    most,
    note,
  });
}

export function endpointTable({ endpoints }: FitResult, most = ALL): ReportTable[] {
  const columns: Column<ResultRow<FitResult, 'endpoints'>>[] = [
    textColumn('Endpoint', ({ name }) => name),
    textColumn('Group', ({ group }) => group),
    numberColumn('Subjects', ({ n }) => formatCount(n)),
    numberColumn('Value', ({ value }) => formatNumber(value, 4) || 'none'),
  ];
  return tableOf(endpoints, columns, { title: 'Endpoints in each group', most });
}
