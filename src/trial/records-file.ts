/** What the writer of `records.csv` and the reader of data files must agree on. */

/** The columns that say which simulated trial a line belongs to. A file with both is taken for one of records. */
export const TRIAL_MARKS = ['point', 'replicate'] as const;

/** `REGION.level` holds the place of each row's `REGION` among the levels, from 1. */
export const LEVEL_SUFFIX = '.level';

/** `Cc.beforeDose` and `Cc.afterDose` hold `Column.sides`. */
export const SIDE_SUFFIXES = ['.beforeDose', '.afterDose'] as const;

/** The column that holds `Trial.leftAt`, missing for a subject who stayed. */
export const LEFT_AT = 'leftAt';

/** The item that holds a dose's `adm`, and an observation's compartment. */
export const COMPARTMENT = 'CMT';

/** The item by which a model chooses its prediction. It follows from `COMPARTMENT`, and is no column of a file. */
export const OBSERVED_COMPARTMENT = 'observed compartment';

export const isRecordsFile = (names: readonly string[]): boolean => TRIAL_MARKS.every((name) => names.includes(name));
