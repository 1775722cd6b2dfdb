import { formatPlace } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { siteAt } from '../../errors/site-at.ts';
import type { Source } from '../../errors/source.ts';
import type { Files } from '../../formats/files.ts';
import { projectPart } from '../../formats/monolix/parts.ts';
import { projectPaths } from '../../formats/monolix/project.ts';
import type { Include } from '../../languages/language.ts';
import { compileModel, languageOf } from '../../languages/languages.ts';
import { LIBRARY_PREFIX, librarySource } from '../../languages/library/library.ts';
import type { Model } from '../../model/ir/model.ts';

/** The model that a `model` key gives: a file, a Monolix project, `lib:NAME`, or the text itself. */
export function planModel(site: Site, files: Files): Model {
  const source = site.source();
  const written = source.text.trim();
  // No file's name holds a line break or the marks of a language.
  if (written.includes('\n') || languageOf(written)) {
    return files.once(`model at ${formatPlace(site.place)}: ${written}`, () => compileWithFiles(source, files));
  }
  if (written === '') {
    site.fail(`'model' needs a file, ${LIBRARY_PREFIX}NAME, or the text of a model`);
  }
  if (!written.startsWith(LIBRARY_PREFIX)) {
    return modelInFile(files.resolve(written), site, files);
  }
  return files.once(`model ${written}`, () => compileModel(librarySource(written, site.place)));
}

/** The model in a file of its own, or in a Monolix project. */
export function modelInFile(path: string, site: Site, files: Files): Model {
  return files.once(`model in ${path}`, () => {
    const source = files.text(path, site);
    const inProject = projectPart(source, 'MODEL');
    if (!inProject) {
      return compileWithFiles(source, files, path);
    }
    const stated = compileWithFiles(inProject, files, path);
    const model: Model = { ...stated, conventions: { ...stated.conventions, start: 'firstRecord' } };
    projectPaths(files).set(model, path);
    return model;
  });
}

function compileWithFiles(source: Source, files: Files, beside?: string): Model {
  const include: Include = (written, place) => {
    if (written.startsWith(LIBRARY_PREFIX)) {
      return librarySource(written, place);
    }
    return files.text(files.resolve(written, beside), siteAt(place));
  };
  return compileModel(source, { include });
}
