import { choleskyInverse, dot } from '../../../numerics/dense.ts';
import { chiSquareTail } from '../../../numerics/distributions.ts';
import { normalAt, streamAt } from '../../../numerics/random.ts';
import { allocate } from '../../../numerics/slab.ts';
import { copy } from './buffers.ts';
import { type Cluster, type ClusterSite, RecordKind } from './cluster.ts';
import { type JointDensity, JointEvaluation, SCORING } from './joint.ts';
import { type FoundMode, ModeFinder } from './mode.ts';
import { squaredResiduals } from './residuals.ts';

/** A cluster's standardised effects (or its whole point, which starts with them), and the joint NLL there. */
interface Candidate {
  readonly effects: Float64Array;
  readonly nll: number;
}

/** A local minimum of a cluster's joint NLL. */
export interface Mode extends Candidate {
  /** The Cholesky factor of the Hessian. */
  readonly factor: Float64Array;
}

interface Effort {
  /** The points that are screened on either side along each effect. A lone effect gets four times as many. */
  readonly alongAxes: number;
  /** The points that are scattered in all directions, for each effect. */
  readonly scattered: number;
  /** The descents from the screened points: two, and this many for each effect. */
  readonly descents: number;
  /** A descent that aims within this many posterior SDs of a known mode is taken to lead there. */
  readonly basin: number;
  /** In posterior SDs: where further descents start on either side of the best mode. */
  readonly beside: readonly number[];
}

const BRIEF: Effort = { alongAxes: 2, scattered: 2, descents: 0, basin: 0.7, beside: [] };
const THOROUGH: Effort = { alongAxes: 12, scattered: 24, descents: 2, basin: 0.4, beside: [2.5] };
/** The modes on the two sides of a breakpoint may be very near each other, and one may be reached only from well beyond it. */
const ACROSS_BREAKPOINTS: Effort = { ...THOROUGH, basin: 0.05, beside: [2.5, 5] };

/** How far from zero points are screened, in SDs of the effects: at most, and at least where residuals set no bound. */
const RADIUS = { most: 6, withoutBound: 4 } as const;
/** Residuals and effects so large that they have less than this chance suggest a poor mode. */
const UNLIKELY = 0.02;
/** Scoring needs no more steps than this where the model is nearly linear in its effects. */
const FEW_STEPS = 8;
const MANY_STEPS = 12;
/** A mode whose NLL is so much above the best has no weight. */
const NEGLIGIBLE = 10;
/** NLLs that differ by less are equal but for a solver's error. */
const TIE = 1e-4;
const TOLERANCE = { scoring: 0.1, newton: 3e-3 } as const;
const MOST_ROUNDS = 6;
const MOST_DESCENTS = 10;

/** The same for every cluster and every fit, so that a search depends on the cluster's data and the parameters alone. */
const SCATTER = streamAt(0, 'modes');

/** The last search of each class of a cluster, by its parameters. The likelihood, the modes and the forecasts of a fit all ask for the same search. */
const lastSearches = new WeakMap<
  Cluster,
  { joint: JointDensity; point: Float64Array; modes: readonly Mode[]; effort: Effort }[]
>();

/** What a search has learnt of one cluster's NLL, in one latent class. */
interface ModeSurvey extends ClusterSite {
  /** The best first. */
  modes: readonly Mode[];
  effort: Effort;
  mostSteps: number;
}

/**
 * Searches for all the modes of a cluster's effects (see docs/methods/nonlinear-mixed-effects.md). NLLs are screened at
 * fixed points, and descents start from those that are furthest from any better one, as the best of each basin is. A
 * brief search is enough where it shows one mode that fits the data and that every descent runs straight to.
 */
export class ModeSearch {
  private readonly scoring: ModeFinder;
  private readonly newton: ModeFinder;
  private readonly byScoring: FoundMode;
  private readonly byNewton: FoundMode;
  private readonly density = new JointEvaluation();

  constructor(private readonly joint: JointDensity) {
    this.scoring = new ModeFinder(joint, SCORING);
    this.newton = new ModeFinder(joint, 2);
    this.byScoring = this.scoring.createResult();
    this.byNewton = this.newton.createResult();
  }

  /**
   * The modes that have any weight, the best first. The search starts from zero, and so depends on the cluster's data and
   * parameters alone. The effects in its `point` matter only if they lead to a mode that it has missed.
   */
  findModes(cluster: Cluster, latentClass: number, point: Float64Array): readonly Mode[] {
    const q = cluster.effectCount;
    const known = surveyAtZero(cluster, latentClass, point);
    const searches = lastSearches.get(cluster) ?? [];
    const last = searches[latentClass];
    if (last?.joint !== this.joint || last.point.some((entry, k) => entry !== known.point[k])) {
      const origin = known.point.slice(0, q + cluster.parameters.length);
      if (!this.searchBriefly(known)) {
        this.searchThoroughly(known);
      }
      searches[latentClass] = { joint: this.joint, point: origin, modes: known.modes, effort: known.effort };
      lastSearches.set(cluster, searches);
    }
    const { modes, effort } = searches[latentClass];
    [known.modes, known.effort] = [modes, effort];
    const start = copyOf(point, q);
    if (start.some(Boolean)) {
      this.descend(known, start);
    }
    return known.modes.filter(({ nll }) => nll < known.modes[0].nll + NEGLIGIBLE);
  }

