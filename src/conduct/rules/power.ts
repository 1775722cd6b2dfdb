import type { Site } from '../../errors/site.ts';
import type { TestPlan } from '../../outcomes/comparisons/decide.ts';
import type { HypothesisResult } from '../../outcomes/comparisons/hypothesis-test.ts';
import type { CountedEvents, OutcomePlan } from '../../outcomes/plan.ts';
import { subjectColumn } from '../../trial/columns.ts';
import { sidesOf, zOf } from '../boundary.ts';
import { eventsBy } from '../schedule.ts';
import type { Interim, Rows } from './interim.ts';
import { groupsRead, type ReadComparison, type RuleContext } from './rule.ts';

/** How the share of a comparison's information that a look has is measured. */
export type Information = { readonly lastLook: number } & (
  | { readonly by: 'events'; readonly clock: number }
  /** `due` is how long after entry a subject of each group counts. Without it, those in the fit do. */
  | { readonly by: 'subjects'; readonly due?: readonly number[] }
  | { readonly by: 'fractions' }
);

/** A row's own z, positive for benefit. NaN if it has no test. */
export function benefitZ({ p, unadjusted = p, side }: HypothesisResult, { hypothesis, kind }: TestPlan): number {
  const sides = kind === 'likelihood' ? 1 : sidesOf(hypothesis);
  return zOf(unadjusted, sides) * (sides === 2 ? side * hypothesis.benefit : 1);
}

/** The outcomes that a comparison tests, or that its analysis reads. */
function outcomesOf(comparison: TestPlan, { outcomes, endpoints, analyses }: RuleContext): OutcomePlan[] {
  const names =
    'endpoint' in comparison ? [endpoints[comparison.endpoint].outcome] : analyses[comparison.analysis].reads;
  return outcomes.filter(({ name }) => names.includes(name));
}

/** The clock of a look that counts the events which a comparison tests, or -1. */
export function eventClockOf(comparison: TestPlan, look: number, context: RuleContext): number {
  const own = outcomesOf(comparison, context);
  const fitted = 'analysis' in comparison ? (context.analyses[comparison.analysis].events ?? []) : [];
  const outputOf = (outcome: OutcomePlan): string[] => (outcome.kind === 'event' ? [outcome.output] : []);
  const outputs = [...own.flatMap(outputOf), ...fitted];
  const isOwn = (counted: CountedEvents): boolean => {
    if ('output' in counted) {
      return outputs.includes(counted.output);
    }
    const outcome = context.outcomes[counted.outcome];
    return own.includes(outcome) || outputOf(outcome).some((output) => outputs.includes(output));
  };
  return context.looks.clocks.findIndex((clock) => clock.by === 'events' && clock.at[look] > 0 && isOwn(clock.counted));
}

export function planInformation(
  { comparison, hasFractions }: ReadComparison,
  context: RuleContext,
  fail: Site['fail'],
): Information {
  const { name, sequential } = comparison;
  const lastLook = (sequential?.fractions.length ?? context.looks.count) - 1;
  if (context.at.some((look) => look >= lastLook)) {
    fail(`'${name}' is last tested at look ${lastLook + 1}, so it has a conditional power only before that`);
  }
  const clock = eventClockOf(comparison, lastLook, context);
  if (clock >= 0) {
    return { lastLook, by: 'events', clock };
  }
  const own = outcomesOf(comparison, context);
  const fitted = 'analysis' in comparison ? context.analyses[comparison.analysis].events : undefined;
  const isOfEvents =
    own.some(({ kind, isTimeToEvent }) => isTimeToEvent || kind === 'event') || Boolean(fitted?.length);
  if (hasFractions && (isOfEvents || own.length === 0)) {
    return { lastLook, by: 'fractions' };
  }
  if (isOfEvents) {
    fail(
      `the conditional power of '${name}' needs the share of its events that a look has: count them in 'looks', or give it 'spending' and the expected shares as 'fractions'`,
    );
  }
  const due = context.shape.groups.map((_, group) => Math.max(...own.map((outcome) => outcome.due[group])));
  return { lastLook, by: 'subjects', due: own.length > 0 ? due : undefined };
}

/** Subjects count once their outcome is due, whether or not they stayed, as some of those to come will leave too. */
function shareOfSubjects(
  information: Information & { by: 'subjects' },
  rows: Rows,
  member: number,
  interim: Interim,
): number {
  const { analysis, cutoff } = interim;
  const comparison = interim.comparisonOf(rows);
  const coming = interim.subjectsBy(information.lastLook);
  const groups =
    comparison.kind === 'groups'
      ? groupsRead({ ...comparison, family: [comparison.family[member]] }, coming.length)
      : groupsRead(comparison, coming.length);
  const { due } = information;
  const group = subjectColumn(analysis.whole, 'group').values;
  const seen = coming.map(() => 0);
  for (let subject = 0; due && subject < group.length; subject++) {
    const own = group[subject] | 0;
    seen[own] += +(cutoff.entry[subject] + due[own] <= cutoff.time);
  }
  const sumOf = (counts: readonly number[]): number => groups.reduce((sum, own) => sum + counts[own], 0);
  return (!due && 'analysis' in comparison ? analysis.fits[comparison.analysis].subjects : sumOf(seen)) / sumOf(coming);
}

function shareSeen(information: Information, rows: Rows, member: number, interim: Interim): number {
  const { plan, design, cutoff, look } = interim;
  if (information.by === 'subjects') {
    return shareOfSubjects(information, rows, member, interim);
  }
  if (information.by === 'fractions') {
    return interim.comparisonOf(rows).sequential?.fractions[look] ?? Number.NaN;
  }
  const clock = design.looks.clocks[information.clock];
  const open = interim.openGroups();
  const seen =
    clock.by === 'events' ? eventsBy(cutoff.time, clock.counted, plan.outcomes, { ...interim.enrolment, open }) : 0;
  return seen / clock.at[information.lastLook];
}

/**
 * The normal quantile of a row's conditional power at the effect seen, as a function of the factor by which its final
 * information is raised. The data to come have a z of their own, whose mean is the drift times the root of their information.
 */
export function conditionalPowerZ(
  information: Information,
  rows: Rows,
  member: number,
  interim: Interim,
): (factor: number) => number {
  const { monitor } = interim;
  const comparison = interim.comparisonOf(rows);
  const z = benefitZ(interim.resultOf(rows, member), comparison);
  const share = shareSeen(information, rows, member, interim);
  const bound = monitor.lastBound(rows.index, member);
  const { result } = monitor.memberOf(rows.index, member);
  const combined = comparison.combination &&
    result && { z: benefitZ(result, comparison), fraction: comparison.sequential?.fractions[interim.look] ?? 1 };
  return (factor) => {
    const seen = Math.min(share / factor, 1);
    // A combination test keeps its planned weights, whereas pooled data weigh as much as there is of them.
    const soFar = combined ?? { z, fraction: seen };
    const needed = (bound - Math.sqrt(soFar.fraction) * soFar.z) / Math.sqrt(1 - soFar.fraction);
    return z === Infinity ? z : z * Math.sqrt(1 / seen - 1) - needed;
  };
}
