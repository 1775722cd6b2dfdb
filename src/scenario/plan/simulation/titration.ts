import { InputError } from '../../../errors/input-error.ts';
import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import type { ExpressionVariable } from '../../../model/expression/compile.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import type { Model } from '../../../model/ir/model.ts';
import { isBefore, sameTime } from '../../../numerics/same-time.ts';
import { indexOfTime } from '../../../numerics/times.ts';
import { EXTREMES, extremeName, ruleVariables } from '../../../sim/dosing/rule-variables.ts';
import { MOST_DELAYS } from '../../../sim/dosing/titration.ts';
import {
  type DosingRule,
  type GroupPlan,
  isBeforeDose,
  type SimulationPlan,
  type Titration,
} from '../../../sim/plan.ts';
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
  const span = Math.max(records.visits.at(-1)?.time ?? 0, doseTimes[doseTimes.length - 1]) - doseTimes[0];
  if (variables.filter(({ name }) => name === 'amount').length > 1) {
    site.failAtKey("dosing rules call the dose 'amount', so no covariate or output can have that name");
  }
  const { steps } = written;
  if (steps?.some((step, index) => index > 0 && step <= steps[index - 1])) {
    site.at('steps').fail("'steps' must increase");
  }
  const rules = written.rules.map((rule, index) =>
    planRule(rule, site.at('rules', index), { steps, variables, model: plan.model, span }),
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
  const series = [...records.series.keys()].filter((index) => {
    const { name } = plan.outputs[records.series[index].output];
    return read.has(name) || EXTREMES.some((extreme) => read.has(extremeName(extreme, name)));
  });
  if (series.length === 0) {
    site.at('rules').fail(`these rules read none of the group's outputs${suggest('', context.outputs.keys())}`);
  }
  if (isBefore(doseTimes[doseTimes.length - 1], at[0])) {
    site.at('at').fail('no dose comes after these visits');
  }
  return {
    visits: at.map((time) => findVisit(time, site.at('at'), { series, names: read }, doseTimes, context)),
    series,
    rules,
    min,
    max,
  };
}

/** An output that is read only by its extremes need not be recorded at the visit, so long as another one is. */
function findVisit(
  time: number,
  site: Site,
  read: { readonly series: readonly number[]; readonly names: ReadonlySet<string> },
  doseTimes: readonly number[],
  { plan, records, outputs }: DosingContext,
): number {
  const found = read.series.flatMap((index) => {
    const series = records.series[index];
    const { name } = plan.outputs[series.output];
    const record = series.visits.findIndex((visit) => sameTime(records.visits[visit].time, time));
    if (record < 0) {
      return read.names.has(name) ? site.fail(`the rules read '${name}', which is not recorded at ${time}`) : [];
    }
    const written = outputs.get(name);
    if (written?.value.beforeDose === undefined && !isBeforeDose(series, record) && indexOfTime(doseTimes, time) >= 0) {
      written?.site.fail(
        `a dosing rule reads '${name}' at ${time}, when a dose is due: state 'beforeDose: true' for the rule to ` +
          "decide that dose, or 'false' for it to decide only later ones",
      );
    }
    return series.visits[record];
  });
  return found[0] ?? site.fail(`none of the outputs that the rules read is recorded at ${time}`);
}

/** Turns each `lowest(x)` and `highest(x)` into the name of the variable that holds it. */
function nameExtremes(expression: Expression, variables: readonly ExpressionVariable[]): Expression {
  if (!('operands' in expression)) {
    return expression;
  }
  const { operands, place } = expression;
  if (expression.kind !== 'call' || !EXTREMES.includes(expression.name)) {
    return { ...expression, operands: operands.map((part) => nameExtremes(part, variables)) } as Expression;
  }
  const name =
    operands.length === 1 && operands[0].kind === 'name' ? extremeName(expression.name, operands[0].name) : '';
  if (!variables.some((variable) => variable.name === name)) {
    const choices = variables.map((variable) => variable.name).filter((own) => own.startsWith(`${expression.name}(`));
    throw new InputError(
      `${expression.name}() takes the name of one output that holds numbers${suggest(name, choices)}`,
      place,
    );
  }
  return { kind: 'name', name, place };
}

interface RuleScope {
  readonly steps: readonly number[] | undefined;
  readonly variables: readonly ExpressionVariable[];
  readonly model: Model;
  /** From the treatment's first dose to the group's last planned visit, or to its own last dose. */
  readonly span: number;
}

/** Without `atMost`, a dose waits until nothing that was planned is left. */
function planDelay(
  { by, atMost }: WrittenTitration['rules'][number],
  site: Site,
  span: number,
): { by: number; atMost: number } {
  if (by === undefined) {
    site.fail("the action 'delay' needs 'by', the time to wait");
  }
  if (atMost === undefined && span / by > MOST_DELAYS) {
    site.fail(`a dose could be delayed by ${by} more than ${MOST_DELAYS} times: say how often with 'atMost'`);
  }
  return { by, atMost: atMost ?? Math.max(1, Math.ceil(span / by)) };
}

function planRule(
  written: WrittenTitration['rules'][number],
  site: Site,
  { steps, variables, model, span }: RuleScope,
): DosingRule {
  const { action, by, factor, to } = written;
  const rewrite = (expression: Expression): Expression => nameExtremes(expression, variables);
  const when = planCondition(site.at('when'), variables, model, rewrite);
  const misplaced = `does not go with the action '${action}'`;
  if (action !== 'set') {
    refuseKeys(written, site, ['to'], misplaced);
  }
  if (action === 'delay') {
    refuseKeys(written, site, ['factor'], misplaced);
    return { when, action, ...planDelay(written, site, span) };
  }
  refuseKeys(written, site, ['atMost'], misplaced);
  if (action !== 'raise' && action !== 'lower') {
    refuseKeys(written, site, ['by', 'factor'], misplaced);
    if (action !== 'set') {
      return { when, action };
    }
    return {
      when,
      action,
      to: planQuantity(to ?? site.fail("the action 'set' needs 'to'"), site.at('to'), variables, rewrite),
    };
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
