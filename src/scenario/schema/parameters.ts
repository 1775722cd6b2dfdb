import { choice, element, list, named, number, text, usedAs } from '../../keys/schema.ts';

const VALUES = usedAs('values', named('Values of population parameters, by name.', number('The value.')));

export const PARAMETERS = element('The population parameters, and how sure they are.', {
  source: choice(
    'population (the default): the values as given, with random effects drawn. typical: with random effects of zero. ' +
      'With -uncertain, the population parameters are drawn anew for each replicate.',
    ['population', 'population-uncertain', 'typical', 'typical-uncertain'],
  ),
  values: VALUES,
  from: text(
    'Estimates to read: the result.json of a fit, a Monolix project or result folder, or a NONMEM control stream, listing or .ext file.',
  ),
  analysis: text('Which analysis of the result to read, if it holds several.'),
  names: named("Each parameter in the file's own terms.", text('A name, or an expression such as sqrt(OMEGA(1,1)).')),
  standardErrors: named(
    "Standard errors, on the parameters' own scale.",
    number('The standard error.', { minimum: 0 }),
  ),
  correlations: {
    ...list(
      'Correlations between the estimates that have standard errors. `none` takes them as independent, those of `from` too.',
      {
        ...list('Two names and their correlation, as in [V_pop, Cl_pop, 0.3].', { type: ['string', 'number'] }),
        minItems: 3,
        maxItems: 3,
      },
    ),
    type: ['array', 'string'],
  },
  covariance: element(
    "The covariance matrix of the estimates, on the parameters' own scale.",
    {
      names: list('The parameter of each row and column.', { type: 'string' }),
      matrix: list('The rows.', list('One row.', { type: 'number' })),
    },
    ['names', 'matrix'],
  ),
  scales: named(
    'The scale on which an uncertain parameter is drawn from a normal distribution.',
    choice('The scale.', ['identity', 'log', 'logit']),
  ),
});

export const OWN_PARAMETERS = element('Parameters that differ here. They have no uncertainty.', { values: VALUES });
