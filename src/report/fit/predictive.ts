import { groupBy } from '../../numerics/group-by.ts';
import type { FitResult, ResultRow } from '../../result/result.ts';
import type { Datum, Layer } from '../chart/plot.ts';
import { type Figure, figure, paragraph, type SectionPart } from '../document.ts';
import { counted, distinct, formatGiven, joinLabels, timeTitle } from '../format.ts';

type Check = Pick<NonNullable<FitResult['checks']>[number], 'output'> &
  Partial<NonNullable<FitResult['checks']>[number]>;
type PercentileRow = ResultRow<FitResult, 'predictiveCheck'>;
type ShareRow = NonNullable<FitResult['shareCheck']>[number];
type Row = PercentileRow | ShareRow;

/** Bands that span more than this ratio are drawn on a log scale too. */
const LOG_RATIO = 30;
const BAND = 'in 90% of trials simulated from the fit';
const MEDIAN = 'median of the simulations';

function stratumLabel({ by }: Check, { stratum = null }: Row): string {
  return stratum === null ? '' : `${by} = ${typeof stratum === 'number' ? formatGiven(stratum) : stratum}`;
}

function leftOutSentence({ leftOut = 0, corrected }: Check): string | false {
  const reasons = `outside the bins${corrected ? ', without a prediction to correct by,' : ''} or in a bin that cannot be simulated`;
  return leftOut > 0 && `It leaves out ${counted(leftOut, 'record')}, ${reasons}.`;
}

/** A block as wide as its bin. A bin of one time, or one of a result that has no edges, is a line. */
function binLayers<One extends Row>(rows: readonly One[], placeOf: (row: One) => Datum): Layer[] {
  const at = (row: One): Datum => ({ ...placeOf(row), x: row.time });
  const range = (row: One): Datum => ({ ...at(row), y: row.lower, y2: row.upper });
  const observed = rows.map((row) => ({ ...at(row), y: row.observed }));
  return [
    {
      mark: 'block',
      data: rows.filter(({ from, to }) => from !== to).map((row) => ({ ...range(row), x: row.from, x2: row.to })),
      label: 'simulated range in a bin',
    },
    { mark: 'whisker', data: rows.filter(({ from, to }) => from === to).map(range) },
    { mark: 'dashedLine', data: rows.map((row) => ({ ...at(row), y: row.median })), label: MEDIAN },
    { mark: 'line', data: observed },
    { mark: 'dot', data: observed, label: 'observed' },
  ];
}

function percentileFigures(check: Check, rows: readonly PercentileRow[], timeUnit: string | null): Figure[] {
  const { output, corrected, lowerLimit = null, upperLimit = null } = check;
  const limits = [lowerLimit, upperLimit].filter((limit) => limit !== null);
  const ends = rows.flatMap(({ lower, upper, observed }) => [lower, upper, observed].filter((end) => end !== null));
  const [least, most] = [ends.reduce((a, b) => Math.min(a, b), Infinity), ends.reduce((a, b) => Math.max(a, b), 0)];
  const caption = [
    `Points are percentiles of the data, at their bin's median time. Each block spans a bin, and holds that percentile ${BAND}.`,
    corrected === true && "Each value is multiplied by its bin's median population prediction over its own.",
    limits.length > 0 && 'Values beyond a limit of quantification are held at it.',
    leftOutSentence(check),
  ];
  const title = `${corrected ? 'Prediction-corrected' : 'Predictive'} check of ${output}`;
  return (least > 0 && most > LOG_RATIO * least ? [false, true] : [false]).flatMap((log) =>
    figure(log ? `${title}, on a log scale` : title, log ? [] : caption, {
      x: { title: timeTitle(timeUnit) },
      y: { title: corrected ? `${output}, corrected` : output, log },
      layers: [
        ...binLayers(rows, (row) => ({ panel: stratumLabel(check, row), series: `${row.percentile}th percentile` })),
        { mark: 'rule', data: corrected ? [] : limits.map((y) => ({ y })), label: 'limit of quantification' },
      ],
    }),
  );
}

/** Of two categories, the first one's share is only the rest of the second's. */
function withoutComplement(rows: readonly ShareRow[]): readonly ShareRow[] {
  const levels = distinct(rows.map(({ level }) => level));
  return rows[0].kind === 'category' && levels.length === 2 ? rows.filter(({ level }) => level === levels[1]) : rows;
}

function shareFigure(check: Check, all: readonly ShareRow[], timeUnit: string | null): Figure[] {
  const { output } = check;
  const isCensored = all[0].kind === 'censored';
  const panelOf = (row: ShareRow): string =>
    joinLabels(stratumLabel(check, row), `${output} ${isCensored ? '' : '= '}${row.level}`);
  const rows = [...groupBy(withoutComplement(all), panelOf).values()].flat();
  const levels = distinct(rows.map(({ level }) => level)).length;
  return figure(
    `Predictive check of the ${isCensored ? 'censored share' : 'shares'} of ${output}`,
    [
      `Points are shares of the records, at their bin's median time. Each block spans a bin, and holds that share ${BAND}.`,
      !isCensored && leftOutSentence(check),
    ],
    {
      x: { title: timeTitle(timeUnit) },
      y: { title: 'Share of records', format: 'percent', zero: true },
      columns: levels > 1 && levels <= 5 ? levels : undefined,
      layers: binLayers(rows, (row) => ({ panel: panelOf(row), series: '' })),
    },
  );
}

function survivalFigure(check: Check, rows: readonly ShareRow[], timeUnit: string | null): Figure[] {
  const repeats = distinct(rows.map(({ level }) => level)).length > 1;
  const at = (row: ShareRow): Datum => ({
    panel: stratumLabel(check, row),
    series: repeats ? row.level : '',
    x: row.time,
  });
  return figure(
    `Kaplan-Meier check of ${check.output}`,
    [
      `The solid line joins the data's curve at evenly spaced times. The band holds the curve ${BAND}, which are censored as the data are.`,
    ],
    {
      x: { title: timeTitle(timeUnit), zero: true },
      y: { title: 'Share without the event', format: 'percent', domain: [0, 1] },
      layers: [
        { mark: 'band', data: rows.map((row) => ({ ...at(row), y: row.lower, y2: row.upper })) },
        { mark: 'dashedLine', data: rows.map((row) => ({ ...at(row), y: row.median })), label: MEDIAN },
        { mark: 'line', data: rows.map((row) => ({ ...at(row), y: row.observed })) },
      ],
    },
  );
}

export function predictiveBlocks(result: FitResult, analysis: string): SectionPart[] {
  const { predictiveCheck, shareCheck = [], timeUnit } = result;
  const percentiles = predictiveCheck.filter((row) => row.analysis === analysis);
  const checks: Check[] =
    result.checks?.filter((row) => row.analysis === analysis) ??
    distinct(percentiles.map(({ output }) => output)).map((output) => ({ output }));
  return checks.flatMap((check): SectionPart[] => {
    const { output, records } = check;
    if (records === 0) {
      return [
        paragraph(
          `${output} has no predictive check: its records lie outside the bins, or the model states their likelihood in a way from which they cannot be simulated.`,
        ),
      ];
    }
    const shares = shareCheck.filter((row) => row.analysis === analysis && row.output === output);
    return [
      ...percentileFigures(
        check,
        percentiles.filter((row) => row.output === output),
        timeUnit,
      ),
      ...(shares.length === 0
        ? []
        : (shares[0].kind === 'survival' ? survivalFigure : shareFigure)(check, shares, timeUnit)),
    ];
  });
}
