const pair = new Float64Array(2);

/**
 * `condition ? yes : no` without a branch. Whether a subject has entered, or has had the event, is as good as random, and
 * in a short loop over subjects the mispredicted branches would take most of the time.
 */
export function either(condition: boolean, yes: number, no: number): number {
  pair[0] = no;
  pair[1] = yes;
  return pair[+condition];
}
