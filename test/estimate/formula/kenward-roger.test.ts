import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fitOf, prepare, REFERENCE, termOf } from './support.ts';

const { kenwardRoger } = JSON.parse(readFileSync(join(REFERENCE, 'missing-data.json'), 'utf8'));

describe('Kenward-Roger', () => {
  it.each(kenwardRoger)('agrees with pbkrtest or mmrm on $formula', async ({ formula, terms }) => {
    const fit = await fitOf({ formula, where: 'centre <= 5', df: 'kenwardRoger' });
    for (const [name, [estimate, standardError, df]] of Object.entries<number[]>(terms)) {
      const term = termOf(fit, name);
      expect(Math.abs(term.estimate - estimate) / standardError).toBeLessThan(1e-3);
      expect(term.standardError / standardError).toBeCloseTo(1, 3);
      expect(term.df / df).toBeCloseTo(1, 2);
    }
  });

  it.each([
    [{ formula: 'y ~ group' }, /for linear mixed models and MMRM/],
    [{ formula: 'better ~ group + (1 | id)', family: 'binomial' }, /for linear mixed models and MMRM/],
    [{ formula: 'y ~ group + (1 | id)', reml: false }, /by REML/],
  ])('is refused for %o', async (analysis, message) => {
    await expect(prepare({ ...analysis, df: 'kenwardRoger' })).rejects.toThrow(message);
  });
});
