import { addMultiple, cholesky, dot, logDeterminant, solveLower } from '../../numerics/dense.ts';
import type { CandidateCluster } from './candidates.ts';
import { addRow, InformationSum } from './information.ts';

/** For each group, the candidates at which it is sampled. */
export type Sampling = readonly (readonly number[])[];

/** Of a diagonal element: a smaller pivot makes the design singular. */
const LEAST_PIVOT = 1e-9;
/** Every singular design scores below half of this, and every other above. */
const SINGULAR = -1e6;

export const isSingular = (score: number): boolean => score < SINGULAR / 2;

/** Scores designs by minus the log determinant of the covariance of some terms. */
export class Criterion {
  /** A rough count of the multiplications so far, by which a search limits itself without reading a clock. */
  work = 0;
  private readonly sum: InformationSum;
  private readonly total: Float64Array;
  private readonly products: Float64Array;
  private readonly solved: Float64Array;
  private readonly covariance: Float64Array;

  /** `times` are the candidates'. `gradients` are the terms', by the p parameters; without them, the terms are the parameters. */
  constructor(
    private readonly clusters: readonly CandidateCluster[],
    private readonly times: readonly number[],
    private readonly p: number,
    private readonly gradients?: readonly Float64Array[],
  ) {
    const terms = gradients?.length ?? 0;
    this.sum = new InformationSum(p);
    this.total = new Float64Array(p * p);
    this.products = new Float64Array(clusters.reduce((most, { fixed }) => Math.max(most, fixed.length), 0));
    this.solved = new Float64Array(terms * p);
    this.covariance = new Float64Array(terms * terms);
  }

  informationOf(sampling: Sampling, clusters = this.clusters): Float64Array {
    const information = new Float64Array(this.p * this.p);
    const inOrder = sampling.map((own) => own.toSorted((a, b) => this.times[a] - this.times[b]));
    for (const cluster of clusters) {
      this.add(cluster, this.productsOf(cluster, inOrder), information);
    }
    return information;
  }

  scoreOf(sampling: Sampling): number {
    return this.score(this.informationOf(sampling));
  }

  /** Gives the score of the design with one more sample in a group, at any candidate. */
  withOneMore(sampling: Sampling, group: number): (candidate: number) => number {
    const own = this.clusters.filter(({ rows }) => rows.has(group));
    const ofOthers = this.informationOf(
      sampling,
      this.clusters.filter(({ rows }) => !rows.has(group)),
    );
    // The new sample changes the others' places in time, and so which of them are missed.
    if (own.some(({ missed }) => missed)) {
      return (candidate) => {
        const information = this.informationOf(sampling.with(group, [...sampling[group], candidate]), own);
        addMultiple(ofOthers, 1, information);
        return this.score(information);
      };
    }
    const parts = own.map((cluster) => ({
      cluster,
      rows: cluster.rows.get(group) ?? [],
      before: this.productsOf(cluster, sampling),
    }));
    return (candidate) => {
      this.total.set(ofOthers);
      for (const { cluster, rows, before } of parts) {
        let products = before;
        for (const row of rows[candidate] ?? []) {
          addRow(products, row, this.products);
          products = this.products;
        }
        this.add(cluster, products, this.total);
      }
      return this.score(this.total);
    };
  }

  private add({ layout, weight }: CandidateCluster, products: Float64Array, total: Float64Array): void {
    this.work += 100 + 2 * layout.width ** 2;
    this.sum.add(layout, products, weight, total);
  }

  private productsOf({ fixed, rows, missed }: CandidateCluster, sampling: Sampling): Float64Array {
    const products = fixed.slice();
    for (const [group, byCandidate] of rows) {
      for (const candidate of sampling[group].filter((_, sample) => !missed?.[group][sample])) {
        for (const row of byCandidate[candidate] ?? []) {
          this.work += products.length / 2;
          addRow(products, row, products);
        }
      }
    }
    return products;
  }

  private score(information: Float64Array): number {
    const { p, gradients, solved, covariance } = this;
    this.work += 300 + p ** 3;
    const factor = information.slice();
    if (!cholesky(factor, p, LEAST_PIVOT)) {
      return SINGULAR + nearness(information, p);
    }
    if (!gradients) {
      return logDeterminant(factor, p);
    }
    for (const [a, gradient] of gradients.entries()) {
      solved.set(gradient, a * p);
      solveLower(factor, p, solved, a * p);
      for (let b = 0; b <= a; b++) {
        covariance[a * gradients.length + b] = dot(solved, solved, p, a * p, b * p);
      }
    }
    return cholesky(covariance, gradients.length) ? -logDeterminant(covariance, gradients.length) : SINGULAR;
  }
}

/** Higher for a singular information of higher rank, which leads a search to the designs that are not. It spoils the matrix. */
function nearness(information: Float64Array, p: number): number {
  for (let k = 0; k < p * p; k += p + 1) {
    information[k] = information[k] * (1 + LEAST_PIVOT) + 1e-100;
  }
  return cholesky(information, p) ? logDeterminant(information, p) : SINGULAR;
}
