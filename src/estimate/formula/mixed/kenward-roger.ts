import { Matrix } from 'ml-matrix';
import { cholesky, choleskySolve, dot, multiply, quadraticForm } from '../../../numerics/dense.ts';
import { DisjointSets } from '../../../numerics/disjoint-sets.ts';
import { classesOf } from '../../../numerics/partition.ts';
import { Unfittable } from '../unfittable.ts';
import { invertCurvature } from '../variance-search.ts';
import type { CrossProducts } from './cross-products.ts';
import { effectCount, type TermEffects } from './effects.ts';

/** Linked effects are held in dense matrices. */
const MOST_LINKED = 1500;

/** The covariance of a row's effects a and b, or with a = b a variance. V is linear in these. */
type Element = readonly [a: number, b: number];

/** Effects that rows link to each other and to no others, such as those of a centre and its subjects. */
interface Cluster {
  /** For each of a row's `width` effects, the places in the cluster of those of that kind, level by level. */
  readonly places: readonly number[][];
  readonly size: number;
  readonly multiplicity: number;
  /** M = Z'V⁻¹Z. */
  readonly withEffects: Float64Array;
  /** U = Z'V⁻¹[X y]. */
  readonly withData: Float64Array;
}

/** A linear mixed model at its REML optimum, with σ as the unit. */
export interface MixedOptimum {
  readonly products: CrossProducts;
  readonly blocks: readonly TermEffects[];
  /** Λ, and Φ = Cov(β). */
  readonly root: Float64Array;
  readonly covariance: Float64Array;
  readonly residualDf: number;
}

/**
 * Kenward and Roger (1997), as pbkrtest has it: with the expected information of the variances and covariances. The
 * last parameter multiplies V as a whole, in place of σ² alone, which changes no result and needs no V⁻².
 * `correction` is to be added to Φ.
 */
export function mixedKenwardRoger(optimum: MixedOptimum): {
  correction: Float64Array;
  degreesOfFreedom(weights: Float64Array): number;
} {
  const { blocks, covariance, residualDf } = optimum;
  const p = Math.sqrt(covariance.length);
  const elements = blocks.flatMap(({ offset, size }) =>
    Array.from({ length: size }, (_, i) =>
      Array.from({ length: i + 1 }, (_, j): Element => [offset + i, offset + j]),
    ).flat(),
  );
  const k = elements.length;
  const order = k + 1;
  const { information, first, second } = sumOverClusters(clustersOf(optimum, p + 1), elements, p);
  const square = (values: Float64Array): Matrix => Matrix.from1DArray(p, p, values);
  const phi = square(covariance);
  const scaled = first.map((values) => phi.mmul(square(values)));
  const products = scaled.flatMap((left) => scaled.map((right) => left.mmul(right)));
  for (let r = 0; r < k; r++) {
    for (let s = 0; s < k; s++) {
      information[r * order + s] += products[r * k + s].trace() - 2 * dot(covariance, second[r * k + s]);
    }
    information[k * order + r] -= scaled[r].trace();
  }
  information[k * order + k] = residualDf;
  const ofVariances = invertCurvature(information, order);
  if (!ofVariances) {
    throw new Unfittable('the data cannot tell the variances apart');
  }
  const bias = Matrix.zeros(p, p);
  for (const [at, product] of products.entries()) {
    const weight = ofVariances[Math.floor(at / k) * order + (at % k)];
    bias.add(
      phi
        .mmul(square(second[at]))
        .sub(product)
        .mul(2 * weight),
    );
  }
  const derivatives = [...scaled.map((left) => Float64Array.from(left.mmul(phi).to1DArray())), covariance];
  return {
    correction: Float64Array.from(bias.mmul(phi).to1DArray()),
    degreesOfFreedom(weights: Float64Array): number {
      const gradient = Float64Array.from(derivatives, (derivative) => quadraticForm(derivative, weights));
      return (2 * gradient[k] ** 2) / quadraticForm(ofVariances, gradient);
    },
  };
}

/**
 * With Z E_r Z' the derivative of V by the element r: `first` holds P_r = U'E_r U, and `second` Q_rs = U'E_r M E_s U.
 * `information` has tr(E_r M E_s M), and in its last row tr(E_r M).
 */
