import type { Place } from '../../errors/input-error.ts';
import type { Leaf } from '../../model/ir/dependence.ts';
import { type CompiledNodes, compileNodes } from '../../model/ir/emit.ts';
import type { Covariate } from '../../model/ir/model.ts';
import { branch, type Stream, uniformAt } from '../../numerics/random.ts';
import { type Batch, candidateStream, failSubject, shown } from '../batch.ts';
import { codeCategories, pickCategory, probabilityFault } from '../categories.ts';
import { applyOverrides } from '../parameters.ts';
import type { SimulationPlan } from '../plan.ts';
import { createCovariateDraw } from './covariates.ts';
import { EffectDraw } from './effects.ts';

/** A covariate of the model that the scenario supplies. `categoryOf` turns the trait's value into the model's index. */
interface Supplied {
  readonly slot: number;
  readonly trait: number;
  readonly categoryOf?: ReadonlyMap<number, number>;
}

/** A latent class: a covariate that the model draws for itself. */
interface Latent {
  readonly slot: number;
  readonly covariate: Covariate;
  readonly evaluate: CompiledNodes;
  readonly probabilities: Float64Array;
  readonly base: Stream;
  stream: Stream;
}

/** Draws who the subjects of a batch are: their covariates, random effects, latent classes and so their inputs. */
export class Individuals {
  private readonly drawCovariates: readonly (() => void)[];
  /** Constant covariates are written to every lane once. */
  private readonly constantCovariates: boolean;
  /** Whether every subject of every replicate is the same. */
  readonly constant: boolean;
  private lanesDrawn = 0;
  private readonly effects: EffectDraw;
  private readonly supplied: Supplied[] = [];
  private readonly latent: Latent[] = [];
  /** What the model's first stage reads: parameters, then covariates, then effects. */
  private readonly leaves: Float64Array;
  private readonly effectsAt: number;
  /** Where the model reads the subject's id, if it does. */
  private readonly idSlots: number[] = [];
  private readonly evaluate: CompiledNodes;

  constructor(private readonly batch: Batch) {
    const { plan, group } = batch;
    const { model, parameters } = plan;
    this.drawCovariates = group.periods.map((_, period) => createCovariateDraw(batch, period));
    this.effects = new EffectDraw(batch);
    this.effectsAt = model.parameters.length + model.covariates.length;
    this.leaves = new Float64Array(this.effectsAt + model.effects.length);
    const slotOf = ({ kind, index }: Leaf): number =>
      index + (kind === 'effect' ? this.effectsAt : kind === 'covariate' ? model.parameters.length : 0);
    const roots = [...model.inputs, ...model.subjectVariables].map(({ node }) => node);
    this.evaluate = compileNodes(model.graph, roots, slotOf);
    for (const [index, covariate] of model.covariates.entries()) {
      const slot = model.parameters.length + index;
      const trait = plan.traits.slice(0, plan.covariateCount).findIndex(({ name }) => name === covariate.name);
      if (trait >= 0) {
        this.supplied.push({ slot, trait, categoryOf: categoryLookup(plan, trait, covariate) });
      } else if (covariate.item?.field === 'subject') {
        this.idSlots.push(slot);
      } else if (covariate.probabilities) {
        const base = candidateStream(batch, 'class', covariate.name);
        const evaluate = compileNodes(model.graph, covariate.probabilities, slotOf);
        const probabilities = new Float64Array(covariate.probabilities.length);
        this.latent.push({ slot, covariate, evaluate, probabilities, base, stream: base });
      }
    }
    this.constantCovariates = group.periods.every(({ covariates }) => covariates.every(({ kind }) => kind === 'value'));
    const drawsEffects = parameters.randomEffects && model.effects.length > 0;
    const varies = drawsEffects || this.latent.length + this.idSlots.length > 0 || parameters.uncertainty;
    this.constant = this.constantCovariates && !varies;
  }

