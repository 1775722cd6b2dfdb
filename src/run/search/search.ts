import { normalQuantile } from '../../numerics/distributions.ts';
import { CLEAR_LEVEL, fitPowerCurve, type Probe, rateOf, sideOf } from './power-curve.ts';

/** A search over the steps 0 to `lastStep` of a grid. */
export interface Problem {
  readonly lastStep: number;
  readonly power: number;
  /** The most that one step may get. A step that has had them all is said to be in full. */
  readonly replicates: number;
  /** The counts among the first so many replicates at that step. */
  measure(step: number, replicates: number): Promise<Omit<Probe, 'step' | 'replicates'>>;
}

export interface Answer {
  /** The smallest step that reaches the power, or null if none does. */
  readonly step: number | null;
  readonly lower: number | null;
  readonly upper: number | null;
  /** The answer, or else the step with the highest rate. It has been run in full. */
  readonly shown: number;
  readonly probes: readonly Probe[];
}

const SCOUTS = 5;
const SCOUT_SHARE = 1 / 50;
const FEWEST_REPLICATES = 12;
/** Bisection has no more to give once this many scouts cannot be told from the power. */
const UNCLEAR_SCOUTS = 2;
const FLANK_SHARE = 1 / 14;
/** How far from the power the flanks are aimed, in their own standard errors. */
const FLANK_DISTANCE = 2;
/** What a search may spend on a closer answer, in multiples of `replicates`: a third of a ten-point sweep. */
const BUDGET = 10 / 3;
/** The slope is least sure near a ceiling of power, which is where too steep a line would narrow the interval most. */
const LIMIT_CAUTION = 0.5;

/** The share of the way from the target to a power of 1. */
const CEILING_ROOM = 0.5;

/** About how many replicates a search spends, in multiples of `replicates`. */
export const USUAL_COST = 3;

interface Search extends Problem {
  /** The steps tried so far, in ascending order. */
  probes: readonly Probe[];
}

const standardError = (power: number, replicates: number): number => Math.sqrt((power * (1 - power)) / replicates);
const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));
const inFull = ({ probes, replicates }: Search): Probe[] => probes.filter((probe) => probe.replicates === replicates);
const smallestReaching = (search: Search): Probe | undefined =>
  inFull(search).find((probe) => rateOf(probe) >= search.power);
const highest = ({ probes }: Search): Probe =>
  probes.reduce((best, probe) => (rateOf(probe) > rateOf(best) ? probe : best));

/** The step after the last, up to `high`, that has been run in full or is clearly short of the power. */
function lowestOpen({ probes, replicates, power }: Search, high: number): number {
  const closed = (probe: Probe): boolean => probe.replicates === replicates || sideOf(probe, power, CLEAR_LEVEL) < 0;
  return (probes.findLast((probe) => probe.step <= high && closed(probe))?.step ?? -1) + 1;
}

/** One round: brings each step up to that share of the replicates. */
async function probeAt(search: Search, steps: readonly number[], share: number): Promise<void> {
  const replicates = Math.min(search.replicates, Math.max(FEWEST_REPLICATES, Math.ceil(share * search.replicates)));
  const wanted = [...new Set(steps)].filter(
    (step) => !search.probes.some((probe) => probe.step === step && probe.replicates >= replicates),
  );
  const probes = await Promise.all(
    wanted.map(async (step) => ({ step, replicates, ...(await search.measure(step, replicates)) })),
  );
  const others = search.probes.filter(({ step }) => !wanted.includes(step));
  search.probes = [...others, ...probes].sort((a, b) => a.step - b.step);
}

/** Steps over the whole range, which lie closer where the power changes fastest. */
export function scoutingSteps(lastStep: number): number[] {
  return Array.from({ length: SCOUTS }, (_, index) => Math.round(lastStep * (index / (SCOUTS - 1)) ** 2));
}

/** Looks over the whole range with few replicates, then bisects the first crossing. */
async function scout(search: Search): Promise<void> {
  const { lastStep, power } = search;
  await probeAt(search, scoutingSteps(lastStep), SCOUT_SHARE);
  for (let unclear = 0; unclear < UNCLEAR_SCOUTS; ) {
    const crossing = search.probes.findIndex((probe) => rateOf(probe) >= power);
    if (crossing <= 0) {
      return;
    }
    const [below, above] = [search.probes[crossing - 1].step, search.probes[crossing].step];
    if (above - below === 1) {
      return;
    }
    await probeAt(search, [Math.floor((below + above) / 2)], SCOUT_SHARE);
    const middle = search.probes[crossing];
    if (middle.successes < middle.replicates && sideOf(middle, power) === 0) {
      unclear++;
    }
  }
}

