import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { Files } from '../../../formats/files.ts';
import { checkMapByGroup, indexOfName, refuseKeys } from '../../../keys/checks.ts';
import { namesIn } from '../../../model/expression/expression.ts';
import { parseExpression } from '../../../model/expression/parse.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import { indexOfTime } from '../../../numerics/times.ts';
import { checkRate, hazardOf } from '../../../sim/hazard.ts';
import { conditionVariables, earlierVariables } from '../../../sim/intercurrent/triggers.ts';
import { eventDefinition } from '../../../sim/observation/events.ts';
import { outputLevels } from '../../../sim/outputs.ts';
import type { Condition, GroupPlan, IntercurrentEvent, Quantity, SimulationPlan } from '../../../sim/plan.ts';
import { isBeforeDose } from '../../../sim/plan.ts';
import { rowColumns } from '../../../sim/recording/columns.ts';
import type { WrittenEvaluation } from '../../schema/evaluation.ts';
import { planEarlierRecords } from './earlier-records.ts';
import { canHold, checkEventCondition, refuseExactTime, triedAtEvent } from './intercurrent-conditions.ts';
import { planRegressorChange } from './regressors.ts';
import { namesRead, planCondition, planQuantity, planTimes } from './values.ts';
import type { Written } from './written.ts';

type WrittenEvent = Written<'intercurrent'>[string];

/** A subject's reason for leaving is kept in one byte. */
const MOST_EVENTS = 100;

/** One event as it is planned for one group. */
interface Scope {
  readonly plan: SimulationPlan;
  readonly group: GroupPlan;
  /** Those of all the intercurrent events. */
  readonly names: readonly string[];
  readonly outcomes: WrittenEvaluation['outcomes'];
  readonly name: string;
  readonly written: WrittenEvent;
  readonly site: Site;
}

/** Gives each group its intercurrent events. `reserved` are the names of the columns that the trial makes for itself. */
export function withIntercurrent(
  plan: SimulationPlan,
  { intercurrent, outcomes }: { readonly intercurrent?: Written<'intercurrent'> } & Pick<WrittenEvaluation, 'outcomes'>,
  top: Site,
  reserved: readonly string[],
  files: Files,
): SimulationPlan {
  const entries = top.entries(intercurrent);
  if (entries.length > MOST_EVENTS) {
    top.failAtKey(`there are ${entries.length} intercurrent events, which is past the limit of ${MOST_EVENTS}`);
  }
  const columns = [...rowColumns(plan), ...plan.traits.filter(({ per }) => per !== 'hidden')];
  const isDosed = plan.groups.some(({ treatments }) => treatments.length > 0);
  for (const [name, written, site] of entries) {
    if (reserved.includes(name) || columns.some((column) => column.name === name)) {
      site.failAtKey(`the trial already has a column '${name}'; give the intercurrent event another name`);
    }
    const { stopTreatment, follows, regressors, shift, withdraw } = written;
    if (stopTreatment && !isDosed && withdraw !== 1 && (follows ?? regressors ?? shift) === undefined) {
      const key = plan.model.responses ? 'follows' : 'regressors';
      files.remark(
        `'${name}' has no doses to stop, and so changes only 'onTreatment': say with '${key}' what else does.`,
      );
    }
  }
  const names = entries.map(([name]) => name);
  const groups = plan.groups.map((group) => ({
    ...group,
    intercurrent: entries.map(([name, written, site]) =>
      planEvent({ plan, group, names, outcomes, name, written, site }),
    ),
  }));
  return { ...plan, groups };
}

/** The group's own value, with its site, of something that may be a map by group. */
function ownValue<Value extends number | string>(
  written: Value | Readonly<Record<string, Value>>,
  site: Site,
  { plan, group }: Scope,
): [Value, Site] {
  if (typeof written !== 'object') {
    return [written, site];
  }
  const groups = plan.groups.map(({ name }) => name);
  checkMapByGroup(written, site, groups, 'a map by group');
  return [written[group.name], site.at(group.name)];
}

function ownNumber(written: number | Readonly<Record<string, number>>, site: Site, scope: Scope): number {
  return ownValue<number>(written, site, scope)[0];
}

