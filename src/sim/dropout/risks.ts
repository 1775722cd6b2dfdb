import type { Place } from '../../errors/input-error.ts';
import { type Stream, uniformAt } from '../../numerics/random.ts';
import { type Batch, visitsLived } from '../batch.ts';

/** At each visit of an output, the log odds of leaving are intercept + previous × last value + current × this one. */
export interface VisitDropout {
  readonly output: number;
  readonly previous: number;
  readonly current: number;
  readonly target: { readonly intercept: number } | { readonly rate: number };
  readonly place: Place;
}

/** For each of some subjects, the visits at which they may leave, and what their values add to the log odds there. */
export interface Risks {
  /** The group's series at whose visits they leave. */
  readonly series: number;
  /** How many visits each subject faces. */
  readonly counts: Int32Array;
  /** By subject and then visit, `width` for each subject. */
  readonly scores: Float64Array;
  readonly width: number;
}

export function createRisks({ group }: Batch, { output }: VisitDropout, subjects: number): Risks {
  const series = group.series.findIndex((candidate) => candidate.output === output);
  const width = group.series[series].visits.length - 1;
  return { series, counts: new Int32Array(subjects), scores: new Float64Array(subjects * width), width };
}

/** Writes the risks of a batch's subjects, as those of the subjects from `first` on. */
export function writeRisks(batch: Batch, { previous, current }: VisitDropout, risks: Risks, first: number): void {
  const { group, missed, count } = batch;
  const { counts, scores, width } = risks;
  const { visits, lloq } = group.series[risks.series];
  const values = batch.values[risks.series];
  const mayMiss = visits.some((visit) => group.visits[visit].skip > 0);
  for (let lane = 0; lane < count; lane++) {
    const lived = visitsLived(batch, lane, visits);
    const valuesAt = lane * visits.length;
    const scoresAt = (first + lane) * width;
    let last = Math.max(values[valuesAt], lloq);
    for (let k = 1; k < lived; k++) {
      const value = Math.max(values[valuesAt + k], lloq);
      scores[scoresAt + k - 1] = previous * last + current * value;
      if (!mayMiss || !missed[lane * group.visits.length + visits[k]]) {
        last = value;
      }
    }
    // One who is about to die may leave all the same: sparing them would make the censoring informative.
    if (lived > 0 && lived <= width) {
      scores[scoresAt + lived - 1] = (previous + current) * last;
    }
    counts[first + lane] = Math.min(lived, width);
  }
}

/** A subject leaves when their chance of having stayed so long falls below their one uniform draw. */
export function leaveAtVisits(
  batch: Batch,
  stream: Stream,
  { series, counts, scores, width }: Risks,
  intercept: number,
): void {
  const { group, count, candidates, leftAt, visitTimes } = batch;
  const { visits } = group.series[series];
  leftAt.fill(Infinity);
  for (let lane = 0; lane < count; lane++) {
    const at = lane * width;
    const faced = counts[lane];
    let ratio = uniformAt(stream, candidates[lane], 0);
    let highest = -Infinity;
    for (let k = 0; k < faced; k++) {
      if (scores[at + k] > highest) {
        highest = scores[at + k];
      }
    }
    // Most would stay even if every visit had the highest odds, which takes one exponential to see.
    if (ratio < 1 - faced * Math.exp(intercept + highest)) {
      continue;
    }
    for (let k = 0; k < faced; k++) {
      ratio *= 1 + Math.exp(intercept + scores[at + k]);
      if (ratio <= 1) {
        continue;
      }
      leftAt[lane] = visitTimes[lane * group.visits.length + visits[k]];
      break;
    }
  }
}
