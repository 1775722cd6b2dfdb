/** The values of a comparison's `adjust`. Dunnett's adjustment is made by the test itself, and Simes's is for a closed test. */
export const ADJUSTMENTS = {
  bonferroni: { label: "Bonferroni's adjustment" },
  holm: { label: "Holm's adjustment" },
  hochberg: { label: "Hochberg's adjustment" },
  dunnett: { label: "Dunnett's adjustment" },
  simes: { label: "Simes's test of each intersection" },
  sequence: { label: 'the groups tested in a fixed order' },
};

/** Adjusted p-values as R's `p.adjust` gives them. One that is NaN stays so, and counts as 1 for the others. */
export function adjustP(raw: readonly number[], method: Exclude<keyof typeof ADJUSTMENTS, 'dunnett'>): number[] {
  const count = raw.length;
  const p = raw.map((value) => (Number.isNaN(value) ? 1 : value));
  const adjusted = p.map((value) => value * count);
  const order = [...p.keys()];
  if (method !== 'sequence') {
    order.sort((a, b) => p[a] - p[b]);
  }
  if (method === 'hochberg') {
    let least = 1;
    for (let rank = count - 1; rank >= 0; rank--) {
      least = Math.min(least, p[order[rank]] * (count - rank));
      adjusted[order[rank]] = least;
    }
  } else if (method !== 'bonferroni') {
    let most = 0;
    for (let rank = 0; rank < count; rank++) {
      most = Math.max(most, p[order[rank]] * (method === 'holm' ? count - rank : 1));
      adjusted[order[rank]] = most;
    }
  }
  return adjusted.map((value, row) => (Number.isNaN(raw[row]) ? Number.NaN : Math.min(1, value)));
}

/** The p-value below which Hochberg's rule rejects a hypothesis at this level, given the p-values of the others. */
export function hochbergLevel(level: number, others: readonly number[]): number {
  let rank = 1;
  while (others.filter((p) => !(p < level / rank)).length >= rank) {
    rank++;
  }
  return level / rank;
}
