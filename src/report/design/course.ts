import { clauses, type Times, type Wording } from '../../keys/wording.ts';
import type { WrittenGroup } from '../../scenario/schema/simulation.ts';
import { dropoutModel } from '../../sim/dropout/table.ts';
import {
  assignments,
  byGroup,
  type DescribedTrial,
  defined,
  enrolling,
  ofGroup,
  type Statements,
  sentences,
} from './trial.ts';

type Output = NonNullable<WrittenGroup['outputs']>[string];
type Intercurrent = NonNullable<NonNullable<DescribedTrial['written']['intercurrent']>[string]>;

function describeSchedule({ times, until }: Output, say: Wording): string {
  if (times === undefined) {
    return until === undefined ? 'followed as an event' : `followed as an event until ${say.time(until)} at the latest`;
  }
  const { afterDose, doses } = times as { readonly afterDose?: Times; readonly doses?: Times };
  if (afterDose === undefined) {
    return `recorded ${say.times(times as Times)}`;
  }
  const numbers = [doses ?? []]
    .flat()
    .map((dose) => (typeof dose === 'number' ? `${dose}` : `${dose.from} to ${dose.to} in steps of ${dose.by}`));
  return `recorded ${say.times(afterDose)} after ${doses === undefined ? 'each dose' : `dose ${say.list(numbers)}`}`;
}

export function describeRecords(trial: DescribedTrial): Statements {
  const { say } = trial;
  return [
    byGroup(trial, ({ outputs = {}, visits = [] }) => [
      ...Object.entries(outputs).map(
        ([name, output]) =>
          `${clauses(
            `${defined(name, say)} is ${describeSchedule(output, say)}`,
            output.eachOccasion && 'in each occasion',
            output.beforeDose && 'before any dose at that time',
            output.lloq !== undefined && `with a limit of quantification of ${say.value(output.lloq)}`,
            output.terminal && "and ends all of the subject's records and doses",
          )}.`,
      ),
      ...visits.map(({ times, skip, window }) => {
        const [from, to] = typeof window === 'number' ? [-window, window] : (window ?? [0, 0]);
        const fates = [
          !!skip && `is missed with a chance of ${say.percent(skip)}`,
          (from !== 0 || to !== 0) &&
            `falls anywhere from ${say.value(from)} to +${say.duration(to)} of its planned time`.replace('+-', '-'),
        ].filter(Boolean);
        return (
          fates.length > 0 &&
          `Each visit ${times === undefined ? 'but the first' : say.times(times)} ${fates.join(', and ')}.`
        );
      }),
    ]),
  ];
}

export function describeDropout(trial: DescribedTrial): Statements {
  const { written, isSimulated, say } = trial;
  if (!isSimulated || written.data) {
    return [];
  }
  const sharing = enrolling(trial).filter((name) => !written.groups?.[name]?.dropout);
  const canWithdraw = Object.values(written.intercurrent ?? {}).some(({ withdraw }) => withdraw !== undefined);
  return [
    byGroup(trial, ({ dropout }) => [
      dropout
        ? `${dropoutModel(dropout.mechanism).describe(dropout, say, dropout === written.dropout && sharing.length > 1)}.`
        : `Nobody drops out${canWithdraw ? ', except after an intercurrent event' : ''}.`,
    ]),
  ];
}

function describeOnset(event: Intercurrent, group: string, say: Wording): string {
  const { when, at } = event;
  const [rate, per] = [event.rate, event.per].map((value) => ofGroup(value, group) as number | undefined);
  if (rate !== undefined) {
    return `at a constant hazard that takes ${say.percent(rate)} by ${per ? say.time(per) : 'the last visit'}`;
  }
  const chance = ofGroup(event.probability, group) as number | string | undefined;
  return clauses(
    when ? `when ${say.value(when)}` : 'at a visit',
    at !== undefined && `and only ${say.times(at)}`,
    chance !== undefined &&
      `with a chance each time of ${typeof chance === 'number' ? say.percent(chance) : say.value(chance)}`,
  );
}

function describeSequels(event: Intercurrent, group: string, say: Wording): string {
  const own = (values: object): [string, number][] =>
    Object.entries(values).map(([name, value]) => [name, ofGroup(value, group)]);
  const withdraw = ofGroup(event.withdraw, group) as number | undefined;
  const sequels = [
    event.stopTreatment && 'treatment stops',
    event.regressors && `the model has ${assignments(Object.fromEntries(own(event.regressors)), say)}`,
    event.follows !== undefined && `the responses are those of ${say.name(`${event.follows}`)}`,
    ...own(event.shift ?? {}).map(([name, amount]) => `${say.name(name)} is shifted by ${say.value(amount)}`),
    !!withdraw && `the subject leaves the trial${withdraw < 1 ? ` with a chance of ${say.percent(withdraw)}` : ''}`,
  ].filter((sequel) => typeof sequel === 'string');
  return sequels.length > 0 ? `Then ${say.list(sequels)}.` : '';
}

export function describeIntercurrent(trial: DescribedTrial): Statements {
  const { written, say } = trial;
  return Object.entries(written.intercurrent ?? {}).map(([name, event]) =>
    byGroup(trial, (_, group) => [
      sentences(
        `${defined(name, say)} happens ${describeOnset(event, group, say)}.`,
        describeSequels(event, group, say),
      ),
    ]),
  );
}