  /** Tells whether any lane's subject may differ from the last that it held. */
  draw(parameters: Float64Array): boolean {
    const { batch, leaves } = this;
    const fresh = batch.count > this.lanesDrawn;
    this.lanesDrawn = Math.max(this.lanesDrawn, batch.count);
    if (this.constant && !fresh) {
      return false;
    }
    for (const latent of this.latent) {
      latent.stream = branch(latent.base, batch.replicate);
    }
    for (const [period, { parameters: overrides }] of batch.group.periods.entries()) {
      leaves.set(parameters);
      this.effects.begin(batch.replicate, applyOverrides(leaves, batch.group.parameters));
      applyOverrides(leaves, overrides);
      if (fresh || !this.constantCovariates) {
        this.drawCovariates[period]();
      }
      this.drawInputs(period);
    }
    return true;
  }

  private drawInputs(period: number): void {
    const { batch, leaves, supplied, idSlots, latent, effects, effectsAt, evaluate } = this;
    const { plan, traits, inputs, candidates } = batch;
    const periodCount = batch.group.periods.length;
    const inputCount = plan.model.inputs.length;
    for (let lane = 0; lane < batch.count; lane++) {
      const row = lane * periodCount + period;
      const at = row * plan.traits.length;
      for (let covariate = 0; covariate < supplied.length; covariate++) {
        const { slot, trait, categoryOf } = supplied[covariate];
        leaves[slot] = categoryOf ? this.categoryAt(lane, at, trait, categoryOf) : traits[at + trait];
      }
      for (let index = 0; index < idSlots.length; index++) {
        leaves[idSlots[index]] = batch.firstId + lane;
      }
      effects.write(candidates[lane], period, leaves, effectsAt);
      for (let index = 0; index < latent.length; index++) {
        traits[at + plan.traits.length - latent.length + index] = this.drawClass(lane, latent[index]);
      }
      evaluate(leaves, traits, at + plan.covariateCount);
      for (let input = 0; input < inputCount; input++) {
        const value = traits[at + plan.covariateCount + input];
        if (!Number.isFinite(value) && !plan.model.inputs[input].unnamed) {
          this.failInput(lane, input, value);
        }
        inputs[row * inputCount + input] = value;
      }
    }
  }

  private categoryAt(lane: number, at: number, trait: number, categoryOf: ReadonlyMap<number, number>): number {
    const value = this.batch.traits[at + trait];
    const category = categoryOf.get(value);
    if (category !== undefined) {
      return category;
    }
    const { name } = this.batch.plan.traits[trait];
    const place = this.batch.plan.model.covariates.find((covariate) => covariate.name === name)?.place;
    return this.failCovariate(lane, place, `'${name}' has no category ${shown(value)}`);
  }

  private drawClass(lane: number, { slot, covariate, evaluate, probabilities, stream }: Latent): number {
    const { batch, leaves } = this;
    evaluate(leaves, probabilities, 0);
    const fault = probabilityFault(probabilities, 0, probabilities.length);
    if (fault) {
      this.failCovariate(lane, covariate.place, `'${covariate.name}' ${fault}`);
    }
    leaves[slot] = pickCategory(probabilities, 0, probabilities.length, uniformAt(stream, batch.candidates[lane], 0));
    return leaves[slot];
  }

  private failCovariate(lane: number, place: Place | undefined, reason: string): never {
    const drawn = Array.from({ length: this.batch.plan.covariateCount }, (_, trait) => trait);
    return failSubject(this.batch, lane, { place, reason, drawn });
  }

  private failInput(lane: number, input: number, value: number): never {
    const { name, place } = this.batch.plan.model.inputs[input];
    return failSubject(this.batch, lane, { place, reason: `'${name}' is ${value}` });
  }
}

function categoryLookup(
  plan: SimulationPlan,
  trait: number,
  { categories }: Covariate,
): Map<number, number> | undefined {
  if (!categories) {
    return undefined;
  }
  const { levels } = plan.traits[trait];
  const codes = levels ? categories.map((category) => levels.indexOf(category)) : codeCategories(categories).codes;
  return new Map(codes.map((code, category) => [code, category]));
}
