import { dependsOn } from '../../../model/ir/dependence.ts';
import { compileKernel } from '../../../model/kernel/compile.ts';
import type { Kernel, KernelRequest } from '../../../model/kernel/kernel.ts';
import type { MethodPlan } from '../plan.ts';
import type { ObservationModel } from './observation-model.ts';
import type { ParameterModel } from './parameter-model.ts';

export type Order = 0 | 1 | 2;

/** A derivative of the parameter model, which ties one of the kernel's directions to a cluster's variables. */
export interface ChainTerm {
  readonly direction: number;
  /** Indices into `TimeCourse.variableOf`. A first derivative has only `variable`. */
  readonly variable: number;
  readonly effect: number;
  /** Where its value is, among the time course's derivatives. */
  readonly slot: number;
}

/** The inputs by which the kernel differentiates, for time courses with one number of occasions. */
export interface Directions {
  readonly count: number;
  /** How many of the directions the random effects move. They come first. */
  readonly randomCount: number;
  /** The inputs' first derivatives that are not zero, and the part of them that is by the effects. */
  readonly jacobian: readonly ChainTerm[];
  readonly effectJacobian: readonly ChainTerm[];
  /** The inputs' second derivatives by an effect and any variable. */
  readonly secondDerivatives: readonly ChainTerm[];
  /** In a time course's part of the work, which starts with its inputs: where their derivatives and the kernel's output start. */
  readonly derivativesOffset: number;
  readonly outputOffset: number;
  kernel(order: Order): Kernel;
}

interface Models {
  readonly plan: MethodPlan;
  readonly parameterModel: ParameterModel;
  readonly observationModel: ObservationModel;
}

/** With `effectsOnly`, there are just the first derivatives by the effects, in the slots that they always have. */
export function createDirections(
  { plan, parameterModel, observationModel }: Models,
  occasionCount: number,
  effectsOnly: boolean,
): Directions {
  const { effects, idEffectCount, inputs, secondDerivatives } = parameterModel;
  const effectCount = effects.length;
  const changesByOccasion = dependsOn(parameterModel.graph, ({ kind, index }) =>
    kind === 'argument' ? index >= idEffectCount && index < effectCount : plan.occasionCovariates.includes(index),
  );
  const occasions = Array.from({ length: occasionCount }, (_, occasion) => occasion);
  const byEffects = parameterModel.jacobian.filter(({ variable }) => variable < effectCount);
  const jacobian = effectsOnly ? byEffects : parameterModel.jacobian;
  const directions: KernelRequest['directions'] = [...new Set(jacobian.map(({ input }) => input))].flatMap((input) =>
    occasionCount > 1 && changesByOccasion(inputs[input])
      ? occasions.map((occasion) => ({ input, occasion }))
      : { input },
  );
  const derivativeCount = parameterModel.jacobian.length + secondDerivatives.length;
  const termsOf = (
    entries: readonly { input: number; variable: number; effect?: number }[],
    firstSlot = 0,
  ): ChainTerm[] =>
    entries.flatMap(({ input, variable, effect = 0 }, at) =>
      directions.flatMap(({ input: moved, occasion = 0 }, direction) => {
        if (moved !== input) {
          return [];
        }
        const base = occasion * parameterModel.variableCount;
        const slot = occasion * derivativeCount + firstSlot + at;
        return { direction, variable: base + variable, effect: base + effect, slot };
      }),
    );
  const effectJacobian = termsOf(byEffects);
  const randomCount = new Set(effectJacobian.map(({ direction }) => direction)).size;
  const kernels: Kernel[] = [];
  return {
    count: directions.length,
    randomCount,
    jacobian: termsOf(jacobian),
    effectJacobian,
    secondDerivatives: effectsOnly ? [] : termsOf(secondDerivatives, parameterModel.jacobian.length),
    derivativesOffset: occasionCount * inputs.length,
    outputOffset: occasionCount * (inputs.length + derivativeCount),
    kernel(order: Order): Kernel {
      kernels[order] ??= compileKernel(observationModel.model, {
        channels: observationModel.nodes,
        directions: order === 0 ? [] : directions,
        order,
        curvedDirections: order === 2 ? randomCount : undefined,
        tolerances: { ...plan.tolerances, trace: plan.trace },
      });
      return kernels[order];
    },
  };
}
