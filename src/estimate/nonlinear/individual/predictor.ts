import type { NodeId } from '../../../model/ir/graph.ts';
import type { Model } from '../../../model/ir/model.ts';
import { compileKernel } from '../../../model/kernel/compile.ts';
import type { Failure, Kernel, RecordRequest } from '../../../model/kernel/kernel.ts';
import { type Clock, scheduleOf } from '../data/clocks.ts';
import type { ModelData } from '../data/columns.ts';
import { stageArrays } from '../data/sample.ts';
import { compileStage, type StageFunction } from '../likelihood/first-stage.ts';
import type { JointDensity } from '../likelihood/joint.ts';

/** One unit's latent class and standardised effects. Effects that it does not list are zero. */
export interface Individual {
  readonly latentClass: number;
  readonly effects: Float64Array;
  readonly occasionKeys: readonly number[];
}

/** A clock with some records, ready to be solved for one individual after another. */
export interface Course {
  /** The requests' nodes, one after another; or why they cannot be worked out. */
  solve(values: Float64Array, individual: Individual): Float64Array | Failure;
}

/** Works out any of the model's nodes at any times, for given effects. */
export class Predictor {
  private readonly joint: JointDensity;
  private readonly channels: readonly (readonly NodeId[])[];
  private readonly kernel: Kernel;
  private readonly inputs: StageFunction;

  /** `model` is the plan's, with any nodes that the channels add to its graph. */
  constructor(joint: JointDensity, model: Model, channels: readonly (readonly NodeId[])[]) {
    this.joint = joint;
    this.channels = channels;
    this.kernel = compileKernel(model, { channels, directions: [], order: 0, tolerances: joint.plan.tolerances });
    this.inputs = compileStage(joint.stage, joint.stage.inputs);
  }

  course(data: ModelData, clock: Clock, requests: readonly RecordRequest[]): Course {
    const { stage } = this.joint;
    const timeline = this.kernel.prepare(scheduleOf(data, clock, requests));
    const size = requests.reduce((count, { channel }) => count + this.channels[channel].length, 0);
    return {
      solve: (values, individual) => {
        const inputs = evaluateStage(this.joint, this.inputs, stage.inputs.length, clock.occasions, values, individual);
        const out = new Float64Array(size);
        return this.kernel.solve({ timeline, inputs, inputsAt: 0, out, outAt: 0 }) ?? out;
      },
    };
  }
}

/** The `width` values of a function of the first stage, occasion after occasion. */
export function evaluateStage(
  joint: JointDensity,
  evaluate: StageFunction,
  width: number,
  occasions: Clock['occasions'],
  values: Float64Array,
  { latentClass, effects, occasionKeys }: Individual,
): Float64Array {
  const { free, classes, idEffectCount, effects: modelEffects } = joint.stage;
  const keys = [...new Set([...occasionKeys, ...occasions.map(({ key }) => key)])];
  const effectCount = idEffectCount + keys.length * (modelEffects.length - idEffectCount);
  const point = new Float64Array(effectCount + free.length);
  point.set(effects);
  for (const [at, row] of free.entries()) point[effectCount + at] = values[row];
  const arrays = stageArrays(
    joint,
    occasions,
    keys,
    free.map((_, at) => effectCount + at),
  );
  const out = new Float64Array(occasions.length * width);
  for (const at of occasions.keys()) evaluate(point, arrays, at, classes[latentClass], out, at * width, 0);
  return out;
}
