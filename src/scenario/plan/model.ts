import { formatPlace, InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { siteAt } from '../../errors/site-at.ts';
import type { Source } from '../../errors/source.ts';
import type { Files } from '../../formats/files.ts';
import { projectPart } from '../../formats/monolix/parts.ts';
import { projectPaths } from '../../formats/monolix/project.ts';
import { resultBeside } from '../../formats/nonmem/run.ts';
import type { CompileOptions, Include } from '../../languages/language.ts';
import { compileModel, languageOf } from '../../languages/languages.ts';
import { LIBRARY_PREFIX, librarySource } from '../../languages/library/library.ts';
import type { Model } from '../../model/ir/model.ts';

type Purpose = NonNullable<CompileOptions['purpose']>;

/** No file's name holds a line break or the marks of a language. */
const isModelText = (written: string): boolean => written.includes('\n') || languageOf(written) !== undefined;

/** The model that a `model` key gives: a file, a Monolix project, `lib:NAME`, or the text itself. */
export function planModel(site: Site, files: Files, purpose: Purpose = 'fit'): Model {
  const source = site.source();
  const written = source.text.trim();
  if (isModelText(written)) {
    const key = `model for ${purpose} at ${formatPlace(site.place)}: ${written}`;
    return files.recent(key, () => compileWithFiles(source, files, purpose));
  }
  if (written === '') {
    site.fail(`'model' needs a file, ${LIBRARY_PREFIX}NAME, or the text of a model`);
  }
  if (!written.startsWith(LIBRARY_PREFIX)) {
    return modelInFile(files.resolve(written), site, files, purpose);
  }
  return files.once(`model ${written}`, () => compileModel(librarySource(written, site.place)));
}

/** A stream holds the values from which its run started, and a user who has that run may mean those at which it ended. */
export function remarkOnUnusedResults(site: Site, files: Files): void {
  const written = site.source().text.trim();
  const results = isModelText(written) ? undefined : resultBeside(files.resolve(written), files);
  if (results) {
    files.remark(
      `${written} is simulated at its own starting values; 'parameters: {from: ${written}}' takes the estimates in ${files.shown(results)}.`,
    );
  }
}

/** Whether two `model` keys name one file, or hold one text. */
export function isSameModel(first: Site, second: Site, files: Files): boolean {
  const [one, other] = [first, second].map((site) => {
    const written = site.source().text.trim();
    return isModelText(written) ? written : files.resolve(written);
  });
  return one === other;
}

/** The model in a file of its own, or in a Monolix project. */
export function modelInFile(path: string, site: Site, files: Files, purpose: Purpose = 'fit'): Model {
  return files.once(`model for ${purpose} in ${path}`, () => {
    const source = files.text(path, site);
    const inProject = projectPart(source, 'MODEL');
    if (!inProject) {
      return compileWithFiles(source, files, purpose, path);
    }
    const stated = compileWithFiles(inProject, files, purpose, path);
    const model: Model = { ...stated, conventions: { ...stated.conventions, start: 'firstRecord' } };
    projectPaths(files).set(model, path);
    return model;
  });
}

/** The model in a file, as it is fitted or, if it can only be simulated, as it is simulated. */
export function modelForEither(path: string, site: Site, files: Files): Model {
  try {
    return modelInFile(path, site, files);
  } catch (error) {
    if (!(error instanceof InputError)) {
      throw error;
    }
    return modelInFile(path, site, files, 'simulation');
  }
}

function compileWithFiles(source: Source, files: Files, purpose: Purpose, beside?: string): Model {
  const include: Include = (written, place) => {
    if (written.startsWith(LIBRARY_PREFIX)) {
      return librarySource(written, place);
    }
    return files.text(files.resolve(written, beside), siteAt(place));
  };
  return compileModel(source, { include, purpose });
}
