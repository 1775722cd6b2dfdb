import type { Source } from '../errors/source.ts';
import type { Model } from '../model/ir/model.ts';
import type { CompileOptions, Language } from './language.ts';
import { MLXTRAN } from './mlxtran/mlxtran.ts';
import { NLMIXR2 } from './nlmixr2/nlmixr2.ts';
import { NONMEM } from './nonmem/nonmem.ts';

/** Every language, in the order in which they are asked whether a text is theirs. */
const LANGUAGES = { nlmixr2: NLMIXR2, nonmem: NONMEM, mlxtran: MLXTRAN } as const satisfies Record<string, Language>;

/** The language whose marks a text bears. A file's name is no guide, since every program's users write `.txt` and `.mod`. */
export function languageOf(text: string): Language | undefined {
  return Object.values<Language>(LANGUAGES).find((language) => language.recognises(text));
}

/** Compiles a model in any language. Text with no marks is read as Mlxtran, whose older models have no sections. */
export function compileModel(source: Source, options: CompileOptions = {}): Model {
  return (languageOf(source.text) ?? LANGUAGES.mlxtran).compile(source, options);
}
