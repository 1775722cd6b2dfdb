import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import { dependsOn } from '../../../model/ir/dependence.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Model } from '../../../model/ir/model.ts';
import { checkRate, hazardOf } from '../../../sim/hazard.ts';
import { type GroupPlan, lastTime, type StopTreatment, type Treatment } from '../../../sim/plan.ts';
import { COMPARTMENT } from '../../../trial/records-file.ts';
import type { DoseTimes } from './after-dose.ts';
import { keptFromDoses, regressorsRead, requireItems } from './items.ts';
import { inOccasion } from './outputs.ts';
import { planRegressorChange } from './regressors.ts';
import { type DosingContext, planTitration } from './titration.ts';
import { planDoseTimes, planQuantity, planTimes } from './values.ts';
import type { FullGroup, Placed, Written } from './written.ts';

/** The `rate` or `duration` of a dose that takes the model's own. */
const MODELLED = 'model';

/** A group's own treatments, or with `period` a regimen's, whose times count from the start of that occasion. */
export interface TreatmentList extends Placed<Written<'treatments'>> {
  readonly period?: number;
}

function onOwnClock(
  times: number[],
  site: Site,
  { period }: TreatmentList,
  { occasions }: DosingContext['plan'],
): number[] {
  return period === undefined ? times : inOccasion(times, site, occasions?.starts ?? [], period);
}

/** The doses' times come first: outputs may count from them, and dosing rules read the outputs. */
export function planDosesDue(written: TreatmentList, plan: DosingContext['plan']): DoseTimes[] {
  return written.value.map(({ times, titration }, index) => {
    const site = written.site.at(index, 'times');
    return {
      times: onOwnClock(planDoseTimes(times, site), site, written, plan),
      canDelay: titration?.rules.some(({ action }) => action === 'delay') ?? false,
    };
  });
}

export function planTreatments(
  written: TreatmentList,
  due: readonly DoseTimes[],
  context: DosingContext & { readonly unvalued: ReadonlySet<string> },
): Treatment[] {
  const { plan } = context;
  return written.value.map((treatment, index) => {
    const site: Site = written.site.at(index);
    const { steadyState = 0, skip = 0, titration, items } = treatment;
    const amount = planQuantity(treatment.amount, site.at('amount'), plan.traits);
    if (typeof amount === 'number' && amount < 0) {
      site.at('amount').fail("'amount' cannot be negative");
    }
    if (treatment.duration !== undefined) {
      refuseKeys(treatment, site, ['rate'], "cannot stand beside 'duration': an infusion has one or the other");
    }
    if (titration && treatment.rate !== MODELLED) {
      refuseKeys(treatment, site, ['rate'], "cannot stand beside 'titration': give the infusion's 'duration'");
    }
    const adm = planAdm(treatment.adm, site.at('adm'), plan.model);
    const infusion = planInfusion(treatment, site, plan.model, adm);
    if (context.unvalued.size > 0) {
      const read = regressorsRead(plan.model, routeNodes(plan.model, adm, infusion.timing), 'dose');
      requireItems([...read, ...keptFromDoses(plan.model)], context.unvalued, { ...items, [COMPARTMENT]: adm }, site);
    }
    const { times } = due[index];
    const visits = site.at('titration', 'at');
    return {
      place: site.place,
      times,
      amount,
      per: treatment.per === undefined ? undefined : planPer(treatment.per, site.at('per'), plan),
      adm,
      ...infusion,
      items,
      steadyState,
      skip,
      titration:
        titration &&
        planTitration(
          titration,
          site.at('titration'),
          onOwnClock(planTimes(titration.at, visits), visits, written, plan),
          times,
          context,
        ),
    };
  });
}

function planPer(name: string, site: Site, { traits, covariateCount }: DosingContext['plan']): number {
  const names = traits.map((trait) => trait.name);
  const trait = names.indexOf(name);
  if (trait < 0) {
    site.fail(`there is no covariate '${name}'${suggest(name, names.slice(0, covariateCount))}`);
  }
  if (traits[trait].levels) {
    site.fail(`'${name}' holds categories, so it cannot multiply an amount`);
  }
  return trait;
}

