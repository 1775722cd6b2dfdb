/** The rules on which modelling languages differ. A model carries those of the language that it was written in. */
export interface Conventions {
  /**
   * Where a subject's states start, in a model with no `startTime`. With `entry` that is time 0 in a simulated trial or
   * a model with events, and otherwise the first row. With `firstRecord` it is the first dose or observation, and an
   * event is followed from the subject's first record of it. With `firstRow` any row counts, and with `zero` it is time 0.
   */
  readonly start: 'entry' | 'firstRecord' | 'firstRow' | 'zero';
  /** Which of the two rows of real data around an interval gives the regressors that hold during it. */
  readonly regressorsFrom: 'intervalStart' | 'intervalEnd';
  /** Whether a dose's fraction, rate and duration are read when it is given, or when it enters after its lag. */
  readonly doseReadAt: 'record' | 'entry';
  /** The order at one time: that of the rows; the same, but after any lagged dose; or every dose before the records. */
  readonly sameTime: 'rows' | 'rowsAfterLagged' | 'dosesFirst';
  /** What an infusion keeps when the fraction scales its amount, if it is given by its rate, and if by its duration. */
  readonly rateKeeps: 'duration' | 'rate';
  readonly durationKeeps: 'duration' | 'rate';
  /** The states that a dose at steady state replaces: those that it reaches, or all. */
  readonly steadyStateReplaces: 'dosed' | 'all';
}

/** The rules under which each row means what it says, when it says it. */
export const PLAIN_CONVENTIONS: Conventions = {
  start: 'entry',
  regressorsFrom: 'intervalStart',
  doseReadAt: 'record',
  sameTime: 'rows',
  rateKeeps: 'duration',
  durationKeeps: 'duration',
  steadyStateReplaces: 'dosed',
};

/** How a language spells the things that messages speak of. The comments give each one's use in a sentence. */
export interface Vocabulary {
  /** The model's `startTime`: "a dose comes before …". */
  readonly startTime: string;
  /** What declares a route, as a noun that takes "a" and a plural "s": "no … of the model receives doses". */
  readonly route: string;
  /** A route's `fraction`, `duration`, `transit.rate` and `transit.meanTime`: "… is -1". */
  readonly fraction: string;
  readonly duration: string;
  readonly transitRate: string;
  readonly transitTime: string;
  /** A route's `modelRate` and `modelDuration`, with `{adm}` for its number or `{name}` for its name: "the model sets no …". */
  readonly modelRate?: string;
  readonly modelDuration?: string;
  /** An event's `maxEvents` and `intervalLength`. */
  readonly maxEvents: string;
  readonly intervalLength: string;
  /** The level of an effect that is drawn for each occasion: "the model has … effects". */
  readonly occasionLevel: string;
  /** Advice on what to add to a model that lacks one of these, as a clause that ends a message. */
  readonly howToAdd: { readonly regressor: string; readonly observation: string; readonly route: string };
}
