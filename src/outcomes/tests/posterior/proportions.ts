import {
  type BetaMixture,
  betaAbove,
  betaBinomial,
  betaDifferenceAbove,
  highestBeta,
  mirroredBeta,
  updatedBeta,
} from '../../../numerics/beta-mixture.ts';
import { BoundedCache } from '../../../numerics/cache.ts';
import { type Responders, responders } from '../proportions.ts';
import { type Claim, type Conjugate, chanceOfAll, momentsOfMixture, tidied } from './conjugate.ts';

interface Counts extends Responders {
  readonly prior: { readonly parts: BetaMixture; readonly key: string };
}

const UNIFORM = { parts: [{ weight: 1, a: 1, b: 1 }], key: '' };
/** Counts that are less likely than this are left out of a predictive probability. */
const UNLIKELY = 1e-14;

/** Trials give the same counts again and again. Each key holds all that its value depends on. */
const knownProbabilities = new BoundedCache<number>(20_000);
const knownPredictions = new BoundedCache<number>(20_000);
const knownChances = new BoundedCache<readonly number[]>(20_000);

const keyOf = (counts?: Counts): string => (counts ? `${counts.count}/${counts.n}${counts.prior.key}` : '');
const updated = ({ prior, count, n }: Counts): BetaMixture => updatedBeta(prior.parts, count, n);

export const PROPORTIONS: Conjugate<Counts> = {
  evidenceOf(sample, group, { endpoint, options }) {
    const { count, n } = responders(sample, endpoint);
    return { count, n, prior: (options[group] as Counts['prior'] | undefined) ?? UNIFORM };
  },
  posteriorOf(own, reference) {
    const [first, second] = [momentsOf(own), reference ? momentsOf(reference) : { mean: 0, variance: 0 }];
    const range = [reference ? -1 : 0, 1] as const;
    return {
      mean: first.mean - second.mean,
      variance: first.variance + second.variance,
      range,
      bracket: range,
      probability: (claim) => probabilityOf(claim, own, reference),
      predictive: (claims, needed, sizes) =>
        knownPredictions.get(
          `${keyOf(own)} ${keyOf(reference)} ${sizes} ${needed} ${claims.map(({ side, margin }) => side + margin)}`,
          () => predictiveOf(claims, needed, futureOf(own, sizes[0]), reference && futureOf(reference, sizes[1])),
        ),
    };
  },
  chancesOfBest: (groups, side) =>
    knownChances.get(`${groups.map(keyOf).join(' ')} ${side}`, () =>
      highestBeta(groups.map((counts) => (side === 'less' ? mirroredBeta(updated(counts)) : updated(counts)))),
    ),
};

function momentsOf(counts: Counts): { mean: number; variance: number } {
  return momentsOfMixture(
    updated(counts).map(({ weight, a, b }) => ({
      weight,
      mean: a / (a + b),
      sd: Math.sqrt((a * b) / (a + b + 1)) / (a + b),
    })),
  );
}

function probabilityOf({ margin, side }: Claim, own: Counts, reference: Counts | undefined): number {
  return knownProbabilities.get(`${keyOf(own)} ${keyOf(reference)} ${side} ${margin}`, () => {
    const [x, y] = [updated(own), reference && updated(reference)];
    if (!y) {
      return tidied(side === 'greater' ? betaAbove(x, margin) : Math.max(0, 1 - betaAbove(x, margin)));
    }
    return tidied(side === 'greater' ? betaDifferenceAbove(x, y, margin) : betaDifferenceAbove(y, x, -margin));
  });
}

/** The counts that a group may end with, in rising order, each with its chance. */
type Future = readonly (Counts & { readonly chance: number })[];

function futureOf(counts: Counts, size: number): Future {
  const { prior, count } = counts;
  const n = Math.max(size, counts.n);
  const future: Future[number][] = [];
  betaBinomial(updated(counts), n - counts.n).forEach((chance, more) => {
    if (chance > UNLIKELY) {
      future.push({ prior, count: count + more, n, chance });
    }
  });
  return future;
}

function predictiveOf(claims: readonly Claim[], needed: number, own: Future, reference: Future | undefined): number {
  const others = reference ?? [undefined];
  // Under any prior, one more responder moves a posterior up. So the counts at which a claim holds have one boundary,
  // which rises with the reference's count, and only the counts along it need an integral.
  const byClaim = claims.map((claim) => {
    const isUpward = claim.side === 'greater';
    let [boundary, below] = [0, 0];
    return others.map((other) => {
      while (boundary < own.length && probabilityOf(claim, own[boundary], other) > needed !== isUpward) {
        below += own[boundary++].chance;
      }
      const share = boundary === own.length ? 1 : below;
      return isUpward ? 1 - share : share;
    });
  });
  let sum = 0;
  others.forEach((other, at) => {
    sum += (other?.chance ?? 1) * chanceOfAll(byClaim.map((chances) => chances[at]));
  });
  return tidied(sum);
}