function planInfusion(
  written: Written<'treatments'>[number],
  site: Site,
  model: Model,
  adm: number,
): Pick<Treatment, 'duration' | 'rate' | 'timing'> {
  const key = written.rate === undefined ? 'duration' : 'rate';
  const value = written[key] ?? 0;
  if (typeof value === 'number') {
    return { duration: 0, rate: 0, [key]: value, timing: key };
  }
  if (value.toLowerCase() !== MODELLED) {
    site.at(key).fail(`'${key}' must be a number, or '${MODELLED}' for the model's own, but is '${value}'`);
  }
  const timing = key === 'rate' ? 'modelRate' : 'modelDuration';
  if (!model.routes.some((route) => route.adm === adm && route.action === 'dose' && route[timing] !== undefined)) {
    const name = model.vocabulary[timing]?.replace('{adm}', `${adm}`).replace('{name}', `${model.admNames?.[adm - 1]}`);
    site.at(key).fail(`the model sets no ${name ?? key} for adm ${adm}, so '${key}' needs a number`);
  }
  return { duration: 0, rate: 0, timing };
}

/** What is worked out for each dose of this kind. */
function routeNodes({ routes }: Model, adm: number, timing: Treatment['timing']): NodeId[] {
  return routes.flatMap((route) => {
    if (route.adm !== adm || route.action !== 'dose') {
      return [];
    }
    const modelled = timing === 'modelRate' || timing === 'modelDuration' ? route[timing] : undefined;
    return [route.fraction, route.lag, route.duration ?? [], modelled ?? []].flat();
  });
}

function planAdm(written: number | string | undefined, site: Site, model: Model): number {
  const { admNames = [], defaultAdm = 1 } = model;
  const adm = typeof written === 'string' ? admNames.indexOf(written) + 1 : (written ?? defaultAdm);
  if (typeof written === 'string' && adm === 0) {
    const names = admNames.filter(Boolean);
    site.fail(
      names.length > 0
        ? `the model has no compartment '${written}'${suggest(written, names)}`
        : `'adm' must be a whole number for this model, but is '${written}'`,
    );
  }
  checkRoute(model, adm, site);
  return adm;
}

function checkRoute(model: Model, adm: number, site: Site): void {
  if (model.routes.some((route) => route.adm === adm)) {
    return;
  }
  const routes = [...new Set(model.routes.map((route) => route.adm))].filter((other) => other > 0);
  if (routes.length > 0) {
    site.fail(
      `no ${model.vocabulary.route} of the model receives doses of adm ${adm}; it has adm ${routes.join(', ')}`,
    );
  }
  const nodes = [...model.variables.map(({ node }) => node), ...model.states.map(({ derivative }) => derivative)];
  if (!nodes.some(dependsOn(model.graph, ['doseTime', 'doseAmount', 'doseDuration']))) {
    site.fail(`no ${model.vocabulary.route} of the model receives doses: ${model.vocabulary.howToAdd.route}`);
  }
}

/** `treated` says whether any group has doses: a placebo group may share the element with those that do. */
export function planStopTreatment(
  written: FullGroup['stopTreatment'],
  group: Pick<GroupPlan, 'name' | 'visits' | 'followed' | 'regressors'>,
  model: Model,
  treated: boolean,
): StopTreatment | undefined {
  if (!written) {
    return undefined;
  }
  const { value, site } = written;
  const regressors = site
    .at('regressors')
    .entries(value.regressors)
    .map(([name, after, at]) => planRegressorChange(name, after, at, group.regressors, model));
  if (!treated && regressors.length === 0) {
    site.failAtKey(
      "there are no doses to stop: if the model reads the treatment as a regressor, say under 'regressors' what it becomes",
    );
  }
  checkRate(value.per, site, group);
  return { hazard: hazardOf(value.rate, value.per, group), until: lastTime(group), regressors };
}
