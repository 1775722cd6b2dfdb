import { describe, expect, it } from 'vitest';
import { library } from '../run/harness.ts';
import { CASES, runCase } from './cases.mjs';

describe('cases with independent right answers', () => {
  it.each(CASES.filter(({ refusal }) => !refusal))('$name', async (one) => {
    const compared = await runCase(library, one);
    expect(compared.length).toBeGreaterThan(0);
    expect(compared.filter(({ used }) => !(used <= 1))).toEqual([]);
  });

  it.each(CASES.filter(({ refusal }) => refusal))('$name', async (one) => {
    const error = await runCase(library, one).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(library.InputError);
    const message = error.message.replaceAll(one.scenario, '').toLowerCase();
    for (const word of one.refusal) {
      expect(message).toContain(word.toLowerCase());
    }
  });
});
