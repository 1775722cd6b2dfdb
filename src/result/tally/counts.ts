/** How often each reason was given, in the order in which they first came. */
export type Reasons = Map<string, number>;

export function countReason(reasons: Reasons, reason = 'no reason given', count = 1): void {
  reasons.set(reason, (reasons.get(reason) ?? 0) + count);
}

export function mergeReasons(reasons: Reasons, later: Reasons): void {
  for (const [reason, count] of later) {
    countReason(reasons, reason, count);
  }
}

export function totalOf(reasons: Reasons): number {
  return [...reasons.values()].reduce((sum, count) => sum + count, 0);
}

export function zeros(length: number): number[] {
  return new Array(length).fill(0);
}

export function mergeCounts(counts: number[], later: readonly number[]): void {
  for (let index = 0; index < later.length; index++) {
    counts[index] += later[index];
  }
}
