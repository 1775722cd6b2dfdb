import { branch, uniformAt } from '../numerics/random.ts';
import { type Cohort, groupStream } from './cohort.ts';
import { type Dropout, lastTime } from './plan.ts';

export type VisitDropout = Extract<Dropout, { kind: 'visits' }>;

/**
 * Writes, for each later visit of the output, the part of a subject's log odds of leaving that their values give, and
 * returns how many such visits they live to face.
 */
export type RiskScores = (lane: number, scores: Float64Array, at: number) => number;

export function createRiskScores(cohort: Cohort, { output, previous, current }: VisitDropout): RiskScores {
  const { group, visitTimes, missed, endedAt } = cohort;
  const series = group.series.findIndex((candidate) => candidate.output === output);
  const { visits, lloq } = group.series[series];
  const values = cohort.values[series];
  return (lane, scores, at) => {
    const visitsAt = lane * group.visits.length;
    if (visitTimes[visitsAt + visits[0]] > endedAt[lane]) return 0;
    let last = Math.max(values[lane * visits.length], lloq);
    for (let k = 1; k < visits.length; k++) {
      // One who is about to die may leave all the same: sparing them would make the censoring informative.
      const alive = visitTimes[visitsAt + visits[k]] <= endedAt[lane];
      const value = alive ? Math.max(values[lane * visits.length + k], lloq) : last;
      scores[at + k - 1] = previous * last + current * value;
      if (!alive) return k;
      if (!missed[visitsAt + visits[k]]) last = value;
    }
    return visits.length - 1;
  };
}

/** Fills in `leftAt`, and returns how many drop out. */
export function createDropoutDraw(cohort: Cohort, dropout: Dropout | undefined, intercept: number): () => number {
  if (!dropout) return () => 0;
  const base = groupStream(cohort, 'dropout');
  const leavingTime = dropout.kind === 'visits' ? byVisits(cohort, dropout, intercept) : byHazard(cohort, dropout.rate);
  const { leftAt, candidates } = cohort;
  return () => {
    const stream = branch(base, cohort.replicate);
    let lost = 0;
    for (let lane = 0; lane < cohort.count; lane++) {
      leftAt[lane] = leavingTime(lane, uniformAt(stream, candidates[lane], 0));
      if (leftAt[lane] < Infinity) lost++;
    }
    return lost;
  };
}

/** A subject leaves when their chance of having stayed so long falls below their uniform draw. */
type LeavingTime = (lane: number, uniform: number) => number;

function byHazard({ group, endedAt }: Cohort, rate: number): LeavingTime {
  const end = lastTime(group);
  const hazard = -Math.log1p(-rate) / end;
  return (lane, uniform) => {
    if (uniform <= 1 - rate) return Infinity;
    const time = -Math.log(uniform) / hazard;
    return time < endedAt[lane] ? time : Infinity;
  };
}

function byVisits(cohort: Cohort, dropout: VisitDropout, intercept: number): LeavingTime {
  const { group, visitTimes } = cohort;
  const visits = group.series.find(({ output }) => output === dropout.output)?.visits ?? [];
  const writeScores = createRiskScores(cohort, dropout);
  const scores = new Float64Array(visits.length);
  return (lane, uniform) => {
    const count = writeScores(lane, scores, 0);
    let ratio = uniform;
    for (let k = 0; k < count; k++) {
      ratio *= 1 + Math.exp(intercept + scores[k]);
      if (ratio > 1) return visitTimes[lane * group.visits.length + visits[k]];
    }
    return Infinity;
  };
}
