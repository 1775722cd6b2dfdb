import { MODELLED_RATES } from '../model/simulated-rows.ts';
import { isBefore, sameTime } from '../numerics/same-time.ts';
import { csvCell } from '../result/csv.ts';
import type { PointPlan } from '../scenario/scenario.ts';
import { subjectColumn } from '../trial/columns.ts';
import type { Items } from '../trial/prescriptions.ts';
import { COMPARTMENT, LEFT_AT, LEVEL_SUFFIX, SIDE_SUFFIXES } from '../trial/records-file.ts';
import { type Column, DOSE_TIMINGS, type Doses, type Trial } from '../trial/trial.ts';
import { IntervalLines } from './record-items.ts';
import { type Field, type RecordLayout, recordLayout } from './record-layout.ts';

/** As NONMEM and Monolix write it. */
const MISSING = '.';
const DV_LEVEL = `DV${LEVEL_SUFFIX}`;

/** A design point's columns, after `point` and `replicate`. */
export const recordColumns = (plan: PointPlan): string[] => headersOf(recordLayout(plan));

function headersOf({ standard, items, plain, added }: RecordLayout): string[] {
  return [...new Set([...standard, ...[...items, ...plain].map(({ header }) => header), ...added])];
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
  DUR: 0,
  ADM: MISSING,
  SS: 0,
  II: 0,
};

