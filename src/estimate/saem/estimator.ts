import { minimize, type Objective } from '../../numerics/minimize.ts';
import { branch, createRandom, type Random, type Stream } from '../../numerics/random.ts';
import { FAILURES, NOISY_INFORMATION } from '../failures.ts';
import type { FitContext } from '../fit.ts';
import { CompleteDensity, type Conditional } from '../nonlinear/complete-density.ts';
import { type Estimates, failure } from '../nonlinear/estimates.ts';
import type { Cluster } from '../nonlinear/likelihood/cluster.ts';
import { type MarginalLikelihood, MODE_TOLERANCE } from '../nonlinear/likelihood/marginal.ts';
import { marginalOf, type Problem } from '../nonlinear/problem.ts';
import { adapt, regressSensitivity } from './adaptation.ts';
import {
  type Conditionals,
  clustersOf,
  conditionalsAt,
  exactNllAt,
  quadratureOf,
  streamOf,
  suitsQuadrature,
} from './exact-nll.ts';
import { ImportanceLikelihood } from './importance.ts';
import { type Information, integrateInformation, type Sampling, sampleInformation } from './information.ts';
import { iterate, type Simulation } from './iterations.ts';
import { MomentMatcher } from './matched-moments.ts';
import { inverseOf, type Metric, metricOf } from './metric.ts';
import { Proposal } from './proposal.ts';
import { samplingDensity } from './sampling-density.ts';
import { steppingScales } from './scales.ts';

/** Each effort is tried if the one before does not settle. */
interface Effort {
  readonly matchesMoments: boolean;
  /** The fresh draws that are offered to each chain at each step. */
  readonly candidates: number;
  /** Each cluster's draws in the first sample of the information. */
  readonly draws: number;
}

const EFFORTS: readonly Effort[] = [
  { matchesMoments: false, candidates: 2, draws: 32 },
  { matchesMoments: true, candidates: 24, draws: 100 },
  { matchesMoments: true, candidates: 60, draws: 100 },
];

/**
 * Over all clusters: in the first sample of the information, and in a sample that Newton's steps are taken on. Far from
 * normality a small sample misses the rare draws that matter, and so understates its own error. A closed form can afford more.
 */
const FEWEST_DRAWS = { information: 500, unevenInformation: 8000, newton: 3000 } as const;
/** A gradient is one of the many evaluations that the information takes, so it gets this many times the draws. */
const GRADIENT_DRAWS = 4;
/** Each cluster's draws for its mean score, where the start has no covariance. */
const SCORE_DRAWS = 600;
/** A fit has converged when Newton's step on the sampled likelihood is under this many standard errors on every axis. */
const SETTLED = 0.35;
/** A step by quadrature that is under this many standard errors on every axis is not worth another evaluation. */
const POLISHED = 0.18;
/** How often iterations that have not come to rest are repeated before more effort is tried. */
const MOST_REPEATS = 3;
/** The samples of the information that are tried where quadrature can give it too. */
const ROUNDS_BEFORE_QUADRATURE = 2;

/** Proposals follow the modes of the `first` conditionals. A followed mode can be lost, so the last proposals search afresh. */
function createSimulation(
  problem: Problem,
  density: CompleteDensity,
  sampling: CompleteDensity,
  { values: origin }: Estimates,
  first: Conditionals,
  effort: Effort,
  random: Random,
): Simulation {
  const clusters = clustersOf(problem);
  const matcher = effort.matchesMoments ? new MomentMatcher(sampling) : undefined;
  const isPlain = suitsQuadrature(problem, origin, first);
  const isAdapted = !matcher && !isPlain;
  const improve = (cluster: Cluster, values: Float64Array, found: Conditional): Conditional => {
    if (matcher) {
      return matcher.match(cluster, values, found, random);
    }
    return isAdapted
      ? regressSensitivity(sampling, cluster, values, adapt(sampling, cluster, values, found, random), random)
      : found;
  };
  const proposalsAt = (values: Float64Array, areLast = false): Proposal[] | undefined =>
    conditionalsAt(problem, density, values, areLast && !isPlain ? undefined : first)?.map((classes, index) => {
      problem.monitor.announce('fitting proposals', index, clusters.length);
      const improved = classes.map((found) => improve(clusters[index], values, found));
      return new Proposal(sampling, clusters[index], values, improved);
    });
  return { proposalsAt, isAdapted, candidates: effort.candidates, random };
}

