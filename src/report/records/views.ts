import type { RecordTables, ResultRow } from '../../result/result.ts';
import type { Threshold } from '../thresholds.ts';

/** The records of the design points that are drawn, or of the one real trial. */
export interface RecordViews {
  readonly views: readonly {
    readonly label: string;
    readonly tables: RecordTables;
    readonly thresholds?: readonly Threshold[];
  }[];
  readonly groups: readonly string[];
  readonly timeUnit: string | null;
  /** A sentence that says which design points are drawn, if not all are. */
  readonly note: string | false;
  /** Whether the `groups` are a swept variable's values, which belong in one panel however many they are. */
  readonly isOverlay?: boolean;
  readonly hasDropout?: boolean;
  /** Single subjects' observations, to draw behind the summaries. */
  readonly profiles?: readonly { output: string; id: string; group: string; time: number; value: number }[];
}

export type Labelled<Name extends keyof RecordTables> = ResultRow<RecordTables, Name> & { readonly view: string };

export function rowsOf<Name extends Exclude<keyof RecordTables, 'intervals'>>(
  { views }: RecordViews,
  name: Name,
): Labelled<Name>[] {
  return views.flatMap(({ label, tables }) => tables[name].map((row) => ({ view: label, ...row }) as Labelled<Name>));
}
