/** The table of predictions.csv. Its definitions are in docs/methods/checks.md. */
import { GraphBuilder } from '../../../model/ir/builder.ts';
import { toFreeNode } from '../../../model/ir/scale.ts';
import { branch, normalAt, type Stream, streamAt, uniformAt } from '../../../numerics/random.ts';
import { fromFree, type Scale, toFree } from '../../../numerics/scale.ts';
import type { Column } from '../../../trial/trial.ts';
import type { PredictionRow } from '../../diagnostics.ts';
import { requestAtRow } from '../data/clocks.ts';
import { recordedRows, subjectLabel } from '../data/columns.ts';
import { sharesErrors } from '../likelihood/cluster.ts';
import type { Problem } from '../problem.ts';
import { conditionalResiduals, type Moments, predictionErrors } from './decorrelate.ts';
import type { FittedSubject } from './modes.ts';
import { drawClass, type Individual, Predictor, simulationTolerances } from './predictor.ts';

const SIMULATIONS = 1000;
/** In SDs of an effect. The central difference is then good to about four digits, also through a solver's noise. */
const STEP = 0.01;
/** Decorrelation takes the cube of a subject's records, so a subject with more has no CWRES or NPDE. */
const MOST_RECORDS = 500;

/** One recorded value. Only a continuous one has a `scale`, and a prediction. */
interface Recorded {
  readonly row: number;
  readonly observation: number;
  readonly column: Column;
  readonly scale: Scale | undefined;
}

/** Gives each individual's moments of one subject's continuous records, which are NaN where the solver fails. */
type Solve = (individuals: readonly Individual[]) => Moments[];

/** A value's place among the records that were kept, from 1. */
export function recordNumber({ recordNumbers }: Column, row: number): number {
  return recordNumbers?.[row] ?? row + 1;
}

/** A row for each observation of the subjects, who must all be in a cluster. */
export function predictionRows(
  problem: Problem,
  values: Float64Array,
  subjects: readonly FittedSubject[],
): PredictionRow[] {
  const { joint, plan } = problem.analysis;
  const { trial } = problem.sample.data;
  const g = new GraphBuilder(plan.model.graph);
  const channels = plan.model.observations.map((own) =>
    own.type === 'continuous' ? [toFreeNode(g, own.scale, own.prediction), own.sd] : [g.zero],
  );
  const model = { ...plan.model, graph: g.graph };
  const predictors = [plan.tolerances, simulationTolerances(plan)].map(
    (tolerances) => new Predictor(joint, model, channels, tolerances),
  );
  const stream = streamAt(problem.seed, 'npde');
  return subjects.flatMap((fitted) => {
    const byClock = fitted.clocks.map(({ firstRow, endRow }) => recordsBetween(problem, firstRow, endRow));
    const continuous = byClock.map((records) => records.filter(({ scale }) => scale));
    const solvers = predictors.map((predictor) => createSolver(problem, values, fitted, continuous, predictor));
    const figures = figuresOf(problem, values, fitted, continuous.flat(), solvers, branch(stream, fitted.subject));
    const id = subjectLabel(trial, fitted.subject);
    return byClock.flat().map((record) => {
      const { row, observation, column } = record;
      return {
        row: recordNumber(column, row),
        id,
        time: trial.time[row],
        output: model.observations[observation].name,
        observed: column.levels?.[column.values[row]] ?? column.values[row],
        ...figures.get(record),
      };
    });
  });
}

function recordsBetween({ analysis: { plan }, sample: { data } }: Problem, first: number, end: number): Recorded[] {
  const records = plan.model.observations.flatMap((own, observation) => {
    const column = data.observations[observation];
    const scale = own.type === 'continuous' ? own.scale : undefined;
    return column ? recordedRows(column, first, end).map((row) => ({ row, observation, column, scale })) : [];
  });
  return records.sort((a, b) => a.row - b.row);
}

