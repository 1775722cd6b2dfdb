import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { packageRoot } from '../node/package-root.ts';

export const BUNDLED_FOLDER = join(packageRoot, 'scenarios');

export function bundledNames(): string[] {
  const files = readdirSync(BUNDLED_FOLDER).filter((file) => file.endsWith('.yaml'));
  return files.map((file) => basename(file, '.yaml')).sort();
}

/** The file of a bundled scenario, named with or without its ending. */
export function bundledFile(name: string): string | undefined {
  const file = join(BUNDLED_FOLDER, `${basename(name, '.yaml')}.yaml`);
  return name === basename(name) && existsSync(file) ? file : undefined;
}
