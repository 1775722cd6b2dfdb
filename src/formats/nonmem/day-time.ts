/** NM-TRAN's dates and clock times. They are narrower than a scenario's, and never in doubt: the label gives the order. */

import type { Translation } from './data-options.ts';

export const DATE_ORDERS: Readonly<Record<string, string>> = { DATE: 'mdy', DAT1: 'dmy', DAT2: 'ymd', DAT3: 'ydm' };

/** A year of 365 days, for dates that state none. */
const COMMON_YEAR = 2001;
const DAY = 86_400_000;

/** The hours in `8:30` or `8:30:15`, or NaN. */
export function clockHours(text: string): number {
  const [, sign, hours, minutes, seconds = 0] =
    /^([-+]?)(\d*):([0-5]?\d?|60)(?::([0-5]?\d(?:\.\d*)?))?$/.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) + Number(minutes) / 60 + Number(seconds) / 3600);
}

/** The number of a date's day, or NaN. Any character but a digit separates its fields, and one field counts days. */
export function dayNumber(text: string, order: string, last20: number): number {
  if (/^[-+]?\d+(?:\.0*)?$/.test(text)) {
    return Number(text);
  }
  const fields = /^(\d{1,4})\D(\d{1,2})(?:\D(\d{1,4}))?$/.exec(text)?.slice(1).filter(Boolean) ?? [];
  const letters = fields.length === 2 ? order.replace('y', '') : order;
  const [written, month, day] = [...'ymd'].map((letter) => Number(fields[letters.indexOf(letter)]));
  const century = written <= last20 ? 2000 : 1900;
  const year = fields.length === 2 ? COMMON_YEAR : written + (written < 100 ? century : 0);
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() / DAY : Number.NaN;
}

/** NM-TRAN writes what it has translated with few decimals, and NONMEM sees only those. */
export function translated(hours: number, { divisor, decimals }: Translation = { divisor: 1, decimals: 2 }): number {
  return Number((hours / divisor).toFixed(decimals));
}
