import type { Site } from '../../errors/site.ts';
import { type TestPlan, testsOf } from '../../outcomes/comparisons/decide.ts';
import type { CountedEvents, LooksPlan, OutcomePlan } from '../../outcomes/plan.ts';
import { subjectColumn } from '../../trial/columns.ts';
import { enteredBy } from '../accrual.ts';
import type { Interim, Rows } from './interim.ts';
import type { ReadComparison, RuleContext } from './rule.ts';

/** How the share of a comparison's information that a look has is measured. */
export type Information = { readonly lastLook: number } & (
  | { readonly by: 'events'; readonly clock: number }
  | BySubjects
  | { readonly by: 'fractions' }
);

interface BySubjects extends Pick<ReadComparison, 'timing' | 'hasFractions'> {
  readonly by: 'subjects';
  /** Whether a subject who is still being followed counts in part. Otherwise they count once they have the outcome. */
  readonly isLongitudinal: boolean;
}

/** Shares of a row's information on all the subjects or events that the design now calls for. */
export interface Shares {
  /** What this look has. */
  readonly seen: number;
  /** What the stages of a combination test so far will have, once they are finished. */
  readonly staged: number;
  /** What the last look will have, if the size stays. */
  readonly final: number;
}

/** The outcomes that a comparison tests, or that its analysis reads. */
function outcomesOf(comparison: TestPlan, { outcomes, endpoints, analyses }: RuleContext): OutcomePlan[] {
  const names =
    'endpoint' in comparison ? [endpoints[comparison.endpoint].outcome] : analyses[comparison.analysis].reads;
  return outcomes.filter(({ name }) => names.includes(name));
}

/** The clock of a look that counts the events which a comparison tests, or -1. */
function eventClockOf(comparison: TestPlan, look: number, context: RuleContext): number {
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
  { comparison, hasFractions, timing }: ReadComparison,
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
  // A regression of counts over a fixed follow-up is measured as a longitudinal fit is.
  const takesCounts = 'analysis' in comparison && !timing.last.includes(Infinity);
  if (own.some(({ kind, isTimeToEvent }) => isTimeToEvent || (kind === 'event' && !takesCounts)) || fitted?.length) {
    return hasFractions
      ? { lastLook, by: 'fractions' }
      : fail(
          `the conditional power of '${name}' needs the share of its events that a look has: count them in 'looks', or give it 'spending' and the expected shares as 'fractions'`,
        );
  }
  const isOfSurvival = own.some(({ reads }) =>
    context.outcomes.some((input) => input.isTimeToEvent && reads.includes(input.name)),
  );
  return { lastLook, by: 'subjects', timing, hasFractions, isLongitudinal: 'analysis' in comparison && !isOfSurvival };
}

export function sharesOf(information: Information, rows: Rows, member: number, interim: Interim): Shares {
  if (information.by === 'subjects') {
    return sharesOfSubjects(information, rows, member, interim);
  }
  const seen = information.by === 'events' ? shareOfEvents(information, interim) : statedShare(rows, interim);
  return { seen, staged: seen, final: 1 };
}

function shareOfEvents(information: Information & { by: 'events' }, interim: Interim): number {
  const { design, cutoff, enrolment, schedule } = interim;
  const { clock, lastLook } = information;
  const open = interim.openGroups();
  const isSame = open.every((isOpen, group) => isOpen === enrolment.open[group]);
  const seen = schedule.under(isSame ? enrolment : { ...enrolment, open }).countBy(design.looks, clock, cutoff.time);
  return seen / design.looks.clocks[clock].at[lastLook];
}

/** `fractions` are of the planned information, which an earlier rule may have raised. */
function statedShare(rows: Rows, interim: Interim): number {
  const { plan, design, look } = interim;
  const raises = plan.adapt?.rules.find((rule) => rule.raises)?.raises;
  const now = raises?.clock === undefined ? design.total : design.looks.clocks[raises.clock].at[design.looks.count - 1];
  const fraction = interim.comparisonOf(rows).sequential?.fractions[look] ?? Number.NaN;
  return raises ? (fraction * raises.planned) / now : fraction;
}

