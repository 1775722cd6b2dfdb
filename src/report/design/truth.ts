import { languageOf } from '../../languages/languages.ts';
import { RESPONSE_TYPES } from '../../languages/responses/types.ts';
import type { ResponseOfGroup } from '../../languages/responses/words.ts';
import {
  assignments,
  byGroup,
  type DescribedTrial,
  defined,
  enrolling,
  modelName,
  ofGroup,
  type Statements,
  sentences,
} from './trial.ts';

/** More parameters than this, with labels, are given a line each. */
const MOST_IN_SENTENCE = 3;

export function describeModel({ written: { model, data, levels } }: DescribedTrial): Statements {
  if (model === undefined || data) {
    return [];
  }
  return [
    `Subjects are simulated from ${modelName(model)}.`,
    levels?.id === 'trial' && "The model's id effects are drawn once for each trial, and so vary between trials.",
    levels?.occasion === 'group' && 'Its id*occ effects are drawn once for each group.',
  ];
}

export function describeResponses(trial: DescribedTrial): Statements {
  const { written, say } = trial;
  const joined = (written.responseCorrelations ?? []).map(
    ([one, other, value]) => `${say.value(value)} between ${say.name(`${one}`)} and ${say.name(`${other}`)}`,
  );
  return [
    ...Object.entries(written.responses ?? {}).map(([name, response]) =>
      byGroup(trial, (_, group) => {
        const own = Object.entries(response).map(([key, value]) => [key, ofGroup(value, group)]);
        const words = RESPONSE_TYPES[response.type].describe(Object.fromEntries(own) as ResponseOfGroup, say);
        return [`${defined(name, say)} is ${words}.`];
      }),
    ),
    joined.length > 0 && `At their last times, the responses have latent correlations of ${say.list(joined)}.`,
  ];
}

/** Whether the model's language, unlike Mlxtran, gives its parameters values. */
function hasOwnValues({ written: { model }, files }: DescribedTrial): boolean {
  const text = files.find(({ name }) => name === model)?.text ?? model ?? '';
  return languageOf(text)?.givesValues ?? false;
}

export function describeParameters(trial: DescribedTrial): Statements {
  const { written, say } = trial;
  const { values = {}, from, analysis, source } = written.parameters ?? {};
  if (written.data) {
    return [];
  }
  const stated = Object.keys(values).length > 0 && assignments(values, say);
  const own = byGroup(trial, ({ parameters: { values: differing = {} } = {} }) => [
    Object.keys(differing).length > 0 &&
      `${assignments(differing, say)}${stated || from ? ', in place of any value above' : ''}.`,
  ]);
  const lines = Object.entries(values).map(([name, value]) => assignments({ [name]: value }, say));
  const hasLabels = Object.keys(values).some((name) => say.name(name) !== name);
  const instead = from ? ', in place of any such estimates' : '';
  const isAnyGiven = from || stated || [...own.values()].flat().some(Boolean);
  return [
    from && `Estimates are read from ${from}${analysis ? `, analysis ${say.value(analysis)}` : ''}.`,
    stated &&
      (lines.length > MOST_IN_SENTENCE && hasLabels
        ? [`The scenario states${instead}:`, ...lines].join('\n')
        : `The scenario states ${stated}${instead}.`),
    own,
    hasOwnValues(trial) &&
      `${isAnyGiven ? 'Any other parameter' : 'Each parameter'} has the initial value that is written in the model.`,
    source?.startsWith('typical') && 'Random effects are zero, so subjects are typical for their covariates.',
  ];
}

export function describeUncertainty(trial: DescribedTrial): Statements {
  const { written, say } = trial;
  const { source, values, from, standardErrors, correlations, covariance } = written.parameters ?? {};
  if (written.data) {
    return [];
  }
  if (!source?.endsWith('uncertain')) {
    return [
      'The assumed values are taken as known: the results hold if they are right, and allow for no error in them.',
    ];
  }
  const errors = Object.entries(standardErrors ?? {}).map(
    ([name, error]) => `${say.value(error)} for ${say.name(name)}`,
  );
  const hasOwn = errors.length > 0 || covariance !== undefined;
  return [
    'The uncertain parameters are drawn anew for each trial, so a chance of success is an assurance: power averaged over what they may be.',
    sentences(
      errors.length > 0 && `The standard errors are ${say.list(errors)}.`,
      Array.isArray(correlations) && correlations.length > 0 && 'The scenario gives their correlations.',
      covariance && `The scenario gives the covariance matrix of ${say.list(covariance.names.map(say.name))}.`,
      from && `${hasOwn ? 'Other estimates' : 'The estimates'} from ${from} have the uncertainty that it records.`,
      values && `${hasOwn ? 'Other values' : 'The values'} that the scenario states are taken as known.`,
      enrolling(trial).some((name) => written.groups?.[name]?.parameters?.values) &&
        "A group's own value stands in for the draw, and is taken as known.",
      correlations === 'none' && 'The draws are independent.',
    ),
  ];
}
