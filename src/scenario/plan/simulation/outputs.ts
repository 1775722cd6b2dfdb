import { InputError } from '../../../errors/input-error.ts';
import { LIMITS } from '../../../errors/limits.ts';
import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import type { Vocabulary } from '../../../model/ir/conventions.ts';
import type { EventProcess } from '../../../model/ir/model.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { distinctTimes, indexOfTime } from '../../../numerics/times.ts';
import { eventDefinition } from '../../../sim/observation/events.ts';
import { outputDefinition } from '../../../sim/outputs.ts';
import type { FollowedEvent, GroupPlan, Output, SimulationPlan, Visit } from '../../../sim/plan.ts';
import type { Items } from '../../../trial/prescriptions.ts';
import { expandNumbers } from '../../range.ts';
import { type DoseTimes, planAfterDose, type SampleTime, type WrittenAfterDose } from './after-dose.ts';
import { outputItems, regressorsRead, requireDrawn, requireItems } from './items.ts';
import { planTimes, type WrittenTimes } from './values.ts';
import type { FullGroup, Placed, Written } from './written.ts';

type WrittenOutput = Placed<Written<'outputs'>[string]>;
type Recorded = Pick<SimulationPlan, 'model' | 'outputs' | 'events' | 'occasions'>;

/** The outputs and events that any group records. The `windowed` ones are read on both sides of the doses. */
export function listOutputs(
  groups: readonly FullGroup[],
  { model, traits }: Pick<SimulationPlan, 'model' | 'traits'>,
  reserved: readonly string[],
  windowed: readonly string[],
): Pick<SimulationPlan, 'outputs' | 'events'> {
  const outputs: Output[] = [];
  const events: number[] = [];
  for (const [name, { site, recorded, items }] of meaningsOf(groups)) {
    const observation = model.observations.findIndex((candidate) => candidate.name === recorded);
    const variable = model.variables.findIndex((candidate) => candidate.name === recorded);
    if (observation < 0 && variable < 0) {
      const unavailable = model.unavailable?.find((candidate) => candidate.name === recorded);
      if (unavailable) {
        throw new InputError(unavailable.reason, unavailable.place);
      }
      const recordable = [...model.observations, ...model.variables, ...model.subjectVariables];
      // DV is a data file's word for whatever the model observes.
      const choices = recorded === 'DV' && model.observations.length > 0 ? model.observations : recordable;
      const reason = `the model has no variable or observation '${recorded}'${suggest(recorded, choices)}`;
      return recorded === name ? site.failAtKey(reason) : site.at('variable').fail(reason);
    }
    const columns = [...traits.filter(({ per }) => per !== 'hidden'), ...model.regressors];
    if (reserved.includes(name) || (recorded !== name && columns.some((column) => column.name === name))) {
      site.failAtKey(
        `'${name}' is a column that the trial has already: give the output another name, and 'variable: ${recorded}'`,
      );
    }
    if (observation < 0) {
      outputs.push({ name, items, kind: 'variable', variable, bothSides: windowed.includes(name) });
    } else if (model.observations[observation].type === 'event') {
      if (recorded !== name) {
        site.at('variable').fail(`'${recorded}' is an event, which is recorded under its own name`);
      }
      events.push(observation);
    } else {
      outputs.push({ name, items, kind: 'observation', observation });
    }
  }
  return { outputs, events };
}

interface Meaning {
  readonly site: Site;
  /** The model's name for what is recorded. */
  readonly recorded: string;
  readonly items?: Items;
}

/** An output is one column of the trial, so it must record the same in every group. */
function meaningsOf(groups: readonly FullGroup[]): Map<string, Meaning> {
  const spelt = ({ recorded, items = {} }: Meaning): string => `${recorded} ${Object.entries(items).sort()}`;
  const meanings = new Map<string, Meaning>();
  for (const group of groups) {
    for (const [name, written] of group.outputs) {
      const meaning = {
        site: written.site,
        recorded: written.value.variable ?? name,
        items: outputItems(written, group),
      };
      if (spelt(meanings.get(name) ?? meaning) !== spelt(meaning)) {
        written.site.failAtKey(`'${name}' must have the same 'variable' and 'items' in every group that records it`);
      }
      meanings.set(name, meaning);
    }
  }
  return meanings;
}