function planEvent(scope: Scope): IntercurrentEvent {
  const { plan, group, name, written, site } = scope;
  const regressors = site
    .at('regressors')
    .entries(written.regressors)
    .map(([regressor, value, at]) =>
      planRegressorChange(regressor, ownNumber(value, at, scope), at, group.regressors, plan.model),
    );
  const shifts = site
    .at('shift')
    .entries(written.shift)
    .map(([output, value, at]) => ({ index: shiftedOutput(output, at, plan), value: ownNumber(value, at, scope) }));
  return {
    name,
    trigger: written.rate === undefined ? planTriggerCondition(scope) : planRate(written.rate, scope),
    stopsTreatment: written.stopTreatment ?? false,
    follows: planFollows(scope),
    regressors,
    shifts,
    withdraw: ownNumber(written.withdraw ?? 0, site.at('withdraw'), scope),
  };
}

/** The index of the group whose responses a subject has after the event. */
function planFollows(scope: Scope): number | undefined {
  const { plan, group, written, site } = scope;
  if (written.follows === undefined) {
    return undefined;
  }
  const at: Site = site.at('follows');
  const followed = indexOfName(`${written.follows}`, plan.groups, 'group', at);
  const { responses } = plan.model;
  if (!responses) {
    at.failAtKey("'follows' is for 'responses': in a model, say what changes with 'stopTreatment' and 'regressors'");
  }
  const own = responses.groups.indexOf(group.name);
  const unlike = responses.list.find(({ byGroup }) => `${byGroup[own].times}` !== `${byGroup[followed].times}`);
  if (unlike) {
    at.fail(`group '${group.name}' cannot follow '${written.follows}', which has other 'times' of '${unlike.name}'`);
  }
  return followed;
}

function shiftedOutput(name: string, site: Site, plan: SimulationPlan): number {
  const index = plan.outputs.findIndex((output) => output.name === name);
  const column = rowColumns(plan).find((one) => one.name === name);
  if (index < 0 && column?.kind !== 'event') {
    site.failAtKey(`'${name}' is not among the outputs${suggest(name, plan.outputs)}`);
  }
  if (column?.kind === 'regressor') {
    site.failAtKey(`'${name}' is a regressor: say under 'regressors' what it becomes`);
  }
  const output = plan.outputs[index];
  const type = output?.kind === 'observation' ? plan.model.observations[output.observation].type : 'continuous';
  if (!output || type !== 'continuous' || outputLevels(plan, index)) {
    site.failAtKey(`'${name}' is not continuous, so no amount can be added to it`);
  }
  return index;
}

function planRate(rate: NonNullable<WrittenEvent['rate']>, scope: Scope): IntercurrentEvent['trigger'] {
  const { group, written, site } = scope;
  refuseKeys(written, site, ['when', 'at', 'probability'], "cannot stand beside 'rate', which needs no visit");
  const per = written.per === undefined ? undefined : ownNumber(written.per, site.at('per'), scope);
  checkRate(per, site, group);
  return { kind: 'rate', hazard: hazardOf(ownNumber(rate, site.at('rate'), scope), per, group) };
}

