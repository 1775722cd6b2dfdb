import { listed } from '../../keys/variants.ts';
import { BoundedCache } from '../../numerics/cache.ts';
import { addMultiple, cholesky, choleskyInverse } from '../../numerics/dense.ts';
import { symmetricEigen } from '../../numerics/eigen.ts';
import { groupBy } from '../../numerics/group-by.ts';
import type { Estimator } from '../estimators/estimator.ts';
import { patternOf } from '../nonlinear/data/pool.ts';
import { type Estimates, failure } from '../nonlinear/estimates.ts';
import { type Cluster, RecordKind, type ScoredRecord, sharesErrors } from '../nonlinear/likelihood/cluster.ts';
import { JointEvaluation } from '../nonlinear/likelihood/joint.ts';
import type { MethodPlan } from '../nonlinear/plan.ts';
import type { Problem } from '../nonlinear/problem.ts';
import { censoredInformation } from './censored.ts';
import { censoringChances, type PlannedCluster, type Points, plannedClusters, pointCount, pointsOf } from './limits.ts';
import { linearise } from './linearise.ts';

/** Of the information scaled to a unit diagonal: a smaller eigenvalue is rounding. */
const LEAST_EIGENVALUE = 1e-11;
/** A term takes part in a flat direction that has this much of it. */
const LEAST_PART = 1e-3;
/** Subjects mostly share a few designs, or else each has their own. */
const KEPT_DESIGNS = 256;
const NEVER: ReadonlyMap<ScoredRecord, number> = new Map();

export const NO_INFORMATION = {
  notFinite: 'the model has no finite prediction, SD or derivative for a typical subject',
  notNormal: 'the model states the likelihood of some records itself, so they have no normal error',
};

const recordsOf = ({ timeCourses }: Cluster) => timeCourses.flatMap(({ records }) => records);

/** Gives a trial's information on the parameters that are not fixed, or why there is none. */
export function createInformation(): (problem: Problem, values: Float64Array) => Float64Array | string {
  const evaluation = new JointEvaluation();
  const known = new BoundedCache<Float64Array>(KEPT_DESIGNS);
  return (problem, values) => {
    const { joint } = problem.analysis;
    const p = joint.parameterModel.free.length;
    const [total, atValues] = [new Float64Array(p * p), values.join()];
    const ofCluster = (planned: PlannedCluster, points: Points): Float64Array => {
      const linear = linearise(joint, planned.cluster, values, evaluation);
      const chances = planned.limits.size > 0 ? censoringChances(joint, planned, values, points, evaluation) : NEVER;
      if (!linear || !chances) {
        return new Float64Array(p * p).fill(Number.NaN);
      }
      const rows = linear.blocks.flatMap(({ records, rows: own }) =>
        own.map((row) => ({ row, chance: chances.get(records[0]) ?? 0 })),
      );
      return censoredInformation(linear.layout, rows, p, points);
    };
    const clusters = plannedClusters(problem);
    const statesLikelihood = ({ cluster }: PlannedCluster): boolean =>
      !cluster.gaussian && recordsOf(cluster).some(({ kind }) => kind === RecordKind.logDensity);
    if (clusters.some(statesLikelihood)) {
      return NO_INFORMATION.notNormal;
    }
    const designOf = ({ cluster, limits }: PlannedCluster): string =>
      `${[...limits].map(([{ node }, limit]) => [node, limit])} ${patternOf(joint, cluster)}`;
    for (const [design, alike] of groupBy(clusters, designOf)) {
      const count = alike[0].limits.size > 0 ? pointCount(alike.length / clusters.length) : 0;
      const own = known.get(`${atValues} ${count} ${design}`, () => ofCluster(alike[0], pointsOf(design, count)));
      addMultiple(own, alike.length, total);
    }
    return total.every(Number.isFinite) ? total : NO_INFORMATION.notFinite;
  };
}

/** Says which terms a singular information leaves open. Undefined if it is not singular. */
export function singularity(information: Float64Array, names: readonly string[]): string | undefined {
  const p = names.length;
  const roots = names.map((_, k) => Math.sqrt(information[k * (p + 1)]));
  const scaled = information.map((entry, at) => {
    const scale = roots[Math.floor(at / p)] * roots[at % p];
    return scale > 0 ? entry / scale : Number(at % (p + 1) === 0);
  });
  const [eigenvalues, vectors] = [new Float64Array(p), new Float64Array(p * p)];
  symmetricEigen(scaled, p, eigenvalues, vectors);
  const isFlat = (k: number): boolean =>
    eigenvalues.some((value, row) => value < LEAST_EIGENVALUE && Math.abs(vectors[row * p + k]) > LEAST_PART);
  const [unseen, tied] = [names.filter((_, k) => !(roots[k] > 0)), names.filter((_, k) => isFlat(k))];
  const clauses = [
    ...(unseen.length > 0 ? [`says nothing of ${listed(unseen, 'or')}`] : []),
    ...(tied.length > 0 ? [`cannot tell ${listed(tied, 'and')} apart`] : []),
  ];
  return clauses.length > 0 ? `the design is singular: it ${clauses.join(', and ')}` : undefined;
}

export const freeNames = ({ parameters }: MethodPlan): string[] =>
  parameters.flatMap(({ name, fixed }) => (fixed ? [] : name));

function estimatesFrom(
  information: Float64Array | string,
  plan: MethodPlan,
  values: Float64Array,
  rows: readonly number[],
): Estimates {
  if (typeof information === 'string') {
    return failure(information, values, Number.NaN, rows);
  }
  const reason = singularity(information, freeNames(plan));
  if (reason || !cholesky(information, rows.length)) {
    return failure(reason ?? NO_INFORMATION.notFinite, values, Number.NaN, rows);
  }
  const covariance = { rows, matrix: choleskyInverse(information, rows.length) };
  return { status: 'converged', values, nll: Number.NaN, estimated: rows, marks: new Map(), covariance };
}

/** Gives the true values, with the inverse of the information as their covariance. `simulated` rows follow the replicate's draw. */
export function createExpectation(plan: MethodPlan, simulated: readonly number[]): Estimator {
  const informationOf = createInformation();
  return ({ problem }, initial, { parameters }) => {
    const { analysis, sample } = problem;
    const values = initial.map((value, row) =>
      parameters && simulated.includes(row) ? parameters[plan.parameters[row].name] : value,
    );
    const information = informationOf(problem, values);
    const censored = sample.clusters
      .flatMap((cluster) => (sharesErrors(cluster) ? recordsOf(cluster) : []))
      .filter(({ kind }) => kind === RecordKind.censored).length;
    return {
      estimates: estimatesFrom(information, plan, values, analysis.joint.parameterModel.free),
      amend: (fit) => ({ ...fit, expected: true, rowsLeftOut: fit.rowsLeftOut + censored }),
    };
  };
}
