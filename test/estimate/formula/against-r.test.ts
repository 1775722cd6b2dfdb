import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prepare, REFERENCE, termOf } from './support.ts';

// From lm, glm, glm.nb, lmerTest, glmmTMB, mmrm, coxph and emmeans: see reference/reference.R.
const FITS = JSON.parse(readFileSync(join(REFERENCE, 'fits.json'), 'utf8'));

test.for(FITS)('$analysis.formula', async ({ analysis, deviance, parameters, terms }) => {
  const { outline, fitter, trial } = await prepare(analysis);
  const fit = fitter.fit(trial, { seed: 1, replicate: 0 });
  expect(fit.minus2LogLikelihood).toBeCloseTo(deviance, 4);
  expect(fit.parameterCount).toBe(parameters);
  const names = fit.terms.filter(({ mark }) => mark !== 'aliased').map(({ name }) => name);
  const isCoefficient = (name) => !/^(sd|cor)_/.test(name);
  expect(names.filter(isCoefficient)).toEqual(Object.keys(terms).filter(isCoefficient));
  expect(names.toSorted()).toEqual(Object.keys(terms).sort());
  expect(outline.terms).toEqual(expect.arrayContaining(names));
  for (const [name, [estimate, standardError, df]] of Object.entries(terms)) {
    const term = termOf(fit, name);
    expect(Math.abs(term.estimate - estimate) / (standardError ?? Math.max(1, estimate)), name).toBeLessThan(2e-4);
    if (standardError) {
      expect(term.standardError / standardError, name).toBeCloseTo(1, 4);
    }
    if (standardError) {
      expect(1 / term.df / (df ? 1 / df : 1), name).toBeCloseTo(df ? 1 : 0, 2);
    }
  }
});
