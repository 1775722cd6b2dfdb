import type { EscalationCourse } from '../../conduct/escalation/course.ts';
import { type EscalationDesign, NO_DOSE } from '../../conduct/escalation/design.ts';
import { ESCALATION_DESIGNS } from '../../conduct/escalation/table.ts';
import { wilsonInterval } from '../../numerics/summaries.ts';
import type { PointPlan } from '../../scenario/scenario.ts';
import { finite, type PointResult } from '../result.ts';
import { mergeCounts, zeros } from './counts.ts';

export interface EscalationLayout {
  readonly design: string;
  readonly outcome: string;
  readonly doses: readonly string[];
  readonly aim?: readonly [number, number];
}

/** Sums over the replicates, for each dose. `selected` has one more, for none. */
export type EscalationTally = Readonly<Record<'selected' | 'enrolled' | 'evaluable' | 'toxicities', number[]>>;

export function escalationLayout({ escalation, shape }: PointPlan): EscalationLayout | undefined {
  if (!escalation) {
    return undefined;
  }
  const { design, outcome, options } = escalation;
  const chosen: EscalationDesign = ESCALATION_DESIGNS[design];
  return { design, outcome, doses: shape.groups.map(({ name }) => name), aim: chosen.aim?.(options) };
}

export function noEscalation({ doses: { length } }: EscalationLayout): EscalationTally {
  return { selected: zeros(length + 1), enrolled: zeros(length), evaluable: zeros(length), toxicities: zeros(length) };
}

function addSubjects(tally: EscalationTally, later: Omit<EscalationCourse, 'selected'>): void {
  mergeCounts(tally.enrolled, later.enrolled);
  mergeCounts(tally.evaluable, later.evaluable);
  mergeCounts(tally.toxicities, later.toxicities);
}

export function addEscalation(tally: EscalationTally, course: EscalationCourse): void {
  tally.selected[course.selected === NO_DOSE ? course.enrolled.length : course.selected]++;
  addSubjects(tally, course);
}

export function mergeEscalation(tally: EscalationTally, later: EscalationTally): void {
  mergeCounts(tally.selected, later.selected);
  addSubjects(tally, later);
}

export function escalationTable(
  layout: EscalationLayout | undefined,
  tally: EscalationTally | undefined,
  replicates: number,
): PointResult['escalation'] {
  if (!layout || !tally) {
    return [];
  }
  const { design, outcome, doses, aim } = layout;
  return tally.selected.map((selected, dose) => ({
    group: doses[dose] ?? null,
    selected: selected / replicates,
    ...wilsonInterval(selected, replicates),
    meanSubjects: finite(tally.enrolled[dose] / replicates),
    meanEvaluable: finite(tally.evaluable[dose] / replicates),
    meanToxicities: finite(tally.toxicities[dose] / replicates),
    toxicityRate: finite(tally.toxicities[dose] / tally.evaluable[dose]),
    design,
    outcome,
    targetFrom: finite(aim?.[0]),
    targetTo: finite(aim?.[1]),
  }));
}
