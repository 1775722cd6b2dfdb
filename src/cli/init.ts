import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { parse } from 'yaml';
import { InputError } from '../errors/input-error.ts';
import { suggest } from '../errors/suggest.ts';
import { isProjectFile } from '../formats/monolix/project.ts';
import { isStreamFile } from '../formats/nonmem/run.ts';
import { LIBRARY_PREFIX, libraryIndex, librarySource, libraryText } from '../languages/library/library.ts';
import { DISK } from '../node/disk.ts';
import { BUNDLED_FOLDER, bundledFile, bundledNames } from './bundled.ts';
import { columns, print } from './messages.ts';
import { findFile, isRFile, openScenario } from './open-scenario.ts';

interface Copy {
  readonly path: string;
  readonly contents: Buffer;
}

function listBundled(): void {
  const titleOf = (name: string): string => parse(readFileSync(join(BUNDLED_FOLDER, `${name}.yaml`), 'utf8')).title;
  print(`Scenarios\n${columns(bundledNames().map((name) => [name, titleOf(name)]))}`);
  const models = libraryIndex().map(({ name, description }) => [LIBRARY_PREFIX + name, description] as const);
  print(`\nModels, to name in a scenario's "model" or to copy and edit\n${columns(models)}`);
  print('\n"trialsim init NAME" copies one into the working folder.');
}

/** Writes all the files or, if one would replace a different file, none. */
function copyHere(copies: readonly Copy[]): void {
  const clashes = copies.filter(({ path, contents }) => existsSync(path) && !readFileSync(path).equals(contents));
  if (clashes.length > 0) {
    const paths = clashes.map(({ path }) => path).join(', ');
    throw new InputError(`nothing was copied, so as not to overwrite ${paths}; move that away, or use another folder`);
  }
  for (const { path, contents } of copies) {
    const fresh = !existsSync(path);
    mkdirSync(dirname(path), { recursive: true });
    if (fresh) {
      writeFileSync(path, contents, { flag: 'wx' });
    }
    print(`${fresh ? 'Wrote' : 'Already here:'} ${path}`);
  }
}

async function copyScenario(file: string): Promise<void> {
  const scenario = await openScenario(file, { command: 'check' });
  const named = scenario.inputs.files.map(({ name }) => name).filter((name) => existsSync(join(BUNDLED_FOLDER, name)));
  const paths = new Set([basename(file), ...named]);
  copyHere([...paths].map((path) => ({ path, contents: readFileSync(join(BUNDLED_FOLDER, path)) })));
  const command = scenario.plan(scenario.points[0]).source.kind === 'data' ? 'fit' : 'run';
  print(`Next: trialsim ${command} ${basename(file)}`);
}

function copyModel(name: string): void {
  const { text } = librarySource(name);
  copyHere([{ path: `${basename(name.replace(LIBRARY_PREFIX, ''), '.txt')}.txt`, contents: Buffer.from(text) }]);
}

/** The scenario is checked as `fit` would check it, so that none is written that cannot be read. */
async function writeProjectScenario(project: string): Promise<void> {
  const { run, evaluated } = await openScenario(project, { command: 'fit' });
  const { projectScenarioText } = await import('../scenario/load.ts');
  const path = `${basename(project, extname(project))}.yaml`;
  copyHere([{ path, contents: Buffer.from(projectScenarioText(DISK, project)) }]);
  print([...(run?.differences ?? []), `Next: trialsim fit ${path}${evaluated ? ' --evaluate' : ''}`].join('\n'));
}

export async function initCommand(name: string | undefined): Promise<void> {
  if (name === undefined) {
    return listBundled();
  }
  if (isProjectFile(name) || isRFile(name) || isStreamFile(name, { fileSystem: DISK })) {
    return writeProjectScenario(findFile(name));
  }
  const file = bundledFile(name);
  if (file) {
    return copyScenario(file);
  }
  if (name.startsWith(LIBRARY_PREFIX) || libraryText(name) !== undefined) {
    return copyModel(name);
  }
  throw new InputError(`nothing bundled is named '${name}'${suggest(basename(name, '.yaml'), bundledNames())}`);
}
