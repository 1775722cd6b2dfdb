import type { Place } from '../../errors/input-error.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Stream } from '../../numerics/random.ts';

/** One subject's records of one output: where the kernel left its numbers, and where the values are to go. */
export interface SeriesDraw {
  out: Float64Array;
  /** The sampler's nodes for record i start at `out[outAt + offsets[i]]`. */
  outAt: number;
  offsets: ArrayLike<number>;
  times: ArrayLike<number>;
  /** Record i is drawn from row `subject`, column i. */
  stream: Stream;
  subject: number;
  /** The value of record i goes to `values[valuesAt + i]`. */
  values: Float64Array;
  valuesAt: number;
  /** The records to draw, `to` left out. A Markov chain reads the value before `from`. */
  from: number;
  to: number;
}

/** Why a record cannot be drawn, in words that follow the output's name. */
export interface DrawFault {
  readonly record: number;
  readonly reason: string;
  /** The cause's place, if that is not where the output is defined. */
  readonly place?: Place;
}

export interface Sampler {
  /** What to ask of the kernel, as this output's channel. */
  readonly nodes: readonly NodeId[];
  draw(series: SeriesDraw): DrawFault | undefined;
}
