import { inflateRawSync } from 'node:zlib';
import { RunError } from '../errors/run-error.ts';
import { designFile } from '../report/design-file.ts';
import { figureFiles } from '../report/figure-files.ts';
import { csvLine } from '../result/csv.ts';
import { REPLICATE_FILES } from '../result/replicate-files.ts';
import type { Result, RunResult } from '../result/result.ts';
import { tableFiles } from '../result/table-files.ts';
import { collect, pointSeries } from '../run/collect.ts';
import type { Journal } from '../run/journal.ts';
import { blocksOf, headEntry, type PackedLines, recordsEntry } from '../run/series.ts';
import type { Study } from '../run/study.ts';
import { decompress } from './compression.ts';
import { NODE_HOST } from './run-host.ts';
import { FIGURES_FOLDER, isFigure, type Outputs, RECORDS_FILE, REPORT_FILE, RESULT_FILE } from './store/outputs.ts';

const DAMAGED = 'the journal was damaged during the run; the same command computes again what was lost';

const PIECE_CHARACTERS = 1 << 16;
/** The depth of a design point's tables in a result. A row of one is written whole. */
const TABLE_DEPTH = 3;

/** Joins small pieces of text into ones that are worth a write. */
function* joined(pieces: Iterable<string>): Generator<string> {
  let text = '';
  for (const piece of pieces) {
    text += piece;
    if (text.length >= PIECE_CHARACTERS) {
      yield text;
      text = '';
    }
  }
  yield text;
}

/** What `JSON.stringify` gives with an indent of 1, piece by piece. */
function* jsonPieces(value: unknown, depth: number): Generator<string> {
  const line = `\n${' '.repeat(depth)}`;
  const isList = Array.isArray(value);
  if (depth > TABLE_DEPTH || typeof value !== 'object' || value === null) {
    return yield JSON.stringify(value ?? null, null, 1).replaceAll('\n', line);
  }
  const [open, close] = isList ? '[]' : '{}';
  let count = 0;
  for (const [key, part] of isList ? value.entries() : Object.entries(value)) {
    if (part === undefined && !isList) {
      continue;
    }
    yield `${count++ > 0 ? ',' : open}${line} ${isList ? '' : `${JSON.stringify(key)}: `}`;
    yield* jsonPieces(part, depth + 1);
  }
  yield count > 0 ? line + close : open + close;
}

/** The result as JSON, in pieces: a large one is more than a string can hold. */
export function* resultText(result: Result): Generator<string> {
  yield* joined(jsonPieces(result, 0));
  yield '\n';
}

export function streamRecords(outputs: Outputs, columns: readonly string[]): ReturnType<Outputs['stream']> {
  return outputs.stream(RECORDS_FILE, csvLine(['point', 'replicate', ...columns]));
}

export function publishTables(result: Result, outputs: Outputs): void {
  for (const { name, pieces } of [...designFile(result), ...tableFiles(result)]) {
    outputs.write(name, joined(pieces));
  }
  outputs.write(RESULT_FILE, resultText(result));
}

/** Writes the page, and its charts in place of those of any earlier report. */
export function publishReport(report: string, outputs: Outputs): void {
  outputs.write(REPORT_FILE, [report]);
  for (const [name, svg] of figureFiles(report)) {
    outputs.write(`${FIGURES_FOLDER}/${name}`, [svg]);
  }
  outputs.removeStale((name) => !isFigure(name));
}

/** The numbers go first: they must not be lost to a fault in a chart. */
export async function publishResult(result: Result, outputs: Outputs): Promise<void> {
  publishTables(result, outputs);
  publishReport(await NODE_HOST.perform('renderReport', result), outputs);
  // With another number of replicates a table may have lost its last row. Records stay true, and may be in use.
  outputs.removeStale((name) => name === RECORDS_FILE);
}

function addLines(file: ReturnType<Outputs['stream']>, lines: PackedLines | string): void {
  if (typeof lines === 'string') {
    file.add(lines);
    return;
  }
  for (const chunk of lines) {
    file.add(decompress(chunk));
  }
}

function publishRecords(study: Study, journal: Journal, outputs: Outputs): void {
  let file: ReturnType<Outputs['stream']> | undefined;
  for (const { series } of pointSeries(study, journal)) {
    const head = journal.read(headEntry(series));
    if (!head) {
      throw new RunError(DAMAGED);
    }
    for (const block of blocksOf(head.blockSize, study.scenario.replicates)) {
      const records = journal.read(recordsEntry(series, block));
      if (!records) {
        throw new RunError(DAMAGED);
      }
      file ??= streamRecords(outputs, records.columns);
      addLines(file, records.lines ?? []);
      for (const chunk of records.chunks ?? []) {
        file.add(inflateRawSync(chunk));
      }
    }
  }
  file?.finish();
}

/** Turns a complete journal into the files of the results folder. */
export async function publishRun(study: Study, journal: Journal, outputs: Outputs): Promise<RunResult> {
  const files = REPLICATE_FILES.map(({ name, header }) => outputs.stream(name, header));
  const result = collect(study, journal, (lines) => {
    for (const [index, file] of files.entries()) {
      addLines(file, lines[index]);
    }
  });
  if (result.partial) {
    throw new RunError(DAMAGED);
  }
  for (const file of files) {
    file.finish();
  }
  if (study.records) {
    publishRecords(study, journal, outputs);
  }
  await publishResult(result, outputs);
  return result;
}