/** A step on each side of the answer, which give the line its slope there. */
async function flank(search: Search): Promise<void> {
  const { lastStep, power, replicates } = search;
  const stepAt = fitPowerCurve(search);
  const distance = FLANK_DISTANCE * standardError(power, FLANK_SHARE * replicates);
  const steps = [
    Math.floor(stepAt(Math.max(power - distance, power / 2))),
    Math.ceil(stepAt(Math.min(power + distance, (power + 1) / 2))),
  ];
  await probeAt(
    search,
    steps.map((step) => clamp(step, 0, lastStep)),
    FLANK_SHARE,
  );
}

/** The next step to run in full, if the answer is not yet as sure as the replicates can make it. */
function nextInFull(search: Search): number | undefined {
  const { lastStep, power, replicates } = search;
  const full = inFull(search);
  const reaching = smallestReaching(search);
  const high = reaching ? reaching.step - 1 : lastStep;
  const low = lowestOpen(search, high);
  if (low > high) {
    return undefined;
  }
  const stepAt = fitPowerCurve(search);
  // Each miss aims the next run further off, so that a flat curve is not crossed step by step.
  const boldness = (full.length ** 2 * standardError(power, replicates)) / 4;
  if (!reaching) {
    return clamp(Math.ceil(stepAt(power + boldness)), low, high);
  }
  const spent = search.probes.reduce((sum, probe) => sum + probe.replicates, 0);
  const estimate = Math.ceil(stepAt(power));
  const worthTrying = full.length === 1 || estimate <= high;
  if (worthTrying && spent + replicates <= BUDGET * replicates) {
    return clamp(estimate, low, high);
  }
  // Beyond the budget, only an answer that has clearly more power than was asked for is improved on.
  if (sideOf(reaching, power) === 0) {
    return undefined;
  }
  return Math.floor((clamp(stepAt(power - 2 * boldness), low, high) + high) / 2);
}

async function settle(search: Search): Promise<void> {
  for (;;) {
    const step = nextInFull(search);
    const best = highest(search);
    if (step !== undefined) {
      await probeAt(search, [step], 1);
    } else if (smallestReaching(search) || best.replicates === search.replicates) {
      return;
    }
    // The power may peak inside the range, so a scout that looks best of all is followed up.
    else {
      await probeAt(search, [best.step], (3 * best.replicates) / search.replicates);
    }
  }
}

/** Unless some step has shown that the power goes well past the target, the curve may be too flat for a line to bound. */
function mayBeNearCeiling({ probes, power }: Search): boolean {
  return probes.every((probe) => rateOf(probe) < power + CEILING_ROOM * (1 - power) || sideOf(probe, power) < 1);
}

/**
 * The smallest step at which a Wilson limit reaches the power: the upper limit for `side` −1, the lower for 1. Steps
 * that were run in full speak for themselves, and the line speaks for those between them.
 */
function limitOf(search: Search, side: -1 | 1): number | null {
  const { lastStep, power, replicates } = search;
  const full = inFull(search);
  const reached = full.find((probe) => (side < 0 ? sideOf(probe, power) >= 0 : sideOf(probe, power) > 0));
  if (!reached && !smallestReaching(search)) {
    return null;
  }
  const high = reached?.step ?? lastStep + 1;
  const low = lowestOpen(search, high - 1);
  if (side < 0 && mayBeNearCeiling(search)) {
    return low > lastStep ? null : low;
  }
  // The rate whose Wilson limit is the power is the one at which the score test of that power just rejects.
  const rate = power + side * normalQuantile(0.975) * standardError(power, replicates);
  const step = clamp(Math.ceil(fitPowerCurve(search, LIMIT_CAUTION)(rate)), low, high);
  return step > lastStep ? null : step;
}

/** Finds the smallest step that reaches the power. Its rounds depend on the counts alone, never on timing. */
export async function searchGrid(problem: Problem): Promise<Answer> {
  const search: Search = { ...problem, probes: [] };
  await scout(search);
  await flank(search);
  await settle(search);
  const step = smallestReaching(search)?.step ?? null;
  return {
    step,
    lower: limitOf(search, -1),
    upper: limitOf(search, 1),
    shown: step ?? highest(search).step,
    probes: search.probes,
  };
}
