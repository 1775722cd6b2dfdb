import { GraphBuilder } from '../../../model/ir/builder.ts';
import type { Model } from '../../../model/ir/model.ts';
import { remembered } from '../../../numerics/cache.ts';
import { createRandom, streamAt } from '../../../numerics/random.ts';
import { fromFree } from '../../../numerics/scale.ts';
import { standardDeviation } from '../../../numerics/summaries.ts';
import { type Cluster, RecordKind } from '../likelihood/cluster.ts';
import { FOCEI } from '../likelihood/integrator.ts';
import { MarginalLikelihood } from '../likelihood/marginal.ts';
import type { MethodPlan, PlannedParameter } from '../plan.ts';
import { type Analysis, compileAnalysis, type Problem, poseProblem, rowsOf } from '../problem.ts';
import { ASSOCIATIONS, roleOf, SPREADS } from './roles.ts';
import { extremeScales, isInside, scan, scatter } from './scan.ts';
import { Search } from './search.ts';

/** A start needs no more clusters than these. */
const MOST_CLUSTERS = 60;
/** An SD is multiplied or divided by 3 at most this many times. */
const MOST_SPREAD_STEPS = 60;
/** The random scans: for data in ordinary units, and more for each of their scales that is not. */
const RANDOM_SCANS = { ordinary: 6, perScale: 6 } as const;
/** Where a solver makes scans slow, the rest are not tried if the first few all end at one curve. */
const AGREEING_SCANS = 3;
const MOST_STARTS = 3;
/** A curve is a candidate if its NLL is within this of the best. */
const NEAR_BEST = 10;

const typicalAnalyses = new WeakMap<Analysis, Analysis>();

/**
 * Starts for a fit, best first, that keep `known` where it is not NaN. A curve for the typical subject is fitted to all
 * the data, from a scan of each unknown parameter's magnitude. The SDs are then set about that curve. The first scan
 * starts from the curve of the values `near`, if there are any.
 */
export function findStarts(problem: Problem, known: Float64Array, near?: Float64Array): Float64Array[] {
  return problem.monitor.stage('starts', () => scanForStarts(problem, known, near));
}

function scanForStarts(problem: Problem, known: Float64Array, near?: Float64Array): Float64Array[] {
  const { plan, joint, history } = problem.analysis;
  const likelihood = new MarginalLikelihood(joint, thinned([...problem.sample.clusters, ...history]), FOCEI);
  const unknown = rowsOf(likelihood.clusters).filter((row) => Number.isNaN(known[row]));
  const guess = known.map((value, row) => (Number.isNaN(value) ? plainGuess(plan, plan.parameters[row]) : value));
  const spreads = unknown.filter((row) => SPREADS.has(roleOf(plan, row)));
  const errors = spreads.filter((row) => roleOf(plan, row) === 'error');
  const shapes = unknown.filter((row) => !spreads.includes(row) && !ASSOCIATIONS.has(roleOf(plan, row)));
  if (near) {
    for (const row of shapes) {
      guess[row] = near[row];
    }
  }
  return (shapes.length > 0 ? typicalCurves(problem, guess, shapes) : [guess]).map((values) => {
    for (const row of [...errors, ...spreads, ...errors]) {
      tuneSpread(likelihood, values, row);
    }
    return values;
  });
}

function thinned(clusters: readonly Cluster[]): Cluster[] {
  const count = Math.min(clusters.length, MOST_CLUSTERS);
  return Array.from({ length: count }, (_, at) => clusters[Math.floor((at * clusters.length) / count)]);
}

function plainGuess(plan: MethodPlan, parameter: PlannedParameter): number {
  const { role } = plan.model.parameters[parameter.source];
  const { low, high, scale } = parameter;
  const shares = plan.model.parameters.filter((other) => other.role === 'probability').length;
  const byRole = {
    sd: 0.3,
    variance: 0.1,
    covariance: 0,
    error: 0.3,
    correlation: 0,
    coefficient: 0,
    probability: 1 / (1 + shares),
  };
  const usual = role === 'typical' || role === 'direct' ? ('min' in scale ? fromFree(scale, 0) : 1) : byRole[role];
  const guesses = [usual, (low + high) / 2, low + Math.max(1, Math.abs(low)), high - Math.max(1, Math.abs(high))];
  return guesses.find((value) => isInside(parameter, value)) ?? low;
}

/** The analysis with no random effects, and one constant SD for each continuous observation: least squares. */
function typicalPlan(plan: MethodPlan): MethodPlan {
  const { model } = plan;
  const builder = new GraphBuilder(model.graph);
  const [parameters, inputs] = [[...model.parameters], [...model.inputs]];
  const observations = model.observations.map((observation): Model['observations'][number] => {
    if (observation.type !== 'continuous') {
      return observation;
    }
    const { name, place } = observation;
    const node = builder.leaf(
      'parameter',
      parameters.push({ name, place, role: 'direct', scale: { kind: 'log' } }) - 1,
    );
    return {
      ...observation,
      typicalSd: undefined,
      shared: undefined,
      sd: builder.leaf('input', inputs.push({ name, place, node }) - 1),
    };
  });
  const table = parameters.map(({ name, role, scale }, source): PlannedParameter => {
    if (source >= model.parameters.length) {
      return { name, source, scale, low: 0, high: Infinity, initial: 1, fixed: false };
    }
    const planned = plan.parameters[source];
    return SPREADS.has(role) || ASSOCIATIONS.has(role)
      ? { ...planned, fixed: true, initial: plainGuess(plan, planned) }
      : planned;
  });
  return {
    ...plan,
    model: {
      ...model,
      graph: builder.graph,
      parameters,
      inputs,
      observations,
      effects: [],
      correlations: [],
      penalty: undefined,
    },
    parameters: table,
    history: plan.history && { ...plan.history, own: [] },
  };
}

