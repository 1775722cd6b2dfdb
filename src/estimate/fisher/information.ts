import { cholesky, choleskyInverse } from '../../numerics/dense.ts';
import { EMPTY, withRoom } from '../nonlinear/likelihood/buffers.ts';
import type { RowLayout } from './linearise.ts';

/** Writes the lower triangle of `from` plus the row's cross-products to `to`, which may be `from`. */
export function addRow(from: Float64Array, row: readonly number[], to: Float64Array): void {
  const width = row.length;
  for (let i = 0; i < width; i++) {
    const entry = row[i];
    for (let j = 0, at = i * width; j <= i; j++, at++) {
      to[at] = from[at] + entry * row[j];
    }
  }
}

export function crossProducts({ width }: RowLayout, rows: readonly (readonly number[])[]): Float64Array {
  const products = new Float64Array(width * width);
  for (const row of rows) {
    addRow(products, row, products);
  }
  return products;
}

/** Turns a cluster's cross-products into its information, by the equations in README.md. It holds scratch space only. */
export class InformationSum {
  private factor = EMPTY;
  /** C. */
  private inverse = EMPTY;
  /** For each column z after G's: C Gᵀz. */
  private solved = EMPTY;
  /** For each slice, by its columns: GᵀZ C. */
  private turned = EMPTY;

  constructor(private readonly parameterCount: number) {}

  /** Adds `weight` times the information to both triangles of `total`. */
  add(layout: RowLayout, products: Float64Array, weight: number, total: Float64Array): void {
    const { effectCount: q, width, means } = layout;
    const p = this.parameterCount;
    this.solve(layout, products);
    const { solved } = this;
    for (let a = 0; a < means.length; a++) {
      const row = (q + a) * width;
      for (let b = 0; b <= a; b++) {
        let sum = products[row + q + b];
        for (let i = 0; i < q; i++) {
          sum -= products[row + i] * solved[b * q + i];
        }
        total[means[a] * p + means[b]] += weight * sum;
        total[means[b] * p + means[a]] += a === b ? 0 : weight * sum;
      }
    }
    const { ofEffects, ofErrors } = layout;
    const first = ofEffects.length;
    for (let a = 0; a < first + ofErrors.length; a++) {
      const one = a < first ? ofEffects[a] : ofErrors[a - first];
      for (let b = 0; b <= a; b++) {
        const other = b < first ? ofEffects[b] : ofErrors[b - first];
        const sum = weight * this.ofSlices(layout, products, a, b);
        total[one * p + other] += sum;
        total[other * p + one] += a === b ? 0 : sum;
      }
    }
  }

  private solve({ effectCount: q, width, means, ofEffects, ofErrors }: RowLayout, products: Float64Array): void {
    const slices = ofEffects.length + ofErrors.length;
    if (this.solved.length < width * q) {
      this.solved = withRoom(this.solved, width * q);
      this.turned = withRoom(this.turned, width * q);
      this.factor = withRoom(this.factor, width * q);
      this.inverse = withRoom(this.inverse, width * q);
    }
    const { factor, inverse, solved, turned } = this;
    for (let i = 0; i < q; i++) {
      for (let j = 0; j <= i; j++) {
        factor[i * q + j] = products[i * width + j] + (i === j ? 1 : 0);
      }
    }
    if (!cholesky(factor, q)) {
      factor.fill(Number.NaN);
    }
    choleskyInverse(factor, q, inverse);
    for (let column = 0; column < means.length + slices * q; column++) {
      for (let i = 0, row = (q + column) * width; i < q; i++) {
        let sum = 0;
        for (let k = 0; k < q; k++) {
          sum += inverse[i * q + k] * products[row + k];
        }
        solved[column * q + i] = sum;
      }
    }
    for (let slice = 0; slice < slices; slice++) {
      const start = (q + means.length + slice * q) * width;
      for (let j = 0; j < q; j++) {
        for (let i = 0; i < q; i++) {
          let sum = 0;
          for (let k = 0; k < q; k++) {
            sum += products[start + k * width + i] * inverse[j * q + k];
          }
          turned[(slice * q + j) * q + i] = sum;
        }
      }
    }
  }

  /** What the slices a and b add, where b is not after a. */
  private ofSlices(layout: RowLayout, products: Float64Array, a: number, b: number): number {
    const { effectCount: q, width, means, ofEffects, ofErrors } = layout;
    const { inverse, solved, turned } = this;
    const startA = means.length + a * q;
    const startB = means.length + b * q;
    // These are tr(Na Nb), tr(ZaᵀW Zb), tr(C ZaᵀZb), and what W takes from that.
    let chained = 0;
    let plain = 0;
    let weighted = 0;
    let explained = 0;
    for (let j = 0; j < q; j++) {
      const row = (q + startA + j) * width;
      plain += products[row + q + startB + j];
      for (let i = 0; i < q; i++) {
        const ofB = solved[(startB + j) * q + i];
        const isLower = a > b || i <= j;
        chained += solved[(startA + i) * q + j] * ofB;
        plain -= products[row + i] * ofB;
        weighted +=
          inverse[j * q + i] * products[isLower ? row + q + startB + i : (q + startA + i) * width + q + startB + j];
        explained += turned[(a * q + j) * q + i] * ofB;
      }
    }
    if (a < ofEffects.length) {
      return chained + plain - (weighted - explained);
    }
    if (b < ofEffects.length) {
      return weighted - explained;
    }
    const changes = width - ofErrors.length - ofEffects.length;
    return (chained + products[(changes + a) * width + changes + b]) / 2 - weighted;
  }
}
