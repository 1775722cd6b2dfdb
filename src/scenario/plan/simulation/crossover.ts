import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { Model } from '../../../model/ir/model.ts';
import type { Override, SimulationPlan } from '../../../sim/plan.ts';
import { describesEffects } from '../../../sim/variance-blocks.ts';
import type { WrittenSimulation } from '../../schema/simulation.ts';
import { planOverrides } from './parameters.ts';
import { planOrderedTimes } from './values.ts';
import { type FullGroup, type Names, namesAt, type Placed, type Written } from './written.ts';

export interface Regimen extends Placed<Written<'regimens'>[string]> {
  readonly index: number;
  readonly covariates: Names<Written<'covariates'>[string]>;
}

export function planOccasions({ occasions, levels }: WrittenSimulation, top: Site): SimulationPlan['occasions'] {
  if (!occasions) {
    return undefined;
  }
  const site: Site = top.at('occasions');
  if (levels?.occasion === 'group') {
    site.failAtKey("'occasions' cannot be used when 'levels' makes each group an occasion");
  }
  const starts = planOrderedTimes(occasions.times, site.at('times'));
  if (starts[0] !== 0) {
    site.at('times').fail(`the first occasion starts at 0, not ${starts[0]}`);
  }
  return { starts, washout: occasions.washout ?? false };
}

/** Each group's regimens, occasion by occasion. The lists are empty outside a crossover. */
export function planSequences(
  written: WrittenSimulation,
  top: Site,
  groups: readonly FullGroup[],
  occasionCount?: number,
): Regimen[][] {
  const regimens = new Map(
    Array.from(namesAt(written.regimens, top.at('regimens')), ([name, { value, site }], index): [string, Regimen] => [
      name,
      { value, site, index, covariates: namesAt(value.covariates, site.at('covariates')) },
    ]),
  );
  const sequences = groups.map(({ name, own, site }) => {
    const at: Site = site.at('sequence');
    if (!own.sequence) {
      return regimens.size === 0 ? [] : site.fail(`group '${name}' needs a 'sequence' of the regimens`);
    }
    if (regimens.size === 0) {
      at.failAtKey("'sequence' names regimens, but the scenario has no 'regimens'");
    }
    if (!occasionCount) {
      at.failAtKey("'sequence' needs 'occasions', to say when each period starts");
    }
    if (own.sequence.length !== occasionCount) {
      at.fail(`this sequence has ${own.sequence.length} regimens, for ${occasionCount} occasions`);
    }
    return own.sequence.map(
      (label, period) =>
        regimens.get(`${label}`) ??
        at.at(period).fail(`unknown regimen '${label}'${suggest(`${label}`, regimens.keys())}`),
    );
  });
  for (const [name, regimen] of regimens) {
    if (!sequences.flat().includes(regimen)) {
      regimen.site.failAtKey(`no group's 'sequence' has the regimen '${name}'`);
    }
  }
  return sequences;
}

export function planRegimenParameters({ value, site }: Regimen, model: Model): Override[] {
  const overrides = planOverrides(value.parameters, site.at('parameters'), model);
  for (const { index } of overrides) {
    const { name, role } = model.parameters[index];
    if (role === 'probability' || describesEffects(model, index)) {
      site
        .at('parameters', 'values', name)
        .failAtKey(`'${name}' describes the subjects, so it cannot change with the regimen`);
    }
  }
  return overrides;
}
