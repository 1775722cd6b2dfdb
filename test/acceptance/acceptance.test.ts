import { describe, expect, it } from 'vitest';
import { library } from '../run/harness.ts';
import { CASES, compare } from './cases.mjs';

function outcomeOf({ command, scenario, args }) {
  const pins = args.filter((_, at) => args[at - 1] === '--set').map((pin) => pin.split('='));
  expect(args).toHaveLength(2 * pins.length);
  return library[command](scenario, { threads: 1, set: Object.fromEntries(pins) });
}

describe('cases with independent right answers', () => {
  it.each(CASES.filter(({ refusal }) => !refusal))('$name', async (one) => {
    const result = await outcomeOf(one);
    const compared = one.checks.map((check) => ({ ...check, ...compare(result, check) }));
    expect(compared.length).toBeGreaterThan(0);
    expect(compared.filter(({ used }) => !(used <= 1))).toEqual([]);
  });

  it.each(CASES.filter(({ refusal }) => refusal))('$name', async (one) => {
    const error = await outcomeOf(one).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(library.InputError);
    const message = error.message.replaceAll(one.scenario, '').toLowerCase();
    for (const word of one.refusal) expect(message).toContain(word.toLowerCase());
  });
});
