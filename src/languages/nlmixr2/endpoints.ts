/** The lines such as `cp ~ add(a) + prop(b) | name`, each of which makes one observation. */
import { InputError } from '../../errors/input-error.ts';
import { suggest } from '../../errors/suggest.ts';
import { LOG_SCALE, type ModelBuilder } from '../../model/build/model-builder.ts';
import { combinedSd } from '../../model/build/observations.ts';
import { categoryProbabilities } from '../../model/build/probabilities.ts';
import type { Expression } from '../../model/expression/expression.ts';
import { differentiate } from '../../model/ir/differentiate.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Continuous, Named, Observation } from '../../model/ir/model.ts';
import { fromFreeNode, toFreeNode } from '../../model/ir/scale.ts';
import type { Scale } from '../../numerics/scale.ts';
import {
  boxCox,
  COUNT_DISTRIBUTIONS,
  normalLogDensity,
  studentDraw,
  studentLogDensity,
  type Transformation,
  yeoJohnson,
} from './distributions.ts';
import { checkArguments } from './functions.ts';
import { type Declared, numberOf } from './ini.ts';
import { type Assignment, type Call, isCall, partsJoinedBy } from './syntax.ts';

export interface Endpoint extends Named {
  /** What the data call it in CMT or DVID: the name after `|`, or else its own. */
  readonly label: string;
  readonly target: Expression;
  readonly value: Expression;
}

interface Context {
  readonly model: ModelBuilder;
  readonly declared: ReadonlyMap<string, Declared>;
  readonly simulating: boolean;
  lower(expression: Expression): NodeId;
}

type Part = 'constant' | 'proportional' | 'adding' | 'shape' | 'tails' | 'variances';
type ErrorTerm = readonly [part: Part, fewest: number, most: number];

/** The terms of a continuous error. Each gives one part of it, and takes so many arguments. */
const ERROR_TERMS: ReadonlyMap<string, ErrorTerm> = new Map(
  Object.entries<ErrorTerm>({
    'add lnorm dlnorm logn dlogn': ['constant', 1, 1],
    'logitNorm probitNorm': ['constant', 1, 3],
    'prop propT': ['proportional', 1, 1],
    'propF pow powT': ['proportional', 2, 2],
    powF: ['proportional', 3, 3],
    'combined1 combined2 comb1 comb2': ['adding', 0, 0],
    'boxCox tbs yeoJohnson tbsYj': ['shape', 1, 1],
    'norm dnorm cauchy dcauchy': ['tails', 0, 0],
    't dt': ['tails', 1, 1],
    var: ['variances', 0, 0],
  }).flatMap(([names, term]) => names.split(' ').map((name) => [name, term] as const)),
);

/** The distributions of nlmixr2 that have no counterpart here. */
const OTHER_DISTRIBUTIONS = /^(?:d?(?:beta|chisq|unif|weibull|f)|dexp|dgamma|dv)$/;

const countDistribution = (name: string) =>
  Object.entries(COUNT_DISTRIBUTIONS).find(([own]) => name === own || name === `d${own}`)?.[1];

/** Undefined where `~` only assigns, as rxode2 lets it. */
export function asEndpoint({ target, operator, value: written }: Assignment): Endpoint | undefined {
  const isDistribution = (term: Expression): boolean =>
    term.kind === 'call' &&
    (ERROR_TERMS.has(term.name) ||
      term.name === 'c' ||
      OTHER_DISTRIBUTIONS.test(term.name) ||
      !!countDistribution(term.name));
  const [value, condition, surplus] = partsJoinedBy('||', written);
  if (operator !== '~' || !(isCall(target, 'll') || partsJoinedBy('+', value).some(isDistribution))) {
    return undefined;
  }
  const named = isCall(target, 'll') ? (target as Call).operands[0] : target;
  if (named?.kind !== 'name' && !isCall(target, 'linCmt')) {
    throw new InputError("an endpoint is one variable, as in 'cp ~ add(a)': give this formula a name", target.place);
  }
  if (surplus || (condition && condition.kind !== 'name')) {
    throw new InputError("expected the endpoint's name after '|'", condition.place);
  }
  const { name } = named as Named;
  return { name, place: target.place, label: (condition as Named | undefined)?.name ?? name, target, value };
}

/** An `ll()` has nothing to draw from, so in a simulation it is no observation. */
export function lowerEndpoint(endpoint: Endpoint, name: string, context: Context): Observation | undefined {
  const { model, lower, simulating } = context;
  const { g } = model;
  const { target, value, place } = endpoint;
  if (isCall(target, 'll')) {
    const logDensity = lower(value);
    return simulating ? undefined : { name, place, ...withDensity(model, logDensity, logDensity) };
  }
  const distribution = value.kind === 'call' ? countDistribution(value.name) : undefined;
  if (distribution) {
    checkArguments(value as Call, distribution.parameters);
    const [first, second] = (value as Call).operands.map(lower);
    return { name, place, type: 'count', logMass: distribution.logMass(g, g.leaf('observed'), first, second) };
  }
  if (isCall(value, 'c')) {
    checkArguments(value as Call, 1, Infinity);
    const stated = (value as Call).operands.map(
      (operand, category) => ({ link: 'identity', relation: '=', category, node: lower(operand), place }) as const,
    );
    const categories = Array.from({ length: stated.length + 1 }, (_, at) => `${at + 1}`);
    const probabilities = categoryProbabilities(model, stated, categories, endpoint);
    return { name, place, type: 'categorical', categories, probabilities };
  }
  return { name, place, ...lowerContinuous(endpoint, context) };
}

function withDensity({ g }: ModelBuilder, prediction: NodeId, logDensity: NodeId): Continuous {
  return {
    type: 'continuous',
    scale: { kind: 'identity' },
    prediction,
    sd: g.zero,
    density: { applies: g.one, logDensity },
  };
}