export function requireOutputItems(
  group: FullGroup,
  { model, outputs }: Recorded,
  unvalued: ReadonlySet<string>,
): void {
  for (const output of outputs.filter(({ items }) => items || unvalued.size > 0)) {
    const site = group.outputs.get(output.name)?.site;
    const recorded =
      output.kind === 'variable' ? model.variables[output.variable] : model.observations[output.observation];
    const nodes = 'node' in recorded ? [recorded.node] : 'sd' in recorded ? [recorded.prediction, recorded.sd] : [];
    if (site) {
      requireItems(regressorsRead(model, nodes, 'other'), unvalued, output.items, site);
    }
    if (site && 'sd' in recorded) {
      requireDrawn(model, recorded.prediction, output.items, site);
    }
  }
}

/** When a group records each output. Its visits have no windows or misses until `planVisits` adds them. */
export function planRecords(
  group: FullGroup,
  recorded: Recorded & { readonly doses: readonly DoseTimes[] },
): Pick<GroupPlan, 'series' | 'visits' | 'followed'> {
  const timed = recorded.outputs.flatMap(({ name }, output) => {
    const written = group.outputs.get(name);
    return written ? { output, written, samples: planSamples(written, output, recorded) } : [];
  });
  const { visits, visitOf } = visitsOf(timed.flatMap(({ samples }) => samples));
  const series = timed.map(({ output, written: { value }, samples }) => ({
    output,
    visits: samples.map(visitOf),
    beforeDose: value.beforeDose ?? false,
    troughs: samples.some(({ isTrough }) => isTrough) ? samples.map(({ isTrough = false }) => isTrough) : undefined,
    lloq: value.lloq ?? -Infinity,
  }));
  const followed = recorded.events.flatMap((_, event) => {
    const definition = eventDefinition(recorded, event);
    const written = group.outputs.get(definition.name);
    return written
      ? { event, ...planFollowUp(written, definition, group.outputs.size > 1, recorded.model.vocabulary) }
      : [];
  });
  return { series, visits, followed };
}

/** Records of one time share a visit, unless a delay can move one of them and not the other. */
function visitsOf(samples: readonly SampleTime[]): { visits: Visit[]; visitOf: (sample: SampleTime) => number } {
  const times = distinctTimes(samples.map(({ time }) => time));
  const keyOf = ({ time, follows }: SampleTime): string | number =>
    follows ? `${indexOfTime(times, time)} ${follows.treatment} ${follows.time}` : indexOfTime(times, time);
  const distinct = [...new Map(samples.map((sample) => [keyOf(sample), sample])).values()];
  const visits = distinct
    .map(({ time, follows }): Visit => ({ time: times[indexOfTime(times, time)], window: [0, 0], skip: 0, follows }))
    .sort((a, b) => a.time - b.time);
  const places = new Map(visits.map((visit, index) => [keyOf(visit), index]));
  return { visits, visitOf: (sample) => places.get(keyOf(sample)) as number };
}

function planSamples(
  { value, site }: WrittenOutput,
  output: number,
  recorded: Parameters<typeof planRecords>[1],
): SampleTime[] {
  const { name, categories } = outputDefinition(recorded, output);
  refuseKeys(value, site, ['until', 'terminal'], `is for events, and '${name}' is not one`);
  if (categories) {
    refuseKeys(value, site, ['lloq'], `does not apply to '${name}', which has categories`);
  }
  if (recorded.model.responses) {
    // They have been checked together with the lists that go with them.
    return (value.times as number[]).map((time) => ({ time }));
  }
  const at: Site = site.at('times');
  const written = value.times ?? site.fail(`'${name}' needs 'times'`);
  const occasions = value.eachOccasion
    ? (recorded.occasions ?? site.at('eachOccasion').failAtKey("'eachOccasion' needs 'occasions'"))
    : undefined;
  if (isAfterDose(written)) {
    return planAfterDose(written, at, recorded.doses, occasions);
  }
  const times = planFixedTimes(written, at);
  const all = occasions?.starts.flatMap((_, period, starts) => inOccasion(times, at, starts, period)) ?? times;
  return all.map((time) => ({ time }));
}

