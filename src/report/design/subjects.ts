import { clauses, type Wording } from '../../keys/wording.ts';
import type { WrittenGroup } from '../../scenario/schema/simulation.ts';
import { counted, distinct, formatCount } from '../format.ts';
import { alsoSet, byGroup, type DescribedTrial, defined, enrolling, type Statements, sentences } from './trial.ts';

type Covariate = NonNullable<WrittenGroup['covariates']>[string];

export function describeData({ written: { data }, isSimulated, say }: DescribedTrial): Statements {
  if (!data) {
    return [];
  }
  const how =
    data.sampling === 'replace' ? 'draws its subjects with replacement' : 'takes each of its subjects at most once';
  return [
    sentences(
      `The data are those of ${data.file}${data.where ? `, on the rows where ${say.value(data.where)}` : ''}.`,
      isSimulated && `Each trial ${how}, and allocates them to the groups at random.`,
      alsoSet(data, ['skipRows', 'drop', 'define'], say),
    ),
  ];
}

export function describeGroups(trial: DescribedTrial): Statements {
  const { written, groups, isSimulated, say } = trial;
  const names = groups.map(({ group }) => say.name(group));
  if (written.escalation) {
    return [`The doses are, from the lowest, ${say.list(names)}. The escalation decides how many subjects each has.`];
  }
  const total = groups.reduce((sum, { size }) => sum + size, 0);
  if (groups.length < 2) {
    return [`One group of ${counted(total, 'subject')}.`];
  }
  const [size, ...others] = distinct(groups.map((group) => group.size));
  const isEven = others.length === 0;
  const listed = say.list(isEven ? names : groups.map((group, at) => `${names[at]} (${formatCount(group.size)})`));
  const inAll = isEven
    ? `${counted(size, 'subject')} in each group, ${formatCount(total)} in all`
    : `${counted(total, 'subject')} in all`;
  const { strata, block = 2 * enrolling(trial).length } = written.randomisation ?? {};
  return [
    written.sameSubjects
      ? `The same ${isEven ? counted(size, 'subject') : 'subjects'} in each of ${groups.length} groups: ${listed}.`
      : `There are ${groups.length} groups: ${listed}. They have ${inAll}.`,
    isSimulated &&
      (written.looks?.each ?? written.looks?.at ?? []).length > 1 &&
      'These are the planned sizes, which the looks may change.',
    written.randomisation &&
      `Randomisation is ${strata ? `stratified by ${say.list(strata.map(say.name))}, ` : ''}in permuted blocks of ${block}.`,
  ];
}

function describeCovariate(covariate: Covariate, say: Wording): string {
  if (typeof covariate !== 'object') {
    return say.value(covariate);
  }
  const { distribution, mean = 0, median = 0, sd = 0, min, max, categories, expression = '' } = covariate;
  if (categories) {
    const share = (value: number | string): string =>
      typeof value === 'number' ? say.percent(value) : say.value(value);
    return say.list(Object.entries(categories).map(([category, value]) => `${category} (${share(value)})`));
  }
  if (!distribution) {
    return say.value(expression);
  }
  const limits = [min !== undefined && `from ${say.value(min)}`, max !== undefined && `up to ${say.value(max)}`];
  const range = limits.filter(Boolean).join(' ');
  if (distribution === 'uniform') {
    return `uniform ${range}`;
  }
  return clauses(
    distribution === 'normal'
      ? `normal, with mean ${say.value(mean)} and SD ${say.value(sd)}`
      : `log-normal, with median ${say.value(median)} and SD ${say.value(sd)} on the log scale`,
    range && `then truncated to values ${range}`,
  );
}

const SAMPLING = {
  replace: 'drawn at random, with replacement, from',
  shuffle: 'drawn at random, each at most once, from',
  order: 'the first ones of',
} as const;

export function describeSubjects(trial: DescribedTrial): Statements {
  const { written, say } = trial;
  const groups = enrolling(trial).map((name) => ({ name, own: written.groups?.[name]?.covariates ?? {} }));
  // A covariate such as the dose, to which each group gives one value, takes one sentence.
  const marks = Object.keys(groups.at(-1)?.own ?? {}).filter((covariate) =>
    groups.every(({ own }) =>
      ['number', 'string'].includes(typeof (own[covariate] ?? written.covariates?.[covariate])),
    ),
  );
  return [
    ...marks.map((covariate) => {
      const values = groups.map(
        ({ name, own }) =>
          `${describeCovariate(own[covariate] ?? written.covariates?.[covariate], say)} for ${say.name(name)}`,
      );
      return `${defined(covariate, say)} is ${say.list(values)}.`;
    }),
    byGroup(trial, ({ subjects, inclusion, covariates = {} }) => [
      subjects &&
        `The subjects are ${SAMPLING[subjects.sampling ?? 'replace']} ${subjects.file}, with their covariates.`,
      ...Object.entries(covariates).map(
        ([name, own]) => !marks.includes(name) && `${defined(name, say)} is ${describeCovariate(own, say)}.`,
      ),
      inclusion && `A candidate is included only if ${say.value(inclusion)}.`,
    ]),
  ];
}

export function describeAccrual({ written: { accrual, looks }, isSimulated, say }: DescribedTrial): Statements {
  if (!accrual) {
    return [isSimulated && looks && 'All subjects enter at once.'];
  }
  const { duration, times = 0, rates = [], keepPace } = accrual;
  const starts = rates.length > 1 ? `, these rates beginning ${say.times(times)}` : '';
  return [
    duration === undefined
      ? `Subjects enter at random times, at ${rates.map(say.value).join(', then ')} in ${say.duration(1)} over all groups${starts}, until all have entered.`
      : `Subjects enter at random times, evenly over ${say.duration(duration)}.`,
    keepPace && 'When a group closes, the others keep their sizes, and enrol faster so that the overall pace holds.',
  ];
}
