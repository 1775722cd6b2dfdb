import { InputError } from '../errors/input-error.ts';

const RANGES = {
  seed: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
  replicates: [1, 1e9],
  threads: [1, 1024],
  shards: [1, 100_000],
  throttle: [1, 100_000],
} as const;

type WholeNumbers = Partial<Record<keyof typeof RANGES, number>>;

/** Refuses what is out of range among the options that the hosts share. */
export function checkWholeNumbers(options: WholeNumbers): void {
  for (const [name, [least, most]] of Object.entries(RANGES)) {
    const value = options[name as keyof WholeNumbers];
    if (value === undefined || (Number.isInteger(value) && value >= least && value <= most)) {
      continue;
    }
    const range = name === 'seed' ? 'of at most 15 digits' : `from ${least} to ${most.toLocaleString('en')}`;
    throw new InputError(`${name} must be a whole number ${range}, not ${value}`);
  }
}
