import type { Site } from '../../../errors/site.ts';
import { allowOnly, indexOfName, refuseRepeats } from '../../../keys/checks.ts';
import { type EvaluationContext, isOutput, lastTimes } from '../../../outcomes/context.ts';
import type { ComparisonPlan, LooksPlan, OutcomePlan } from '../../../outcomes/plan.ts';
import { startOf } from '../../../outcomes/values/first-of.ts';
import { findOutput } from '../../../outcomes/values/keys.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import type { WrittenLooks } from '../../schema/evaluation.ts';

type Stopping = Pick<LooksPlan, 'stopWith' | 'alsoIgnoringFutility'>;

/** `columns` are those of `outcomes`. */
export function planLooks(
  written: WrittenLooks,
  site: Site,
  { outcomes, columns }: { readonly outcomes: readonly OutcomePlan[]; readonly columns: readonly ColumnShape[] },
  { shape, accrual }: EvaluationContext,
): Omit<LooksPlan, 'steps' | keyof Stopping> {
  const { by, at } = written;
  if (!shape.simulated) {
    site.failAtKey("'looks' need a simulated trial: real data has no calendar times");
  }
  if (by !== 'events') {
    allowOnly(written, site, ['by', 'at', 'stopWith'], `looks by ${by}`);
  }
  at.forEach((value, look) => {
    if (look > 0 && value <= at[look - 1]) {
      site.at('at', look).fail(`looks must increase, but ${value} follows ${at[look - 1]}`);
    }
    if (by !== 'time' && !Number.isInteger(value)) {
      site.at('at', look).fail(`a look comes at a whole number of ${by}, not ${value}`);
    }
  });
  const last = at[at.length - 1];
  const lastSite: Site = site.at('at', at.length - 1);
  const subjects = shape.groups.reduce((sum, { size }) => sum + size, 0);
  if (by === 'subjects' && last > subjects) {
    lastSite.fail(`this look needs ${last} subjects, but the trial has only ${subjects}`);
  }
  if (by === 'subjects' && !accrual) {
    site.at('by').fail("looks by subjects need 'accrual': without it, all subjects finish together");
  }
  const events = by === 'events' ? planCounted(written, site, { outcomes, columns }, shape) : undefined;
  if (events && last > events.most) {
    lastSite.fail(
      `this look needs ${last} events, but the trial's ${subjects} subjects can have at most ${events.most}`,
    );
  }
  const outputs = shape.columns.filter(isOutput);
  return {
    by,
    at,
    counted: events?.counted,
    finish: lastTimes(shape),
    outputs: outputs.map(({ name }) => name),
    followed: outputs
      .filter(({ role, intervalCensored }) => role === 'event' && !intervalCensored)
      .map(({ name }) => name),
  };
}

/** What a look by events counts, and how many there can be. */
function planCounted(
  { output, outcome }: WrittenLooks,
  site: Site,
  { outcomes, columns }: Parameters<typeof planLooks>[2],
  shape: TrialShape,
): { counted: LooksPlan['counted']; most: number } {
  const subjectsWho = (count: (group: number) => boolean): number =>
    shape.groups.reduce((sum, { size }, group) => sum + (count(group) ? size : 0), 0);
  if (outcome !== undefined) {
    if (output !== undefined) {
      site.at('outcome').failAtKey("looks count the events of an 'output' or of an 'outcome', not of both");
    }
    const index = indexOfName(outcome, columns, 'outcome', site.at('outcome'));
    if (columns[index].role !== 'timeToEvent') {
      site.at('outcome').fail(`'${outcome}' is not a time to event`);
    }
    if (startOf(outcomes[index]) !== 1) {
      site
        .at('outcome')
        .fail(`'${outcome}' counts from the start of a later occasion, and a look needs times from entry`);
    }
    return { counted: { outcome: index }, most: subjectsWho((group) => outcomes[index].due[group] < Infinity) };
  }
  if (output === undefined) {
    site.fail("looks by events need the 'output' whose events are counted");
  }
  const { role, times, mostEvents = Infinity } = findOutput(output, site.at('output'), shape);
  if (role !== 'event') {
    site.at('output').fail(`'${output}' is not an event; to count crossings of a threshold, name their 'outcome'`);
  }
  return { counted: { output }, most: mostEvents * subjectsWho((group) => Boolean(times?.[group]?.length)) };
}

export function planStopping(
  written: WrittenLooks,
  site: Site,
  comparisons: readonly ComparisonPlan[],
  { nullCheck }: EvaluationContext,
): Stopping {
  return {
    stopWith: planStopWith(written, site, comparisons),
    alsoIgnoringFutility: nullCheck && comparisons.some(({ sequential }) => sequential?.futility.length),
  };
}

/** By default the trial ends with its last test, which is beyond doubt only if all of them can stop early, or none. */
function planStopWith({ at, stopWith }: WrittenLooks, site: Site, comparisons: readonly ComparisonPlan[]): number[] {
  if (stopWith) {
    refuseRepeats(stopWith, site.at('stopWith'));
    return stopWith.map((name, place) => indexOfName(name, comparisons, 'comparison', site.at('stopWith', place)));
  }
  const tests = comparisons.filter(({ kind }) => kind !== 'joint');
  const early = tests.find(({ sequential }) => sequential);
  const once = tests.find(({ sequential }) => !sequential);
  if (early && once && at.length > 1) {
    site.failAtKey(
      `'${early.name}' can stop at an interim look and '${once.name}' cannot, so say in 'looks' what ends the trial: ` +
        `'stopWith: [${early.name}]' ends it there, and 'stopWith: [${once.name}]' always goes on to the last look`,
    );
  }
  return tests.map((test) => comparisons.indexOf(test));
}
