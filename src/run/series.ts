import type { StoredTally, Tally } from '../result/fold.ts';
import type { TallyLayout } from '../result/layout.ts';
import type { SearchOutcome } from '../result/point.ts';
import type { Variables } from '../scenario/scenario.ts';
import type { JournalEntry } from './journal.ts';
import type { Study } from './study.ts';

/** The replicates at one set of values: a design point, a value that a search tries, or a null check. */
export interface Series {
  /** The design point that it belongs to, from 1; 0 for a null check, which several may share. */
  readonly point: number;
  readonly variables: Variables;
}

/** What the replicates of a series share, worked out once. */
export interface SeriesHead {
  readonly blockSize: number;
  readonly layout: TallyLayout;
  readonly prepared: { readonly intercepts: readonly (number | null)[] } | undefined;
}

/** The replicates from `first` on. Blocks start at multiples of the block size, and only the last may be short. */
export interface ReplicateBlock {
  readonly first: number;
  readonly count: number;
}

/** Whole lines of CSV, in chunks that the host has compressed. */
export type PackedLines = readonly Uint8Array[];

/** The lines of each of the files that list single replicates' values. Journals of earlier versions have plain text. */
export type ReplicateLines = readonly (PackedLines | string)[];

export interface BlockSummary {
  readonly tally: StoredTally;
  readonly lines: ReplicateLines;
}

/** The summary of a series that is one block, from which no longer run can go on. It is a fraction of the size. */
export interface SettledSummary {
  readonly tally: Tally;
  readonly lines: ReplicateLines;
}

export interface BlockRecords {
  readonly columns: readonly string[];
  readonly lines?: PackedLines;
  /** Journals of earlier versions have the lines here instead, deflated. */
  readonly chunks?: readonly Uint8Array[];
}

export interface Shard {
  /** The shard's number, counted from 1. */
  readonly index: number;
  readonly of: number;
}

export function* blocksOf(blockSize: number, replicates: number): Generator<ReplicateBlock> {
  for (let first = 0; first < replicates; first += blockSize) {
    yield { first, count: Math.min(blockSize, replicates - first) };
  }
}

export const keyOf = ({ point, variables }: Series): string => `${point} ${JSON.stringify(variables)}`;

export const headEntry = (series: Series): JournalEntry<SeriesHead> => ({ name: `series ${keyOf(series)}`, count: 0 });

export const summaryEntry = (series: Series, { first, count }: ReplicateBlock): JournalEntry<BlockSummary> => ({
  name: `block ${first} ${keyOf(series)}`,
  count,
});

export const settledEntry = (series: Series, replicates: number): JournalEntry<SettledSummary> => ({
  name: `settled ${keyOf(series)}`,
  count: replicates,
});

export const recordsEntry = (series: Series, { first, count }: ReplicateBlock): JournalEntry<BlockRecords> => ({
  name: `records ${first} ${keyOf(series)}`,
  count,
});

/** A finished search, with the values at which the point's tables are made. */
export const searchEntry = (
  { scenario }: Study,
  point: number,
): JournalEntry<{ readonly outcome: SearchOutcome; readonly variables: Variables }> => ({
  name: `search ${point}`,
  count: scenario.replicates,
});

/** Says that a shard has done all of its share. */
export const finishedEntry = ({ scenario, records }: Study, { index, of }: Shard): JournalEntry<true> => ({
  name: `finished ${index}/${of}${records ? ' with records' : ''}`,
  count: scenario.replicates,
});

/** Gives the series of a null check at any values. Where that is a design point itself, it is not run twice. */
export function nullSeriesOf({ scenario }: Pick<Study, 'scenario'>): ((variables: Variables) => Series) | undefined {
  const { nullCheck, search, points } = scenario;
  if (!nullCheck) {
    return undefined;
  }
  const designPoints = new Map(search ? [] : points.map((variables, index) => [JSON.stringify(variables), index + 1]));
  return (values) => {
    const variables = { ...values, ...nullCheck };
    return { point: designPoints.get(JSON.stringify(variables)) ?? 0, variables };
  };
}

/** Every series of a study without a search, each once. */
export function allSeries(study: Pick<Study, 'scenario'>): Series[] {
  const { points } = study.scenario;
  const nullOf = nullSeriesOf(study);
  const series = points.map((variables, index) => ({ point: index + 1, variables }));
  if (!nullOf) {
    return series;
  }
  const nulls = points.map(nullOf).filter(({ point }) => point === 0);
  return [...series, ...new Map(nulls.map((each) => [keyOf(each), each])).values()];
}
