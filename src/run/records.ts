import { MODELLED_RATES } from '../model/simulated-rows.ts';
import { isBefore, sameTime } from '../numerics/same-time.ts';
import { csvCell } from '../result/csv.ts';
import type { CsvChunks, WrittenCell } from '../result/csv-chunks.ts';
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
}

/** Gives the function that adds a trial to the file in NONMEM's long form: a line for each dose and each observation. */
export function recordWriter(options: RecordOptions, file: CsvChunks): (trial: Trial, replicate: number) => void {
  const writer = new LineWriter(recordLayout(options.plan), options, file);
  return (trial, replicate) => writer.write(trial, replicate);
}

function cellOf(value: number): WrittenCell {
  return Number.isFinite(value) ? value : MISSING;
}

/** What a line has unless it says otherwise. */
const BLANK = {
  DV: MISSING,
  DV_LEVEL: MISSING,
  DVID: MISSING,
  YTYPE: MISSING,
  CENS: '0',
  LIMIT: MISSING,
  EVID: '2',
  MDV: '1',
  AMT: '0',
  RATE: '0',
  DUR: '0',
  ADM: MISSING,
  SS: '0',
  II: '0',
};

type StandardName = keyof typeof BLANK;

/** The position of a column that the file or this design point lacks. */
const NOWHERE = -1;

/** A trial's column, and where its value and the rank of its level go among a line's cells. */
interface Source {
  readonly name: string;
  readonly position: number;
  readonly rankPosition: number;
  readonly ranks: readonly number[] | undefined;
  readonly column: Column;
  /** The cells of the levels that it has shown so far. */
  readonly labels: string[];
}

/** One trial's columns, looked up once for all its lines. */
interface Sources {
  readonly trial: Trial;
  readonly perSubject: readonly Source[];
  readonly perRow: readonly (Source & { readonly holds: boolean })[];
  readonly observed: readonly Source[];
  readonly groups: Float64Array;
}

class LineWriter {
  /** The line being written, from its point and its replicate on. */
  private readonly cells: WrittenCell[];
  private readonly positions: ReadonlyMap<string, number>;
  private readonly at: Readonly<Record<StandardName | 'TIME', number>>;
  /** The standard cells that the file has. */
  private readonly blanks: readonly { readonly position: number; readonly cell: string }[];
  /** For each of the layout's `sided`, the positions of its values before and after a row's doses. */
  private readonly sides: readonly (readonly number[])[];
  private readonly observationNames: readonly string[];
  private readonly intervals?: IntervalLines;
  private readonly hasDurations: boolean;

  constructor(
    private readonly layout: RecordLayout,
    { columns, point }: RecordOptions,
    private readonly file: CsvChunks,
  ) {
    const own = new Set(headersOf(layout));
    const keys = [`${point}`, MISSING];
    this.cells = [...keys, ...columns.map(() => MISSING)];
    this.positions = new Map(columns.flatMap((header, at) => (own.has(header) ? [[header, keys.length + at]] : [])));
    const standard = Object.entries(BLANK).map(([name, cell]) => {
      const header = name === 'DV_LEVEL' ? DV_LEVEL : layout.displaced.includes(name) ? `${name}_` : name;
      const isStandard = [...layout.standard, ...layout.added].includes(header);
      return { name, cell, position: isStandard ? this.positionOf(header) : NOWHERE };
    });
    const named = [...standard.map(({ name, position }) => [name, position]), ['TIME', this.positionOf('TIME')]];
    this.at = Object.fromEntries(named);
    this.blanks = standard.filter(({ position }) => position !== NOWHERE);
    this.sides = layout.sided.map(({ header }) => SIDE_SUFFIXES.map((suffix) => this.positionOf(header + suffix)));
    this.observationNames = layout.observations.map(({ name }) => csvCell(name));
    this.hasDurations = layout.standard.includes('DUR');
    const positionsOf = (headers: readonly string[]): number[] =>
      headers.flatMap((header) => this.positions.get(header) ?? []);
    const fields = [...layout.items, ...layout.plain];
    this.intervals =
      layout.intervals &&
      new IntervalLines(
        layout.intervals,
        (names) => positionsOf(fields.flatMap(({ name, header }) => (names.includes(name) ? header : []))),
        positionsOf(['TIME', 'nominalTime']),
      );
    for (const { header, between } of layout.items) {
      this.set(this.positionOf(header), cellOf(between ?? Number.NaN));
    }
    this.clearStandard(this.cells);
  }

