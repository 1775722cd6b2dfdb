import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { refuseRepeats } from '../../keys/checks.ts';
import { list } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { sameTime } from '../../numerics/same-time.ts';
import { allocate } from '../../numerics/slab.ts';
import type { TrialShape } from '../../trial/shape.ts';
import type { Column } from '../../trial/trial.ts';
import type { SharedKeys } from './keys.ts';
import type { Outcome, OutcomeContext, OutcomeKind } from './kind.ts';
import type { RecordsOutcome } from './records/plan.ts';
import { plannedVisits, timesWithin } from './records/visits.ts';

const KEYS = {
  firstOf: {
    ...list('Outcomes that are times to event, of which this is the earliest.', { type: 'string' }),
    minItems: 2,
  },
} as const;

/** A time to event, with whichever of these its kind has. */
type Part = Outcome & Partial<Pick<RecordsOutcome, 'output' | 'occasion' | 'between'> & FirstOfOutcome>;

export interface FirstOfOutcome {
  /** The times to event of outputs behind it, so that a look can count its events before any outcome is worked out. */
  readonly parts: readonly Part[];
}

export const firstOf: OutcomeKind<FirstOfOutcome, typeof KEYS> = {
  label: "'firstOf'",
  keys: KEYS,
  chosenBy: { key: 'firstOf' },
  describe: ({ firstOf = [] }: SharedKeys & Written<typeof KEYS>, say) =>
    `the earliest of ${say.list(firstOf.map(say.name))}`,
  isTimeToEvent: () => true,
  allows: [],
  plan: planFirstOf,
  withInputs: (inputs, site, shape) => ({ parts: planParts(inputs, site.at('firstOf'), shape) }),
  values: ({ parts }, { whole }, columnOf) => firstEvent(parts.map(columnOf), whole.subjectCount),
};

function planFirstOf(
  written: SharedKeys & { firstOf: readonly string[] },
  site: Site,
  { outcomes }: OutcomeContext,
): FirstOfOutcome & Pick<Outcome, 'reads'> {
  const names = written.firstOf;
  refuseRepeats(names, site.at('firstOf'));
  for (const [place, name] of names.entries()) {
    if (outcomes.some((outcome) => outcome.name === name && outcome.role === 'timeToEvent')) {
      continue;
    }
    const at = site.at('firstOf', place);
    const times = outcomes.filter(({ role }) => role === 'timeToEvent').map((outcome) => outcome.name);
    const example = `{output: ${name}, take: timeToEvent}`;
    at.fail(
      `'firstOf' takes outcomes that are times to event, such as ${example}, and '${name}' is not one${suggest(name, times)}`,
    );
  }
  return { reads: names, parts: [] };
}

/** The times to event of outputs of which a `firstOf` is the earliest. They must be followed alike. */
function planParts(inputs: readonly Part[], site: Site, shape: TrialShape): Part[] {
  const parts = [...new Set(inputs.flatMap((input) => input.parts ?? input))];
  const [first] = parts;
  for (const part of parts) {
    if (startOf(part) !== startOf(first)) {
      site.fail(`'${first.name}' and '${part.name}' count their times from the starts of different occasions`);
    }
    for (const [group, { name }] of shape.simulated ? shape.groups.entries() : []) {
      const [own, other] = [first, part].map((one) => followedUntil(one, group, shape));
      if (own === undefined || other === undefined || sameTime(own, other)) {
        continue;
      }
      const [ownEnd, otherEnd] = [own, other].map((end) => (end < Infinity ? end : 'the trial ends'));
      site.fail(
        `'${first.name}' is followed until ${ownEnd} and '${part.name}' until ${otherEnd}` +
          `${shape.groups.length > 1 ? ` in group '${name}'` : ''}, so only some events would count after ` +
          `${Math.min(own, other)}: give the parts of 'firstOf' the same 'until', or last visit`,
      );
    }
  }
  return parts;
}

/** The occasion from whose start an outcome's times count. */
export function startOf(outcome: Part): number | string {
  return outcome.parts ? startOf(outcome.parts[0]) : outcome.occasion || 1;
}

function followedUntil(outcome: Part, group: number, shape: TrialShape): number | undefined {
  const column = shape.columns.find(({ name }) => name === outcome.output);
  if (!column || !outcome.between) {
    return column?.times?.[group].at(-1);
  }
  const visits = plannedVisits(column, shape, outcome.occasion).find((one) => one.group === group);
  return visits && timesWithin(visits, outcome.between).at(-1);
}

/** The earliest event of some times to event. With none, it is censored at the earliest censoring, or missing if one is. */
function firstEvent(parts: readonly Column[], subjectCount: number): Column {
  const values = allocate(Float64Array, subjectCount);
  const seen = allocate(Uint8Array, subjectCount);
  for (let subject = 0; subject < subjectCount; subject++) {
    let event = Infinity;
    let censoring = Infinity;
    for (const part of parts) {
      const time = part.values[subject];
      if (part.seen?.[subject] && time < event) {
        event = time;
      }
      censoring = Math.min(censoring, time);
    }
    seen[subject] = event < Infinity ? 1 : 0;
    values[subject] = event < Infinity ? event : censoring;
  }
  return { values, seen };
}
