/**
 * A simulated regressor holds until its next value, and an item belongs to one record. A file says neither: its reader
 * takes each interval's values from the line at one end. So lines are added where that line's values would be wrong.
 */
import type { Conventions } from '../model/ir/conventions.ts';
import { leavesOf } from '../model/ir/dependence.ts';
import type { NodeId } from '../model/ir/graph.ts';
import type { Model } from '../model/ir/model.ts';
import type { WrittenCell } from '../result/csv-chunks.ts';

/** What a model reads between the lines, by name. */
export interface IntervalReads {
  readonly from: Conventions['regressorsFrom'];
  readonly regressors: readonly string[];
  /** The regressors that the equations read. */
  readonly inEquations: readonly string[];
  /** The others that a dose reads when it enters, after its lag. */
  readonly atEntry: readonly string[];
  /** Whether the equations read what a dose's line holds, as code that notes the time of the last dose makes them do. */
  readonly readsDoseLines: boolean;
}

export function intervalReads({ graph, regressors, states, routes, conventions }: Model): IntervalReads {
  const readBy = (nodes: readonly NodeId[]): string[] =>
    leavesOf(graph, nodes).flatMap(({ kind, index }) => (kind === 'regressor' ? regressors[index].name : []));
  const inEquations = readBy(states.map(({ derivative }) => derivative));
  const late = routes.flatMap((route) => {
    if (route.action !== 'dose' || conventions.doseReadAt === 'record') {
      return [];
    }
    const lag = graph[route.lag];
    const isLagged = lag.op !== 'constant' || lag.value !== 0;
    return isLagged ? [route.fraction, route.modelRate ?? [], route.modelDuration ?? []].flat() : [];
  });
  return {
    from: conventions.regressorsFrom,
    regressors: regressors.map(({ name }) => name),
    inEquations,
    atEntry: readBy(late).filter((name) => !inEquations.includes(name)),
    readsDoseLines: regressors.some(({ name, item }) => item?.field && inEquations.includes(name)),
  };
}

type Cells = readonly WrittenCell[];

/** One line of the file. */
export interface Line {
  readonly cells: Cells;
  /** The same with no dose, no observation and no item of its own. */
  readonly blank: Cells;
  readonly isDose: boolean;
}

/** Gives one subject's lines, with those that must be added to them. */
export class IntervalLines {
  private readonly atEnd: boolean;
  private readonly readsDoseLines: boolean;
  /** Positions among the cells. */
  private readonly regressors: readonly number[];
  private readonly read: readonly number[];
  private readonly atEntry: readonly number[];
  private previous?: { readonly blank: Cells; readonly holding: Cells };
  private lastDose?: Line;

  constructor(
    { from, regressors, inEquations, atEntry, readsDoseLines }: IntervalReads,
    positionsOf: (names: readonly string[]) => number[],
    /** The position of the time, and then those of any other times. */
    private readonly times: readonly number[],
  ) {
    this.atEnd = from === 'intervalEnd';
    this.readsDoseLines = readsDoseLines;
    this.regressors = positionsOf(regressors);
    this.atEntry = positionsOf(atEntry);
    this.read = [...positionsOf(inEquations), ...this.atEntry];
  }

  beginSubject(): void {
    this.previous = undefined;
    this.lastDose = undefined;
  }

  around(line: Line): Cells[] {
    const { cells, blank } = line;
    const { previous, times } = this;
    const differ = (positions: readonly number[], one: Cells, other: Cells): boolean =>
      positions.some((position) => one[position] !== other[position]);
    const dose = line.isDose ? line : this.lastDose;
    const holding = blank.map((cell, at) =>
      dose && this.atEntry.includes(at) && dose.cells[at] !== dose.blank[at] ? dose.cells[at] : cell,
    );
    this.lastDose = dose;
    this.previous = { blank, holding };
    if (!this.atEnd) {
      return differ(this.read, cells, holding) ? [cells, holding] : [cells];
    }
    if (!previous || previous.blank[times[0]] === cells[times[0]]) {
      return [cells];
    }
    const misleads = (line.isDose && this.readsDoseLines) || differ(this.read, cells, previous.holding);
    if (!misleads && !differ(this.regressors, blank, previous.blank)) {
      return [cells];
    }
    return [previous.holding.map((cell, at) => (times.includes(at) ? cells[at] : cell)), cells];
  }
}