  write(trial: Trial, replicate: number): void {
    const { layout, at } = this;
    const sourceAt = (name: string, position: number, rankPosition: number, column: Column): Source => ({
      name,
      position,
      rankPosition,
      ranks: layout.ranks.get(name),
      column,
      labels: [],
    });
    const sourceOf = ({ header, name }: Field, column: Column): Source =>
      sourceAt(name, this.positionOf(header), column.levels ? this.positionOf(header + LEVEL_SUFFIX) : NOWHERE, column);
    const rowColumn = (name: string): Column => trial.rows.get(name) as Column;
    const sources = {
      trial,
      perSubject: layout.perSubject.map((field) => sourceOf(field, subjectColumn(trial, field.name))),
      perRow: layout.perRow.map((field) =>
        Object.assign(sourceOf(field, rowColumn(field.name)), { holds: field.holds }),
      ),
      observed: layout.observations.map(({ name }) => sourceAt(name, at.DV, at.DV_LEVEL, rowColumn(name))),
      groups: subjectColumn(trial, 'group').values,
    };
    this.cells[1] = `${replicate}`;
    for (let subject = 0; subject < trial.subjectCount; subject++) {
      this.writeSubject(sources, subject);
    }
  }

  private writeSubject(sources: Sources, subject: number): void {
    const { layout } = this;
    const { trial } = sources;
    const { doses, time } = trial;
    const first = trial.firstRow[subject];
    const end = trial.firstRow[subject + 1];
    for (const source of sources.perSubject) {
      this.setValue(source, source.column.values[subject]);
    }
    if (trial.leftAt) {
      this.set(this.positionOf(LEFT_AT), cellOf(trial.leftAt[subject]));
    }
    this.intervals?.beginSubject();
    const early = doses && layout.inTurn ? dosesBeforeTrough(trial, doses, subject) : [];
    for (const [turn, dose] of early.entries()) {
      this.setBetweenRows(sources, subject, (doses as Doses).time[dose] - (doses as Doses).steadyState[dose], first);
      this.writeDose(doses as Doses, dose, turn === 0 ? 1 : 2);
    }
    let lastSteady = Number.NaN;
    let entered = false;
    const enter = (at: number, row: number): void => {
      if (!entered && at >= 0) {
        entered = true;
        this.writeEntries(sources, subject, row);
      }
    };
    for (let row = first, dose = doses?.first[subject] ?? 0; row <= end; row++) {
      for (; doses && dose < doses.first[subject + 1] && doses.rowsBefore[dose] <= row - first; dose++) {
        enter(doses.time[dose], row);
        this.setBetweenRows(sources, subject, doses.time[dose], row);
        const isSteady = layout.inTurn && doses.steadyState[dose] > 0;
        // Simulated doses at one time reach their steady state together, so the later lines must add to the first.
        const adds = isSteady && sameTime(lastSteady, doses.time[dose]);
        this.writeDose(doses, dose, early.includes(dose) ? 0 : adds ? 2 : undefined);
        lastSteady = isSteady ? doses.time[dose] : lastSteady;
      }
      if (row === end) {
        break;
      }
      enter(time[row], row);
      this.writeRow(sources, row);
    }
  }

  private writeRow({ trial, perRow, observed }: Sources, row: number): void {
    const { at } = this;
    this.set(at.TIME, `${trial.time[row]}`);
    for (const source of perRow) {
      this.setValue(source, source.column.values[row]);
    }
    this.setSides(trial, row);
    let isWritten = false;
    for (let index = 0; index < observed.length; index++) {
      const { values, censored, limit } = observed[index].column;
      if (Number.isNaN(values[row])) {
        continue;
      }
      this.setValue(observed[index], values[row]);
      if (censored) {
        this.set(at.CENS, `${censored[row]}`);
      }
      if (limit) {
        this.set(at.LIMIT, cellOf(limit[row]));
      }
      this.writeObservation(index, this.layout.observations[index].items);
      isWritten = true;
    }
    if (!isWritten) {
      this.writeLine(false);
    }
  }

  /** Monolix takes an event's first line as the start of its follow-up. */
  private writeEntries(sources: Sources, subject: number, row: number): void {
    const { firstRow, time } = sources.trial;
    for (const [index, { isEvent }] of this.layout.observations.entries()) {
      if (!isEvent) {
        continue;
      }
      const seen = sources.observed[index].column.values
        .subarray(firstRow[subject], firstRow[subject + 1])
        .findIndex((value) => !Number.isNaN(value));
      if (seen < 0 || time[firstRow[subject] + seen] <= 0) {
        continue;
      }
      this.setBetweenRows(sources, subject, 0, row);
      this.set(this.at.DV, '0');
      this.writeObservation(index);
    }
  }

  private writeObservation(index: number, items?: Items): void {
    const { at } = this;
    this.set(at.DVID, this.observationNames[index]);
    this.set(at.YTYPE, `${this.layout.observations[index].type}`);
    this.set(at.EVID, '0');
    this.set(at.MDV, '0');
    this.writeLine(false, items);
  }