/** The inverse of the scores' sum of squares, which stands in for a covariance where the start has none. */
function covarianceFromScores(
  proposals: readonly Proposal[],
  { values, estimated: rows }: Estimates,
  stream: Stream,
): Estimates['covariance'] {
  const n = rows.length;
  const likelihood = new ImportanceLikelihood(proposals, SCORE_DRAWS, stream);
  const information = new Float64Array(n * n);
  for (const [index, { cluster }] of proposals.entries()) {
    const { meanScore } = likelihood.weigh(index, values);
    const derivatives = rows.map((row) => meanScore[cluster.parameters.indexOf(row)] ?? 0);
    for (let at = 0; at < n * n; at++) {
      information[at] += cluster.weight * derivatives[Math.floor(at / n)] * derivatives[at % n];
    }
  }
  const matrix = inverseOf(information);
  return matrix && { rows, matrix };
}

/**
 * Whether the gradient is zero to within Monte Carlo error. If it is not quite, as along a flat ridge, Newton's steps on
 * the likelihood from a larger sample go the rest of the way.
 */
function settle(
  { proposals, stream }: Sampling,
  { gradient, hessian, draws }: Information,
  metric: Metric,
  reached: Float64Array,
): { values: Float64Array; settled: boolean } {
  const n = metric.rows.length;
  const isZero = (derivatives: Float64Array): boolean =>
    derivatives.every((derivative, k) => Math.abs(derivative) < SETTLED * Math.sqrt(hessian[k * (n + 1)]));
  if (isZero(gradient)) {
    return { values: reached, settled: true };
  }
  const moreDraws = Math.max(GRADIENT_DRAWS * draws, FEWEST_DRAWS.newton / proposals.length);
  const likelihood = new ImportanceLikelihood(proposals, moreDraws, branch(stream, 0));
  const byRow = reached.slice();
  const objective: Objective = (step, derivative) => {
    const values = metric.move(reached, step);
    const nll = likelihood.evaluate(values, byRow);
    derivative.set(metric.whiten(values, byRow));
    return nll;
  };
  const [origin, betterGradient] = [new Float64Array(n), new Float64Array(n)];
  objective(origin, betterGradient);
  if (isZero(betterGradient)) {
    return { values: reached, settled: true };
  }
  const last = minimize(objective, origin, {
    curvature: (_, into) => into.set(hessian),
    maxIterations: 2,
    maxStep: 0.5,
  });
  return { values: metric.move(reached, last.point), settled: isZero(last.gradient) };
}

/** Quadrature gives the likelihood's gradient too, and Newton's step on it takes out most of the Monte Carlo error. */
function polish(
  quadrature: MarginalLikelihood,
  metric: Metric,
  reached: Float64Array,
): Pick<Estimates, 'values' | 'nll'> {
  const byRow = reached.slice();
  const from = quadrature.createEvaluation();
  const before = quadrature.evaluateAtBestModes(reached, byRow, { into: from, tolerance: MODE_TOLERANCE.search });
  const step = metric.whiten(reached, byRow).map((derivative) => -derivative);
  const values = metric.move(reached, step);
  const isWorthwhile = step.every(Number.isFinite) && step.some((entry) => Math.abs(entry) > POLISHED);
  const nll = isWorthwhile ? quadrature.evaluate(values, byRow, { from }) : Infinity;
  return nll < before ? { values, nll } : { values: reached, nll: before };
}

/** A small sample is quicker than quadrature, which in turn is quicker than the large one that a flat parameter needs. */
function informationAt(
  sample: Sampling,
  quadrature: MarginalLikelihood | undefined,
  metric: Metric,
  values: Float64Array,
): Information | undefined {
  const sampled = sampleInformation(sample, metric, values, quadrature && ROUNDS_BEFORE_QUADRATURE);
  if (sampled || !quadrature) {
    return sampled;
  }
  const integrated = integrateInformation(quadrature, metric, values);
  return integrated && { ...integrated, draws: sample.draws };
}

/** Where an effort ended. The NLL is known if quadrature has been there. */
interface Attempt extends Pick<Estimates, 'values' | 'covariance'> {
  readonly settled: boolean;
  /** The iterations have gone too far from where their proposals were made, and are worth repeating from here. */
  readonly isMoving?: boolean;
  /** The iterations came to rest, but no sample of the information gave standard errors. */
  readonly isNoisy?: boolean;
  readonly nll?: number;
}

