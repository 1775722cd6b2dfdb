import type { GraphBuilder } from '../../ir/builder.ts';
import { isAffine } from '../../ir/degree.ts';
import { neededNodes } from '../../ir/dependence.ts';
import type { NodeId } from '../../ir/graph.ts';
import { lineOf, meanExponential, type NodeTest } from '../code/formulas.ts';

/**
 * scale · t^power · exp(offset + rate · t), of which `power` or `rate` is the constant 0: the exponential, Weibull and
 * Gompertz hazards, and since conditions on time hold through a segment, those that are such piece by piece.
 */
export interface HazardForm {
  readonly scale: NodeId;
  readonly power: NodeId;
  /** It is kept apart from the scale, since exp(offset) alone overflows in a hazard such as exp(time of the dose − t). */
  readonly offset: NodeId;
  readonly rate: NodeId;
}

/** The form of a hazard that reads no state, if it has one. */
export function findHazardForm(
  g: GraphBuilder,
  hazard: NodeId,
  time: NodeId,
  readsTime: NodeTest,
): HazardForm | undefined {
  const forms = new Map<NodeId, HazardForm | undefined>([
    [time, { scale: g.one, power: g.one, offset: g.zero, rate: g.zero }],
  ]);
  const formOf = (id: NodeId): HazardForm | undefined =>
    readsTime(id) ? forms.get(id) : { scale: id, power: g.zero, offset: g.zero, rate: g.zero };
  const raise = (form: HazardForm | undefined, exponent: NodeId): HazardForm | undefined =>
    form && {
      scale: g.apply('power', form.scale, exponent),
      power: g.multiply(form.power, exponent),
      offset: g.multiply(form.offset, exponent),
      rate: g.multiply(form.rate, exponent),
    };
  const combine = (id: NodeId): HazardForm | undefined => {
    const node = g.graph[id];
    if (!('operands' in node)) {
      return forms.get(id);
    }
    const [first, second] = node.operands;
    const [a, b, c] = node.operands.map(formOf);
    if (node.op === 'exp' && isAffine(g.graph, [first], readsTime)) {
      const { intercept, slope } = lineOf(g, first, time);
      return { scale: g.one, power: g.zero, offset: intercept, rate: slope };
    }
    if (node.op === 'multiply') {
      return product(g, a, b);
    }
    if (node.op === 'divide') {
      return product(g, a, raise(b, g.constant(-1)));
    }
    if (node.op === 'sqrt') {
      return raise(a, g.constant(0.5));
    }
    if (node.op === 'power' && !readsTime(second)) {
      return raise(a, second);
    }
    if (node.op !== 'select' || readsTime(first) || !b || !c) {
      return undefined;
    }
    const pick = (key: keyof HazardForm): NodeId => g.select(first, b[key], c[key]);
    return { scale: pick('scale'), power: pick('power'), offset: pick('offset'), rate: pick('rate') };
  };
  for (const id of neededNodes(g.graph, [hazard], (known) => !readsTime(known))) {
    forms.set(id, combine(id));
  }
  const form = formOf(hazard);
  return form && (form.power === g.zero || (form.rate === g.zero && form.offset === g.zero)) ? form : undefined;
}

function product(g: GraphBuilder, a: HazardForm | undefined, b: HazardForm | undefined): HazardForm | undefined {
  if (!a || !b) {
    return undefined;
  }
  const sum = (key: keyof HazardForm): NodeId => g.add(a[key], b[key]);
  return { scale: g.multiply(a.scale, b.scale), power: sum('power'), offset: sum('offset'), rate: sum('rate') };
}

/** The hazard at a time, without its factor t^power. */
export function levelAt(g: GraphBuilder, { scale, offset, rate }: HazardForm, time: NodeId): NodeId {
  return g.multiply(scale, g.apply('exp', g.add(offset, g.multiply(rate, time))));
}

/** The hazard's integral from `time` over `span`. */
export function integralOver(g: GraphBuilder, form: HazardForm, time: NodeId, span: NodeId): NodeId {
  const { scale, power, rate } = form;
  if (power === g.zero) {
    return g.multiply(levelAt(g, form, time), g.multiply(span, meanExponential(g, g.multiply(rate, span))));
  }
  const shape = g.add(power, g.one);
  const end = g.add(time, span);
  const rise = g.divide(g.subtract(g.apply('power', end, shape), g.apply('power', time, shape)), shape);
  return g.multiply(scale, g.select(g.apply('equal', shape, g.zero), g.apply('log', g.divide(end, time)), rise));
}

/** The time at which the hazard's integral from `time` reaches `amount`: NaN or infinite if it never does. */
export function timeToReach(g: GraphBuilder, form: HazardForm, time: NodeId, amount: NodeId): NodeId {
  const { scale, power, rate } = form;
  if (power === g.zero) {
    const wait = g.divide(amount, levelAt(g, form, time));
    const changing = g.divide(g.apply('log1p', g.multiply(rate, wait)), rate);
    return g.add(time, g.select(g.apply('equal', rate, g.zero), wait, changing));
  }
  const shape = g.add(power, g.one);
  const scaled = g.divide(amount, scale);
  const raised = g.add(g.apply('power', time, shape), g.multiply(shape, scaled));
  const reached = g.select(
    g.apply('less', raised, g.zero),
    g.constant(Infinity),
    g.apply('power', raised, g.divide(g.one, shape)),
  );
  return g.select(g.apply('equal', shape, g.zero), g.multiply(time, g.apply('exp', scaled)), reached);
}
