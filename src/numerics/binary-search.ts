/**
 * The first whole number from `start` up to `end` for which `holds` is true, or `end` if there is none. The condition
 * must stay true for every later number. It is never asked of `end` itself.
 */
export function firstWhere(start: number, end: number, holds: (index: number) => boolean): number {
  let low = start;
  for (let high = end; low < high; ) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}