function planTriggerCondition(scope: Scope): Condition {
  const { plan, group, names, outcomes, name, written, site } = scope;
  refuseKeys(written, site, ['per'], "goes with 'rate'");
  if (written.when === undefined && written.at === undefined && written.probability === undefined) {
    site.failAtKey(`say when '${name}' happens: by 'rate', 'when', 'at' or 'probability'`);
  }
  const others = names.filter((other) => other !== name);
  const [chance, chanceSite] = ownValue(written.probability ?? 1, site.at('probability'), scope);
  const inWhen = written.when === undefined ? [] : namesIn(parseExpression(site.at('when').source()));
  const inChance = typeof chance === 'string' ? namesIn(parseExpression(chanceSite.source())) : [];
  const current = conditionVariables(plan, group, others);
  const unknown = [...inWhen, ...inChance].filter((read) => !current.some((variable) => variable.name === read.name));
  const earlier = planEarlierRecords(unknown, outcomes, plan, group);
  const variables = [...current, ...earlierVariables(plan, group, earlier)];
  const when = written.when === undefined ? 1 : planCondition(site.at('when'), variables, plan.model);
  if (inChance.length > 0) {
    planCondition(chanceSite, variables, plan.model);
  }
  const probability = planQuantity(chance, chanceSite, variables);
  if (typeof probability === 'number' && !(probability >= 0 && probability <= 1)) {
    chanceSite.fail(`a probability is from 0 to 1, not ${probability}`);
  }
  const read = [...namesRead(when), ...namesRead(probability)];
  const seriesName = (index: number): string => plan.outputs[group.series[index].output].name;
  const eventName = (index: number): string => eventDefinition(plan, group.followed[index].event).name;
  const series = [...group.series.keys()].filter((index) => read.includes(seriesName(index)));
  const followed = [...group.followed.keys()].filter((index) => read.includes(eventName(index)));
  const condition = { when, probability, series, followed, earlier, place: site.place };
  const events = followed.map(eventName).filter((event) => namesRead(when).includes(event));
  if (typeof when !== 'number' && events.length > 0) {
    refuseKeys(written, site, ['at'], `has no effect: ${triedAtEvent(events[0])}`);
    checkEventCondition(when, events, site.at('when'));
    return { ...condition, kind: 'events' };
  }
  const visits = planVisitsTried(condition, scope);
  const beforeDose = visits.map(
    (visit) =>
      series.length > 0 &&
      series.every((index) => isBeforeDose(group.series[index], indexOfTime(group.series[index].visits, visit))),
  );
  const moved = visits.map((visit) => group.visits[visit]).filter(({ window }) => window.some(Boolean));
  for (const quantity of [when, probability]) {
    if (typeof quantity !== 'number') {
      refuseExactTime(
        quantity,
        moved.map(({ time }) => time),
      );
    }
  }
  return { ...condition, kind: 'visits', visits, beforeDose };
}

/**
 * The visits that record all that the chance reads, and enough to meet the condition. After the last visit there is
 * nothing left to change.
 */
function planVisitsTried(
  { when, probability, series, earlier }: Pick<Condition, 'when' | 'probability' | 'series' | 'earlier'>,
  { plan, group, name, written, site }: Scope,
): number[] {
  const times = group.visits.map(({ time }) => time);
  const needs = [
    ...series.map((index) => {
      const { output, visits } = group.series[index];
      const [read, recorded] = [plan.outputs[output].name, new Set(visits)];
      return { read, isKnown: (visit: number) => recorded.has(visit), lack: `'${read}', which is not recorded` };
    }),
    ...earlier.map((one) => {
      const from = group.series[one.series].visits[one.record];
      const lack = `a record at ${times[from]}, which is not yet known`;
      return { read: one.name, isKnown: (visit: number) => visit >= from, lack };
    }),
  ];
  const isPossible = (visit: number): boolean => {
    const isKnown = (part: Quantity): boolean =>
      needs.every((need) => need.isKnown(visit) || !namesRead(part).includes(need.read));
    return isKnown(probability) && (typeof when === 'number' || canHold(when, isKnown));
  };
  const at: Site = site.at('at');
  const chosen =
    written.at === undefined
      ? [...times.keys()].filter(isPossible)
      : planTimes(written.at, at).map((time) => {
          // Outputs that a delay can part have a visit each.
          const alike = [...times.keys()].filter((own) => sameTime(times[own], time));
          const visit = alike.find(isPossible) ?? alike.at(0) ?? -1;
          if (visit < 0) {
            at.fail(`group '${group.name}' has no visit at ${time}`);
          }
          if (!isPossible(visit)) {
            at.fail(`'${name}' reads ${needs.find(({ isKnown }) => !isKnown(visit))?.lack} at ${time}`);
          }
          return visit;
        });
  const tried = chosen.filter((visit) => visit < times.length - 1);
  if (tried.length === 0) {
    const which = needs.length > 0 ? ' that records all that it reads' : '';
    at.fail(`'${name}' can never happen in group '${group.name}': it needs a visit${which}, other than the last`);
  }
  return tried;
}
