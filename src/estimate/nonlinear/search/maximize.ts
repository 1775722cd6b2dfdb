import { branch, createRandom, streamAt } from '../../../numerics/random.ts';
import { fromFree, scaleSlope, toFree } from '../../../numerics/scale.ts';
import { FAILURES } from '../../failures.ts';
import { isWithin, standardErrorOf } from '../covariance.ts';
import { better, type Estimates } from '../estimates.ts';
import type { MarginalEvaluation } from '../likelihood/marginal-evaluation.ts';
import type { Target } from '../problem.ts';
import { findStarts } from './automatic-start.ts';
import type { Neighbour } from './neighbours.ts';
import { Search } from './search.ts';

/** The SD of a dispersed start about the first, on a logarithmic scale, or as a share of the value. */
const DISPERSION = 0.5;
/** A start was far off if the NLL fell by this much for each observation. */
const FAR_START = 0.4;
/** In NLL: what another start must gain on a fit that converged, if it identifies more of its terms or not. */
const CLEAR_GAIN = { identified: 1, otherwise: 5 } as const;
/** In standard errors. Maxima so near each other are not one curve under two sets of labels. */
const SAME_MAXIMUM = 3;
const MOST_NEIGHBOURS = 12;
/** A fall in NLL of this much shows that a search has reached another maximum. */
const HIGHER = 4e-3;
/** A coarse search that ends within this distance of a maximum, in standard errors, is on its way back there. */
const RETURNED = { tolerance: 0.1, distance: 0.6 } as const;

/** Searches from each start, and takes only the highest to its end, unless that one fails. */
export function maximizeFrom(target: Target, starts: readonly Float64Array[]): Estimates {
  return target.problem.monitor.stage('search', () =>
    concludeHighest(
      target,
      starts.map((start) => searchFrom(target, start).descend()),
    ),
  );
}

export function searchFrom(
  { problem, likelihood, active }: Target,
  start: Float64Array,
  anchor?: MarginalEvaluation,
): Search {
  return new Search(likelihood, start, active, { monitor: problem.monitor, anchor });
}

function concludeHighest(target: Target, searches: Search[]): Estimates {
  const height = ({ nll }: Search): number => (Number.isNaN(nll) ? Number.MAX_VALUE : nll);
  let best: Estimates | undefined;
  // The earlier start wins a tie.
  for (const search of searches.sort((a, b) => Math.trunc(1000 * (height(a) - height(b))))) {
    const estimates = concludeAmongNeighbours(target, searches.length > 1 ? search.toBestModes() : search);
    best = best ? better(best, estimates) : estimates;
    if (best.status !== 'failed') {
      break;
    }
  }
  return best as Estimates;
}

/** Concludes a search, and then moves on to any higher maximum that lies close by. */
function concludeAmongNeighbours(target: Target, first: Search): Estimates {
  let best = first.conclude();
  const starts = [...first.neighbours];
  for (let tries = 0; starts.length > 0 && tries < MOST_NEIGHBOURS; tries++) {
    const { values, changesMode } = starts.shift() as Neighbour;
    if (changesMode && target.isPreliminary) {
      continue;
    }
    const search = searchFrom(target, values, first.anchor);
    if (changesMode && !search.improveModes()) {
      continue;
    }
    search.descend(RETURNED.tolerance);
    if (search.nll > best.nll && isWithin(RETURNED.distance, search.values, best)) {
      continue;
    }
    if (!(search.descend(HIGHER).nll < best.nll - HIGHER)) {
      continue;
    }
    const estimates = search.descend().conclude();
    if (better(best, estimates, HIGHER) !== best) {
      best = estimates;
      starts.unshift(...search.neighbours);
    }
  }
  return best;
}

