import type { RandomEffect } from '../../model/ir/model.ts';
import { branch, normalAt, type Stream, streamAt } from '../../numerics/random.ts';
import { type Batch, candidateStream, groupStream } from '../batch.ts';
import { compileEffectFactor } from '../parameters.ts';

/** Draws the model's random effects, at the levels that the trial gives them. */
export class EffectDraw {
  private readonly bases: readonly Stream[];
  private streams: readonly Stream[];
  /** 1 where an effect differs by subject, and by period; 0 where they all have the same draw. */
  private readonly bySubject: Int32Array;
  private readonly byPeriod: Int32Array;
  private readonly writeFactor: (parameters: Float64Array, factor: Float64Array) => boolean;
  private readonly factor: Float64Array;
  private readonly normals: Float64Array;

  constructor(batch: Batch) {
    const { model, levels, parameters } = batch.plan;
    const effects = parameters.randomEffects ? model.effects : [];
    const meanings = effects.map(({ level }) => levels[level]);
    this.streams = this.bases = effects.map((effect) => effectStream(batch, effect));
    this.bySubject = Int32Array.from(meanings, (meaning) => Number(levels.id === 'subject' && meaning !== 'group'));
    this.byPeriod = Int32Array.from(meanings, (meaning) => Number(meaning === 'occasion'));
    this.writeFactor = effects.length > 0 ? compileEffectFactor(model) : () => true;
    this.factor = new Float64Array(effects.length ** 2);
    this.normals = new Float64Array(effects.length);
  }

  begin(replicate: number, parameters: Float64Array): void {
    this.streams = this.bases.map((base) => branch(base, replicate));
    this.writeFactor(parameters, this.factor);
  }

  write(candidate: number, period: number, into: Float64Array, at: number): void {
    const { streams, bySubject, byPeriod, factor, normals } = this;
    const n = normals.length;
    for (let i = 0; i < n; i++) {
      normals[i] = normalAt(streams[i], Math.imul(bySubject[i], candidate), Math.imul(byPeriod[i], period));
      let effect = 0;
      for (let j = 0; j <= i; j++) {
        effect += factor[i * n + j] * normals[j];
      }
      into[at + i] = effect;
    }
  }
}

function effectStream(batch: Batch, { name, level }: RandomEffect): Stream {
  const { levels } = batch.plan;
  if (levels[level] === 'group') {
    return groupStream(batch, 'effect', level, name);
  }
  if (levels.id === 'trial') {
    return streamAt(batch.seed, 'trial', 'effect', level, name);
  }
  return candidateStream(batch, 'effect', level, name);
}
