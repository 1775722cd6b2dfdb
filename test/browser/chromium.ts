import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find(existsSync);

if (!executablePath) {
  console.warn('The tests in a browser are skipped: there is no chromium on PATH.');
}
