import type { Site } from '../../errors/site.ts';
import type { Variant } from '../../keys/variants.ts';
import type { Wording } from '../../keys/wording.ts';
import type { Stream } from '../../numerics/random.ts';
import type { Batch } from '../batch.ts';
import type { GroupPlan, SimulationPlan } from '../plan.ts';

/** The groups that share one `dropout` element, and what they record. */
export interface DropoutContext extends Pick<SimulationPlan, 'model' | 'outputs'> {
  readonly groups: readonly GroupPlan[];
}

/**
 * Fills in the batch's `leftAt`, from the row of the stream that each candidate has. It is Infinity for a subject who
 * stays, or whose terminal event comes first.
 */
export type DropoutDraw = (stream: Stream) => void;

/** One `mechanism` of dropout. */
export interface DropoutModel<Options = unknown> extends Variant {
  /** Checks its keys, and gives all that it needs later as plain data. */
  plan(written: object, site: Site, context: DropoutContext): Options;
  /** What a report says of it. `isShared` says that several groups take it from the top of the scenario. */
  describe(written: object, say: Wording, isShared: boolean): string;
  /** For a model with an intercept: finds it, once for a design point. `groups` are those that have subjects. */
  intercept?(options: Options, plan: SimulationPlan, groups: readonly GroupPlan[], seed: number): number | null;
  createDraw(options: Options, batch: Batch, intercept: number | null): DropoutDraw;
}
