import { requestAtRow } from '../../estimate/nonlinear/data/clocks.ts';
import type { KindOfRecord } from '../../estimate/nonlinear/data/record-kinds.ts';
import type { Observation } from '../../model/ir/model.ts';
import type { RecordRequest } from '../../model/kernel/kernel.ts';
import { codeCategories } from '../../sim/categories.ts';
import { createSampler } from '../../sim/observation/samplers.ts';
import type { Sampler } from '../../sim/observation/series.ts';
import type { Resimulation } from './resimulation.ts';

/** A kind of record whose values can be drawn again at the data's own times. */
export interface DrawnOutput {
  readonly kind: KindOfRecord;
  readonly type: 'continuous' | 'count' | 'categorical';
  readonly sampler: Sampler;
  /** What to ask the kernel for one record. The sampler finds the answers side by side. */
  requestsAt(row: number, channel: number): RecordRequest[];
  /** A record's value as the sampler codes it: ∓Infinity beyond a limit of quantification, NaN if it cannot be drawn. */
  observedAt(row: number): number;
  readonly categories?: readonly { readonly label: string; readonly code: number }[];
}

/** The limits of quantification. Where they differ between records, the innermost stand for all. */
export interface Limits {
  readonly floor: number;
  readonly ceiling: number;
}

export function limitsOf({ column: { values, censored } }: KindOfRecord): Limits {
  const limitsOn = (side: number): Float64Array =>
    values.filter((value, row) => censored?.[row] === side && !Number.isNaN(value));
  return {
    floor: limitsOn(1).reduce((highest, limit) => Math.max(highest, limit), -Infinity),
    ceiling: limitsOn(-1).reduce((lowest, limit) => Math.min(lowest, limit), Infinity),
  };
}

/** An output that the model's own definition says how to draw. */
export function definedOutput(
  { model, data }: Resimulation,
  observation: Exclude<Observation, { type: 'event' }>,
  kind: KindOfRecord,
): DrawnOutput {
  const { values, censored } = kind.column;
  const labels = observation.type === 'categorical' ? observation.categories : undefined;
  const codes = labels && codeCategories(labels).codes;
  return {
    kind,
    type: observation.type,
    sampler: createSampler(model, observation),
    requestsAt: (row, channel) => [requestAtRow(data, row, channel)],
    observedAt(row) {
      if (kind.stated.has(row)) {
        return Number.NaN;
      }
      return censored?.[row] ? -censored[row] * Infinity : (codes?.[values[row]] ?? values[row]);
    },
    categories: codes?.map((code, at) => ({ label: labels?.[at] ?? '', code })),
  };
}
