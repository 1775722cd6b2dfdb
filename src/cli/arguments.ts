import { InvalidArgumentError } from 'commander';
import type { Shard } from '../run/series.ts';

export type Pins = Readonly<Record<string, string>>;

/** The options that `run` and `fit` share. */
export interface StudyArguments {
  readonly json?: boolean;
  readonly out?: string;
  readonly force?: boolean;
  readonly seed?: number;
  readonly replicates?: number;
  readonly threads?: number;
  readonly set?: Pins;
  readonly records?: boolean;
}

export function parseNumber(text: string): number {
  if (text.trim() === '' || Number.isNaN(Number(text))) {
    throw new InvalidArgumentError('It must be a whole number.');
  }
  return Number(text);
}

export function parsePin(text: string, earlier: Pins = {}): Pins {
  const [, name, value] = /^\s*\$?([^=\s]+)\s*=(.+)$/s.exec(text) ?? [];
  if (!name) {
    throw new InvalidArgumentError('Write it as NAME=VALUE.');
  }
  if (Object.hasOwn(earlier, name)) {
    throw new InvalidArgumentError(`'${name}' is already set.`);
  }
  return { ...earlier, [name]: value };
}

export function parseShard(text: string): Shard {
  const [, index, of] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).map(Number);
  if (!(index >= 1 && index <= of)) {
    throw new InvalidArgumentError('Write it as I/N, with I from 1 to N.');
  }
  return { index, of };
}