  /** The one mode that a descent from zero reaches, if it reaches any. */
  modeFromZero(cluster: Cluster, latentClass: number, point: Float64Array): readonly Mode[] {
    const known = surveyAtZero(cluster, latentClass, point);
    this.descend(known, copyOf(known.point, cluster.effectCount));
    return known.modes;
  }

  /** Says whether the brief search is enough. */
  private searchBriefly(known: ModeSurvey): boolean {
    // Floors and limits of quantification flatten the NLL, so that plain descents say nothing of what lies beyond.
    const isFlattened = this.joint.structure.hasBreakpoints || isCensored(known.cluster);
    const isPlain = (): boolean => known.modes.length === 1 && known.mostSteps <= FEW_STEPS;
    this.descend(known, copyOf(known.point, known.cluster.effectCount));
    if (isFlattened || !isPlain()) {
      return false;
    }
    const { radius, chance } = this.judgeBest(known);
    if (!(chance > UNLIKELY)) {
      return false;
    }
    this.screen(known, radius, 0);
    return isPlain();
  }

  private searchThoroughly(known: ModeSurvey): void {
    known.effort = this.joint.structure.hasSharpBreakpoints ? ACROSS_BREAKPOINTS : THOROUGH;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const before = known.modes[0]?.nll ?? Infinity;
      this.screen(known, this.judgeBest(known).radius, round);
      if (known.modes.length === 0) {
        return;
      }
      this.descendFromBeside(known);
      // The more modes have turned up, the more are likely to be left.
      if (known.modes[0].nll > before - TIE && known.modes.length <= round + 2) {
        return;
      }
    }
  }

  /**
   * The squares of the best mode's residuals and effects add up to about a chi-squared variable, which gives their
   * chance. Other effects can gain little more than that on the data, so those of a better mode are within its root.
   */
  private judgeBest({ cluster, latentClass, point, modes }: ModeSurvey): { radius: number; chance: number } {
    if (modes.length === 0) {
      return { radius: RADIUS.most, chance: 0 };
    }
    const q = cluster.effectCount;
    point.set(modes[0].effects);
    const { squares, count } = squaredResiduals(this.joint, cluster, latentClass, point, this.density);
    const misfit = squares + dot(point, point, q);
    // Rounded, so that the last digits of the mode do not move the points.
    const radius = Math.min(Math.ceil(2 * Math.sqrt(misfit + 1)) / 2, RADIUS.most);
    const chance = Math.min(
      chiSquareTail(misfit, cluster.gaussian ? count : count + q),
      chiSquareTail(misfit - squares, q),
    );
    return { radius: cluster.gaussian ? radius : Math.max(radius, RADIUS.withoutBound), chance };
  }

  private screen(known: ModeSurvey, radius: number, round: number): void {
    const { cluster, latentClass, point, modes, effort } = known;
    const centre = modes[0]?.effects ?? new Float64Array(cluster.effectCount);
    const screened: Candidate[] = [];
    point.set(centre);
    const sites = pointsToScreen(point, cluster.effectCount, radius, effort, round).map((own) => ({
      latentClass,
      point: own,
    }));
    this.joint.nlls(cluster, sites, 0, this.density, (index, nll) => {
      if (Number.isFinite(nll)) {
        screened.push({ effects: sites[index].point, nll });
      }
    });
    const descents = Math.min(2 + effort.descents * cluster.effectCount, MOST_DESCENTS);
    for (const { effects } of byIsolation(screened, modes, cluster.effectCount).slice(0, descents)) {
      this.descend(known, effects);
    }
  }

  /** Moves each effect in turn, with the others following as they do in the conditional distribution. */
  private descendFromBeside(known: ModeSurvey): void {
    const { effects, factor } = known.modes[0];
    const q = effects.length;
    const covariance = new Float64Array(q * q);
    choleskyInverse(factor, q, covariance);
    for (let row = 0; row < q; row++) {
      const sd = Math.sqrt(covariance[row * (q + 1)]);
      for (const distance of known.effort.beside.flatMap((length) => [-length, length])) {
        const start = effects.map((u, a) => u + (distance / sd) * covariance[row * q + a]);
        this.descend(known, start);
      }
    }
  }

  /** Adds the mode that a start leads to, if it is new. Only one that has weight is found exactly. */
  private descend(known: ModeSurvey, start: Float64Array): void {
    const { cluster, point, modes, effort } = known;
    const q = cluster.effectCount;
    let reached = this.byScoring;
    let steps = 0;
    const isAimedAt = (mode: Mode): boolean => distanceTo(mode, point, reached.step) < effort.basin;
    const leadsToKnown = (nll: number): boolean => modes.some((mode) => nll > mode.nll - TIE && isAimedAt(mode));
    const isFutile = (nll: number, squaredLength: number): boolean => {
      // The step promises half its squared length. A slow descent that twice as much would not save is given up.
      if (++steps > MANY_STEPS && nll - squaredLength > modes[0]?.nll + NEGLIGIBLE) {
        return true;
      }
      return leadsToKnown(nll);
    };
    point.set(start);
    let nll = this.scoring.find(known, TOLERANCE.scoring, reached, isFutile);
    known.mostSteps = Math.max(known.mostSteps, steps);
    if (nll < (modes[0]?.nll ?? Infinity) + NEGLIGIBLE) {
      reached = this.byNewton;
      nll = this.newton.find(known, TOLERANCE.newton, reached, isFutile);
    }
    // A descent that is stuck beside a known mode must not take its place.
    if (!Number.isFinite(nll) || leadsToKnown(nll)) {
      return;
    }
    const found = { effects: point.slice(0, q), nll, factor: reached.factor.slice(0, q * q) };
    known.modes = [...modes.filter((mode) => !isAimedAt(mode)), found].sort((a, b) => a.nll - b.nll);
  }
}

