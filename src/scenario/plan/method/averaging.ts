import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { DataBinding } from '../../../estimate/nonlinear/plan.ts';
import { GraphBuilder } from '../../../model/ir/builder.ts';
import type { Model } from '../../../model/ir/model.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { Trial } from '../../../trial/trial.ts';
import { columnNamed } from './binding.ts';

export const MIX = 'thetaMix';

/** An even mixture misleads once an arm has this share of the subjects. */
const UNEQUAL_SHARE = 0.6;

/** The index of the treatment covariate, which must be 0 or 1 and split the subjects evenly. */
export function treatmentCovariate(
  name: string,
  site: Site,
  model: Model,
  shape: TrialShape,
  trial: Trial | undefined,
): number {
  const names = model.covariates.map((covariate) => covariate.name);
  const column = columnNamed(shape, name);
  if (model.regressors.some((regressor) => regressor.name === name)) {
    site.fail(`'${name}' is a regressor, and averaging needs a covariate that is constant for each subject`);
  }
  if (!names.includes(name)) {
    site.fail(
      column
        ? `'${name}' changes nothing in the model, which does not read it`
        : `the model has no covariate '${name}'${suggest(name, names)}`,
    );
  }
  if (!column) {
    site.fail(`the trial has no column '${name}' to say which arm each subject is in`);
  }
  if (!column.perSubject) {
    site.fail(`'${name}' changes within subjects, and averaging needs it to be 0 or 1 for each`);
  }
  if (model.parameters.some((parameter) => parameter.name === MIX)) {
    site.fail(`averaging adds the term '${MIX}', which the model has already`);
  }
  const values = column.levels ?? column.distinct ?? ['values from a distribution'];
  const categories = model.covariates[names.indexOf(name)].categories ?? [];
  const other = [...values, ...categories].find((value) => Number(value) !== 0 && Number(value) !== 1);
  if (other !== undefined) {
    site.fail(`averaging needs '${name}' to be 0 or 1, but it has ${other}`);
  }
  if (values.length < 2) {
    site.fail(`averaging needs '${name}' to be 0 in one arm and 1 in the other, but it is always ${values[0]}`);
  }
  const known =
    (column.role === 'data' && trial?.subjects.get(name)?.values.filter((value) => !Number.isNaN(value))) || undefined;
  const count = known?.length ?? shape.groups.reduce((sum, { size }) => sum + size, 0);
  const share = known ? known.filter((value) => value === known[0]).length / count : (column.shares?.[0] ?? 0.5);
  const larger = Math.max(share, 1 - share);
  if (larger > UNEQUAL_SHARE - 1e-9 && (2 * larger - 1) * count > 2.5) {
    const arms = `${Math.round(larger * count)} and ${Math.round((1 - larger) * count)}`;
    site.fail(
      `averaging needs a 1:1 allocation, as its base model is an even mixture, but '${name}' makes unequal arms of ${arms} subjects`,
    );
  }
  return names.indexOf(name);
}

/**
 * Makes the treatment a latent class, which is the subject's own arm with probability thetaMix. The model gains that
 * parameter, and a covariate for the arm, each at the end of its list.
 */
export function withMixture(model: Model, treatment: number, site: Site): Model {
  const builder = new GraphBuilder(model.graph);
  const mix = builder.leaf('parameter', model.parameters.length);
  const arm = builder.leaf('covariate', model.covariates.length);
  const probabilities = [builder.zero, builder.one].map((category) =>
    builder.select(builder.apply('equal', arm, category), mix, builder.subtract(builder.one, mix)),
  );
  const { name, place, categories } = model.covariates[treatment];
  return {
    ...model,
    graph: builder.graph,
    parameters: [
      ...model.parameters,
      { name: MIX, place: site.place, role: 'probability', scale: { kind: 'logit', min: 0, max: 1 } },
    ],
    covariates: [
      ...model.covariates.with(treatment, { name, place, categories, probabilities }),
      { name, place, categories },
    ],
  };
}

/** The trial's column then holds the arm, and the model's own covariate is never seen. */
export function hideTreatment(binding: DataBinding, treatment: number): DataBinding {
  return { ...binding, covariates: binding.covariates.with(treatment, undefined) };
}
