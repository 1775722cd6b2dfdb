import { InputError, type Place } from '../../errors/input-error.ts';
import { fileSource, type Source } from '../../errors/source.ts';
import { nearest } from '../../errors/suggest.ts';
import type { LibraryEntry } from './entry.ts';
import { HBA1C_MODELS } from './hba1c.ts';
import { pharmacokineticModels, spellingKey } from './pharmacokinetics.ts';
import { RESPONSE_MODELS } from './responses.ts';

export const LIBRARY_PREFIX = 'lib:';

const PK_FAMILIES = [
  { name: 'ROUTE_1cpt_…', description: 'One compartment: VCl, Vk or VVmKm, as in oral1_1cpt_kaVCl.' },
  { name: 'ROUTE_2cpt_…', description: 'Two: ClV1QV2, Vkk12k21, V1QV2VmKm or Vk12k21VmKm, as in bolus_2cpt_ClV1QV2.' },
  {
    name: 'ROUTE_3cpt_…',
    description: 'Three: ClV1Q2V2Q3V3 and so on. ROUTE: bolus, infusion, oral0 (Tk0), oral1 (ka).',
  },
];

function entries(): LibraryEntry[] {
  return [...pharmacokineticModels(), ...RESPONSE_MODELS, ...HBA1C_MODELS];
}

/** What there is, with each family of pharmacokinetic models as one row. */
export function libraryIndex(): { readonly name: string; readonly description: string }[] {
  return [...PK_FAMILIES, ...RESPONSE_MODELS, ...HBA1C_MODELS].map(({ name, description }) => ({ name, description }));
}

function bareName(written: string): string {
  return written.replace(/^lib:/, '').replace(/\.txt$/, '');
}

/** A model's Mlxtran. The prefix and the ending `.txt` are optional. */
export function libraryText(name: string): string | undefined {
  const key = spellingKey(bareName(name));
  const entry = entries().find((candidate) => spellingKey(candidate.name) === key);
  return entry && `DESCRIPTION: ${entry.description}\n\n${entry.body}`;
}

/** The same, or an error that suggests a name. */
export function librarySource(written: string, place?: Place): Source {
  const name = bareName(written);
  const text = libraryText(name);
  if (text !== undefined) {
    return fileSource(LIBRARY_PREFIX + name, text);
  }
  const meant = nearest(name, entries());
  const hint = meant ? `did you mean '${LIBRARY_PREFIX}${meant}'? ` : '';
  throw new InputError(`the library has no model '${name}'; ${hint}'trialsim init' lists what there is`, place);
}
