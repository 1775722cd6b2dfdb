/** The names to which NONMEM gives a meaning in code. */
import { InputError, type Place } from '../../../errors/input-error.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { CodeRecord } from '../records.ts';
import type { Stream } from './stream.ts';

export const ICALL = { fit: 2, simulation: 4 } as const;

/** These are 0 except while NONMEM makes its tables. */
const ZERO = ['COMACT', 'NPDE_MODE', 'ISFINL'];

/** Why each of these cannot be read. */
const WITHHELD: readonly (readonly [RegExp, string])[] = [
  [/^(?:IREP|NREP|IPROB|NPROB|ITER_REPORT|BAYES_EXTRA)$/, "it counts NONMEM's own passes"],
  [/^(?:NIREC|NINDR|INDR[12]|LIREC|NDREC|NEWL2|(?:FIRST|LAST)(?:REC|OBS|DOS))$/, "it counts the data file's records"],
  [/^(?:DOSTIM|DOSREC)$/, '$PK is not run at additional and lagged doses'],
  [/^MNOW$/, '$PK is not run apart at a model event time; use MPAST'],
  [/^MIXEST$/, 'the likeliest class is known only after the fit'],
];

/** NM-TRAN lets code read these of PREDPP's parameters without setting them, so streams that ran have such lines. */
const BASIC_PARAMETERS = /^(?:CL|V[1-4]?|Q[2-4]?|KA?)$/;

const NO_CONDITIONING = "write the record's likelihood with F_FLAG";

/** Why each of these cannot be set, other than to 0. */
const UNSUPPORTED: readonly (readonly [RegExp, string])[] = [
  [/^(?:YLO|YUP|CTLO|CTUP)$/, NO_CONDITIONING],
  [/^I_SS$/, 'give the initial steady state by A_0'],
  [/^(?:RPTO|RPTON|PRDFL)$/, 'records are not repeated'],
  [/^PRED_IGNORE_DATA(?:_TEST)?$/, 'filter the records in $DATA'],
];

/** The items from which PREDPP takes its events, before any code runs. */
const EVENT_ITEMS = ['TIME', 'EVID', 'AMT', 'RATE', 'SS', 'II', 'ADDL', 'CMT', 'PCMT'];

/** The one record in which each of these may be set. */
const HOMES: Readonly<Record<string, CodeRecord>> = { 'DADT()': 'DES', 'A_0()': 'PK', 'MTIME()': 'PK' };

/** Undefined for a name that is not reserved. */
export function reservedValue(name: string, stream: Stream, record: CodeRecord, place: Place): NodeId | undefined {
  const { model, items, mixture, purpose } = stream;
  const { g } = model;
  if (name === 'ICALL' || ZERO.includes(name)) {
    return name === 'ICALL' ? g.constant(ICALL[purpose]) : g.zero;
  }
  if (name === 'NEWIND') {
    return g.add(g.one, items.later(place));
  }
  // NM-TRAN adds these to data that lack them.
  if (name === 'EVID' || name === 'MDV') {
    return items.read(name, place);
  }
  if (mixture && (name === 'MIXNUM' || (name === 'MIXEST' && purpose === 'simulation'))) {
    return g.add(mixture.index, g.one);
  }
  if (mixture && name === 'MIXP') {
    return g.choose(mixture.index, mixture.probabilities);
  }
  if (name === 'MIXNUM' || name === 'MIXP') {
    throw new InputError(`${name} needs $MIX, and cannot be read there`, place);
  }
  if (BASIC_PARAMETERS.test(name) && record !== 'PRED' && record !== 'MIX') {
    return stream.withheld.add(`nothing sets ${name}`, place);
  }
  checkAssignable(name.startsWith('PRED_IGNORE') ? name : '', undefined, 'PRED', place);
  const reason = WITHHELD.find(([names]) => names.test(name))?.[1];
  return reason === undefined ? undefined : stream.withheld.add(`${name} is not supported: ${reason}`, place);
}

/** `value` is undefined unless it is a constant. */
export function checkAssignable(name: string, value: number | undefined, record: CodeRecord, place: Place): void {
  const reason = value === 0 ? undefined : UNSUPPORTED.find(([names]) => names.test(name))?.[1];
  if (reason !== undefined) {
    throw new InputError(`${name} is not supported: ${reason}`, place);
  }
  if (record !== 'PRED' && record !== 'MIX' && EVENT_ITEMS.includes(name)) {
    throw new InputError(`setting ${name} in the code is not supported: the data or the treatments give it`, place);
  }
  if (name === 'ICALL' || name === 'NEWIND' || name === 'MIXNUM') {
    throw new InputError(`${name} is NONMEM's own, and cannot be set`, place);
  }
  if (name in HOMES && HOMES[name] !== record) {
    throw new InputError(`${name.replace('()', '(n)')} can be set only in $${HOMES[name]}`, place);
  }
}
