import { clauses, type Wording } from '../../keys/wording.ts';
import type { WrittenGroup } from '../../scenario/schema/simulation.ts';
import { assignments, byGroup, type DescribedTrial, defined, type Statements, sentences } from './trial.ts';

type Treatment = NonNullable<WrittenGroup['treatments']>[number];
type Titration = NonNullable<Treatment['titration']>;

function describeAction({ action, by, factor, to = '', atMost }: Titration['rules'][number], say: Wording): string {
  switch (action) {
    case 'raise':
    case 'lower':
      if (factor !== undefined) {
        return `multiply the amount by ${say.value(factor)}`;
      }
      return `${action} the amount by ${by === undefined ? 'one step' : say.value(by)}`;
    case 'set':
      return `set the amount to ${say.value(to)}`;
    case 'hold':
      return 'hold the doses until the next visit';
    case 'delay':
      return `delay the doses by ${say.duration(by ?? 0)}${atMost === undefined ? '' : ` (delays allowed for each dose before treatment stops: ${atMost})`}`;
    case 'stop':
      return 'stop the treatment';
  }
}

function describeTitration({ at, rules, steps, min, max }: Titration, say: Wording): string {
  const listed = rules.map((rule) => `if ${say.value(rule.when)}, ${describeAction(rule, say)}`);
  return sentences(
    `The dose is reviewed ${say.times(at)}, by the first rule that applies: ${listed.join('; ')}.`,
    steps && `The steps are ${say.list(steps.map(say.value))}.`,
    min !== undefined && `No rule takes the amount below ${say.value(min)}.`,
    max !== undefined && `No rule takes it above ${say.value(max)}.`,
  );
}

function describeInfusion({ duration, rate }: Treatment, say: Wording): string | false {
  if (typeof duration === 'string' || typeof rate === 'string') {
    return `infused at the model's own ${duration === undefined ? 'rate' : 'duration'}`;
  }
  if (rate !== undefined) {
    return `infused at ${say.value(rate)} in ${say.duration(1)}`;
  }
  return !!duration && `infused over ${say.duration(duration)}`;
}

function describeTreatment(treatment: Treatment, say: Wording): string {
  const { amount, per, times, adm, items, steadyState, skip, titration } = treatment;
  const dose = clauses(
    `A dose of ${say.value(amount)}${per ? ` per unit of ${say.name(per)}` : ''} ${say.times(times)}`,
    adm !== undefined && `by route ${adm}`,
    describeInfusion(treatment, say),
    items && `with ${assignments(items, say)}`,
  );
  return sentences(
    `${dose}.`,
    steadyState !== undefined && `The first is at the steady state of a dose every ${say.duration(steadyState)}.`,
    !!skip && `Each${steadyState ? ' later one' : ''} is missed with a chance of ${say.percent(skip)}.`,
    titration && describeTitration(titration, say),
  );
}

export function describeDoses(trial: DescribedTrial): Statements {
  const { written, say } = trial;
  const { regimens = {}, occasions, groups = {} } = written;
  const isAnyDosed = [written, ...Object.values(groups)].some(({ treatments }) => treatments?.length);
  return [
    occasions &&
      `Occasions begin ${say.times(occasions.times)}, ${occasions.washout ? 'each after a complete washout' : 'with no washout'}.`,
    ...Object.entries(regimens).map(([name, { treatments = [], covariates = {}, parameters }]) =>
      sentences(
        `Regimen ${say.name(name)}, timed from the start of its occasion:`,
        ...treatments.map((treatment) => describeTreatment(treatment, say)),
        treatments.length === 0 && 'No doses of its own.',
        parameters?.values && `It has ${assignments(parameters.values, say)}.`,
        Object.keys(covariates).length > 0 &&
          `The scenario sets its ${say.list(Object.keys(covariates).map(say.name))}.`,
      ),
    ),
    byGroup(trial, ({ treatments = [], sequence, regressors = {}, stopTreatment: stop }) => [
      sequence && `The regimens come in the order ${sequence.map((name) => say.name(`${name}`)).join(', ')}.`,
      treatments.map((treatment) => describeTreatment(treatment, say)).join(' '),
      isAnyDosed && treatments.length === 0 && !sequence && 'No doses.',
      ...Object.entries(regressors).map(([name, own]) =>
        typeof own === 'number'
          ? `${defined(name, say)} is ${say.value(own)}.`
          : `${defined(name, say)} is ${say.list(own.values.map(say.value))} ${say.times(own.times)}, and ${own.interpolate === 'linear' ? 'changes linearly' : 'is held'} between them.`,
      ),
      stop &&
        `${clauses(
          `Subjects stop treatment at a constant hazard that takes ${say.percent(stop.rate)} by ${stop.per ? say.time(stop.per) : 'the last visit'}`,
          stop.regressors && `then have ${assignments(stop.regressors, say)}`,
        )}, and are still followed.`,
    ]),
  ];
}
