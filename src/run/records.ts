import { isBefore, sameTime } from '../numerics/same-time.ts';
import { csvCell } from '../result/csv.ts';
import type { PointPlan } from '../scenario/scenario.ts';
import { subjectColumn } from '../trial/columns.ts';
import { LEFT_AT, LEVEL_SUFFIX, SIDE_SUFFIXES } from '../trial/records-file.ts';
import type { Column, Doses, Trial } from '../trial/trial.ts';
import { type Field, type RecordLayout, recordLayout } from './record-layout.ts';

/** As NONMEM and Monolix write it. */
const MISSING = '.';
const DV_LEVEL = `DV${LEVEL_SUFFIX}`;

/** A design point's columns, after `point` and `replicate`. */
export const recordColumns = (plan: PointPlan): string[] => headersOf(recordLayout(plan));

function headersOf({ standard, plain, added }: RecordLayout): string[] {
  return [...standard, ...plain.map(({ header }) => header), ...added];
}

interface RecordOptions {
  readonly plan: PointPlan;
  /** Those of the whole run. One that this point lacks is missing on every line. */
  readonly columns: readonly string[];
  readonly point: number;
  readonly replicate: number;
}

/** A trial in NONMEM's long form, a line for each dose and each observation, one subject at a time. */
export function* recordLines(trial: Trial, options: RecordOptions): Generator<string> {
  const writer = new LineWriter(trial, recordLayout(options.plan), options);
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    yield writer.subjectLines(subject);
  }
}

function cellOf(value: number, levels?: readonly string[]): string {
  return Number.isFinite(value) ? csvCell(levels ? levels[value] : value) : MISSING;
}

type StandardCells = Readonly<Record<string, string | number>>;

/** What a line has unless it says otherwise. */
const BLANK: StandardCells = {
  DV: MISSING,
  [DV_LEVEL]: MISSING,
  DVID: MISSING,
  YTYPE: MISSING,
  CENS: 0,
  LIMIT: MISSING,
  EVID: 2,
  MDV: 1,
  AMT: 0,
  RATE: 0,
  ADM: MISSING,
  SS: 0,
  II: 0,
};

class LineWriter {
  private readonly prefix: string;
  private readonly cells: string[];
  private readonly positions: ReadonlyMap<string, number>;
  /** The group of the subject being written. */
  private group = 0;

  constructor(
    private readonly trial: Trial,
    private readonly layout: RecordLayout,
    { columns, point, replicate }: RecordOptions,
  ) {
    const own = new Set(headersOf(layout));
    this.prefix = `${point},${replicate},`;
    this.cells = columns.map(() => MISSING);
    this.positions = new Map(columns.flatMap((header, position) => (own.has(header) ? [[header, position]] : [])));
  }

  subjectLines(subject: number): string {
    const { trial, layout } = this;
    const { doses, time } = trial;
    const [first, end] = [trial.firstRow[subject], trial.firstRow[subject + 1]];
    for (const field of layout.perSubject) {
      const { values, levels } = subjectColumn(trial, field.name);
      this.setValue(field, values[subject], levels);
    }
    if (trial.leftAt) {
      this.set(LEFT_AT, cellOf(trial.leftAt[subject]));
    }
    this.group = subjectColumn(trial, 'group').values[subject];
    let lines = '';
    let entered = false;
    const enter = (at: number, row: number): void => {
      if (!entered && at >= 0) {
        lines += this.entryLines(row, first, end);
      }
      entered ||= at >= 0;
    };
    for (let row = first, dose = doses?.first[subject] ?? 0; row <= end; row++) {
      for (; doses && dose < doses.first[subject + 1] && doses.rowsBefore[dose] <= row - first; dose++) {
        enter(doses.time[dose], row);
        this.setBetweenRows(doses.time[dose], row, first, end);
        this.setOwnRegressors(doses, dose);
        lines += this.line(doseCells(doses, dose));
      }
      if (row === end) {
        break;
      }
      enter(time[row], row);
      lines += this.rowLines(row);
    }
    return lines;
  }

