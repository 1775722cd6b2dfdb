import type { Site } from '../../errors/site.ts';
import type { BelowLimit } from '../../trial/below-limit.ts';
import type { ColumnShape, TrialShape } from '../../trial/shape.ts';

/**
 * An outcome or a formula that reads these columns needs a rule if one has a limit. On real data the rule is always
 * allowed, since a file may happen to have no value below its limit.
 */
export function checkBelowLimit(
  rule: BelowLimit | undefined,
  site: Site,
  columns: readonly ColumnShape[],
  { simulated }: TrialShape,
): void {
  const limited = columns.find(({ censored }) => censored);
  if (limited && !rule) {
    site.fail(
      `'${limited.name}' has a limit of quantification (lloq), so say what a value below it counts as: belowLimit: half, limit, zero or missing`,
    );
  }
  if (!limited && rule && simulated) {
    site.at('belowLimit').failAtKey("'belowLimit' has no effect: what this reads has no limit of quantification");
  }
}
