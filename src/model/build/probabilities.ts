import { InputError, type Place } from '../../errors/input-error.ts';
import type { GraphBuilder } from '../ir/builder.ts';
import type { NodeId } from '../ir/graph.ts';
import type { Named } from '../ir/model.ts';
import { type ModelBuilder, PROBABILITY_SCALE } from './model-builder.ts';

export type Link = 'identity' | 'log' | 'logit' | 'probit';

/** link(P(y relation category)) = node, where `category` is a position among the categories. */
export interface StatedProbability {
  readonly link: Link;
  readonly relation: '=' | '<=' | '<' | '>=' | '>';
  readonly category: number;
  readonly node: NodeId;
  readonly place: Place;
}

/** A probability and its complement, each computed so that it keeps its digits when it is small. */
interface Tails {
  readonly lower: NodeId;
  readonly upper: NodeId;
  readonly link: Link;
  /** `lower` on the scale of a logit or probit link. */
  readonly linear: NodeId;
}

function tailsOf(g: GraphBuilder, link: Link, node: NodeId): Tails {
  if (link === 'logit' || link === 'probit') {
    const inverse = link === 'logit' ? 'invlogit' : 'normalCdf';
    return { link, linear: node, lower: g.apply(inverse, node), upper: g.apply(inverse, g.negate(node)) };
  }
  const odds = link === 'identity' ? g.operandsOf(node, 'invlogit')?.[0] : undefined;
  if (odds !== undefined) {
    return tailsOf(g, 'logit', odds);
  }
  const lower = link === 'log' ? g.apply('exp', node) : node;
  return { link, linear: node, lower, upper: g.subtract(g.one, lower) };
}

function swapped(g: GraphBuilder, tails: Tails): Tails {
  return { link: tails.link, linear: g.negate(tails.linear), lower: tails.upper, upper: tails.lower };
}

/** The probability between two cumulative ones, without subtracting numbers that are both near 1. */
function between(g: GraphBuilder, from: Tails, to: Tails): NodeId {
  if (from.link === 'logit' && to.link === 'logit') {
    // σ(b) − σ(a) = σ(b)·σ(−a)·(1 − exp(a − b))
    const gap = g.subtract(g.one, g.apply('exp', g.subtract(from.linear, to.linear)));
    return g.multiply(g.multiply(to.lower, from.upper), gap);
  }
  const fromBelow = g.subtract(to.lower, from.lower);
  if (from.link !== 'probit' || to.link !== 'probit') {
    return fromBelow;
  }
  return g.select(g.apply('less', g.zero, from.linear), g.subtract(from.upper, to.upper), fromBelow);
}

/** By category, the probability that is stated: of that category alone, or of it and all below it. */
function arrange(
  model: ModelBuilder,
  stated: readonly StatedProbability[],
  categories: readonly string[],
): Map<number, Tails & { cumulative: boolean }> {
  const { g } = model;
  const known = new Map<number, Tails & { cumulative: boolean }>();
  for (const { link, relation, category, node, place } of stated) {
    const index = category - (relation === '<' || relation === '>=' ? 1 : 0);
    const cumulative = relation !== '=';
    if (index < 0 || (cumulative && index === categories.length - 1)) {
      throw new InputError('this probability is 0 or 1 whatever the parameters: leave it out', place);
    }
    if (known.has(index)) {
      throw new InputError(`the probability of the category '${categories[index]}' is given twice`, place);
    }
    if (link === 'identity') {
      model.noteRole(node, 'probability', PROBABILITY_SCALE);
    }
    const tails = tailsOf(g, link, node);
    known.set(index, { ...(relation.startsWith('>') ? swapped(g, tails) : tails), cumulative });
  }
  return known;
}

/** One probability for each category, from statements on all but one of them. */
export function categoryProbabilities(
  model: ModelBuilder,
  stated: readonly StatedProbability[],
  categories: readonly string[],
  owner: Named,
): NodeId[] {
  const { g } = model;
  const known = arrange(model, stated, categories);
  // Where one category is certain, as a chain's first or absorbing state is, the others need no statement.
  if ([...known.values()].some(({ lower, cumulative }) => lower === g.one && !cumulative)) {
    const never = { ...tailsOf(g, 'identity', g.zero), cumulative: false };
    for (const index of categories.keys()) {
      if (!known.has(index)) {
        known.set(index, never);
      }
    }
  }
  const missing = categories.flatMap((_, index) => (known.has(index) ? [] : [index]));
  const [rest] = missing;
  if (missing.length > 1 || [...known].some(([index, { cumulative }]) => cumulative && index > rest)) {
    const labels = missing.map((index) => categories[index]).join(', ');
    throw new InputError(
      `${owner.name} needs a probability for every category but one, and has none for ${labels}`,
      owner.place,
    );
  }
  const probabilities: NodeId[] = [];
  let soFar: Tails | undefined;
  for (const [index, tails] of [...known].sort(([a], [b]) => a - b)) {
    probabilities[index] = tails.cumulative && soFar ? between(g, soFar, tails) : tails.lower;
    soFar = tails.cumulative || !soFar ? tails : tailsOf(g, 'identity', g.add(soFar.lower, tails.lower));
  }
  if (rest !== undefined) {
    probabilities[rest] = soFar?.upper ?? g.one;
  }
  refuseImpossible(g, probabilities, owner.place);
  return probabilities;
}

const ROUNDING = 1e-9;

/** Probabilities written as numbers can be judged at once. */
export function refuseImpossible(g: GraphBuilder, probabilities: readonly NodeId[], place: Place): void {
  const values = probabilities.flatMap((node) => g.constantOf(node) ?? []);
  const total = values.reduce((sum, value) => sum + value, 0);
  const complete = values.length === probabilities.length;
  const inRange = values.every((value) => value >= -ROUNDING && value <= 1 + ROUNDING);
  if (!inRange || (complete && Math.abs(total - 1) > ROUNDING)) {
    const shown = values.map((value) => Number(value.toPrecision(6))).join(', ');
    throw new InputError(`probabilities lie between 0 and 1 and add up to 1, but these come to ${shown}`, place);
  }
}