/** Subjects count once their outcome is due, whether or not they stayed, as some of those to come will leave too. */
function sharesOfSubjects(information: Information & BySubjects, rows: Rows, member: number, interim: Interim): Shares {
  const { timing, isLongitudinal, lastLook } = information;
  const { first, last } = timing;
  const { analysis, cutoff } = interim;
  const comparison = interim.comparisonOf(rows);
  const coming = interim.subjectsBy(lastLook);
  const ofRow = [...rows.groupsOf[member], ...(rows.reference === undefined ? [] : [rows.reference])];
  // A group may have none of the records that an analysis fits.
  const groups = ofRow.filter((own) => first[own] < Infinity);
  const total = groups.reduce((sum, own) => sum + coming[own], 0);
  const group = subjectColumn(analysis.whole, 'group').values;
  const sharePast = (times: readonly number[]): number => {
    let count = 0;
    for (let subject = 0; subject < group.length; subject++) {
      const own = group[subject] | 0;
      count += +(cutoff.entry[subject] + times[own] <= cutoff.time && groups.includes(own));
    }
    return count / total;
  };
  const finished = sharePast(last);
  const started = first.every((time, own) => time === last[own]) ? finished : sharePast(first);
  const partly = (): number => {
    if (isLongitudinal) {
      return Math.min(finished * worthOfAll(last, comparison, interim), started);
    }
    // A condition on a time to event is known for some subjects sooner than for others.
    if ('analysis' in comparison) {
      return analysis.fits[comparison.analysis].subjects / coming.reduce((sum, count) => sum + count);
    }
    const samples = analysis.samplesOf(interim.plan.endpoints[comparison.endpoint].outcome);
    return groups.reduce((sum, own) => sum + samples[own].values.length, 0) / total;
  };
  const measured = started > finished ? partly() : finished;
  const seen = measured > 0 ? measured : information.hasFractions ? statedShare(rows, interim) : Number.NaN;
  const stages = comparison.combination?.subjects;
  const staged = stages && !stages.areCompleteAtLook ? Math.max(seen, sharePast(stages.wait)) : seen;
  const due = isLongitudinal ? last : first;
  const final = groups.reduce((sum, own) => sum + coming[own] * shareInTime(due[own], lastLook, interim), 0) / total;
  return { seen, staged, final: Math.max(final, staged) };
}

/**
 * How many times as much information a longitudinal fit has as a fit of only those who are past its last visit. That
 * depends on the model and the term, so the second fit is made. If either has no test, only those subjects count.
 */
function worthOfAll(last: readonly number[], comparison: TestPlan, { analysis, cutoff, plan, look }: Interim): number {
  const group = subjectColumn(analysis.whole, 'group').values;
  const entry = cutoff.entry.map((time, subject) => (time + last[group[subject]] <= cutoff.time ? time : Infinity));
  const ofFinished = analysis.at({ time: cutoff.time, entry });
  const index = plan.comparisons.indexOf(comparison);
  ofFinished.take(
    plan.adapt?.rules.find((rule) => rule.comparison === index && rule.looks.includes(look))?.steps ?? [],
  );
  const [all, few] = [analysis, ofFinished].map((cut) => testsOf(comparison, cut)[0]);
  return 'reason' in all || 'reason' in few ? 1 : Math.max(1, all.information / few.information);
}

/** The share of the subjects whose outcome is expected to be due by a look that the calendar alone sets. */
function shareInTime(due: number, look: number, { design, enrolment }: Interim): number {
  const time = fixedTimeOf(design.looks, look);
  const accrual = enrolment.reserve?.accrual;
  return time === undefined || !accrual ? 1 : Math.min(1, enteredBy(accrual, time - due) / enrolment.accrued);
}

function fixedTimeOf({ clocks }: LooksPlan, look: number): number | undefined {
  const waited = clocks.filter(({ at }) => at[look] > 0);
  return waited.length === 1 && waited[0].by === 'time' ? waited[0].at[look] : undefined;
}

/** By how much the information is planned to grow from this look to a later one before the last. */
export function growthUntil(later: number, information: Information, rows: Rows, interim: Interim): number {
  const { design, look } = interim;
  const { clocks } = design.looks;
  const clock =
    information.by === 'events' ? clocks[information.clock] : clocks.find(({ by }) => by === information.by);
  const counts =
    clock && clock.at[look] > 0 && clock.at[later] > 0 ? clock.at : interim.comparisonOf(rows).sequential?.fractions;
  return counts ? counts[later] / counts[look] : 1;
}
