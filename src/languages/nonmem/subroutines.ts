/** Reads $SUBROUTINES and $MODEL: which compartments PREDPP has, and how it finds their rates. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { suggest } from '../../errors/suggest.ts';
import { ADVANS, type Advan } from './advan.ts';
import { type Option, optionsOf, unquoted, wholeNumber, withNumberApart, wordFor, wordsIn } from './options.ts';
import { type ControlRecord, recordsNamed } from './records.ts';

const MOST_COMPARTMENTS = 999;

export interface Compartment {
  readonly name: string;
  readonly place: Place;
  readonly attributes: readonly (typeof ATTRIBUTES)[number][];
}

export interface Structure {
  /** As in `ADVAN2 TRANS2`, for messages. */
  readonly title: string;
  readonly place: Place;
  readonly advan: Advan;
  readonly trans: number;
  /** Without the output compartment, which follows them. */
  readonly compartments: readonly Compartment[];
  /** These are compartments' numbers, from 1. */
  readonly defaultDose: number;
  readonly defaultObserved: number;
  readonly central?: number;
}

/** Our solvers keep their own tolerances, which are tighter than the usual ones of streams. */
const TOLERANCES = ['TOL', 'ATOL', 'SSTOL', 'SSATOL'];
const STEERING = [...TOLERANCES, 'SUBROUTINES', 'DP', 'SS'];
const USER_ROUTINES = /^(?:PRED|PK|ERROR|MODEL|DES|AES|INFN|MIX|PRIOR|CRIT|C?CONTR|USMETA|SPTWO|OTHER)$/;

const SIZES = ['NCOMPARTMENTS', 'NCOMPS', 'NCM'];
const COUNTS = [...SIZES, 'NPARAMETERS', 'NPARAMS', 'NEQUILIBRIUM', 'I_SS'];
const MODEL_OPTIONS = ['COMPARTMENT', ...COUNTS];
const ATTRIBUTES = ['DEFDOSE', 'DEFOBSERVATION', 'INITIALOFF', 'NOOFF', 'NODOSE', 'EQUILIBRIUM', 'EXCLUDE'] as const;

/** Undefined for a stream that does not use PREDPP. */
export function readStructure(records: readonly ControlRecord[]): Structure | undefined {
  const chosen = readSubroutines(records);
  const option = chosen.get('ADVAN');
  if (!option) {
    return undefined;
  }
  const { place } = option;
  const [number, trans] = [wholeNumber(option), wholeNumber(chosen.get('TRANS') ?? { ...option, value: '1' })];
  const advan = ADVANS[number];
  if (!advan) {
    throw new InputError(`ADVAN${number} is not supported: the choices are ADVAN1 to ADVAN15`, place);
  }
  const choices = advan.kind === 'mammillary' ? advan.trans : [1];
  if (!choices.includes(trans)) {
    const reason = `ADVAN${number} has no TRANS${trans}: it has ${choices.map((one) => `TRANS${one}`).join(', ')}`;
    throw new InputError(reason, chosen.get('TRANS')?.place);
  }
  const isGeneral = advan.kind === 'linear' || advan.kind === 'equations';
  const [model] = recordsNamed(records, 'MODEL');
  if (isGeneral !== (model !== undefined)) {
    throw new InputError(
      `ADVAN${number} ${isGeneral ? 'needs' : 'has its own compartments, and takes no'} $MODEL`,
      (model ?? option).place,
    );
  }
  const compartments = isGeneral ? readModel(recordsNamed(records, 'MODEL')) : libraryCompartments(advan, place);
  const numberOf = (test: (one: Compartment) => boolean): number | undefined =>
    compartments.findIndex(test) + 1 || undefined;
  const takesDoses = ({ attributes }: Compartment): boolean => !attributes.includes('NODOSE');
  const central = numberOf(({ name }) => name === 'CENTRAL');
  return {
    title: `ADVAN${number}${advan.kind === 'mammillary' ? ` TRANS${trans}` : ''}`,
    place,
    advan,
    trans,
    compartments,
    defaultDose:
      numberOf(({ attributes }) => attributes.includes('DEFDOSE')) ??
      numberOf((one) => one.name === 'DEPOT' && takesDoses(one)) ??
      numberOf(takesDoses) ??
      1,
    defaultObserved: numberOf(({ attributes }) => attributes.includes('DEFOBSERVATION')) ?? central ?? 1,
    central,
  };
}

