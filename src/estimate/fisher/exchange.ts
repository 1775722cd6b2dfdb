import { streamAt, uniformAt } from '../../numerics/random.ts';
import type { Criterion, Sampling } from './criterion.ts';

/** What may be chosen. Candidates are indices of times, and the grid's come first, in order. */
export interface Choice {
  readonly gridSize: number;
  /** The groups whose samples move, and the fewest steps of the grid between two samples of each. */
  readonly groups: readonly { readonly group: number; readonly gap: number }[];
}

/** How many times a scan tries at even steps, and again at steps that grow, before it closes in. */
const SCANNED = 20;
/** How many of a scan's peaks it closes in on. */
const PEAKS = 2;
const MOST_STARTS = 60;
const FEWEST_STARTS = 3;
/** In the criterion's units of work, and about half a second: for all the starts, and again for the last passes. */
const BUDGET = 1.2e8;
/** A smaller gain in the log determinant is rounding. */
const GAIN = 1e-9;
/** A start, or a search whose passes are costly, is followed until a pass gains less than this. */
const ROUGH_GAIN = 1e-3;

/** The candidate at this share of the way along the grid, where steps grow as a curve after a dose slows. */
const growing = (share: number, gridSize: number): number => Math.round(gridSize ** share) - 1;
const even = (share: number, gridSize: number): number => Math.round(share * (gridSize - 1));

/** All of a small grid's candidates, or else those at so many even steps and as many that grow. */
export function scanOf(gridSize: number, steps = SCANNED): number[] {
  if (gridSize <= 3 * steps) {
    return [...Array(gridSize).keys()];
  }
  const shares = Array.from({ length: steps + 1 }, (_, step) => step / steps);
  const scan = shares.flatMap((share) => [even(share, gridSize), growing(share, gridSize)]);
  return [...new Set(scan)].sort((a, b) => a - b);
}

/** The best candidate that a scan finds, or steps of halving length from its peaks and from `current`. */
function bestCandidate(scoreAt: (candidate: number) => number, scan: readonly number[], current: number): number {
  const known = new Map<number, number>();
  let best = current;
  const tried = (candidate: number): number => {
    const score = known.get(candidate) ?? scoreAt(candidate);
    known.set(candidate, score);
    best = score > (known.get(best) as number) + GAIN ? candidate : best;
    return score;
  };
  const climb = (from: number, reach: number): void => {
    for (let [at, step] = [from, reach]; step >= 1; ) {
      const next = [at - step, at + step].find((candidate) => tried(candidate) > tried(at) + GAIN);
      [at, step] = next === undefined ? [at, Math.floor(step / 2)] : [next, step];
    }
  };
  tried(current);
  const scores = scan.map(tried);
  const peaks = [...scan.keys()].filter((at) => !(scores[at - 1] > scores[at] || scores[at + 1] > scores[at]));
  for (const at of peaks.sort((a, b) => scores[b] - scores[a]).slice(0, PEAKS)) {
    climb(scan[at], Math.ceil(((scan[at + 1] ?? scan[at]) - (scan[at - 1] ?? scan[at])) / 4));
  }
  climb(current, 8);
  return best;
}

/** Moves each sample in turn to its best place. */
function pass(criterion: Criterion, { gridSize, groups }: Choice, start: Sampling, scan: readonly number[]): Sampling {
  let sampling = start;
  for (const { group, gap } of groups) {
    for (const [sample, current] of sampling[group].entries()) {
      const others = sampling[group].toSpliced(sample, 1);
      const scoreAt = criterion.withOneMore(sampling.with(group, others), group);
      const isFree = (candidate: number): boolean =>
        candidate >= 0 && candidate < gridSize && others.every((other) => Math.abs(other - candidate) >= gap);
      const best = bestCandidate((candidate) => (isFree(candidate) ? scoreAt(candidate) : -Infinity), scan, current);
      sampling = sampling.with(group, sampling[group].with(sample, best));
    }
  }
  return sampling;
}

/** Makes passes until one gains no more than `gain`, or they have used up a budget. */
function exchange(
  criterion: Criterion,
  choice: Choice,
  start: Sampling,
  scan: readonly number[],
  gain: number,
): Sampling {
  const [costlyFrom, until] = [criterion.work + BUDGET / 4, criterion.work + BUDGET];
  let [sampling, before, score] = [start, -Infinity, criterion.scoreOf(start)];
  do {
    sampling = pass(criterion, choice, sampling, scan);
    [before, score] = [score, criterion.scoreOf(sampling)];
  } while (score > before + (criterion.work < costlyFrom ? gain : ROUGH_GAIN) && criterion.work < until);
  return sampling;
}

/** The nearest design to `wanted` whose samples are in order, on the grid and far enough apart. */
function spaced(wanted: Sampling, { gridSize, groups }: Choice): Sampling {
  return wanted.map((own, index) => {
    const gap = groups.find(({ group }) => group === index)?.gap;
    if (gap === undefined) {
      return own;
    }
    let last = -gap;
    return own
      .toSorted((a, b) => a - b)
      .map((candidate, sample) => {
        last = Math.min(Math.max(candidate, last + gap), gridSize - 1 - (own.length - 1 - sample) * gap);
        return last;
      });
  });
}

/**
 * The best design that exchanges reach: from `first`, and then in turn from random designs and from the best so far with
 * some samples thrown elsewhere. The starts are judged by `rough`, which has fewer subjects, and the last passes by `exact`.
 */
export function bestSampling(rough: Criterion, exact: Criterion, choice: Choice, first: Sampling): Sampling {
  const { gridSize, groups } = choice;
  const [stream, scan] = [streamAt(1, 'sampling times'), scanOf(gridSize)];
  const samples = groups.reduce((sum, { group }) => sum + first[group].length, 0);
  const higher = (criterion: Criterion, one: Sampling, other: Sampling): Sampling =>
    criterion.scoreOf(other) > criterion.scoreOf(one) + GAIN ? other : one;
  let best = exchange(rough, choice, spaced(first, choice), scan, ROUGH_GAIN);
  for (let start = 1; start < MOST_STARTS && (start < FEWEST_STARTS || rough.work < BUDGET); start++) {
    let drawn = 0;
    const random = (): number => uniformAt(stream, start, drawn++);
    const chance = start % 2 === 1 ? 1 : 3 / samples;
    const thrown = best.map((own, index) =>
      own.map((candidate) => {
        const moves = groups.some(({ group }) => group === index) && random() < chance;
        return moves ? (random() < 0.5 ? even : growing)(random(), gridSize) : candidate;
      }),
    );
    best = higher(rough, best, exchange(rough, choice, spaced(thrown, choice), scan, ROUGH_GAIN));
  }
  best = higher(exact, best, spaced(first, choice));
  // That took two scores, and a candidate costs one group's part of a score.
  const perCandidate = (exact.work / 2 / groups.length) * samples;
  const widest = [[...Array(gridSize).keys()], scan].find(({ length }) => length * perCandidate < BUDGET / 4) ?? [];
  return spaced(exchange(exact, choice, best, widest, GAIN), choice);
}
