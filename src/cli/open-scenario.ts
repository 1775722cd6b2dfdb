import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError } from '../errors/input-error.ts';
import { nearest } from '../errors/suggest.ts';
import type { LoadOptions, Scenario } from '../scenario/scenario.ts';
import { bundledFile, bundledNames } from './bundled.ts';
import { say } from './messages.ts';

const isFile = (path: string): boolean => existsSync(path) && !statSync(path).isDirectory();

/** The user's own file comes before a bundled scenario of that name, even if its ending was left off. */
export function findFile(written: string): string {
  const own = [written, `${written}.yaml`].find(isFile);
  if (own) {
    return own;
  }
  const bundled = bundledFile(written);
  if (bundled) {
    say(`Using the bundled scenario ${basename(bundled)}; "trialsim init ${written}" copies it here to edit.`);
    return bundled;
  }
  if (existsSync(written)) {
    throw new InputError(`${written} is a folder, not a file`);
  }
  const scenarios = [...readdirSync('.').filter((name) => /\.ya?ml$/.test(name)), ...bundledNames()];
  const meant = nearest(written, scenarios) ?? nearest(basename(written, '.yaml'), scenarios);
  throw new InputError(`there is no file ${written}${meant ? `; did you mean '${meant}'?` : ''}`);
}

export const isRFile = (path: string): boolean => /\.r$/i.test(path) && isFile(path);

export async function openScenario(file: string, options: LoadOptions): Promise<Scenario> {
  if (isRFile(file)) {
    const keys = `model: ${file}, data: {file: study.csv}, analyses: {estimation: {method: focei}}`;
    throw new InputError(
      `${file} is a model, which a scenario must name. This one, as a .yaml file, fits it: {${keys}}`,
    );
  }
  const { loadScenario } = await import('../node/load.ts');
  const scenario = await loadScenario(file, options);
  for (const note of scenario.notes) {
    say(note);
  }
  return scenario;
}