function readSubroutines(records: readonly ControlRecord[]): Map<string, Option> {
  const chosen = new Map<string, Option>();
  const takesValue = (name: string): boolean => ['ADVAN', 'TRANS', ...TOLERANCES].includes(name);
  for (const given of recordsNamed(records, 'SUBROUTINES').flatMap((record) => optionsOf(record, takesValue))) {
    const option = withNumberApart(given);
    const name = wordFor(option.name, ['ADVAN', 'TRANS', ...STEERING]);
    const value = option.value?.toUpperCase().replace(/^(?:ADVAN|TRANS|SS)/, '');
    if (USER_ROUTINES.test(option.name) || (name === 'TRANS' && !/^\d*$/.test(value ?? ''))) {
      throw new InputError(`${option.name} in $SUBROUTINES is not supported: it names a file of Fortran`, option.place);
    }
    if (name === undefined) {
      throw new InputError(`unknown option '${given.name.slice(0, 40)}' of $SUBROUTINES`, option.place);
    }
    if (chosen.has(name)) {
      throw new InputError(`$SUBROUTINES gives ${name} twice`, option.place);
    }
    chosen.set(name, { ...option, value });
  }
  return chosen;
}

function libraryCompartments(advan: Advan, place: Place): Compartment[] {
  const { depot, peripherals } = advan.kind === 'mammillary' ? advan : { depot: false, peripherals: 0 };
  const outer = [[], ['PERIPH'], ['PERIPH1', 'PERIPH2']][peripherals];
  return [...(depot ? ['DEPOT'] : []), 'CENTRAL', ...outer].map((name) => ({ name, place, attributes: ['NOOFF'] }));
}

function readModel(records: readonly ControlRecord[]): Compartment[] {
  const compartments: Compartment[] = [];
  let size: Option | undefined;
  const takesValue = (name: string): boolean => COUNTS.includes(wordFor(name, COUNTS) ?? '');
  for (const given of records.flatMap((record) => optionsOf(withoutIdleSigns(record), takesValue))) {
    const option = withNumberApart(given);
    const name = wordFor(option.name, MODEL_OPTIONS);
    if (name === undefined) {
      const reason = `unknown option '${given.name.slice(0, 40)}' of $MODEL${suggest(given.name, MODEL_OPTIONS)}`;
      throw new InputError(given.name === 'LINK' ? 'LINK is not supported: set Kij in $PK' : reason, option.place);
    }
    if (name === 'COMPARTMENT') {
      compartments.push(compartmentOf(option, compartments.length + 1));
    } else if (SIZES.includes(name)) {
      size = option;
    } else if (wholeNumber(option) > 0 && (name === 'NEQUILIBRIUM' || name === 'I_SS')) {
      throw new InputError(`${name} of $MODEL is not supported`, option.place);
    }
  }
  const { place } = size ?? records[0];
  const count = size ? wholeNumber(size) : compartments.length;
  if (count < 1 || count > MOST_COMPARTMENTS) {
    throw new InputError(`$MODEL needs from 1 to ${MOST_COMPARTMENTS} compartments`, place);
  }
  if (count < compartments.length) {
    throw new InputError(`$MODEL lists ${compartments.length} compartments, but says that it has ${count}`, place);
  }
  return Array.from({ length: count }, (_, at) => compartments[at] ?? { name: `COMP${at + 1}`, place, attributes: [] });
}

/** `COMP=` needs nothing after it. */
function withoutIdleSigns(record: ControlRecord): ControlRecord {
  const text = record.body.text.replace(/=(?=\s*(?:COMP[A-Z]*\s*[=(]|$))/gi, ' ');
  return { ...record, body: { ...record.body, text } };
}

function compartmentOf({ value = '', place }: Option, number: number): Compartment {
  const words = wordsIn(value);
  // The first word is the name unless it is plainly an attribute. DEF alone could be either of two.
  const found = words.map((word, at) => (word.length > (at === 0 ? 4 : 3) ? wordFor(word, ATTRIBUTES) : undefined));
  const unknown = words.find((_, at) => at > 0 && found[at] === undefined);
  if (unknown !== undefined) {
    throw new InputError(
      `unknown attribute '${unknown.slice(0, 40)}' of a compartment${suggest(unknown, ATTRIBUTES)}`,
      place,
    );
  }
  const refused = found.find((attribute) => attribute === 'EQUILIBRIUM' || attribute === 'EXCLUDE');
  if (refused) {
    throw new InputError(`a compartment with ${refused} is not supported`, place);
  }
  const name = words.length > 0 && found[0] === undefined ? unquoted(words[0]) : `COMP${number}`;
  return { name, place, attributes: found.flatMap((attribute) => attribute ?? []) };
}