/** Maximises from `initial`, whose NaNs are found from the data, and tries other starts before it gives up. */
export function maximize(target: Target, initial: Float64Array): Estimates {
  const { problem, likelihood, active } = target;
  const starts = initial.some(Number.isNaN) ? findStarts(problem, initial) : [initial];
  let best = maximizeFrom(target, starts);
  if (best.status !== 'failed' && mayBeBehindBreakpoint(target, initial, best)) {
    best = withStartsFromData(target, initial, best);
  }
  // A plateau may be where a poor start led. In a mixture it is more often the classes' being alike, and a
  // model's author knows a better start than a scan would find.
  const { plan, parameterModel } = likelihood.joint;
  const isAuthorsStart = active.every((row) => initial[row] === plan.model.parameters[row]?.value);
  const onPlateau =
    best.status !== 'failed' && parameterModel.classes.length === 1 && !isAuthorsStart && countUnidentified(best) > 0;
  if ((best.status !== 'failed' && !onPlateau) || best.reason === FAILURES.exact) {
    return best;
  }
  if (active.some((row) => !Number.isNaN(initial[row]))) {
    const other = maximizeFrom(target, startsFromData(target, initial));
    // One that does about as well may be the same curve under other labels, such as absorption and elimination exchanged.
    const gain = countUnidentified(other) < countUnidentified(best) ? CLEAR_GAIN.identified : CLEAR_GAIN.otherwise;
    best = better(best, other, onPlateau ? gain : undefined);
  }
  if (best.status !== 'failed') {
    return best;
  }
  const dispersed = [1, 2].map((attempt) => disperse(target, starts[0], -attempt));
  return better(best, maximizeFrom(target, dispersed));
}

function startsFromData({ problem, active }: Target, initial: Float64Array, near?: Float64Array): Float64Array[] {
  return findStarts(
    problem,
    initial.map((value, row) => (active.includes(row) ? Number.NaN : value)),
    near,
  );
}

/**
 * Before its lag has passed a prediction does not depend on it, so a search with breakpoints cannot see past a sample's time.
 * One that came from afar may have been caught behind one. Only a closed form makes the scan for other starts cheap enough.
 */
function mayBeBehindBreakpoint({ problem, likelihood }: Target, initial: Float64Array, { nll }: Estimates): boolean {
  const { joint, clusters } = likelihood;
  if (!joint.structure.hasSharpBreakpoints || initial.some(Number.isNaN) || joint.isStepwise(clusters[0])) {
    return false;
  }
  return !(likelihood.evaluate(initial, initial.slice()) - nll < FAR_START * problem.sample.observations);
}

/** The fit, unless a search from a start that the data suggest ends higher: clearly so, if it ends far away. */
function withStartsFromData(target: Target, initial: Float64Array, first: Estimates): Estimates {
  const starts = startsFromData(target, initial, initial);
  const gainFor = (values: Float64Array): number =>
    isWithin(SAME_MAXIMUM, values, first) ? HIGHER : CLEAR_GAIN.otherwise;
  return target.problem.monitor.stage('search', () => {
    const higher = starts
      .map((start) => {
        // Modes that are followed from afar stay behind the breakpoints too.
        const search = searchFrom(target, start).descend();
        search.improveModes();
        return search;
      })
      .filter(({ nll, values }) => nll < first.nll - gainFor(values) / 2);
    if (higher.length === 0) {
      return first;
    }
    const other = concludeHighest(target, higher);
    return better(first, other, gainFor(other.values));
  });
}

function countUnidentified({ marks }: Estimates): number {
  return [...marks.values()].filter((mark) => mark === 'unidentified').length;
}

/** A start near `centre`. A parameter whose size says nothing of its range is moved by its standard error, if known. */
export function disperse(
  { problem, active }: Target,
  centre: Float64Array,
  attempt: number,
  first?: Estimates,
): Float64Array {
  const random = createRandom(branch(streamAt(problem.seed, 'starts'), attempt));
  return centre.map((value, row) => {
    if (!active.includes(row)) {
      return value;
    }
    const { scale, low, high } = problem.analysis.plan.parameters[row];
    const error = ((first && standardErrorOf(first, row)) || 0) / scaleSlope(scale, value);
    const spread =
      scale.kind === 'identity' ? Math.max(DISPERSION * Math.abs(value), 2 * error) || DISPERSION : DISPERSION;
    const moved = fromFree(scale, toFree(scale, value) + spread * random.normal());
    return moved <= low ? (value + low) / 2 : moved >= high ? (value + high) / 2 : moved;
  });
}