/** Runs SAEM once at one effort, and judges where it ends. Undefined if the data do not inform every parameter. */
function attempt(
  problem: Problem,
  density: CompleteDensity,
  start: Estimates,
  effort: Effort,
  stream: Stream,
): Attempt | undefined {
  const clusters = clustersOf(problem);
  const unsettled = { values: start.values, covariance: start.covariance, settled: false };
  const conditionals = conditionalsAt(problem, density, start.values);
  if (!conditionals) {
    return unsettled;
  }
  const sampling = samplingDensity(density, clusters, start.values, conditionals);
  const simulation = createSimulation(
    problem,
    density,
    sampling,
    start,
    conditionals,
    effort,
    createRandom(branch(stream, 0)),
  );
  const covariance =
    start.covariance ?? covarianceFromScores(simulation.proposalsAt(start.values) ?? [], start, branch(stream, 1));
  const metric = metricOf(problem.analysis.plan, density.scales, { values: start.values, covariance });
  if (!metric) {
    return undefined;
  }
  const iterated = iterate(simulation, problem.monitor.beginPath(start.values, metric.rows), metric);
  if (!iterated) {
    return { ...unsettled, covariance };
  }
  const moving = {
    ...unsettled,
    values: iterated.values,
    covariance: metric.covarianceAt(iterated.values),
    isMoving: true,
  };
  if (simulation.isAdapted && !iterated.isAtRest) {
    return moving;
  }
  let quadrature: MarginalLikelihood | undefined;
  if (!effort.matchesMoments && !simulation.isAdapted) {
    const atEnd = conditionalsAt(problem, density, iterated.values);
    quadrature = atEnd && quadratureOf(problem, iterated.values, atEnd);
    // Some cluster has gained a mode or a ridge on the way, which no proposal has covered.
    if (!quadrature) {
      return moving;
    }
  }
  const polished = quadrature && polish(quadrature, metric, iterated.values);
  const reached = polished?.values ?? iterated.values;
  const fewest = quadrature || isSolvedStepwise(problem) ? FEWEST_DRAWS.information : FEWEST_DRAWS.unevenInformation;
  const sample: Sampling = {
    proposals: iterated.proposals,
    draws: Math.max(effort.draws, fewest / clusters.length),
    isThinned: !quadrature,
    stream: branch(stream, 1),
    monitor: problem.monitor,
  };
  const information = informationAt(sample, quadrature, metric, reached);
  if (!information) {
    return iterated.isAtRest ? { ...moving, isMoving: false, isNoisy: true } : { ...unsettled, covariance };
  }
  const { values, settled } = settle(sample, information, metric, reached);
  const nll = values === polished?.values ? polished.nll : undefined;
  return { values, covariance: metric.covarianceAt(values, information.hessian), settled, nll };
}

const isSolvedStepwise = ({ sample, analysis }: Problem): boolean =>
  sample.clusters.some((cluster) => analysis.joint.isStepwise(cluster));

/**
 * `method: saem`: takes estimates by an approximate likelihood on to the maximum of the exact one. Those on a boundary
 * stay there, since the approximation is exact to second order in an SD of zero.
 */
export function refineBySaem(problem: Problem, first: Estimates, context: FitContext): Estimates {
  if (Number.isNaN(first.nll) || marginalOf(problem).exact) {
    return first;
  }
  // With every parameter fixed or on a boundary, only the likelihood is left to find.
  if (first.estimated.length === 0 || first.covariance?.rows.length === 0) {
    return { ...first, nll: exactNllAt(problem, first.values, context) };
  }
  const fail = (reason: string): Estimates => failure(reason, first.values, Number.NaN, first.estimated);
  const density = new CompleteDensity(problem.analysis.joint, steppingScales(problem, first));
  let start = first;
  // The least effort cannot cope with a breakpoint that an effect moves.
  let level = Number(problem.analysis.joint.structure.hasSharpBreakpoints);
  for (let repeats = 0; level < EFFORTS.length; ) {
    const stream = branch(streamOf(context), level + repeats * (EFFORTS.length + 1));
    const end = problem.monitor.stage('SAEM', () => attempt(problem, density, start, EFFORTS[level], stream));
    if (!end) {
      return fail(FAILURES.uninformed);
    }
    const { values, covariance } = end;
    start = { ...first, values, covariance };
    if (!end.isMoving || ++repeats > MOST_REPEATS) {
      level++;
    }
    // More effort would take several times as long again, which only a model in closed form can afford.
    const endsNoisy = end.isNoisy && (level === EFFORTS.length || isSolvedStepwise(problem));
    if (!(end.settled || endsNoisy)) {
      continue;
    }
    const kept = first.status === 'failed' ? { status: 'converged' as const, reason: undefined } : first;
    const reason = [kept.reason, endsNoisy && NOISY_INFORMATION].filter(Boolean).join(', and ') || undefined;
    const nll = end.nll ?? exactNllAt(problem, values, context);
    return { ...start, covariance: endsNoisy ? undefined : covariance, status: kept.status, reason, nll };
  }
  return fail(FAILURES.saemUnsettled);
}
