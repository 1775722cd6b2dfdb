import { InputError } from '../../../errors/input-error.ts';
import { LOG_SCALE } from '../../../model/build/model-builder.ts';
import { combinedSd } from '../../../model/build/observations.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Continuous, EventProcess, Observation } from '../../../model/ir/model.ts';
import { fromFreeNode, toFreeNode } from '../../../model/ir/scale.ts';
import { asExpression, asKeyword, bodyOf, Fields, fieldsOf } from '../syntax/fields.ts';
import type { Assignment, Statement, Value } from '../syntax/syntax.ts';
import { lowerCategorical } from './categorical.ts';
import { lowerCount } from './count.ts';
import type { Environment } from './environment.ts';
import { readScale } from './scales.ts';

/** One definition of [LONGITUDINAL]. */
export function lowerObservation(definition: Assignment, environment: Environment): Observation {
  const named = { name: definition.name, place: definition.place };
  const body = bodyOf(definition);
  const isSetting = (statement: Statement): boolean =>
    statement.kind === 'assignment' && ['type', 'categories', 'dependence'].includes(statement.name);
  const settings = new Fields(body.filter(isSetting), `the definition of ${named.name}`, named.place);
  const equations = body.filter((statement) => !isSetting(statement));
  const written = settings.get('type');
  const type = written
    ? asKeyword(written, 'type of observation', ['continuous', 'count', 'categorical', 'event'])
    : 'continuous';
  if (type === 'categorical') {
    return { ...named, ...lowerCategorical(named, settings, equations, environment) };
  }
  if (type === 'count') {
    settings.only(['type']);
    return { ...named, ...lowerCount(named, equations, environment) };
  }
  return { ...named, ...(type === 'event' ? lowerEvent : lowerContinuous)(fieldsOf(definition), environment) };
}

interface ErrorModel {
  readonly parameters: readonly ('a' | 'b' | 'c')[];
  readonly adding: 'sds' | 'variances';
}

const ERROR_MODELS = {
  constant: { parameters: ['a'], adding: 'sds' },
  proportional: { parameters: ['b'], adding: 'sds' },
  combined1: { parameters: ['a', 'b'], adding: 'sds' },
  combined2: { parameters: ['a', 'b'], adding: 'variances' },
  proportionalc: { parameters: ['b', 'c'], adding: 'sds' },
  combined1c: { parameters: ['a', 'b', 'c'], adding: 'sds' },
  combined2c: { parameters: ['a', 'b', 'c'], adding: 'variances' },
} as const satisfies Record<string, ErrorModel>;

function errorParameter(value: Value, { draft, lower }: Environment): NodeId {
  const node = lower(value);
  draft.noteRole(node, 'error', LOG_SCALE);
  return node;
}

/** The SD that an error model gives at a prediction, on the scale of the observation's distribution. */
function errorSd(value: Value, prediction: NodeId, environment: Environment): NodeId {
  const { g } = environment.draft;
  const call = asExpression(value);
  const head = call.kind === 'call' ? ({ kind: 'name', name: call.name, place: call.place } as const) : call;
  const name = asKeyword(head, 'error model', Object.keys(ERROR_MODELS) as (keyof typeof ERROR_MODELS)[]);
  const { parameters, adding }: ErrorModel = ERROR_MODELS[name];
  if (call.kind !== 'call' || call.operands.length !== parameters.length) {
    throw new InputError(
      `name this error model's parameters, as in ${name}(${parameters.join(', ')}), and list them under 'input'`,
      call.place,
    );
  }
  const given = parameters.map(
    (letter, position) => [letter, errorParameter(call.operands[position], environment)] as const,
  );
  const { a = g.zero, b = g.zero, c = g.one } = Object.fromEntries(given);
  return combinedSd(g, adding, a, g.multiply(b, g.apply('power', prediction, c)));
}

function lowerContinuous(fields: Fields, environment: Environment): Continuous {
  const scale = readScale(fields, environment);
  fields.only(['type', 'distribution', 'prediction', 'mean', 'errorModel', 'sd', 'min', 'max']);
  const { g } = environment.draft;
  const centre = fields.needOneOf('prediction', 'mean');
  const written = environment.lower(centre.value);
  const prediction = centre.name === 'mean' ? fromFreeNode(g, scale, written) : written;
  const { name: key, value } = fields.needOneOf('errorModel', 'sd');
  const sd =
    key === 'sd' ? errorParameter(value, environment) : errorSd(value, toFreeNode(g, scale, prediction), environment);
  return { type: 'continuous', scale, prediction, sd };
}

function lowerEvent(fields: Fields, { draft, lower, constant }: Environment): EventProcess {
  fields.only(['type', 'hazard', 'maxEventNumber', 'eventType', 'intervalLength', 'rightCensoringTime']);
  const positive = (key: string): number | undefined => {
    const value = fields.get(key);
    const number = value && constant(value, `'${key}'`);
    if (number !== undefined && number <= 0) {
      throw new InputError(`'${key}' must be above 0`, value?.place);
    }
    return number;
  };
  const hazard = lower(fields.need('hazard'));
  if ((draft.g.constantOf(hazard) ?? 0) < 0) {
    throw new InputError('a hazard cannot be negative', fields.need('hazard').place);
  }
  const maxEvents = positive('maxEventNumber') ?? Infinity;
  if (maxEvents !== Math.floor(maxEvents)) {
    throw new InputError("'maxEventNumber' must be a whole number", fields.need('maxEventNumber').place);
  }
  const eventType = fields.get('eventType');
  const intervalCensored =
    eventType !== undefined && asKeyword(eventType, 'eventType', ['exact', 'intervalCensored']) !== 'exact';
  const intervalLength = positive('intervalLength');
  if (intervalLength && !intervalCensored) {
    throw new InputError("'intervalLength' needs eventType=intervalCensored", fields.need('intervalLength').place);
  }
  return {
    type: 'event',
    hazard,
    maxEvents,
    intervalCensored,
    intervalLength,
    rightCensoringTime: positive('rightCensoringTime'),
  };
}
