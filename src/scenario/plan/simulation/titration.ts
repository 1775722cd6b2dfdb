import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import type { ExpressionVariable } from '../../../model/expression/compile.ts';
import type { Model } from '../../../model/ir/model.ts';
import { isBefore, sameTime } from '../../../numerics/same-time.ts';
import { ruleVariables } from '../../../sim/dosing/titration.ts';
import type { DosingRule, GroupPlan, SimulationPlan, Titration } from '../../../sim/plan.ts';
import { indexOfTime } from '../../../sim/times.ts';
import { namesRead, planCondition, planQuantity } from './values.ts';
import type { FullGroup, Written } from './written.ts';

type WrittenTitration = NonNullable<Written<'treatments'>[number]['titration']>;

export interface DosingContext {
  readonly plan: Pick<SimulationPlan, 'model' | 'traits' | 'covariateCount' | 'outputs' | 'occasions'>;
  readonly records: Pick<GroupPlan, 'series' | 'visits'>;
  readonly outputs: FullGroup['outputs'];
}

export function planTitration(
  written: WrittenTitration,
  site: Site,
  at: readonly number[],
  doseTimes: readonly number[],
  context: DosingContext,
): Titration {
  const { plan, records } = context;
  const variables = ruleVariables(plan, records.series);
  if (variables.filter(({ name }) => name === 'amount').length > 1) {
    site.failAtKey("dosing rules call the dose 'amount', so no covariate or output can have that name");
  }
  const { steps } = written;
  if (steps?.some((step, index) => index > 0 && step <= steps[index - 1])) {
    site.at('steps').fail("'steps' must increase");
  }
  const rules = written.rules.map((rule, index) =>
    planRule(rule, site.at('rules', index), steps, variables, plan.model),
  );
  if (!rules.some(({ action }) => action === 'step')) {
    refuseKeys(written, site, ['steps'], "is for rules that raise or lower without 'by' or 'factor'");
  }
  const covariates = plan.traits.slice(0, plan.covariateCount);
  const min = planQuantity(written.min ?? 0, site.at('min'), covariates);
  const max = planQuantity(written.max ?? Infinity, site.at('max'), covariates);
  if (typeof min === 'number' && min < 0) {
    site.at('min').fail("'min' cannot be negative");
  }
  if (typeof min === 'number' && typeof max === 'number' && min > max) {
    site.at('max').fail(`'max' is below 'min', which is ${min}`);
  }
  const read = new Set(
    rules.flatMap((rule) => [...namesRead(rule.when), ...(rule.action === 'set' ? namesRead(rule.to) : [])]),
  );
  const series = [...records.series.keys()].filter((index) =>
    read.has(plan.outputs[records.series[index].output].name),
  );
  if (series.length === 0) {
    site.at('rules').fail(`these rules read none of the group's outputs${suggest('', context.outputs.keys())}`);
  }
  if (isBefore(doseTimes[doseTimes.length - 1], at[0])) {
    site.at('at').fail('no dose comes after these visits');
  }
  return {
    visits: at.map((time) => findVisit(time, site.at('at'), series, doseTimes, context)),
    series,
    rules,
    min,
    max,
  };
}

function findVisit(
  time: number,
  site: Site,
  read: readonly number[],
  doseTimes: readonly number[],
  { plan, records, outputs }: DosingContext,
): number {
  const visit = records.visits.findIndex((candidate) => sameTime(candidate.time, time));
  for (const { output, visits } of read.map((index) => records.series[index])) {
    const { name } = plan.outputs[output];
    if (!visits.includes(visit)) {
      site.fail(`the rules read '${name}', which is not recorded at ${time}`);
    }
    const written = outputs.get(name);
    if (written?.value.beforeDose === undefined && indexOfTime(doseTimes, time) >= 0) {
      written?.site.fail(
        `a dosing rule reads '${name}' at ${time}, when a dose is due: state 'beforeDose: true' for the rule to ` +
          "decide that dose, or 'false' for it to decide only later ones",
      );
    }
  }
  return visit;
}

function planRule(
  written: WrittenTitration['rules'][number],
  site: Site,
  steps: readonly number[] | undefined,
  variables: readonly ExpressionVariable[],
  model: Model,
): DosingRule {
  const { action, by, factor, to } = written;
  const when = planCondition(site.at('when'), variables, model);
  const misplaced = `does not go with the action '${action}'`;
  if (action !== 'set') {
    refuseKeys(written, site, ['to'], misplaced);
  }
  if (action !== 'raise' && action !== 'lower') {
    refuseKeys(written, site, ['by', 'factor'], misplaced);
    if (action !== 'set') {
      return { when, action };
    }
    return { when, action, to: planQuantity(to ?? site.fail("the action 'set' needs 'to'"), site.at('to'), variables) };
  }
  const direction = action === 'raise' ? 1 : -1;
  if (by !== undefined) {
    refuseKeys(written, site, ['factor'], "cannot stand beside 'by'");
    return { when, action: 'change', factor: 1, shift: direction * by };
  }
  if (factor !== undefined) {
    if ((factor - 1) * direction < 0) {
      site.at('factor').fail(`to ${action} the amount, 'factor' must be ${direction > 0 ? 'above' : 'below'} 1`);
    }
    return { when, action: 'change', factor, shift: 0 };
  }
  return {
    when,
    action: 'step',
    direction,
    steps: steps ?? site.fail(`say how far to ${action} the amount: 'by', 'factor', or 'steps' beside 'rules'`),
  };
}
