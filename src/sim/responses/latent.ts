import type { GroupResponse, Responses, TimeCorrelation } from '../../model/ir/responses.ts';
import { choleskySemidefinite, dot } from '../../numerics/dense.ts';
import { normalCdf } from '../../numerics/distributions.ts';
import { branch, normalAt, type Stream, uniformAt } from '../../numerics/random.ts';
import { type Batch, candidateStream } from '../batch.ts';

/** Turns a subject's independent normal values, from `at` on, into correlated ones. The first stays as it is. */
type Correlate = (values: Float64Array, at: number) => void;

/** The two patterns take one step for each time, where a matrix takes one for each pair. */
function createCorrelate(correlation: TimeCorrelation, count: number, backwards: boolean): Correlate {
  if (correlation.kind === 'matrix') {
    const factor = Float64Array.from(backwards ? correlation.values.toReversed() : correlation.values);
    choleskySemidefinite(factor, count);
    return (values, at) => {
      for (let k = count - 1; k > 0; k--) {
        values[at + k] = dot(factor, values, k + 1, k * count, at);
      }
    };
  }
  // Value k is regressed on the one before it, or on the sum of all before it.
  const r = correlation.value;
  const carry = correlation.kind === 'all' ? 1 : 0;
  const slopes = Float64Array.from({ length: count }, (_, k) => r / (1 + carry * (k - 1) * r));
  const sds = slopes.map((slope, k) => Math.sqrt(Math.max(1 - (carry ? k : 1) * r * slope, 0)));
  return (values, at) => {
    for (let k = 1, earlier = values[at]; k < count; k++) {
      values[at + k] = slopes[k] * earlier + sds[k] * values[at + k];
      earlier = carry * earlier + values[at + k];
    }
  };
}

interface Latent {
  readonly values: Float64Array;
  readonly count: number;
  readonly base: Stream;
  readonly isEvent: boolean;
  /** A joined response is drawn from its last time backwards, so that earlier times depend on others through that alone. */
  readonly joined: boolean;
  readonly correlate?: Correlate;
}

/** What a subject brings to each response, whichever group's numbers then apply. */
export class LatentValues {
  /**
   * For each response, by lane and then time: standard normal values or, for an event, the level to which the survival
   * curve has fallen when it happens. A recurrent response has none.
   */
  readonly values: readonly Float64Array[];
  private readonly latents: readonly Latent[];
  private readonly joined: readonly Latent[];
  private readonly factor: readonly number[];

  constructor(
    private readonly batch: Batch,
    { list, joined }: Responses,
    own: readonly GroupResponse[],
  ) {
    this.latents = list.map(({ name, type }, index) => {
      const { rows, correlation } = own[index];
      const count = type === 'recurrent' ? 0 : rows.length;
      const isJoined = joined.responses.includes(index);
      return {
        values: new Float64Array(batch.capacity * count),
        count,
        base: candidateStream(batch, 'response', name),
        isEvent: type === 'event',
        joined: isJoined,
        correlate: correlation && createCorrelate(correlation, count, isJoined),
      };
    });
    this.values = this.latents.map(({ values }) => values);
    this.joined = joined.responses.map((index) => this.latents[index]);
    this.factor = joined.factor;
  }

  draw(): void {
    const { batch } = this;
    for (const { values, count, base, isEvent, joined } of this.latents) {
      const fill = isEvent && !joined ? fillUniform : fillNormal;
      fill(batch, branch(base, batch.replicate), values, count);
    }
    this.join();
    for (const { values, count, isEvent, joined, correlate } of this.latents) {
      for (let lane = 0; correlate && lane < batch.count; lane++) {
        correlate(values, lane * count);
        for (let i = lane * count, j = i + count - 1; joined && i < j; i++, j--) {
          const first = values[i];
          values[i] = values[j];
          values[j] = first;
        }
      }
      for (let lane = 0; isEvent && joined && lane < batch.count; lane++) {
        values[lane] = normalCdf(-values[lane]);
      }
    }
  }

  /** Multiplies the joined responses' first draws by the factor, from its last row up, so that it can be done in place. */
  private join(): void {
    const { joined, factor } = this;
    for (let i = joined.length - 1; i > 0; i--) {
      const { values, count } = joined[i];
      for (let lane = 0; lane < this.batch.count; lane++) {
        let sum = 0;
        for (let j = 0; j <= i; j++) {
          sum += factor[i * joined.length + j] * joined[j].values[lane * joined[j].count];
        }
        values[lane * count] = sum;
      }
    }
  }
}

function fillNormal({ count, candidates }: Batch, stream: Stream, values: Float64Array, width: number): void {
  for (let lane = 0, cell = 0; lane < count; lane++) {
    for (let column = 0; column < width; column++) {
      values[cell++] = normalAt(stream, candidates[lane], column);
    }
  }
}

function fillUniform({ count, candidates }: Batch, stream: Stream, values: Float64Array): void {
  for (let lane = 0; lane < count; lane++) {
    values[lane] = uniformAt(stream, candidates[lane], 0);
  }
}
