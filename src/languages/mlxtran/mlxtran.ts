import { InputError } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import { suggest } from '../../errors/suggest.ts';
import type { Model, Named } from '../../model/ir/model.ts';
import type { CompileOptions, Include, Language } from '../language.ts';
import { CONVENTIONS, VOCABULARY } from './conventions.ts';
import { Draft } from './lower/draft.ts';
import { readHeader } from './lower/header.ts';
import { lowerLongitudinal } from './lower/longitudinal.ts';
import { createSubjectStage, lowerSubjectSection } from './lower/subject.ts';
import { asList, asName, asPath, Fields } from './syntax/fields.ts';
import { mergeSection, parseSections } from './syntax/sections.ts';
import type { Assignment, Section, Statement } from './syntax/syntax.ts';

export const MLXTRAN: Language = {
  recognises: (text) => /\[(?:COVARIATE|INDIVIDUAL|LONGITUDINAL)\]/.test(text),
  compile,
};

function compile(source: Source, { include }: CompileOptions): Model {
  const pieces = parseSections(source).flatMap((piece) => withIncludedFile(piece, include));
  if (!pieces.some(({ name }) => name === 'LONGITUDINAL')) {
    throw new InputError('the model has no [LONGITUDINAL] section', source.placeAt(0));
  }
  const draft = new Draft();
  const sections = (['COVARIATE', 'INDIVIDUAL', 'LONGITUDINAL'] as const).map((name) => mergeSection(pieces, name));
  const [covariate, individual, longitudinal] = sections;
  const headers = sections.map((section) => readHeader(section, draft));
  const stage = createSubjectStage(covariate, headers[0], individual);
  lowerSubjectSection(covariate, headers[0], stage, draft);
  lowerSubjectSection(individual, headers[1], stage, draft);
  const course = lowerLongitudinal(longitudinal, headers[2], stage, draft);

  const subjectVariables = [...stage.defined.values()].filter(({ name }) => !headers[2].inputs.has(name));
  const outputs = readOutputs(sections, [
    ...course.observations,
    ...course.variables,
    ...subjectVariables,
    ...draft.covariates,
  ]);
  return draft.finish({ conventions: CONVENTIONS, vocabulary: VOCABULARY, subjectVariables, ...course, outputs });
}

function isFile(statement: Statement): statement is Assignment {
  return statement.kind === 'assignment' && statement.name === 'file';
}

/** The included model comes first, so that its regressors keep their order. */
function withIncludedFile(piece: Section, include: Include | undefined): Section[] {
  const included = piece.header.filter(isFile).flatMap(({ value }) => {
    if (!include) {
      throw new InputError("'file' cannot be used here: only a model's main file can name another", value.place);
    }
    return parseSections(include(asPath(value), value.place)).flatMap((inner) => withIncludedFile(inner, undefined));
  });
  return [...included, { ...piece, header: piece.header.filter((statement) => !isFile(statement)) }];
}

/** The names under `output`. Those under `table` are checked too; a scenario can ask for any variable. */
function readOutputs(sections: readonly Section[], available: readonly Named[]): string[] {
  const names = new Set(available.map(({ name }) => name));
  const outputs = new Set<string>();
  for (const statement of sections.flatMap((section) => section.outputs)) {
    const [{ name: key, value }] = new Fields([statement], 'OUTPUT:', statement.place).only(['output', 'table']).all;
    for (const { name, place } of asList(value).map(asName)) {
      if (!names.has(name)) {
        throw new InputError(`the model does not define the output '${name}'${suggest(name, names)}`, place);
      }
      if (key === 'output') {
        outputs.add(name);
      }
    }
  }
  return [...outputs];
}
