/** Dates and clock times as people write them. Nothing here depends on the machine's time zone or locale. */

export const DATE_ORDERS = ['mdy', 'dmy', 'ymd', 'ydm'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

export interface ClockTime {
  /** The time since midnight. */
  readonly milliseconds: number;
  /** How far the clock is ahead of UTC, in milliseconds, if the text says. */
  readonly offset?: number;
}

/** A date, a clock time or both. */
export interface Moment {
  /** The date stays text here, since the order of day and month is settled for a whole column. */
  readonly date?: string;
  readonly clock?: ClockTime;
}

const CLOCK = /^(-?)(\d{1,5})(?::([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?)? ?(?:([ap])\.?m\.?)? ?(\S*)$/i;
const ZONE = /^(?:Z|UTC|GMT|(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?)$/i;

function zoneOffset(text: string): number {
  const zone = ZONE.exec(text);
  if (!zone) {
    return Number.NaN;
  }
  const [, sign, hours = 0, minutes = 0] = zone;
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * 60_000);
}

/** `8:30`, `08:30:15.5`, `8:30 PM`, `8 pm` or `08:30+01:00`. The hours of a stopwatch may pass 24, or be negative. */
function parseClock(text: string): ClockTime | undefined {
  const [, sign, written, minutes, seconds = '0', half, zone] = CLOCK.exec(text) ?? [];
  if (!minutes && !half) {
    return undefined;
  }
  if (half && (sign || Number(written) > 12)) {
    return undefined;
  }
  const hours = half ? (Number(written) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(written);
  const size = hours * HOUR + Number(minutes ?? 0) * 60_000 + Math.round(Number(seconds.replace(',', '.')) * 1000);
  const offset = zone ? zoneOffset(zone) : undefined;
  return Number.isNaN(offset) ? undefined : { milliseconds: sign ? -size : size, offset };
}

/** ISO 8601 joins a date and its time with a T, SAS with a colon, and people with a space. */
const DATE_AND_CLOCK = /^(\d+[a-z]{3}\d+(?=:)|.{5,30}?\d(?=,? |T))(?:,? |[T:])(\d{1,2}(?::| ?[ap]).*)$/i;

/** Whatever is no clock time is taken for a date, which `dayOf` then reads or rejects. */
export function splitMoment(cell: string): Moment {
  const text = cell.replace(/\s+/g, ' ');
  const alone = parseClock(text);
  if (alone) {
    return { clock: alone };
  }
  const [, date, rest = ''] = DATE_AND_CLOCK.exec(text) ?? [];
  const clock = parseClock(rest);
  return clock && clock.milliseconds <= DAY ? { date, clock } : { date: text };
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** From 1, or 0 if the word is no month's name or the first three letters or more of one. */
const monthNamed = (word: string): number =>
  word.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(word.toLowerCase())) + 1;

/** As in NONMEM, a year of two digits up to this is after 2000. */
const LAST_SHORT_YEAR = 50;

function daysSince1970(yearText: string, month: number, dayText: string): number {
  if (![2, 4].includes(yearText.length) || dayText.length > 2) {
    return Number.NaN;
  }
  const [short, day] = [Number(yearText), Number(dayText)];
  const year = yearText.length === 4 ? short : short + (short <= LAST_SHORT_YEAR ? 2000 : 1900);
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? date.getTime() / DAY : Number.NaN;
}

/** A date that counts days, such as a study day or a spreadsheet's serial number. Longer ones spell out a date. */
export const isDayCount = (text: string): boolean => /^[+-]?\d{1,5}(\.0+)?$/.test(text);

const ISO_DATE = /^(\d{4})-(\d\d)-(\d\d)$|^((?:19|20)\d\d)(\d\d)(\d\d)$/;
const THREE_PARTS = /^(\d+|[a-z]+)[-/., ]{0,2}((?<!\d)\d+|(?<![a-z])[a-z]+)[-/., ]{0,2}((?<!\d)\d+)\.?$/i;

/**
 * The number of a date's day, or NaN if it is no date in that order. An ISO date and one with its month's name need no
 * order; it only says whether `04-Mar-21` starts with its year.
 */
export function dayOf(text: string, order?: DateOrder): number {
  if (isDayCount(text)) {
    return Number(text);
  }
  const iso = ISO_DATE.exec(text)?.slice(1).filter(Boolean);
  if (iso && order !== 'ydm') {
    return daysSince1970(iso[0], Number(iso[1]), iso[2]);
  }
  const parts = iso ?? THREE_PARTS.exec(text.replace(/(?<=\d)(st|nd|rd|th)\b/i, ''))?.slice(1);
  if (!parts) {
    return Number.NaN;
  }
  const word = parts.find((part) => /^[a-z]/i.test(part));
  if (word) {
    const [first, last] = parts.toSpliced(parts.indexOf(word), 1);
    const yearFirst = first.length === 4 || (last.length < 4 && parts[0] !== word && order?.[0] === 'y');
    return yearFirst ? daysSince1970(first, monthNamed(word), last) : daysSince1970(last, monthNamed(word), first);
  }
  if (!order) {
    return Number.NaN;
  }
  const [year, month, day] = [...'ymd'].map((letter) => parts[order.indexOf(letter)]);
  return daysSince1970(year, Number(month), day);
}
