import { InputError } from '../../errors/input-error.ts';
import { BoundedCache, contentKey } from '../../numerics/cache.ts';
import { NewtonBracket } from '../../numerics/newton.ts';
import { createBatch, forEachBatch, shown } from '../batch.ts';
import { BatchSimulator, type CompiledModel, compileForSimulation } from '../batch-simulator.ts';
import { type GroupPlan, type SimulationPlan, totalSize } from '../plan.ts';
import { createRecruiter } from '../subjects/recruitment.ts';
import { createRisks, type Risks, type VisitDropout, writeRisks } from './risks.ts';

/** A quarter of the 0.002 within which the rate is promised. */
const STANDARD_ERROR = 0.0005;
/** The subjects of a round, over all groups, and the fewest rounds. */
const ROUND_SIZE = 2048;
const FEWEST_ROUNDS = 2;
const ROOT_TOLERANCE = 1e-6;

/** The points of a sweep or a search mostly differ in size alone, and then have the same intercept. */
const recentIntercepts = new BoundedCache<number>(32);

/** One group as a trial of its own, which a round simulates `repeats` times. */
interface CalibrationGroup {
  readonly plan: SimulationPlan;
  readonly weight: number;
  readonly repeats: number;
}

/** One round's subjects of one group. */
interface CalibrationSample {
  /** The group's share of the subjects. */
  readonly weight: number;
  readonly risks: Risks;
  redraw(round: number): void;
}

/**
 * The intercept at which the groups that share a dropout element are expected to lose `rate` of their subjects. Each
 * round simulates fresh subjects and solves for their exact chances of leaving, and the rounds are averaged until the
 * Monte Carlo error is small enough, so memory does not grow with the precision.
 */
export function calibrateIntercept(
  plan: SimulationPlan,
  groups: readonly GroupPlan[],
  dropout: VisitDropout,
  rate: number,
  seed: number,
): number {
  const total = totalSize(groups);
  const parts = groups.map((group) => asOwnTrial(plan, group, group.size / total));
  // A group that is followed lends its covariates and parameters, though it may have a dropout of its own.
  const followed = groups
    .flatMap(({ intercurrent }) =>
      intercurrent.flatMap(({ follows }) => (follows === undefined ? [] : plan.groups[follows])),
    )
    .map(({ periods, parameters }) => [periods, parameters]);
  return recentIntercepts.get(contentKey([parts, followed, dropout, rate, seed]), () => {
    const compiled = compileForSimulation(plan);
    const samples = parts.map((part) => createSample(part, dropout, compiled, seed));
    return averageRounds(samples, rate, dropout);
  });
}

function averageRounds(samples: readonly CalibrationSample[], rate: number, dropout: VisitDropout): number {
  let intercept = 0;
  let variance = 0;
  for (let round = 1; ; round++) {
    for (const sample of samples) {
      sample.redraw(round);
    }
    const root = solveRound(samples, rate, intercept, dropout);
    intercept += (root.intercept - intercept) / round;
    variance += root.variance;
    if (round >= FEWEST_ROUNDS && Math.sqrt(variance) / round < STANDARD_ERROR) {
      return intercept;
    }
  }
}

function asOwnTrial(whole: SimulationPlan, planned: GroupPlan, weight: number): CalibrationGroup {
  // The first rows of a file are the same people in every trial, so they are taken whole, again and again.
  const inOrder = planned.file?.sampling === 'order';
  const wanted = Math.ceil(ROUND_SIZE * weight) + 1;
  const firstRows = whole.randomisation ? totalSize(whole.groups) : planned.size;
  const size = inOrder ? firstRows : wanted;
  const repeats = Math.ceil(wanted / size);
  const group: GroupPlan = {
    ...planned,
    size,
    file: planned.file && { ...planned.file, sampling: inOrder ? 'order' : 'replace' },
  };
  // The expected share is the same if subjects share no effects, and is then found far sooner.
  const levels = { id: 'subject', occasion: 'occasion' } as const;
  const plan = { ...whole, groups: [group], levels, sameSubjects: false, randomisation: undefined, accrual: undefined };
  return { plan, weight, repeats };
}

function createSample(
  { plan, weight, repeats }: CalibrationGroup,
  dropout: VisitDropout,
  compiled: CompiledModel,
  seed: number,
): CalibrationSample {
  const [group] = plan.groups;
  const { size } = group;
  const batch = createBatch(plan, group, seed, size);
  const simulator = new BatchSimulator(batch, compiled);
  const recruit = createRecruiter(plan, [group], size, compiled, seed);
  const parameters = Float64Array.from(plan.parameters.values);
  const risks = createRisks(batch, dropout, size * repeats);
  const redraw = (round: number): void => {
    for (let repeat = 0, subject = 0; repeat < repeats; repeat++) {
      // Negative replicates belong to no trial.
      const replicate = -(round * repeats + repeat);
      forEachBatch(batch, replicate, recruit(replicate, parameters), 1, () => {
        simulator.run(parameters);
        writeRisks(batch, dropout, risks, subject);
        subject += batch.count;
      });
    }
  };
  return { weight, risks, redraw };
}

/** Newton's method inside a bracket that widens until it holds the root. */
function solveRound(
  samples: readonly CalibrationSample[],
  rate: number,
  start: number,
  { place }: VisitDropout,
): { intercept: number; variance: number } {
  const bracket = new NewtonBracket(1);
  for (let intercept = start; ; ) {
    const { share, derivative, variance } = expectedLoss(samples, intercept);
    const step = (rate - share) / derivative;
    // Convergence is quadratic, so one more step from this near leaves an error below the tolerance.
    if (step * step < 100 * ROOT_TOLERANCE && Math.abs(rate - share) < 0.01) {
      return { intercept: intercept + step, variance };
    }
    if (Math.abs(rate - share) < ROOT_TOLERANCE * rate) {
      return { intercept, variance };
    }
    intercept = bracket.next(intercept, step);
    if (Number.isNaN(intercept)) {
      throw new InputError(`no intercept loses ${shown(rate)} of the subjects; the nearest is ${shown(share)}`, place);
    }
  }
}

/** The mean chance of leaving, its derivative by the intercept, and its Monte Carlo variance. */
function expectedLoss(
  samples: readonly CalibrationSample[],
  intercept: number,
): { share: number; derivative: number; variance: number } {
  const loss = { share: 0, derivative: 0, variance: 0 };
  for (const { weight, risks } of samples) {
    const { counts, scores, width } = risks;
    const n = counts.length;
    let sum = 0;
    let squares = 0;
    let derivatives = 0;
    for (let subject = 0; subject < n; subject++) {
      let stays = 1;
      let chances = 0;
      for (let k = 0; k < counts[subject]; k++) {
        const staysNow = 1 / (1 + Math.exp(intercept + scores[subject * width + k]));
        stays *= staysNow;
        chances += 1 - staysNow;
      }
      sum += 1 - stays;
      squares += (1 - stays) ** 2;
      derivatives += stays * chances;
    }
    loss.share += (weight * sum) / n;
    loss.derivative += (weight * derivatives) / n;
    loss.variance += (weight ** 2 * Math.max(squares - sum ** 2 / n, 0)) / (n * (n - 1));
  }
  return loss;
}
