/** The address of a value in the journal. Entries of one name differ in how many replicates they cover. */
export interface JournalEntry<Value> {
  readonly name: string;
  readonly count: number;
  /** This is never set: it only carries the type of what is stored. */
  readonly value?: Value;
}

/** All that has been computed for a run. The host decides where it is kept. */
export interface Journal {
  /** Whether the entry is there, and undamaged. */
  has(entry: JournalEntry<unknown>): boolean;
  /** Gives a copy of the value, which the caller may change. */
  read<Value>(entry: JournalEntry<Value>): Value | undefined;
  /** The undamaged entry of that name that covers the most replicates, but no more than `entry` does. */
  readAtMost<Value>(entry: JournalEntry<Value>): Value | undefined;
  write<Value>(entry: JournalEntry<Value>, value: Value): void;
}
