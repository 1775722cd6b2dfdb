import type { Site } from '../../../errors/site.ts';
import type { DerivedTerm } from '../../../estimate/derived.ts';
import { type Holding, type Observed, observe, reads } from '../../../estimate/nonlinear/observed.ts';
import type { PlannedParameter } from '../../../estimate/nonlinear/plan.ts';
import type { ExpressionOf } from '../../../model/expression/expression.ts';
import { parseExpression } from '../../../model/expression/parse.ts';
import { degrees } from '../../../model/ir/degree.ts';
import { dependsOn, isLeaf, neededNodes } from '../../../model/ir/dependence.ts';
import type { Model } from '../../../model/ir/model.ts';
import { smallestSubset } from '../simulation/parameter-names.ts';
import { MIX } from './averaging.ts';

/** The difference between the arms in one parameter of the drug model, which is its `size`. */
export interface DrugEffect extends DerivedTerm {
  readonly size: ExpressionOf<'name'>;
}

export function requireEffect(
  model: Model,
  treatment: number,
  parameters: readonly PlannedParameter[],
  site: Site,
): void {
  const observed = observe(model, parameters, () => undefined);
  if (!reads(observed, 'covariate', treatment)) {
    const withFixed = parameters.some(({ fixed }) => fixed) ? ', given its fixed parameters' : '';
    site.fail(
      `'${model.covariates[treatment].name}' changes nothing in the model's observations${withFixed}, so there is no drug effect to average over`,
    );
  }
}

/** Whether all that is computed from a parameter, until the treatment comes into it, is linear in that parameter. */
function isLinearUpToTreatment({ graph, roots }: Observed, parameter: number, treatment: number): boolean {
  const degree = degrees(graph, (leaf) => (isLeaf('parameter', parameter)(leaf) ? 1 : 0));
  const readsTreatment = dependsOn(graph, isLeaf('covariate', treatment));
  return neededNodes(graph, roots).every((id) => degree[id] <= 1 || readsTreatment(id));
}

/**
 * The parameters that say how large the drug's effect is, and not what shape it has: the fewest linear ones that, at 0,
 * leave the typical subject alike in both arms. So an Emax is one, and its ED50 or its rate of onset is not.
 */
function sizesOf(model: Model, treatment: number, parameters: readonly PlannedParameter[]): number[] {
  const typical = (holding: Holding): Observed =>
    observe(model, parameters, (leaf) => (leaf.op === 'leaf' && leaf.kind === 'effect' ? 0 : holding(leaf)));
  const control = model.covariates[treatment].categories?.findIndex((category) => Number(category) === 0) ?? 0;
  const untreated = typical((leaf) => (isLeaf('covariate', treatment)(leaf) ? control : undefined));
  const either = typical(() => undefined);
  const linear = [...parameters.keys()].filter(
    (row) =>
      reads(either, 'parameter', row) &&
      !reads(untreated, 'parameter', row) &&
      isLinearUpToTreatment(either, row, treatment),
  );
  const cancelEffect = (rows: readonly number[]): boolean => {
    const zeroed = typical((leaf) => (rows.some((row) => isLeaf('parameter', row)(leaf)) ? 0 : undefined));
    return !reads(zeroed, 'covariate', treatment);
  };
  return cancelEffect(linear) ? smallestSubset(linear, cancelEffect) : [];
}

/** A size counts for the share by which the treated arm follows the drug model more than the control arm does. */
export function drugEffects(
  model: Model,
  treatment: number,
  parameters: readonly PlannedParameter[],
  { place }: Site,
): DrugEffect[] {
  const sizes = sizesOf(model, treatment, parameters).map((row) => parameters[row].name);
  return sizes.map((name) => ({
    name: sizes.length === 1 ? 'drugEffect' : `drugEffect_${name}`,
    expression: parseExpression({ text: `(2*${MIX} - 1)*${name}`, placeAt: () => place }),
    size: { kind: 'name', name, place },
  }));
}
