import type { Objective } from '../minimize.ts';
import type { Random } from '../random.ts';
import { Nuts } from './nuts.ts';
import type { Whitening } from './whitening.ts';

export interface ChainSettings {
  readonly warmup: number;
  readonly draws: number;
  /** The mean acceptance that the step is tuned to. Higher is slower, and safer where the density is sharply curved. */
  readonly acceptance: number;
  /** Called after each transition, those of the warm-up included. */
  onTransition?(): void;
  /** A further step that leaves the density as it is, for modes that trajectories cannot cross. True if it moved. */
  jump?(point: Float64Array, random: Random): boolean;
}

/** The starts of chains are spread over this many SDs, so that R-hat can tell whether they have met. */
const DISPERSION = 2;
/** Shares of the warm-up after which the metric is estimated afresh. Before the first, the chain finds its way. */
const WINDOW_ENDS = [0.075, 0.15, 0.35, 0.85];

/** Nesterov's dual averaging of the step's logarithm, with the constants of Hoffman and Gelman (2014). */
class StepTuner {
  step: number;
  private count = 0;
  private shortfall = 0;
  private meanLog: number;
  private readonly drawnTo: number;

  constructor(step: number) {
    this.step = step;
    this.meanLog = Math.log(step);
    this.drawnTo = Math.log(10 * step);
  }

  get settled(): number {
    return Math.exp(this.meanLog);
  }

  update(shortfall: number): void {
    this.count++;
    this.shortfall += (shortfall - this.shortfall) / (this.count + 10);
    const log = this.drawnTo - (Math.sqrt(this.count) / 0.05) * this.shortfall;
    this.meanLog += (log - this.meanLog) * this.count ** -0.75;
    this.step = Math.exp(log);
  }
}

function warmUp(
  sampler: Nuts,
  whitening: Whitening,
  { warmup, acceptance, onTransition }: ChainSettings,
  jump: () => void,
): number {
  const ends = WINDOW_ENDS.map((share) => Math.floor(share * warmup));
  let tuner = new StepTuner(whitening.size ** -0.25);
  let moments = whitening.newMoments();
  for (let iteration = 1; iteration <= warmup; iteration++) {
    // The metric is to fit one mode, and not the distance between them.
    if (iteration > ends[ends.length - 1]) {
      jump();
    }
    tuner.update(acceptance - sampler.transition(tuner.step).acceptance);
    onTransition?.();
    if (iteration > ends[0]) {
      moments.add(sampler.point);
    }
    if (iteration <= ends[0] || !ends.includes(iteration)) {
      continue;
    }
    sampler.moveTo(whitening.adapt(moments, sampler.point));
    moments = whitening.newMoments();
    tuner = new StepTuner(tuner.settled);
  }
  return tuner.settled;
}

/** Runs one chain from near the whitening's centre, hands `keep` each draw, and counts the divergent ones. */
export function runChain(
  objective: Objective,
  whitening: Whitening,
  settings: ChainSettings,
  random: Random,
  keep: (point: Float64Array, draw: number) => void,
): number {
  const sampler = new Nuts(whitening.wrap(objective), whitening.size, random);
  const start = new Float64Array(whitening.size).map(() => DISPERSION * random.normal());
  for (let share = 1; !sampler.moveTo(start.map((entry) => share * entry)) && share > 0; ) {
    share = share > 1e-3 ? share / 2 : 0;
  }
  const original = new Float64Array(whitening.size);
  const jump = (): void => {
    if (settings.jump?.(whitening.toOriginal(sampler.point, original), random)) {
      sampler.moveTo(whitening.toWhite(original));
    }
  };
  const step = warmUp(sampler, whitening, settings, jump);
  let divergent = 0;
  for (let draw = 0; draw < settings.draws; draw++) {
    jump();
    if (sampler.transition(step).diverged) {
      divergent++;
    }
    settings.onTransition?.();
    keep(whitening.toOriginal(sampler.point, original), draw);
  }
  return divergent;
}
