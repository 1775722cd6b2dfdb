import type { Model, Observation, PopulationParameter, Route } from './ir/model.ts';

const ROLES: Readonly<Record<PopulationParameter['role'], string>> = {
  typical: 'typical value',
  coefficient: 'covariate effect',
  sd: 'SD of a random effect',
  variance: 'variance of a random effect',
  correlation: 'correlation',
  error: 'residual error',
  probability: 'probability',
  direct: 'parameter, unless given as a covariate or a regressor',
};

export interface Listing {
  readonly heading: string;
  readonly rows: readonly { readonly name: string; readonly note: string }[];
}

function describeObservation(observation: Observation): string {
  if (observation.type !== 'categorical') return `${observation.type} observation`;
  return `${observation.markov ? 'Markov chain' : 'categorical observation'}: ${observation.categories.join(', ')}`;
}

function describeRoute(route: Route, { states }: Model): string {
  if (route.action === 'dose') return `doses go into ${states[route.state].name}`;
  return `${route.action === 'empty' ? 'empties' : 'resets'} ${route.states.map((state) => states[state].name).join(', ')}`;
}

/** What a model needs and what it gives, for `trialsim check`. Empty lists are left out. */
export function describeModel(model: Model): Listing[] {
  const observations = new Map(model.observations.map((observation) => [observation.name, observation]));
  const outputs = new Set([...model.outputs, ...observations.keys()]);
  const given = new Set([...model.parameters, ...model.covariates, ...model.regressors].map(({ name }) => name));
  const others = [...model.subjectVariables, ...model.variables].filter(
    ({ name }) => !outputs.has(name) && !given.has(name),
  );
  const listings: Listing[] = [
    { heading: 'Population parameters', rows: model.parameters.map(({ name, role }) => ({ name, note: ROLES[role] })) },
    {
      heading: 'Covariates',
      rows: model.covariates.map(({ name, categories, probabilities }) => ({
        name,
        note: `${probabilities ? 'latent class: ' : ''}${categories?.join(', ') ?? 'continuous'}`,
      })),
    },
    { heading: 'Regressors', rows: model.regressors.map(({ name }) => ({ name, note: '' })) },
    {
      heading: 'Random effects',
      rows: model.effects.map(({ name, level }) => ({ name, note: level === 'id' ? 'level id' : 'level id*occ' })),
    },
    {
      heading: 'Doses',
      rows: model.routes.map((route) => ({ name: `adm ${route.adm}`, note: describeRoute(route, model) })),
    },
    {
      heading: 'Outputs',
      rows: Array.from(outputs, (name) => {
        const observation = observations.get(name);
        return { name, note: observation ? describeObservation(observation) : 'variable, without residual error' };
      }),
    },
    {
      heading: 'Other variables',
      rows: others.filter(({ name }) => !name.startsWith('ddt_')).map(({ name }) => ({ name, note: '' })),
    },
  ];
  return listings.filter(({ rows }) => rows.length > 0);
}