function surveyAtZero(cluster: Cluster, latentClass: number, point: Float64Array): ModeSurvey {
  const atZero = copyOf(point).fill(0, 0, cluster.effectCount);
  return { cluster, latentClass, point: atZero, modes: [], effort: BRIEF, mostSteps: 0 };
}

function isCensored({ gaussian, timeCourses }: Cluster): boolean {
  return !gaussian && timeCourses.some(({ records }) => records.some(({ kind }) => kind === RecordKind.censored));
}

/** A search makes many arrays that it does not keep, and `slice` would take a tenth of a fit's time over them. */
function copyOf(array: Float64Array, length: number = array.length): Float64Array {
  const copied = allocate(Float64Array, length);
  copy(array, copied, length);
  return copied;
}

/** Copies of a cluster's point: moved along the axis of each of its `q` effects, and scattered about zero. Each round has its own. */
function pointsToScreen(
  centre: Float64Array,
  q: number,
  radius: number,
  effort: Effort,
  round: number,
): Float64Array[] {
  const points: Float64Array[] = [];
  const perSide = (q === 1 ? 4 : 1) * effort.alongAxes;
  const shift = (0.5 + round / MOST_ROUNDS) % 1;
  for (let a = 0; a < q; a++) {
    for (let k = -perSide; k < perSide; k++) {
      const point = copyOf(centre);
      point[a] = (radius * (k + shift)) / (perSide - 0.5);
      points.push(point);
    }
  }
  const count = q === 1 ? 0 : q * effort.scattered;
  for (let k = 0; k < count; k++) {
    const point = copyOf(centre);
    for (let a = 0; a < q; a++) {
      point[a] = normalAt(SCATTER, round * count + k, a);
    }
    const stretch = radius * Math.sqrt((k + 1) / count / dot(point, point, q));
    for (let a = 0; a < q; a++) {
      point[a] *= stretch;
    }
    points.push(point);
  }
  return points;
}

/** The candidates in order of their distance from the nearest better candidate or mode, the furthest first. */
function byIsolation(candidates: readonly Candidate[], modes: readonly Mode[], q: number): Candidate[] {
  const ranked = candidates.map((candidate) => ({
    candidate,
    nearest: Math.min(nearestBetter(candidate, modes, q), nearestBetter(candidate, candidates, q)),
  }));
  return ranked.sort((a, b) => b.nearest - a.nearest).map(({ candidate }) => candidate);
}

/** The squared distance to the nearest of the others that has a lower NLL. */
function nearestBetter({ effects, nll }: Candidate, others: readonly Candidate[], q: number): number {
  let nearest = Number.MAX_VALUE;
  for (let at = 0; at < others.length; at++) {
    if (others[at].nll >= nll) {
      continue;
    }
    const other = others[at].effects;
    let squares = 0;
    for (let a = 0; a < q; a++) {
      squares += (effects[a] - other[a]) * (effects[a] - other[a]);
    }
    if (squares < nearest) {
      nearest = squares;
    }
  }
  return nearest;
}

/** From a mode to where a step leads: in its posterior SDs, or in the effects' own where the mode is flatter than that. */
function distanceTo({ effects, factor }: Mode, point: Float64Array, step: Float64Array): number {
  const q = effects.length;
  let [posterior, prior] = [0, 0];
  for (let a = 0; a < q; a++) {
    let along = 0;
    for (let b = a; b < q; b++) {
      along += factor[b * q + a] * (point[b] + step[b] - effects[b]);
    }
    posterior += along * along;
    prior += (point[a] + step[a] - effects[a]) ** 2;
  }
  return Math.sqrt(Math.max(posterior, prior));
}
