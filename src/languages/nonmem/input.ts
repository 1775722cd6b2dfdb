import { InputError, type Place } from '../../errors/input-error.ts';
import { optionsOf } from './options.ts';
import { type ControlRecord, recordsNamed } from './records.ts';

/** The labels that mean something to NONMEM or PREDPP. */
const RESERVED = new Set([
  ...['ID', 'L1', 'L2', 'DV', 'MDV', 'TIME', 'DATE', 'DAT1', 'DAT2', 'DAT3', 'EVID', 'AMT', 'RATE', 'SS', 'II'],
  ...['ADDL', 'CMT', 'PCMT', 'CALL', 'CONT', 'RAW_', 'MRG_', 'RPT_', 'REPL_', 'XVID1', 'XVID2', 'XVID3', 'XVID4'],
  'XVID5',
]);

/** Items that change which records there are, or when the code runs. CALL and CONT do so under PREDPP only. */
const UNSUPPORTED = /^(?:RAW_|MRG_|RPT_|REPL_|XVID\d)$/;
const UNSUPPORTED_IN_PREDPP = ['CALL', 'CONT'];

/** One column of the data file. */
export interface InputItem {
  /** In upper case, with the reserved one of two synonyms first. A bare DROP has none. */
  readonly names: readonly string[];
  readonly dropped: boolean;
  readonly place: Place;
}

/** The columns that $INPUT names, by position. */
export function readInput(records: readonly ControlRecord[]): InputItem[] {
  const hasPredpp = recordsNamed(records, 'PRED').length === 0;
  const taken = new Set<string>();
  return recordsNamed(records, 'INPUT')
    .flatMap((record) => optionsOf(record))
    .map(({ name, value, place }) => {
      const labels = [...new Set([name, value?.toUpperCase() ?? name])];
      const names = labels.filter((label) => label !== 'DROP' && label !== 'SKIP');
      const dropped = names.length < labels.length;
      if (names.length === 2 && !names.some((label) => RESERVED.has(label))) {
        throw new InputError(`in ${names.join('=')}, one name must be a reserved one, such as DV or AMT`, place);
      }
      for (const label of dropped ? [] : names) {
        if (!/^[A-Z]\w*$/.test(label)) {
          throw new InputError(`'${label.slice(0, 40)}' is no name for a data item`, place);
        }
        if (taken.has(label)) {
          throw new InputError(`$INPUT names ${label} twice`, place);
        }
        if (UNSUPPORTED.test(label) || (hasPredpp && UNSUPPORTED_IN_PREDPP.includes(label))) {
          throw new InputError(`the data item ${label} is not supported`, place);
        }
        taken.add(label);
      }
      return { names: RESERVED.has(names[0]) ? names : names.reverse(), dropped, place };
    });
}
