import { basename, extname } from 'pathe';
import { InputError } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import { Fields } from '../../languages/mlxtran/syntax/fields.ts';
import { DIALECT, readStatements } from '../../languages/mlxtran/syntax/statements.ts';
import { TokenStream } from '../../model/expression/tokens.ts';
import type { Model } from '../../model/ir/model.ts';
import type { Files } from '../files.ts';
import { between, projectPart } from './parts.ts';

export const isProjectFile = (path: string): boolean => extname(path).toLowerCase() === '.mlxtran';

/** The path of each model that was read from a project. */
export const projectPaths = (files: Files): Map<Model, string> => files.once('project paths', () => new Map());

/** The `key = value` lines under a tag, or under a section of that tag. */
export function projectFields(project: Source, tag: string, section?: string): Fields {
  const part = projectPart(project, tag);
  const text = part && section ? between(part, new RegExp(`^[ \\t]*\\[${section}\\]`, 'm'), /^[ \t]*\[[A-Z]/m) : part;
  const owner = section ? `[${section}]` : `<${tag}>`;
  if (!text) {
    throw new InputError(`this is no complete Monolix project of 2018 or later: it lacks ${owner}`, project.placeAt(0));
  }
  const tokens = new TokenStream(text, DIALECT);
  const fields = new Fields(readStatements(tokens), owner, text.placeAt(0));
  if (tokens.peek().kind !== 'end') {
    tokens.unexpected(`'key = value' in ${owner}`);
  }
  return fields;
}

/** Where Monolix put the results, relative to the project. */
export function resultFolderOf(project: Source, path: string): string {
  const written = /^[ \t]*exportpath[ \t]*=[ \t]*(?:'([^'\r\n]*)'|"([^"\r\n]*)")/m.exec(project.text);
  return (written?.[1] ?? written?.[2] ?? basename(path, extname(path))).replaceAll('\\', '/');
}
