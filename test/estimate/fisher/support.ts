import { readFileSync } from 'node:fs';
import { library, saved } from '../../run/harness.ts';

/** From reference.R. */
export const REFERENCE = JSON.parse(readFileSync('test/estimate/fisher/reference.json', 'utf8'));

export const run = (scenario) => library.run(saved(scenario), { threads: 1 });

export const errorsOf = ({ estimates }) =>
  Object.fromEntries(
    estimates.flatMap(({ term, meanStandardError }) => (meanStandardError ? [[term, meanStandardError]] : [])),
  );

/** A mean of `mu + effect * ARM`, with errors of SD 2, whose information has a closed form. */
export const MEANS = {
  model: `[LONGITUDINAL]
input = {mu, effect, ARM, a}
EQUATION:
f = mu + effect * ARM
DEFINITION:
y = {distribution=normal, prediction=f, errorModel=constant(a)}`,
  variables: { n: 20, effect: 1 },
  parameters: { values: { mu: 5, effect: '$effect', a: 2 } },
  size: '$n',
  outputs: { y: { times: 1 } },
  groups: { control: { covariates: { ARM: 0 } }, active: { covariates: { ARM: 1 } } },
  analyses: { design: { method: 'fisher' } },
  comparisons: { primary: { analysis: 'design', term: 'effect' } },
};
