import { dependsOn } from '../../../model/ir/dependence.ts';
import { compileKernel } from '../../../model/kernel/compile.ts';
import type { Kernel, KernelRequest } from '../../../model/kernel/kernel.ts';
import type { MethodPlan } from '../plan.ts';
import type { Channels } from './channels.ts';
import type { FirstStage } from './first-stage.ts';

export type Order = 0 | 1 | 2;

/** A derivative of the first stage, which ties one of the kernel's directions to a unit's variables. */
export interface Link {
  readonly direction: number;
  /** Indices into `Piece.variableOf`. A slope has only `variable`. */
  readonly variable: number;
  readonly effect: number;
  /** Where its value is, among the piece's derivatives. */
  readonly slot: number;
}

/** The inputs by which the kernel differentiates, for pieces with one number of occasions. */
export interface Directions {
  readonly count: number;
  /** Those that random effects move. They come first. */
  readonly randomCount: number;
  readonly slopes: readonly Link[];
  readonly effectSlopes: readonly Link[];
  readonly bends: readonly Link[];
  /** How many numbers a piece's inputs take up, and those with their derivatives. */
  readonly inputsSize: number;
  readonly stageSize: number;
  kernel(order: Order): Kernel;
}

/** With `effectsOnly`, there are just the first derivatives by the effects, in the slots that they always have. */
export function createDirections(
  plan: MethodPlan,
  stage: FirstStage,
  channels: Channels,
  occasionCount: number,
  effectsOnly: boolean,
): Directions {
  const effectCount = stage.effects.length;
  const changes = dependsOn(stage.graph, ({ kind, index }) =>
    kind === 'argument' ? index >= stage.idEffectCount && index < effectCount : plan.occasionCovariates.includes(index),
  );
  const occasions = Array.from({ length: occasionCount }, (_, occasion) => occasion);
  const byEffects = stage.slopes.filter(({ variable }) => variable < effectCount);
  const slopes = effectsOnly ? byEffects : stage.slopes;
  const directions: KernelRequest['directions'] = [...new Set(slopes.map(({ input }) => input))].flatMap((input) =>
    occasionCount > 1 && changes(stage.inputs[input]) ? occasions.map((occasion) => ({ input, occasion })) : { input },
  );
  const derivativeCount = stage.slopes.length + stage.bends.length;
  const linksOf = (entries: readonly { input: number; variable: number; effect?: number }[], firstSlot = 0): Link[] =>
    entries.flatMap(({ input, variable, effect = 0 }, at) =>
      directions.flatMap(({ input: moved, occasion = 0 }, direction) => {
        if (moved !== input) {
          return [];
        }
        const base = occasion * stage.variableCount;
        const slot = occasion * derivativeCount + firstSlot + at;
        return { direction, variable: base + variable, effect: base + effect, slot };
      }),
    );
  const effectSlopes = linksOf(byEffects);
  const randomCount = new Set(effectSlopes.map(({ direction }) => direction)).size;
  const kernels: Kernel[] = [];
  return {
    count: directions.length,
    randomCount,
    slopes: linksOf(slopes),
    effectSlopes,
    bends: effectsOnly ? [] : linksOf(stage.bends, stage.slopes.length),
    inputsSize: occasionCount * stage.inputs.length,
    stageSize: occasionCount * (stage.inputs.length + derivativeCount),
    kernel(order: Order): Kernel {
      kernels[order] ??= compileKernel(channels.model, {
        channels: channels.nodes,
        directions: order === 0 ? [] : directions,
        order,
        curvedDirections: order === 2 ? randomCount : undefined,
        tolerances: { ...plan.tolerances, trace: plan.trace },
      });
      return kernels[order];
    },
  };
}