class LineWriter {
  private readonly prefix: string;
  private readonly cells: string[];
  private readonly positions: ReadonlyMap<string, number>;
  /** Where the standard cells go. */
  private readonly standard: readonly (readonly [name: string, position: number])[];
  private readonly intervals?: IntervalLines;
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
    const positionsOf = (headers: readonly string[]): number[] =>
      headers.flatMap((header) => this.positions.get(header) ?? []);
    this.standard = Object.keys(BLANK).flatMap((name) => {
      const header = layout.displaced.includes(name) ? `${name}_` : name;
      const isStandard = [...layout.standard, ...layout.added].includes(header);
      return positionsOf(isStandard ? [header] : []).map((position) => [name, position] as const);
    });
    const fields = [...layout.items, ...layout.plain];
    this.intervals =
      layout.intervals &&
      new IntervalLines(
        layout.intervals,
        (names) => positionsOf(fields.flatMap(({ name, header }) => (names.includes(name) ? header : []))),
        positionsOf(['TIME', 'nominalTime']),
      );
    for (const { header, between } of layout.items) {
      this.set(header, cellOf(between ?? Number.NaN));
    }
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
    this.intervals?.beginSubject();
    const early = doses && layout.inTurn ? dosesBeforeTrough(trial, doses, subject) : [];
    let lines = '';
    for (const [turn, dose] of early.entries()) {
      this.setBetweenRows((doses as Doses).time[dose] - (doses as Doses).steadyState[dose], first, first, end);
      lines += this.doseLine(doses as Doses, dose, { SS: turn === 0 ? 1 : 2 });
    }
    let lastSteady = Number.NaN;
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
        const isSteady = layout.inTurn && doses.steadyState[dose] > 0;
        // Simulated doses at one time reach their steady state together, so the later lines must add to the first.
        const adds = isSteady && sameTime(lastSteady, doses.time[dose]);
        lines += this.doseLine(doses, dose, early.includes(dose) ? { SS: 0, II: 0 } : adds ? { SS: 2 } : {});
        lastSteady = isSteady ? doses.time[dose] : lastSteady;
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
    for (const { name, type, items } of layout.observations) {
      const { values, levels, censored, limit } = trial.rows.get(name) as Column;
      if (!Number.isNaN(values[row])) {
        lines += this.line(
          {
            ...observationCells(name, type, cellOf(values[row], levels)),
            [DV_LEVEL]: this.rankCell(name, values[row]),
            CENS: censored?.[row] ?? 0,
            LIMIT: cellOf(limit?.[row] ?? Number.NaN),
          },
          items,
        );
      }
    }
    return lines || this.line({});
  }

  /** Monolix takes an event's first line as the start of its follow-up. */
  private entryLines(row: number, first: number, end: number): string {
    let lines = '';
    for (const { name, type, isEvent } of this.layout.observations) {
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
      lines += this.line(observationCells(name, type, '0'));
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

  private doseLine(doses: Doses, dose: number, changes: StandardCells): string {
    const { layout } = this;
    const standard = { ...doseCells(doses, dose, layout.standard.includes('DUR')), ...changes };
    const own = Array.from(doses.regressors ?? [], ([name, values]) => [name, values[dose]] as const);
    const compartment: Items = layout.inTurn && 'ADM' in standard ? { [COMPARTMENT]: doses.adm[dose] } : {};
    return this.line(standard, {
      ...Object.fromEntries(own.filter(([, value]) => !Number.isNaN(value))),
      ...compartment,
    });
  }

  private set(header: string, cell: string): void {
    const position = this.positions.get(header);
    if (position !== undefined) {
      this.cells[position] = cell;
    }
  }

  /** The line, with any that must stand beside it. `items` are its own values of regressors, by the trial's names. */
  private line(standard: StandardCells, items?: Items): string {
    const { layout, intervals } = this;
    for (const [name, position] of this.standard) {
      this.cells[position] = `${standard[name] ?? BLANK[name]}`;
    }
    const cells = items ? this.withItems(items) : this.cells;
    if (!intervals) {
      return `${this.prefix}${cells.join(',')}\n`;
    }
    const blank = [...this.cells];
    for (const [name, position] of this.standard) {
      blank[position] = `${BLANK[name]}`;
    }
    const sides = layout.sided.flatMap(({ header }) => SIDE_SUFFIXES.map((suffix) => header + suffix));
    for (const header of [...layout.perRow.flatMap((field) => (field.holds ? [] : field.header)), ...sides]) {
      blank[this.positions.get(header) as number] = MISSING;
    }
    return intervals
      .around({ cells: [...cells], blank, isDose: 'AMT' in standard })
      .map((line) => `${this.prefix}${line.join(',')}\n`)
      .join('');
  }

  private withItems(items: Items): string[] {
    const cells = [...this.cells];
    for (const { header, name } of [...this.layout.items, ...this.layout.perRow]) {
      if (Object.hasOwn(items, name)) {
        cells[this.positions.get(header) as number] = cellOf(items[name]);
      }
    }
    return cells;
  }
}

function observationCells(name: string, type: number, value: string): StandardCells {
  return { DV: value, DVID: csvCell(name), YTYPE: type, EVID: 0, MDV: 0 };
}

/**
 * A record just before a dose at steady state is its trough, but a line in its turn would see no drug. Where such a
 * record is the subject's first, this gives those doses, to be written an interval earlier, in that order.
 */
function dosesBeforeTrough({ time, firstRow }: Trial, doses: Doses, subject: number): number[] {
  const own = Array.from(
    { length: doses.first[subject + 1] - doses.first[subject] },
    (_, at) => doses.first[subject] + at,
  );
  return own
    .filter(
      (dose) =>
        doses.steadyState[dose] > 0 &&
        doses.rowsBefore[own[0]] > 0 &&
        sameTime(doses.time[dose], time[firstRow[subject]]),
    )
    .sort((a, b) => doses.steadyState[b] - doses.steadyState[a]);
}

/** `byDuration` says that the file has a column for an infusion that is given by its duration. */
function doseCells(doses: Doses, dose: number, byDuration: boolean): StandardCells {
  const { amount, adm, duration, steadyState, reset, steadyRate, superposed } = doses;
  if (Number.isNaN(amount[dose])) {
    return { EVID: 3 };
  }
  const isSteady = steadyState[dose] > 0 || steadyRate?.[dose];
  const timing = DOSE_TIMINGS[doses.timing?.[dose] ?? 0];
  const hasRate = duration[dose] > 0 && !(byDuration && timing === 'duration');
  return {
    EVID: reset[dose] ? 4 : 1,
    AMT: amount[dose],
    RATE: MODELLED_RATES[timing] ?? (steadyRate?.[dose] || (hasRate ? amount[dose] / duration[dose] : 0)),
    DUR: hasRate ? 0 : duration[dose],
    ADM: adm[dose],
    SS: superposed?.[dose] ? 2 : isSteady ? 1 : 0,
    II: steadyState[dose],
  };
}