type OutputTimes = NonNullable<WrittenOutput['value']['times']>;

function isAfterDose(times: OutputTimes): times is OutputTimes & WrittenAfterDose {
  return typeof times === 'object' && ('afterDose' in times || 'doses' in times);
}

/** The schema cannot ask for a range's keys, since a map may be `afterDose` instead. */
function planFixedTimes(times: OutputTimes, site: Site): number[] {
  const isMap = typeof times === 'object' && !Array.isArray(times);
  const lacking = ['from', 'to', 'by'].find((key) => isMap && !(key in times));
  if (lacking) {
    site.fail(`this range needs the key '${lacking}'`);
  }
  return planTimes(times as WrittenTimes, site);
}

/** Times that count from the start of an occasion, on the subject's own clock. */
export function inOccasion(times: readonly number[], site: Site, starts: readonly number[], period: number): number[] {
  const length = (starts[period + 1] ?? Infinity) - starts[period];
  const outside = times.find((time) => time < 0 || !isBefore(time, length));
  if (outside !== undefined) {
    site.fail(
      `${outside} is outside occasion ${period + 1}: these times count from its start${outside < 0 ? '' : `, and the next begins at ${length}`}`,
    );
  }
  if (period > 0) {
    site.expandsTo(times.length);
  }
  return times.map((time) => starts[period] + time);
}

function planFollowUp(
  { value, site }: WrittenOutput,
  event: EventProcess & { name: string },
  besideOthers: boolean,
  vocabulary: Vocabulary,
): Omit<FollowedEvent, 'event'> {
  const { name, maxEvents, intervalCensored, intervalLength, rightCensoringTime = Infinity } = event;
  refuseKeys(value, site, ['lloq', 'beforeDose', 'eachOccasion', 'items'], `does not apply to the event '${name}'`);
  if (!intervalCensored) {
    refuseKeys(value, site, ['times'], `does not apply to the event '${name}': give 'until', the end of follow-up`);
  }
  if (maxEvents === 1 && besideOthers && value.terminal === undefined) {
    site.fail(
      `say whether '${name}' ends the subject's other records and doses, as death does: 'terminal: true' or 'false'`,
    );
  }
  const terminal = value.terminal ?? false;
  if (value.times !== undefined) {
    refuseKeys(value, site, ['until'], "cannot stand beside 'times', the last of which ends the follow-up");
    if (isAfterDose(value.times)) {
      site.at('times').fail(`the event '${name}' is looked for at fixed times, which cannot count from doses`);
    }
    const assessments = planFixedTimes(value.times, site.at('times')).filter((time) => time > 0);
    const last = assessments.at(-1) ?? site.at('times').fail('an event is followed from 0, so it needs a later time');
    const until = Math.min(last, rightCensoringTime);
    return { until, terminal, assessments: endingAt(assessments, until) };
  }
  const until = Math.min(value.until ?? Infinity, rightCensoringTime);
  if (until === Infinity) {
    site.fail(`the event '${name}' needs 'until', the end of follow-up`);
  }
  if (!intervalCensored) {
    return { until, terminal };
  }
  const by =
    intervalLength ??
    site.fail(`'${name}' is interval-censored: give 'times' here, or ${vocabulary.intervalLength} in the model`);
  const grid = expandNumbers({ from: 0, to: until, by }, site, { most: LIMITS.summaryRows, of: 'times' });
  return { until, terminal, assessments: endingAt(grid, until) };
}

function endingAt(assessments: readonly number[], until: number): number[] {
  return [...assessments.filter((time) => time > 0 && isBefore(time, until)), until];
}