  /** `steady` replaces the dose's own SS. With 0, the line is a plain dose. */
  private writeDose(doses: Doses, dose: number, steady?: 0 | 1 | 2): void {
    const { at } = this;
    const { amount, adm, duration, steadyState, reset, steadyRate, superposed } = doses;
    const isDose = !Number.isNaN(amount[dose]);
    this.set(at.EVID, !isDose ? '3' : reset[dose] ? '4' : '1');
    if (isDose) {
      const isSteady = steadyState[dose] > 0 || steadyRate?.[dose];
      const timing = DOSE_TIMINGS[doses.timing?.[dose] ?? 0];
      const hasRate = duration[dose] > 0 && !(this.hasDurations && timing === 'duration');
      const rate = MODELLED_RATES[timing] ?? (steadyRate?.[dose] || (hasRate ? amount[dose] / duration[dose] : 0));
      this.set(at.AMT, `${amount[dose]}`);
      this.set(at.RATE, `${rate}`);
      this.set(at.DUR, `${hasRate ? 0 : duration[dose]}`);
      this.set(at.ADM, `${adm[dose]}`);
      this.set(at.SS, superposed?.[dose] ? '2' : isSteady ? '1' : '0');
      this.set(at.II, `${steady === 0 ? 0 : steadyState[dose]}`);
    }
    if (steady !== undefined) {
      this.set(at.SS, `${steady}`);
    }
    this.writeLine(isDose, doseItems(doses, dose, this.layout.inTurn && isDose));
  }

  /** For a line that comes just before a row: what holds at its time, such as the regressors, and nothing measured. */
  private setBetweenRows({ trial, perRow, groups }: Sources, subject: number, at: number, next: number): void {
    const { time, firstRow } = trial;
    const first = firstRow[subject];
    const end = firstRow[subject + 1];
    const row = next < end && (next === first || sameTime(time[next], at)) ? next : next - 1;
    this.set(this.at.TIME, `${at}`);
    this.setSides(trial, undefined);
    for (const source of perRow) {
      const { values, linear } = source.column;
      let value = source.holds && row >= first ? values[row] : Number.NaN;
      // Only visits have windows, so anything between them happens as planned.
      if (source.name === 'nominalTime') {
        value = at;
      }
      if (linear?.[groups[subject]] && row < next && next < end && isBefore(time[row], time[next])) {
        value += ((values[next] - value) * (at - time[row])) / (time[next] - time[row]);
      }
      this.setValue(source, value);
    }
  }

  /** Sets the values before and after a row's doses. A line between the trial's rows has none. */
  private setSides({ rows }: Trial, row: number | undefined): void {
    for (let index = 0; index < this.sides.length; index++) {
      const sides = rows.get(this.layout.sided[index].name)?.sides;
      for (const [side, position] of this.sides[index].entries()) {
        this.set(position, sides && row !== undefined ? cellOf(sides[side].values[row]) : MISSING);
      }
    }
  }

  private setValue({ position, rankPosition, ranks, column: { levels }, labels }: Source, value: number): void {
    if (levels && Number.isFinite(value)) {
      labels[value] ??= csvCell(levels[value]);
      this.set(position, labels[value]);
    } else {
      this.set(position, cellOf(value));
    }
    if (rankPosition !== NOWHERE) {
      this.set(rankPosition, cellOf(ranks?.[value] ?? Number.NaN));
    }
  }

  private positionOf(header: string): number {
    return this.positions.get(header) ?? NOWHERE;
  }

  private set(position: number, cell: WrittenCell): void {
    if (position !== NOWHERE) {
      this.cells[position] = cell;
    }
  }

  private clearStandard(cells: WrittenCell[]): void {
    for (const { position, cell } of this.blanks) {
      cells[position] = cell;
    }
  }

  /** Writes the line, with any that must stand beside it. `items` are its own values of regressors, by the trial's names. */
  private writeLine(isDose: boolean, items?: Items): void {
    const { file, intervals } = this;
    const cells = items ? this.withItems(items) : this.cells;
    if (intervals) {
      for (const line of intervals.around({ cells: [...cells], blank: this.blankLine(), isDose })) {
        file.addLine(line);
      }
    } else {
      file.addLine(cells);
    }
    this.clearStandard(this.cells);
  }

  private blankLine(): WrittenCell[] {
    const blank = [...this.cells];
    this.clearStandard(blank);
    for (const { header, holds } of this.layout.perRow) {
      if (!holds) {
        blank[this.positionOf(header)] = MISSING;
      }
    }
    for (const positions of this.sides) {
      for (const position of positions) {
        blank[position] = MISSING;
      }
    }
    return blank;
  }

  private withItems(items: Items): WrittenCell[] {
    const cells = [...this.cells];
    for (const fields of [this.layout.items, this.layout.perRow]) {
      for (const { header, name } of fields) {
        if (Object.hasOwn(items, name)) {
          cells[this.positionOf(header)] = cellOf(items[name]);
        }
      }
    }
    return cells;
  }
}

/** The values of regressors that a dose carries, and its compartment if that is an item too. */
function doseItems({ regressors, adm }: Doses, dose: number, withCompartment: boolean): Items | undefined {
  if (!regressors?.size && !withCompartment) {
    return undefined;
  }
  const own = Array.from(regressors ?? [], ([name, values]) => [name, values[dose]] as const);
  return {
    ...Object.fromEntries(own.filter(([, value]) => !Number.isNaN(value))),
    ...(withCompartment && { [COMPARTMENT]: adm[dose] }),
  };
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