/** The SD of each continuous observation's values, on its scale. */
function observedSds({ joint: { observationModel }, plan }: Analysis, clusters: readonly Cluster[]): number[] {
  const values = new Map<number, number[]>(observationModel.first.map((channel) => [channel, []]));
  for (const { design, records } of clusters.flatMap(({ timeCourses }) => timeCourses)) {
    for (const [at, { kind, value }] of records.entries()) {
      if (kind === RecordKind.measured && Number.isFinite(value)) {
        values.get(design.schedule.records[at].channel)?.push(value);
      }
    }
  }
  return plan.model.observations.flatMap(({ type }, at) =>
    type === 'continuous' ? standardDeviation(values.get(observationModel.first[at]) ?? []) || 1 : [],
  );
}

function typicalCurves(
  { analysis: full, sample, seed }: Problem,
  guess: Float64Array,
  unknown: readonly number[],
): Float64Array[] {
  const analysis = remembered(typicalAnalyses, full, () => compileAnalysis(typicalPlan(full.plan)));
  const own = full.plan.model.parameters.length;
  const all = [...poseProblem(analysis, sample.data.trial, seed).sample.clusters, ...analysis.history];
  const likelihood = new MarginalLikelihood(analysis.joint, thinned(all), FOCEI);
  const sds = observedSds(analysis, likelihood.clusters);
  const first = Float64Array.of(...guess.subarray(0, own), ...sds);
  const shapes = [...new Set(unknown.map((row) => full.plan.parameters[row].source))].filter(
    (row) => !analysis.plan.parameters[row].fixed,
  );
  const active = rowsOf(likelihood.clusters).filter((row) => row >= own || shapes.includes(row));
  const scanned = shapes.filter((row) => roleOf(full.plan, row) !== 'coefficient');
  const kept = distinctCurves(likelihood, first, scanned, active, extremeScales(likelihood.clusters, sds));
  if (kept.length === 0) {
    return [guess];
  }
  const { parameters } = full.plan;
  return kept
    .slice(0, MOST_STARTS)
    .map((values) =>
      guess.map((value, row) =>
        unknown.includes(row) && shapes.includes(parameters[row].source) ? values[parameters[row].source] : value,
      ),
    );
}

/** The best curves that scans lead to, from the plain guess and from random ones, each unlike those before it. */
function distinctCurves(
  likelihood: MarginalLikelihood,
  guess: Float64Array,
  scanned: readonly number[],
  active: readonly number[],
  scales: readonly number[],
): Float64Array[] {
  const random = createRandom(streamAt(0, 'automatic start'));
  const differ = (a: Float64Array, b: Float64Array): boolean =>
    scanned.some((row) => Math.abs(a[row] - b[row]) > 0.3 * Math.abs(b[row]));
  const curves: Search[] = [];
  for (let attempt = 0; attempt <= RANDOM_SCANS.ordinary + RANDOM_SCANS.perScale * scales.length; attempt++) {
    const from = attempt === 0 ? guess : scatter(likelihood.joint.plan, guess, scanned, scales, random);
    const curve = new Search(likelihood, scan(likelihood, from, scanned, scales), active).descend(1e-3);
    if (!Number.isNaN(curve.nll)) {
      curves.push(curve);
    }
    if (
      likelihood.joint.isStepwise(likelihood.clusters[0]) &&
      curves.length === AGREEING_SCANS * (1 + scales.length) &&
      curves.every(({ nll, values }) => Math.abs(nll - curve.nll) < 0.1 && !differ(values, curve.values))
    ) {
      break;
    }
  }
  // Rounding keeps the plain scan ahead of random ones that end as well.
  curves.sort((a, b) => Math.round(10 * (a.nll - b.nll)));
  const kept: Float64Array[] = [];
  for (const { nll, values } of curves) {
    if (nll < curves[0].nll + NEAR_BEST && kept.every((other) => differ(values, other))) {
      kept.push(values);
    }
  }
  return kept;
}

/** Sets an SD to the largest of its magnitudes that does nearly as well as the best: a start near zero tends to stay there. */
function tuneSpread(likelihood: MarginalLikelihood, values: Float64Array, row: number): void {
  const parameter = likelihood.joint.plan.parameters[row];
  const gradient = values.slice();
  const nllAt = (value: number): number => {
    const nll = isInside(parameter, value) ? likelihood.evaluate(values.with(row, value), gradient) : Number.NaN;
    return Number.isNaN(nll) ? Infinity : nll;
  };
  let least = nllAt(values[row]);
  const start = values[row];
  // A few values that equal their predictions would draw an SD down for ever, each by the same small gain.
  const worthwhile = 1 + likelihood.clusters.length / 4;
  for (let step = 0; step < MOST_SPREAD_STEPS; step++) {
    const nll = nllAt(values[row] / 3);
    if (!(nll < least - worthwhile)) {
      break;
    }
    [values[row], least] = [values[row] / 3, nll];
  }
  if (values[row] < start) {
    return;
  }
  for (let step = 0, value = start; step < MOST_SPREAD_STEPS; step++, value *= 3) {
    const nll = nllAt(3 * value);
    if (nll > least + 1) {
      values[row] = value;
      return;
    }
    if (nll < least - 1) {
      values[row] = 3 * value;
    }
    least = Math.min(least, nll);
  }
}