function sumOverClusters(
  clusters: readonly Cluster[],
  elements: readonly Element[],
  p: number,
): { information: Float64Array; first: Float64Array[]; second: Float64Array[] } {
  const [k, m] = [elements.length, p + 1];
  const information = new Float64Array((k + 1) ** 2);
  const first = Array.from({ length: k }, () => new Float64Array(p * p));
  const second = Array.from({ length: k * k }, () => new Float64Array(p * p));
  for (const { places, size, multiplicity, withEffects, withData } of clusters) {
    const ones = elements.map(([a, b]) =>
      places[a].flatMap((i, level) =>
        a === b
          ? [[i, i]]
          : [
              [i, places[b][level]],
              [places[b][level], i],
            ],
      ),
    );
    /** Adds U' E_r B. */
    const addProduct = (r: number, right: Float64Array, sum: Float64Array): void => {
      for (const [i, j] of ones[r]) {
        for (let a = 0; a < p; a++) {
          for (let b = 0; b < p; b++) {
            sum[a * p + b] += withData[i * m + a] * right[j * m + b];
          }
        }
      }
    };
    const [picked, weighted] = [new Float64Array(size * m), new Float64Array(size * m)];
    for (let s = 0; s < k; s++) {
      picked.fill(0);
      for (const [i, j] of ones[s]) {
        picked.set(withData.subarray(j * m, (j + 1) * m), i * m);
        information[k * (k + 1) + s] += multiplicity * withEffects[i * size + j];
      }
      multiply(withEffects, picked, size, size, m, weighted);
      addProduct(s, withData, first[s]);
      for (let r = 0; r < k; r++) {
        addProduct(r, weighted, second[r * k + s]);
        information[r * (k + 1) + s] += multiplicity * traceOf(ones[r], ones[s], withEffects, size);
      }
    }
  }
  return { information, first, second };
}

/** tr(A M B M), where A and B are zero but for ones at the given places. */
function traceOf(left: readonly number[][], right: readonly number[][], matrix: Float64Array, size: number): number {
  let sum = 0;
  for (const [i, j] of left) {
    for (const [k, l] of right) {
      sum += matrix[j * size + k] * matrix[l * size + i];
    }
  }
  return sum;
}

function clustersOf({ products, root }: MixedOptimum, m: number): Cluster[] {
  const { width, effectsOfCell } = products;
  const linked = new DisjointSets(effectCount(products.factors));
  for (let at = 0; at < effectsOfCell.length; at++) {
    linked.join(effectsOfCell[at], effectsOfCell[at - (at % width)]);
  }
  const codes = new Int32Array(effectsOfCell.length / width).map((_, cell) =>
    linked.rootOf(effectsOfCell[cell * width]),
  );
  const { start, members } = classesOf({ codes, count: linked.count });
  return [...new Set(codes)].map((code) =>
    weighCluster(members.subarray(start[code], start[code + 1]), products, root, m),
  );
}

/** With S = Z'Z and B = Z'[X y], [M U] = [S B] − SΛ(I + Λ'SΛ)⁻¹Λ'[S B]. */
function weighCluster(cells: Int32Array, products: CrossProducts, lambda: Float64Array, m: number): Cluster {
  const { width, effectsOfCell, withinCells, multiplicity } = products;
  const placeOf = new Map<number, number>();
  const places = Array.from({ length: width }, (): number[] => []);
  const effectsOf = (cell: number): Int32Array => effectsOfCell.subarray(cell * width, (cell + 1) * width);
  for (const cell of cells) {
    for (const [a, effect] of effectsOf(cell).entries()) {
      if (!placeOf.has(effect)) {
        places[a].push(placeOf.size);
        placeOf.set(effect, placeOf.size);
      }
    }
  }
  const q = placeOf.size;
  if (q > MOST_LINKED) {
    throw new Unfittable('Kenward-Roger is past its limit of 1,500 random effects that are crossed or share a centre');
  }
  // Each column of [S B] is kept as a row, so that it can be solved for in place.
  const columns = new Float64Array((q + m) * q);
  for (const cell of cells) {
    const at = effectsOf(cell).map((effect) => placeOf.get(effect) as number);
    for (let pair = 0; pair < width * width; pair++) {
      columns[at[Math.floor(pair / width)] * q + at[pair % width]] += withinCells[cell * width * width + pair];
    }
  }
  for (const [effect, place] of placeOf) {
    for (let j = 0; j < m; j++) {
      columns[(q + j) * q + place] = products.withData[effect * m + j];
    }
  }
  const scaled = timesRoot(columns, q, places, lambda);
  const transposed = new Float64Array(q * q).map((_, at) => scaled[(at % q) * q + Math.floor(at / q)]);
  const factor = timesRoot(transposed, q, places, lambda);
  for (let i = 0; i < q; i++) {
    factor[i * q + i]++;
  }
  cholesky(factor, q);
  const solved = scaled.slice();
  const withData = new Float64Array(q * m);
  for (let j = 0; j < q + m; j++) {
    choleskySolve(factor, q, solved, j * q);
    for (let i = 0; i < q; i++) {
      columns[j * q + i] -= dot(scaled, solved, q, i * q, j * q);
      if (j >= q) {
        withData[i * m + j - q] = columns[j * q + i];
      }
    }
  }
  return { places, size: q, multiplicity: multiplicity?.[cells[0] * width] ?? 1, withEffects: columns, withData };
}

/** A matrix with a column for each of a cluster's q effects, times the cluster's Λ. */
function timesRoot(matrix: Float64Array, q: number, places: readonly number[][], lambda: Float64Array): Float64Array {
  const product = new Float64Array(matrix.length);
  for (const [at, weight] of lambda.entries()) {
    const [from, to] = [places[Math.floor(at / places.length)], places[at % places.length]];
    for (let line = 0; weight !== 0 && line < matrix.length; line += q) {
      for (let level = 0; level < from.length; level++) {
        product[line + to[level]] += weight * matrix[line + from[level]];
      }
    }
  }
  return product;
}