function createSolver(
  { sample: { data } }: Problem,
  values: Float64Array,
  { clocks, occasionKeys }: FittedSubject,
  byClock: readonly (readonly Recorded[])[],
  predictor: Predictor,
): Solve {
  const courses = clocks.flatMap((clock, at) => {
    const requests = byClock[at].map(({ row, observation }) => requestAtRow(data, row, observation));
    return requests.length > 0 ? [predictor.job(data, clock, occasionKeys, requests)] : [];
  });
  return (individuals) => {
    const solved = courses.map((jobOf) => {
      const jobs = individuals.map((individual) => jobOf(values, individual));
      for (const failed of predictor.solveAll(jobs)) {
        jobs[failed].out.fill(Number.NaN);
      }
      return jobs.map(({ out }) => out);
    });
    return solved.length === 1
      ? solved[0]
      : individuals.map((_, at) => Float64Array.from(solved.flatMap((outs) => [...outs[at]])));
  };
}

type Figures = Pick<PredictionRow, 'PRED' | 'IPRED' | 'IWRES' | 'CWRES' | 'NPDE'>;

function figuresOf(
  { analysis: { joint }, sample: { clusters } }: Problem,
  values: Float64Array,
  { individual, cluster, clocks }: FittedSubject,
  records: readonly Recorded[],
  [solve, simulate]: readonly Solve[],
  stream: Stream,
): Map<Recorded, Figures> {
  const [typical, own] = solve([{ ...individual, effects: [] }, individual]);
  const y = records.map(({ scale, column, row }) => toFree(scale as Scale, column.values[row]));
  // A record whose density the model states itself has no SD, and so no residual, like one that is censored or certain.
  const measured = records.flatMap(({ column, row }, at) =>
    !column.censored?.[row] && Number.isFinite((y[at] - own[2 * at]) / own[2 * at + 1]) ? at : [],
  );
  const figures = records.map(({ scale }, at): Figures => {
    const [PRED, IPRED] = [typical, own].map((moments) => fromFree(scale as Scale, moments[2 * at]));
    return { PRED, IPRED };
  });
  let [cwres, npde]: ArrayLike<number>[] = [[], []];
  if (measured.length > 0 && measured.length <= MOST_RECORDS && !sharesErrors(clusters[cluster as number])) {
    const mode = new Float64Array(clusters[cluster as number].effectCount);
    mode.set(individual.effects);
    const [effects, classes, errors] = [0, 1, 2].map((purpose) => branch(stream, purpose));
    const drawn: Individual[] = [];
    for (let simulation = 0; simulation < SIMULATIONS; simulation++) {
      const latentClass = drawClass(joint, clocks[0], values, uniformAt(classes, simulation, 0));
      const standard: number[] = [];
      for (let effect = 0; effect < mode.length; effect++) {
        standard.push(normalAt(effects, simulation, effect));
      }
      drawn.push({ latentClass, effects: standard });
    }
    // Without interaction, a fit takes each SD from the typical subject.
    const lacksInteraction = joint.plan.model.observations.some((one) => 'typicalSd' in one);
    const fitted = lacksInteraction ? own.map((moment, at) => (at % 2 === 1 ? typical[at] : moment)) : own;
    cwres = conditionalResiduals({ y, measured }, fitted, slopesAt(individual.latentClass, mode, solve), mode);
    npde = predictionErrors({ y, measured }, simulate(drawn), errors);
  }
  for (const [position, at] of measured.entries()) {
    const IWRES = (y[at] - own[2 * at]) / Math.abs(own[2 * at + 1]);
    figures[at] = { ...figures[at], IWRES, CWRES: cwres[position], NPDE: npde[position] };
  }
  return new Map(records.map((record, at) => [record, figures[at]]));
}

/** For each effect, the derivatives of the moments by it. */
function slopesAt(latentClass: number, mode: Float64Array, solve: Solve): Moments[] {
  return Array.from(mode, (value, effect) => {
    const [above, below] = solve(
      [STEP, -STEP].map((step) => ({ latentClass, effects: mode.with(effect, value + step) })),
    );
    return above.map((moment, at) => (moment - below[at]) / (2 * STEP));
  });
}
