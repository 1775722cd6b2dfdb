interface Steps {
  readonly from: number;
  readonly to: number;
  readonly by: number;
}

/** Times as a scenario has them: a number, a range, or a list of both. */
export type Times = number | Steps | readonly (number | Steps)[];

/** How the report words the parts of a sentence. A variant describes itself with it, and needs to know no labels or units. */
export interface Wording {
  /** A name's label. */
  name(name: string): string;
  /** A number, or an expression in quotation marks. */
  value(value: number | string): string;
  percent(share: number): string;
  /** A point in time, such as "12 weeks" or "time 12". */
  time(time: number): string;
  /** A length of time, such as "12 weeks" or "12 units of time". */
  duration(length: number): string;
  /** Such as "at 0, 4 and 12 weeks", or "every 24 h from 0 to 144 h". */
  times(times: Times): string;
  list(items: readonly string[]): string;
}

/** The parts that apply, parted by commas. */
export function clauses(...parts: readonly (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(', ');
}