  private rowLines(row: number): string {
    const { trial, layout } = this;
    this.set('TIME', `${trial.time[row]}`);
    for (const field of layout.perRow) {
      const { values, levels } = trial.rows.get(field.name) as Column;
      this.setValue(field, values[row], levels);
    }
    this.setSides(row);
    let lines = '';
    for (const [index, { name }] of layout.observations.entries()) {
      const { values, levels, censored, limit } = trial.rows.get(name) as Column;
      if (!Number.isNaN(values[row])) {
        lines += this.line({
          ...observationCells(name, index, cellOf(values[row], levels)),
          [DV_LEVEL]: this.rankCell(name, values[row]),
          CENS: censored?.[row] ?? 0,
          LIMIT: cellOf(limit?.[row] ?? Number.NaN),
        });
      }
    }
    return lines || this.line({});
  }

  /** Monolix takes an event's first line as the start of its follow-up. */
  private entryLines(row: number, first: number, end: number): string {
    let lines = '';
    for (const [index, { name, isEvent }] of this.layout.observations.entries()) {
      if (!isEvent) {
        continue;
      }
      const seen = (this.trial.rows.get(name) as Column).values
        .subarray(first, end)
        .findIndex((value) => !Number.isNaN(value));
      if (seen < 0 || this.trial.time[first + seen] <= 0) {
        continue;
      }
      this.setBetweenRows(0, row, first, end);
      lines += this.line(observationCells(name, index, '0'));
    }
    return lines;
  }

  /** For a line that comes just before a row: what holds at its time, such as the regressors, and nothing measured. */
  private setBetweenRows(at: number, next: number, first: number, end: number): void {
    const { time, rows } = this.trial;
    const row = next < end && (next === first || sameTime(time[next], at)) ? next : next - 1;
    this.set('TIME', `${at}`);
    this.setSides(undefined);
    for (const field of this.layout.perRow) {
      const { values, levels, linear } = rows.get(field.name) as Column;
      let value = field.holds && row >= first ? values[row] : Number.NaN;
      // Only visits have windows, so anything between them happens as planned.
      if (field.name === 'nominalTime') {
        value = at;
      }
      if (linear?.[this.group] && row < next && next < end && isBefore(time[row], time[next])) {
        value += ((values[next] - value) * (at - time[row])) / (time[next] - time[row]);
      }
      this.setValue(field, value, levels);
    }
  }

  /** Sets the values before and after a row's doses. A line between the trial's rows has none. */
  private setSides(row: number | undefined): void {
    for (const { header, name } of this.layout.sided) {
      const sides = this.trial.rows.get(name)?.sides;
      for (const [side, suffix] of SIDE_SUFFIXES.entries()) {
        this.set(header + suffix, sides && row !== undefined ? cellOf(sides[side].values[row]) : MISSING);
      }
    }
  }

  private setValue({ header, name }: Field, value: number, levels: readonly string[] | undefined): void {
    this.set(header, cellOf(value, levels));
    if (levels) {
      this.set(header + LEVEL_SUFFIX, this.rankCell(name, value));
    }
  }

  private rankCell(name: string, value: number): string {
    return cellOf(this.layout.ranks.get(name)?.[value] ?? Number.NaN);
  }

  private setOwnRegressors({ regressors }: Doses, dose: number): void {
    if (!regressors) {
      return;
    }
    for (const { header, name } of this.layout.perRow) {
      const value = regressors.get(name)?.[dose] ?? Number.NaN;
      if (!Number.isNaN(value)) {
        this.set(header, cellOf(value));
      }
    }
  }

  private set(header: string, cell: string): void {
    const position = this.positions.get(header);
    if (position !== undefined) {
      this.cells[position] = cell;
    }
  }

  private line(standard: StandardCells): string {
    for (const header in BLANK) {
      this.set(header, `${standard[header] ?? BLANK[header]}`);
    }
    return `${this.prefix}${this.cells.join(',')}\n`;
  }
}

function observationCells(name: string, index: number, value: string): StandardCells {
  return { DV: value, DVID: csvCell(name), YTYPE: index + 1, EVID: 0, MDV: 0 };
}

function doseCells(doses: Doses, dose: number): StandardCells {
  const { amount, adm, duration, steadyState, reset, steadyRate, superposed } = doses;
  if (Number.isNaN(amount[dose])) {
    return { EVID: 3 };
  }
  const isSteady = steadyState[dose] > 0 || steadyRate?.[dose];
  return {
    EVID: reset[dose] ? 4 : 1,
    AMT: amount[dose],
    RATE: steadyRate?.[dose] || (duration[dose] > 0 ? amount[dose] / duration[dose] : 0),
    ADM: adm[dose],
    SS: superposed?.[dose] ? 2 : isSteady ? 1 : 0,
    II: steadyState[dose],
  };
}
