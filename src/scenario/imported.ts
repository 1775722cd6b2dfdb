import type { Files } from '../formats/files.ts';

/** Another program's text as a scenario's, where a single dollar sign starts a variable. */
export const withoutVariables = (text: string): string => text.replaceAll('$', '$$$$');

/** A file's path as a scenario in that folder writes it. */
export const pathFrom = (folder: string, file: string, { fileSystem }: Files): string =>
  withoutVariables(fileSystem.relative(folder, file).replaceAll('\\', '/'));
