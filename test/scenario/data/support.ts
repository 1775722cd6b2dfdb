import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../src/errors/input-error.ts';
import { scenarioFromObject } from '../../../src/node/load.ts';
import { scratch } from '../../run/harness.ts';

export function load(contents, data = {}, scenario = {}) {
  const folder = scratch();
  const file = data.file ?? 'trial.csv';
  writeFileSync(join(folder, file.replace(/#.*/, '')), contents);
  return scenarioFromObject({ data: { file, ...data }, ...scenario }, folder, { command: 'fit' });
}

export const read = async (...given) => (await load(...given)).plan({}).source.trial;

export const refusal = (...given) =>
  read(...given).then(
    () => 'accepted',
    (error) =>
      error instanceof InputError ? error.message.replace(/^.*trial\.(csv|xlsx):/, '') : Promise.reject(error),
  );

export const spelt = ({ values, levels }) => Array.from(values, (value) => levels?.[value] ?? value);
