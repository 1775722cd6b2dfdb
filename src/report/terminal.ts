import type { FitResult, Result, RunResult } from '../result/result.ts';
import { shortenApart } from './chart/text.ts';
import type { ReportTable } from './document.ts';
import { printable } from './escape.ts';
import { fitAnswer } from './fit/answer.ts';
import * as fitTables from './fit/tables.ts';
import { distinct, formatCount } from './format.ts';
import { labelled } from './labelled.ts';
import { fitIntervalTable } from './records/intervals.ts';
import { adaptedGroupTable } from './run/adaptation.ts';
import { runAnswer } from './run/answer.ts';
import { decisionTables } from './run/decisions.ts';
import { escalationTable } from './run/escalation.ts';
import { expectedErrorTable } from './run/expected.ts';
import { optimalTimeTable } from './run/optimal-times.ts';
import { rateTables } from './run/rate-tables.ts';
import { sweepOf } from './run/sweep.ts';
import * as runTables from './run/tables.ts';

const MOST_ROWS = 40;
const MOST_FIT_ROWS = 60;
const CELL_LETTERS = 40;

function tableText({ title = '', columns, note, wholeLength }: ReportTable): string {
  const padded = columns.map(({ title, numeric, cells }) => {
    const wholes = [title, ...cells].map(printable);
    const different = distinct(wholes);
    const cut = shortenApart(different, CELL_LETTERS);
    const texts = wholes.map((text) => cut[different.indexOf(text)]);
    const width = Math.max(...texts.map(({ length }) => length));
    return texts.map((text) => (numeric ? text.padStart(width) : text.padEnd(width)));
  });
  const lines = (padded[0] ?? []).map((_, row) =>
    padded
      .map((column) => column[row])
      .join('  ')
      .trimEnd(),
  );
  const thinned =
    lines.length <= wholeLength && `${lines.length - 1} of ${formatCount(wholeLength)} rows; the CSV files have all.`;
  return [printable(title), ...lines, note, thinned].filter(Boolean).join('\n');
}

function tablesOfRun(result: RunResult): ReportTable[] {
  const sweep = sweepOf(result);
  const { searchTable, estimateTable, endpointTable, intervalTable, outputTable } = runTables;
  const ofDesign = [expectedErrorTable, optimalTimeTable].flatMap((table) => table(sweep, MOST_ROWS));
  for (const choice of [
    [escalationTable, searchTable, decisionTables, rateTables, adaptedGroupTable],
    [estimateTable, endpointTable, intervalTable],
    ofDesign.length > 0 ? [] : [outputTable],
  ]) {
    const tables = choice.flatMap((table) => table(sweep, MOST_ROWS));
    if (tables.length > 0) {
      return [...tables, ...ofDesign];
    }
  }
  return ofDesign;
}

function tablesOfFit(result: FitResult): ReportTable[] {
  const { comparisonTable, fitTable, estimateTable, endpointTable } = fitTables;
  return [comparisonTable, fitTable, estimateTable, endpointTable, fitIntervalTable].flatMap((table) =>
    table(result, MOST_FIT_ROWS),
  );
}

/** The answer, then the table or tables that it comes from. Those keep the names, as the CSV files do. */
export function terminalSummary(result: Result): string {
  const { sentences, cautions } = result.command === 'run' ? runAnswer(result) : fitAnswer(labelled(result));
  const tables = result.command === 'run' ? tablesOfRun(result) : tablesOfFit(result);
  const paragraphs = [[result.title], sentences, cautions].map((lines) => lines.map(printable).join('\n'));
  return `${[...paragraphs, ...tables.map(tableText)].filter(Boolean).join('\n\n')}\n`;
}
