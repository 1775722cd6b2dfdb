import { groupRuns } from '../../trial/columns.ts';
import { addSubjects, type Distribution, noDistribution, type Ranks, spreadOf } from '../distribution.ts';
import type { TallyLayout } from '../layout.ts';
import { finite, type PointResult } from '../result.ts';
import type { Replicate } from './replicate.ts';

/** For each of the layout's `subjectOutcomes`, each group's values. */
export type SubjectOutcomeTally = Distribution[][];

export function noSubjectOutcomes({ subjectOutcomes = [], groups }: TallyLayout): SubjectOutcomeTally {
  return subjectOutcomes.map(() => groups.map(() => noDistribution()));
}

export function addSubjectOutcomes(
  tally: SubjectOutcomeTally,
  { subjectOutcomes = [] }: TallyLayout,
  { replicateResult: { trial, outcomes } }: Replicate,
  ranks: Ranks,
): void {
  for (const [index, { name }] of subjectOutcomes.entries()) {
    const column = outcomes.get(name);
    if (!column || column.levels || column.seen) {
      continue;
    }
    for (const { group, subjects } of groupRuns(trial)) {
      addSubjects(tally[index][group], column.values, ranks, subjects);
    }
  }
}

function shareWithin({ values, size }: Distribution, least: number, most: number): number {
  let within = 0;
  for (let index = 0; index < size; index++) {
    within += Number(values[index] >= least && values[index] <= most);
  }
  return within / size;
}

export function subjectOutcomeTable(
  { subjectOutcomes = [], groups }: TallyLayout,
  tally: SubjectOutcomeTally,
): PointResult['subjectOutcomes'] {
  return subjectOutcomes.flatMap(({ name, reference }, index) => {
    const spreads = tally[index].map(spreadOf);
    const { p5, p95 } = spreads[reference];
    const hasRange = groups.length > 1 && p5 !== null && p95 !== null;
    return groups
      .map((group, at) => ({
        name,
        group: group.name,
        ...spreads[at],
        reference: hasRange ? groups[reference].name : null,
        withinReference: hasRange ? finite(shareWithin(tally[index][at], p5, p95)) : null,
      }))
      .filter(({ n }) => n > 0);
  });
}
