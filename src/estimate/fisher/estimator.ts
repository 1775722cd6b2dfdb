import { listed } from '../../keys/variants.ts';
import { BoundedCache } from '../../numerics/cache.ts';
import { addMultiple, cholesky, choleskyInverse } from '../../numerics/dense.ts';
import { symmetricEigen } from '../../numerics/eigen.ts';
import type { Estimator } from '../estimators/estimator.ts';
import { patternOf } from '../nonlinear/data/pool.ts';
import { type Estimates, failure } from '../nonlinear/estimates.ts';
import { type Cluster, RecordKind } from '../nonlinear/likelihood/cluster.ts';
import { type JointDensity, JointEvaluation } from '../nonlinear/likelihood/joint.ts';
import type { MethodPlan } from '../nonlinear/plan.ts';
import { crossProducts, InformationSum } from './information.ts';
import { linearise } from './linearise.ts';

/** Of the information scaled to a unit diagonal: a smaller eigenvalue is rounding. */
const LEAST_EIGENVALUE = 1e-11;
/** A term takes part in a flat direction that has this much of it. */
const LEAST_PART = 1e-3;
/** Subjects mostly share a few designs, or else each has their own. */
const KEPT_DESIGNS = 256;

export const NO_INFORMATION = {
  notFinite: 'the model has no finite prediction, SD or derivative for a typical subject',
  notNormal: 'the model states the likelihood of some records itself, so they have no normal error',
};

const recordsOf = ({ timeCourses }: Cluster) => timeCourses.flatMap(({ records }) => records);

/** Gives the information of clusters on the parameters that are not fixed, or why there is none. */
export function createInformation(): (
  joint: JointDensity,
  clusters: readonly Cluster[],
  values: Float64Array,
) => Float64Array | string {
  const evaluation = new JointEvaluation();
  const known = new BoundedCache<Float64Array>(KEPT_DESIGNS);
  return (joint, clusters, values) => {
    const p = joint.parameterModel.free.length;
    const [sum, total, atValues] = [new InformationSum(p), new Float64Array(p * p), values.join()];
    const ofCluster = (cluster: Cluster): Float64Array => {
      const linear = linearise(joint, cluster, values, evaluation);
      const own = new Float64Array(p * p);
      const rows = linear?.blocks.flatMap((block) => block.rows) ?? [];
      if (!linear || rows.some((row) => row.some(Number.isNaN))) {
        return own.fill(Number.NaN);
      }
      sum.add(linear.layout, crossProducts(linear.layout, rows), 1, own);
      return own;
    };
    for (const cluster of clusters) {
      if (!cluster.gaussian && recordsOf(cluster).some(({ kind }) => kind === RecordKind.logDensity)) {
        return NO_INFORMATION.notNormal;
      }
      addMultiple(
        known.get(`${atValues} ${patternOf(joint, cluster)}`, () => ofCluster(cluster)),
        1,
        total,
      );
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
  return ({ problem: { analysis, sample } }, initial, { parameters }) => {
    const values = initial.map((value, row) =>
      parameters && simulated.includes(row) ? parameters[plan.parameters[row].name] : value,
    );
    const information = informationOf(analysis.joint, sample.clusters, values);
    const censored = sample.clusters
      .flatMap((cluster) => (cluster.gaussian ? [] : recordsOf(cluster)))
      .filter(({ kind }) => kind === RecordKind.censored).length;
    return {
      estimates: estimatesFrom(information, plan, values, analysis.joint.parameterModel.free),
      amend: (fit) => ({ ...fit, expected: true, rowsLeftOut: fit.rowsLeftOut + censored }),
    };
  };
}