function readTerms(value: Expression): Partial<Record<Part, Call>> {
  const terms: Partial<Record<Part, Call>> = {};
  for (const term of partsJoinedBy('+', value)) {
    if (term.kind !== 'call') {
      throw new InputError('expected a term of the error, such as add(a) or prop(b)', term.place);
    }
    const known = ERROR_TERMS.get(term.name);
    if (!known) {
      const reason = OTHER_DISTRIBUTIONS.test(term.name)
        ? `${term.name}() is not supported: to fit it, write its log density with 'll(name) ~ …'`
        : `${term.name}() is no term of a continuous error${suggest(term.name, ERROR_TERMS.keys())}`;
      throw new InputError(reason, term.place);
    }
    const [part, fewest, most] = known;
    if (terms[part]) {
      throw new InputError(`${term.name}() cannot be added to ${terms[part].name}()`, term.place);
    }
    checkArguments(term, fewest, most);
    terms[part] = term;
  }
  return terms;
}

function scaleOf(constant: Call | undefined): Scale {
  if (!constant || constant.name === 'add') {
    return { kind: 'identity' };
  }
  if (!constant.name.endsWith('Norm')) {
    return LOG_SCALE;
  }
  const [min = 0, max = 1] = constant.operands.slice(1).map(numberOf);
  if (!(min < max && Number.isFinite(max - min))) {
    throw new InputError(`${constant.name}() needs finite limits, the lower one first`, constant.place);
  }
  return { kind: constant.name === 'logitNorm' ? 'logit' : 'probit', min, max };
}

/** The SD on the transformed scale. A proportional part follows the prediction, the `transformed` one, or a variable. */
function errorSd(
  terms: Partial<Record<Part, Call>>,
  prediction: NodeId,
  transformed: NodeId,
  context: Context,
): NodeId {
  const { model, declared, lower } = context;
  const { g } = model;
  const sizeOf = (term: Call | undefined): NodeId => {
    const [written] = term?.operands ?? [];
    if (!written || (written.kind === 'name' && written.name === 'NA')) {
      return g.zero;
    }
    const node = lower(written);
    if (written.kind === 'name' && (declared.get(written.name)?.value ?? 0) > 0) {
      model.noteRole(node, 'error', LOG_SCALE);
    }
    return terms.variances ? g.apply('sqrt', node) : node;
  };
  const { name = '', operands = [] } = terms.proportional ?? {};
  const base = name.endsWith('F')
    ? lower(operands[operands.length - 1])
    : name.endsWith('T')
      ? transformed
      : prediction;
  const power = name.startsWith('pow') ? g.apply('power', base, lower(operands[1])) : base;
  const [constant, proportional] = [sizeOf(terms.constant), g.multiply(sizeOf(terms.proportional), power)];
  const hasOnePart = constant === g.zero || proportional === g.zero;
  return combinedSd(g, hasOnePart || terms.adding?.name.endsWith('1') ? 'sds' : 'variances', constant, proportional);
}

function transformationOf({ model: { g }, lower }: Context, scale: Scale, shape: Call | undefined): Transformation {
  const toScale: Transformation = {
    apply: (y) => toFreeNode(g, scale, y),
    invert: (x) => fromFreeNode(g, scale, x),
    logSlope: (y) => g.apply('log', differentiate(g, [toFreeNode(g, scale, y)], y)[0]),
  };
  if (!shape) {
    return toScale;
  }
  const isBoxCox = shape.name === 'boxCox' || shape.name === 'tbs';
  if (scale.kind === 'log' || (isBoxCox && scale.kind !== 'identity')) {
    throw new InputError(`${shape.name}() cannot follow a ${scale.kind} transformation`, shape.place);
  }
  const then = (isBoxCox ? boxCox : yeoJohnson)(g, lower(shape.operands[0]));
  return {
    apply: (y) => then.apply(toScale.apply(y)),
    invert: (x) => toScale.invert(then.invert(x)),
    logSlope: (y) => g.add(toScale.logSlope(y), then.logSlope(toScale.apply(y))),
  };
}

function lowerContinuous(endpoint: Endpoint, context: Context): Continuous {
  const { model, lower, simulating } = context;
  const { g } = model;
  const terms = readTerms(endpoint.value);
  if (!terms.constant && !terms.proportional) {
    throw new InputError('the error needs a size, such as add(a) or prop(b)', endpoint.value.place);
  }
  const scale = scaleOf(terms.constant);
  const transformation = transformationOf(context, scale, terms.shape);
  const prediction = lower(endpoint.target);
  const mean = transformation.apply(prediction);
  const sd = errorSd(terms, prediction, mean, context);
  const { tails } = terms;
  const df =
    !tails || tails.name.endsWith('norm') ? undefined : tails.operands.length > 0 ? lower(tails.operands[0]) : g.one;
  if (!terms.shape && df === undefined) {
    return { type: 'continuous', scale, prediction, sd };
  }
  if (simulating) {
    const draw = (distribution: 'normal' | 'uniform'): NodeId => model.addDraw(endpoint, distribution);
    const error = df === undefined ? draw('normal') : studentDraw(g, df, draw('uniform'), draw('uniform'));
    const drawn = transformation.invert(g.add(mean, g.multiply(sd, error)));
    return { type: 'continuous', scale: { kind: 'identity' }, prediction: drawn, sd: g.zero };
  }
  const y = g.leaf('observed');
  const x = transformation.apply(y);
  const logDensity = df === undefined ? normalLogDensity(g, x, mean, sd) : studentLogDensity(g, x, mean, sd, df);
  return withDensity(model, prediction, g.add(logDensity, transformation.logSlope(y)));
}
