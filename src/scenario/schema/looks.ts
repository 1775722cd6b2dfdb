import { choice, element, integer, list, named, number, text } from '../../keys/schema.ts';

const POSITIVE = { exclusiveMinimum: 0 } as const;
const HOW_MANY = { minItems: 1, maxItems: 100 } as const;

const LOOK = element('A look, which comes when all of its conditions are met.', {
  events: named('The events to wait for, by time-to-event outcome.', integer('The count over all groups.', POSITIVE)),
  subjects: integer('How many subjects must have finished.', POSITIVE),
  time: number('The earliest calendar time.', POSITIVE),
  atLatest: number('The calendar time at which the look comes even if its counts are not reached.', POSITIVE),
});

export const LOOKS = element('The interim analyses and the final one.', {
  by: choice('What times the looks: events, calendar time, or subjects who have finished.', [
    'events',
    'time',
    'subjects',
  ]),
  at: {
    ...list('The count, over all groups, or the calendar time, of each look.', { type: 'number', ...POSITIVE }),
    ...HOW_MANY,
  },
  output: text('The event output whose events are counted.'),
  outcome: text('In place of output: the time-to-event outcome whose events are counted.'),
  each: { ...list('In place of by and at: the conditions of each look.', LOOK), ...HOW_MANY },
  stopWith: {
    ...list('The comparisons that end the trial once they have all stopped. The others are tested then.', {
      type: 'string',
    }),
    minItems: 1,
  },
});
