import type { Site } from '../../../errors/site.ts';
import { indexOfName, refuseRepeats } from '../../../keys/checks.ts';
import type { AdaptPlan, RulePlan } from '../../../outcomes/adapt-plan.ts';
import { type EvaluationContext, isOutput, lastTimes } from '../../../outcomes/context.ts';
import type { ComparisonPlan, LooksPlan } from '../../../outcomes/plan.ts';
import type { WrittenLooks } from '../../schema/evaluation.ts';
import type { WrittenPoint } from '../../schema/scenario.ts';
import { type Countable, planTiming } from './look-conditions.ts';
import { canStopEarly } from './sequential.ts';

type Stopping = Pick<LooksPlan, 'stopWith' | 'alsoIgnoringFutility'>;

export function planLooks(
  written: WrittenLooks,
  site: Site,
  known: Pick<Countable, 'outcomes' | 'columns'>,
  { shape, accrual }: EvaluationContext,
): Omit<LooksPlan, 'steps' | 'keepPace' | keyof Stopping> {
  if (!shape.simulated) {
    site.failAtKey("'looks' need a simulated trial: real data has no calendar times");
  }
  const timing = planTiming(written, site, { ...known, shape, accrual });
  const outputs = shape.columns.filter(isOutput);
  const finish = lastTimes(shape);
  const lastVisit = finish.map((last, group) =>
    last < Infinity
      ? last
      : Math.max(...outputs.map(({ times }) => times?.[group]?.at(-1) ?? -Infinity).filter(Number.isFinite)),
  );
  const bySubjects = written.each?.findIndex(({ subjects }) => subjects) ?? -1;
  if (bySubjects >= 0 && finish.some((last, group) => last === Infinity && lastVisit[group] === -Infinity)) {
    site
      .at('each', bySubjects, 'subjects')
      .failAtKey("no subject ever finishes, since follow-up has no end: give the events an 'until'");
  }
  return {
    ...timing,
    count: timing.atLatest.length,
    finish,
    lastVisit,
    outputs: outputs.map(({ name }) => name),
    followed: outputs
      .filter(({ role, intervalCensored }) => role === 'event' && !intervalCensored)
      .map(({ name }) => name),
  };
}

export function planStopping(
  written: WrittenLooks,
  site: Site,
  comparisons: readonly ComparisonPlan[],
  { nullCheck }: EvaluationContext,
  adapt: AdaptPlan | undefined,
): Stopping {
  return {
    stopWith: planStopWith(written, site, comparisons, adapt?.rules ?? []),
    alsoIgnoringFutility: nullCheck && comparisons.some(({ sequential }) => sequential?.futility.length),
  };
}

/** By default the trial ends with its last test, which is beyond doubt only if all of them can stop early, or none. */
function planStopWith(
  { each, at = [], stopWith }: WrittenLooks,
  site: Site,
  comparisons: readonly ComparisonPlan[],
  rules: readonly RulePlan[],
): number[] {
  if (stopWith) {
    refuseRepeats(stopWith, site.at('stopWith'));
    return stopWith.map((name, place) => indexOfName(name, comparisons, 'comparison', site.at('stopWith', place)));
  }
  const tests = comparisons.filter(({ kind }) => kind !== 'joint');
  const last = (each ?? at).length - 1;
  const winning = rules.filter(({ kind, looks }) => kind === 'win' && looks.some((look) => look < last));
  const stops = (test: ComparisonPlan): boolean =>
    canStopEarly(test) || winning.some(({ comparison }) => comparison === comparisons.indexOf(test));
  const early = tests.find(stops);
  const once = tests.find((test) => !stops(test));
  if (early && once && last > 0) {
    site.failAtKey(
      `'${early.name}' can stop at an interim look and '${once.name}' cannot, so say in 'looks' what ends the trial: ` +
        `'stopWith: [${early.name}]' ends it there, and 'stopWith: [${once.name}]' always goes on to the last look`,
    );
  }
  return tests.map((test) => comparisons.indexOf(test));
}

/** `site` is that of `accrual`. */
export function planKeepPace({ accrual, looks }: WrittenPoint, site: Site, { shape }: EvaluationContext): boolean {
  if (accrual?.keepPace && (!looks || shape.sameSubjects)) {
    const why = looks ? "with 'sameSubjects', who enter all groups at once" : "without 'looks', at which groups close";
    site.at('keepPace').failAtKey(`'keepPace' has no effect ${why}`);
  }
  return accrual?.keepPace ?? false;
}
