import { dependsOn } from '../../../model/ir/dependence.ts';
import type { Period, Trait } from '../../../sim/plan.ts';
import { covariatesRead } from './covariates.ts';
import type { Population } from './population.ts';

interface Changes {
  /** The covariates that regimens set. */
  readonly covariates: readonly string[];
  readonly periods: readonly Period[];
  /** Whether id*occ effects are drawn more than once for a subject. */
  readonly effects: boolean;
}

/** Lists what is known of a subject, and which of it changes from one occasion to the next. */
export function planTraits({ model, covariates }: Population, changes: Changes): Trait[] {
  const varying = new Set(changes.covariates);
  for (const covariate of changes.periods.flatMap((period) => period.covariates)) {
    if (covariatesRead(covariate).some((name) => varying.has(name))) {
      varying.add(covariates[covariate.trait].name);
    }
  }
  const overridden = new Set(changes.periods.flatMap(({ parameters }) => parameters.map(({ index }) => index)));
  const varies = dependsOn(model.graph, ({ kind, index }) => {
    if (kind === 'effect') {
      return changes.effects && model.effects[index].level === 'occasion';
    }
    return kind === 'covariate'
      ? varying.has(model.covariates[index].name)
      : kind === 'parameter' && overridden.has(index);
  });
  const named = new Set(covariates.map(({ name }) => name));
  const traitOf = (name: string, levels: readonly string[] | undefined, changing: boolean): Trait => {
    const per = named.has(name) ? 'hidden' : changing ? 'occasion' : 'subject';
    named.add(name);
    return { name, levels, per };
  };
  const latent = model.covariates.filter(({ name, probabilities }) => probabilities && !named.has(name));
  return [
    ...covariates.map(({ name, levels }): Trait => ({ name, levels, per: varying.has(name) ? 'occasion' : 'subject' })),
    ...[...model.inputs, ...model.subjectVariables].map(
      ({ name, categories, node, unnamed }): Trait =>
        unnamed ? { name, per: 'hidden' } : traitOf(name, categories, varies(node)),
    ),
    ...latent.map(({ name, categories }) => traitOf(name, categories, false)),
  ];
}
