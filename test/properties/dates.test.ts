import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DATE_ORDERS, DAY, dayOf, splitMoment } from '../../src/scenario/data/calendar.ts';
import { refusalOf, trialIn } from '../scenario/data/dosing-support.ts';

const SEEDED = { seed: 14, numRuns: 300 };

/** Whole minutes in the years that two digits can name, spelt by the platform's own calendar. */
const moments = fc
  .integer({ min: Date.UTC(1951, 0, 2) / 60_000, max: Date.UTC(2050, 10, 1) / 60_000 })
  .map((minutes) => new Date(minutes * 60_000));
const formatter = (options) => new Intl.DateTimeFormat('en-US', { timeZone: 'UTC', ...options }).format;
const [longDate, shortMonth, twelveHours] = [{ dateStyle: 'long' }, { month: 'short' }, { timeStyle: 'short' }].map(
  formatter,
);

function numeric(date, { order, separator, padded, shortYear }) {
  const [y, m, d] = date.toISOString().split(/[-T]/);
  const parts = { y: shortYear ? y.slice(2) : y, m: padded ? m : Number(m), d: padded ? d : Number(d) };
  return [...order].map((letter) => parts[letter]).join(separator);
}

const styles = fc.record({
  order: fc.constantFrom(...DATE_ORDERS),
  separator: fc.constantFrom('/', '-', '.'),
  padded: fc.boolean(),
  shortYear: fc.boolean(),
});

describe('a moment', () => {
  it('is read back from every spelling', () => {
    const property = fc.property(moments, styles, fc.constantFrom(' ', 'T', ', '), (moment, style, joint) => {
      const iso = moment.toISOString();
      const named = [moment.getUTCDate(), shortMonth(moment), moment.getUTCFullYear()];
      const dates = [
        [numeric(moment, style), style.order],
        [iso.slice(0, 10)],
        [longDate(moment)],
        [named.join('-')],
        [named.join('')],
      ];
      for (const [date, order] of dates) {
        for (const clock of [iso.slice(11, 16), iso.slice(11), twelveHours(moment)]) {
          const read = splitMoment(`${date}${joint}${clock}`);
          expect(dayOf(read.date, order) * DAY + read.clock.milliseconds, `${date}${joint}${clock}`).toBe(+moment);
        }
      }
    });
    fc.assert(property, SEEDED);
  });

  it("has the platform's instant in any time zone", () => {
    const zones = fc.tuple(
      fc.constantFrom('+', '-'),
      fc.integer({ min: 0, max: 14 }),
      fc.constantFrom('00', '30', '45'),
    );
    const property = fc.property(moments, zones, (moment, [sign, hours, minutes]) => {
      const text = moment.toISOString().replace('Z', `${sign}${String(hours).padStart(2, '0')}:${minutes}`);
      const { date, clock } = splitMoment(text);
      expect(dayOf(date) * DAY + clock.milliseconds - clock.offset).toBe(Date.parse(text));
    });
    fc.assert(property, SEEDED);
  });

  it('is a whole day or none, whatever the text', () => {
    const texts = fc.string({ unit: fc.constantFrom(...'0123/-:. TZ+', '12', '2021', 'Mar', 'pm'), maxLength: 12 });
    const property = fc.property(texts, fc.constantFrom(undefined, ...DATE_ORDERS), (text, order) => {
      const { date = '', clock } = splitMoment(text);
      expect(dayOf(date, order) % 1 || 0).toBe(0);
      expect(clock?.milliseconds ?? 0).not.toBeNaN();
    });
    fc.assert(property, { ...SEEDED, numRuns: 2000 });
  });
});

describe('a column of dates in an order that is not stated', () => {
  it('gives the right hours, or is refused with its order among those offered', async () => {
    const gaps = fc.array(fc.integer({ min: 0, max: 40 * 24 }), { minLength: 1, maxLength: 4 });
    // 2021-04-03 is always an ISO date, unless its order is stated.
    const unlikeIso = styles.filter(
      ({ order, separator, shortYear }) => order !== 'ydm' || separator !== '-' || shortYear,
    );
    const property = fc.asyncProperty(moments, gaps, unlikeIso, async (start, later, style) => {
      const hours = [0, ...later.sort((a, b) => a - b)];
      const cells = hours.map((hour) => new Date(+start + hour * 3_600_000));
      const rows = ['ID,DATE,TIME', ...cells.map((at) => `1,${numeric(at, style)},${at.toISOString().slice(11, 16)}`)];
      const refusal = await refusalOf(trialIn(rows.join('\n')));
      if (refusal !== 'accepted') {
        expect(refusal).toContain(`'dates: ${style.order}'`);
      }
      const trial = await trialIn(rows.join('\n'), refusal === 'accepted' ? {} : { dates: style.order });
      expect([...trial.time]).toEqual(hours);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 60 });
  });
});
