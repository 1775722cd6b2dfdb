import type { TallyLayout } from './layout.ts';
import type { PointResult, RecordTables } from './result.ts';
import { type EventTally, survivalTable } from './tally/events.ts';
import { type IntervalTally, intervalTable } from './tally/intervals.ts';
import { type OutputTally, outputTables } from './tally/outputs.ts';
import { type SubjectOutcomeTally, subjectOutcomeTable } from './tally/subject-outcomes.ts';

/** The parts of a tally that hold samples for each group and time, and so take nearly all of its room. */
export interface SubjectSamples {
  readonly outputs: OutputTally[];
  readonly events: EventTally[];
  readonly subjectOutcomes: SubjectOutcomeTally;
  readonly intervals: IntervalTally;
  /** Present in place of the samples, once no more replicates are to come. */
  readonly settled?: SubjectTables;
}

export type SubjectTables = Pick<RecordTables, 'outputs' | 'categories' | 'survival' | 'intervals'> &
  Pick<PointResult, 'subjectOutcomes'>;

export function subjectTables(layout: TallyLayout, samples: SubjectSamples): SubjectTables {
  if (samples.settled) {
    return samples.settled;
  }
  const { outputs, categories } = outputTables(layout, samples.outputs);
  return {
    outputs,
    categories,
    survival: survivalTable(layout, samples.events),
    intervals: intervalTable(layout, samples.intervals),
    subjectOutcomes: subjectOutcomeTable(layout, samples.subjectOutcomes),
  };
}
