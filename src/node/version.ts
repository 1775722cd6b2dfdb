import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from './package-root.ts';

/** A hash of the source, which the build fills in. Source that is run as it stands has none. */
declare const ENGINE_BUILD: string | undefined;

export const VERSION: string = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')).version;

export const BUILD: string = typeof ENGINE_BUILD === 'string' ? ENGINE_BUILD : VERSION;
