import type { Site } from '../../../errors/site.ts';
import { withMissedVisits } from '../../../estimate/fisher/attendance.ts';
import { type DenseTrials, readCandidates, thinned, typicalValue } from '../../../estimate/fisher/candidates.ts';
import { Criterion, isSingular } from '../../../estimate/fisher/criterion.ts';
import { freeNames, singularity } from '../../../estimate/fisher/estimator.ts';
import { bestSampling, scanOf } from '../../../estimate/fisher/exchange.ts';
import { compileAnalysis } from '../../../estimate/nonlinear/problem.ts';
import { applyWhere } from '../../../estimate/where.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { countBefore, distinctTimes, indexOfTime } from '../../../numerics/times.ts';
import { type SimulationPlan, totalSize } from '../../../sim/plan.ts';
import { keepRows } from '../../../trial/select.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { Trial } from '../../../trial/trial.ts';
import type { OptimalTimes } from '../../scenario.ts';
import { nominalTrials, refusingMismatch } from './expected.ts';
import type { GridPlan } from './grid.ts';

/** The simulated subjects who stand for all that the design may enrol: as many as these bounds allow. */
const SUBJECTS = { most: 200, fewestInGroup: 8, records: 30_000 };
/** The subjects of each group by whom the search judges its starts. */
const ROUGH_SUBJECTS = 3;
/** The typical curve is kept at about twice as many times. */
const CURVE_STEPS = 50;

/** The design with the output recorded at these times in each group, and attended in full. */
export type PlanDense = (times: readonly (readonly number[])[]) => { plan: SimulationPlan; shape: TrialShape };

/** The trial without the records of those who had left by then, and with no value of the output censored. */
function attended(trial: Trial, leftAt: Float64Array | undefined, output: string): Trial {
  const keep = new Uint8Array(trial.firstRow[trial.subjectCount]);
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    for (let row = trial.firstRow[subject]; row < trial.firstRow[subject + 1]; row++) {
      keep[row] = leftAt && isBefore(leftAt[subject], trial.time[row]) ? 0 : 1;
    }
  }
  const { values } = trial.rows.get(output) ?? { values: trial.time };
  return keepRows({ ...trial, rows: new Map(trial.rows).set(output, { values }) }, keep);
}

/** Subjects leave when they would in the written design, since dropout at visits would be another thing on a dense grid. */
function denseTrials(plan: GridPlan, candidates: readonly number[], planDense: PlanDense): DenseTrials {
  const { simulation, analysis, method, output, groups } = plan;
  const times = distinctTimes(candidates);
  const dense = planDense(groups.map((group) => (group.times.length > 0 ? times : [])));
  const planned = dense.shape.columns.find(({ name, role }) => name === output && role === 'output')?.times ?? [];
  const wanted = Math.min(SUBJECTS.most, SUBJECTS.records / Math.max(...planned.map(({ length }) => length)));
  const share = simulation.levels.id === 'trial' ? 1 : wanted / totalSize(simulation.groups);
  const replicates = Math.max(1, Math.floor(share));
  const sizes = simulation.groups.map(({ size }) =>
    Math.min(size, Math.max(SUBJECTS.fewestInGroup, Math.ceil(share * size))),
  );
  const resized = (whole: SimulationPlan): SimulationPlan => ({
    ...whole,
    groups: whole.groups.map((group, at) => ({
      ...group,
      size: sizes[at],
      // The first rows of a sorted file would not stand for the rest.
      file:
        group.file?.sampling === 'order' && sizes[at] < group.size
          ? { ...group.file, sampling: 'shuffle' }
          : group.file,
    })),
  });
  const [denseAt, writtenAt] = [dense.plan, simulation].map((whole) => nominalTrials(resized(whole)));
  function* trials(): Generator<Trial> {
    for (let replicate = 0; replicate < replicates; replicate++) {
      const trial = attended(denseAt(replicate), writtenAt(replicate).leftAt, output);
      yield analysis.where ? applyWhere(trial, analysis.where) : trial;
    }
  }
  const candidateOf = new Int32Array(times.length);
  for (const [candidate, time] of candidates.entries()) {
    candidateOf[indexOfTime(times, time)] = candidate;
  }
  return {
    trials: trials(),
    observation: method.binding.observations.indexOf(output),
    groups: groups.map(({ lloq }, at) => ({ lloq, weight: simulation.groups[at].size / sizes[at] / replicates })),
    candidateAt: (group, time) => candidateOf[indexOfTime(planned[group], time) % times.length],
  };
}

/** Chooses every group's times together. A group that the analysis does not see keeps its own, and has an empty list. */
export function optimalTimes(plan: GridPlan, site: Site, planDense: PlanDense): OptimalTimes {
  const { method, output, grid, groups, gradients } = plan;
  const offGrid = distinctTimes(groups.flatMap(({ times }) => times)).filter((time) => indexOfTime(grid, time) < 0);
  const candidates = [...grid, ...offGrid];
  const clusters = refusingMismatch(site, () =>
    readCandidates(compileAnalysis(method), denseTrials(plan, candidates, planDense)),
  );
  if (typeof clusters === 'string') {
    return site.fail(`no times can be chosen: ${clusters}`);
  }
  const names = freeNames(method);
  const skips = groups.map((group) => group.skips);
  const [rough, exact] = [thinned(clusters, ROUGH_SUBJECTS), withMissedVisits(clusters, skips)].map(
    (own) => new Criterion(own, candidates, names.length, gradients),
  );
  const moves = groups.map((_, group) => clusters.some(({ rows }) => rows.has(group)));
  if (!moves.includes(true)) {
    site.fail(`no time between ${grid[0]} and ${grid.at(-1)} gives a value of '${output}' that says anything`);
  }
  const written = groups.map(({ times }) =>
    times.map((time) =>
      indexOfTime(grid, time) < 0 ? grid.length + indexOfTime(offGrid, time) : indexOfTime(grid, time),
    ),
  );
  const choice = {
    gridSize: grid.length,
    groups: groups.flatMap(({ gap }, group) => (moves[group] ? { group, gap } : [])),
  };
  const first = groups.map(({ times }) => times.map((time) => countBefore(grid, time)));
  const best = bestSampling(rough, exact, choice, first);
  const [before, after] = [written, best].map((sampling) => exact.scoreOf(sampling));
  if (isSingular(after)) {
    const flaw = singularity(exact.informationOf(best), names) ?? 'the design is all but singular';
    site.fail(`at the best times on this grid, ${flaw}; take more samples, or hold a term 'fixed'`);
  }
  const observation = method.binding.observations.indexOf(output);
  const curveOf = (group: number): OptimalTimes['curves'][number] =>
    [...new Set([...scanOf(grid.length, CURVE_STEPS), ...written[group], ...best[group]])]
      .map((candidate) => ({
        time: candidates[candidate],
        value: typicalValue(method, observation, clusters, { group, candidate }),
      }))
      .filter(({ value }) => Number.isFinite(value))
      .sort((a, b) => a.time - b.time);
  return {
    output,
    times: best.map((own, group) => (moves[group] ? own.map((candidate) => grid[candidate]) : [])),
    written: groups.map(({ times }) => times),
    curves: groups.map((_, group) => (moves[group] ? curveOf(group) : [])),
    efficiency: isSingular(before) ? Infinity : Math.exp((after - before) / (gradients ?? names).length),
  };
}
