import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** The installed package's folder, which holds `dist`, `scenarios` and `schemas`. */
export const packageRoot: string = dirname(createRequire(import.meta.url).resolve('trialsim/package.json'));
