import { clauses, type Wording } from '../../keys/wording.ts';
import type { SharedKeys } from './keys.ts';

const CHANGES = { difference: 'change from', ratio: 'ratio to', percent: 'percentage change from' } as const;

/** The output, or its change from the baseline. */
export function describeOutput({ output = '', change, baseline = 0 }: SharedKeys, say: Wording): string {
  return change ? `the ${CHANGES[change]} baseline (${say.time(baseline)}) of ${say.name(output)}` : say.name(output);
}

/** The time, the window or the dosing interval that an outcome reads. It is empty for all of a subject's records. */
export function describeWindow({ at, between, interval, occasion }: SharedKeys, say: Wording): string {
  const numbered = (what: string, which: number | string): string =>
    which === 'each' ? `in each ${what}` : which === 'last' ? `in the last ${what}` : `in ${what} ${which}`;
  return clauses(
    at !== undefined && `at ${say.time(at)}`,
    between && `from ${say.time(between[0])} to ${between[1] === Infinity ? 'the end' : say.time(between[1])}`,
    interval !== undefined && numbered('dosing interval', interval),
    occasion !== undefined && numbered('occasion', occasion),
  );
}
