import type { NodeId } from '../../../model/ir/graph.ts';
import type { Model } from '../../../model/ir/model.ts';
import { compileKernel } from '../../../model/kernel/compile.ts';
import type { Failure, Kernel, RecordRequest, SubjectJob, Tolerances } from '../../../model/kernel/kernel.ts';
import { allocate } from '../../../numerics/slab.ts';
import { pickByShare } from '../complete-density.ts';
import { type Clock, type Occasion, scheduleOf } from '../data/clocks.ts';
import type { ModelData } from '../data/columns.ts';
import { occasionArrays } from '../data/sample.ts';
import type { JointDensity } from '../likelihood/joint.ts';
import { compileParameterFunction, type ParameterFunction } from '../likelihood/parameter-model.ts';
import type { MethodPlan } from '../plan.ts';

/** A rank or a percentile among simulations does not feel an error of this size, and the solver takes far fewer steps. */
const SIMULATION_TOLERANCE = 1e-4;

/** The plan has a `trace` only if the fit found that traces of the states make no difference. */
export function simulationTolerances({ tolerances, trace }: MethodPlan): Tolerances {
  return { ...tolerances, relative: Math.max(tolerances.relative, SIMULATION_TOLERANCE), trace };
}

/** One cluster's latent class and standardised effects. Effects past the end of the list are zero. */
export interface Individual {
  readonly latentClass: number;
  readonly effects: ArrayLike<number>;
}

/** A function of the parameters and an individual. Each call gives new arrays. */
export type OfIndividual<Result = Float64Array> = (values: Float64Array, individual: Individual) => Result;

/** Works out any of the model's nodes at any times, for given effects. */
export class Predictor {
  private readonly kernel: Kernel;
  private readonly inputs: ParameterFunction;

  /** `model` is the plan's, with any nodes that the channels add to its graph. */
  constructor(
    private readonly joint: JointDensity,
    model: Model,
    private readonly channels: readonly (readonly NodeId[])[],
    tolerances: Tolerances = joint.plan.tolerances,
  ) {
    this.kernel = compileKernel(model, { channels, directions: [], order: 0, tolerances });
    this.inputs = compileParameterFunction(joint.parameterModel, joint.parameterModel.inputs);
  }

  /** Solves a `job`, and gives its requests' nodes one after another. */
  course(...subject: Parameters<Predictor['job']>): OfIndividual<Float64Array | Failure> {
    const jobOf = this.job(...subject);
    return (values, individual) => {
      const job = jobOf(values, individual);
      return this.kernel.solve(job) ?? job.out;
    };
  }

  /** Solves jobs side by side, which is quicker. Gives the positions of those that fail. */
  solveAll(jobs: readonly SubjectJob<unknown>[]): Set<number> {
    const failed = new Set<number>();
    for (let from = 0; from < jobs.length; from++) {
      from += this.kernel.solveAll(jobs.slice(from))?.job ?? Infinity;
      if (from < jobs.length) {
        failed.add(from);
      }
    }
    return failed;
  }

  /** The kernel's job for some requests on one clock. `occasionKeys` are those of the subject's cluster. */
  job(
    data: ModelData,
    clock: Clock,
    occasionKeys: readonly number[],
    requests: readonly RecordRequest[],
  ): OfIndividual<SubjectJob<unknown>> {
    const { joint, kernel } = this;
    const timeline = kernel.prepare(scheduleOf(data, clock, requests));
    const inputsOf = bindParameterFunction(
      joint,
      this.inputs,
      joint.parameterModel.inputs.length,
      clock.occasions,
      occasionKeys,
    );
    const length = requests.reduce((count, { channel }) => count + this.channels[channel].length, 0);
    return (values, individual) => ({
      timeline,
      inputs: inputsOf(values, individual),
      inputsAt: 0,
      out: allocate(Float64Array, length),
      outAt: 0,
    });
  }
}

/** The `width` values of a function of the parameter model, occasion after occasion. */
export function bindParameterFunction(
  joint: JointDensity,
  evaluate: ParameterFunction,
  width: number,
  occasions: readonly Occasion[],
  occasionKeys: readonly number[],
): OfIndividual {
  const { free, classes, idEffectCount, effects: modelEffects } = joint.parameterModel;
  const keys = [...new Set([...occasionKeys, ...occasions.map(({ key }) => key)])];
  const effectCount = idEffectCount + keys.length * (modelEffects.length - idEffectCount);
  const places = free.map((_, at) => effectCount + at);
  const arrays = occasionArrays(joint, occasions, keys, places);
  const point = new Float64Array(effectCount + free.length);
  return (values, { latentClass, effects }) => {
    for (let k = 0; k < effectCount; k++) {
      point[k] = k < effects.length ? effects[k] : 0;
    }
    for (let k = 0; k < free.length; k++) {
      point[effectCount + k] = values[free[k]];
    }
    const out = allocate(Float64Array, occasions.length * width);
    for (let at = 0; at < occasions.length; at++) {
      evaluate(point, arrays, at, classes[latentClass], out, at * width, 0);
    }
    return out;
  };
}

/** A subject's probability of each latent class, before their observations are seen. */
export function classProbabilitiesOf(joint: JointDensity, { occasions }: Clock, values: Float64Array): number[] {
  const probabilitiesOf = bindParameterFunction(
    joint,
    joint.classProbabilities,
    joint.parameterModel.classes.length,
    [occasions[0]],
    [],
  );
  return Array.from(probabilitiesOf(values, { latentClass: 0, effects: [] }));
}

/** A latent class for the subject, given a uniform draw. */
export function drawClass(joint: JointDensity, clock: Clock, parameters: Float64Array, uniform: number): number {
  if (joint.parameterModel.classes.length === 1) {
    return 0;
  }
  const classes = classProbabilitiesOf(joint, clock, parameters).map((share, index) => ({ share, index }));
  return pickByShare(classes, uniform).index;
}
