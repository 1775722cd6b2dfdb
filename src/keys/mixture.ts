import type { Site } from '../errors/site.ts';
import { element, number } from './schema.ts';

const MOST_PARTS = 20;

/** A distribution with these keys, or a list of them, each with a `weight`. */
export const mixture = <const Keys extends object, const Required extends readonly string[] = []>(
  description: string,
  keys: Keys,
  required?: Required,
) =>
  ({
    ...element(description, keys, required),
    type: ['object', 'array'],
    items: element(
      'One part of a mixture.',
      { weight: number('Its share. The weights add up to 1.', { minimum: 0, maximum: 1 }), ...keys },
      ['weight', ...((required ?? []) as Required)],
    ),
    minItems: 1,
    maxItems: MOST_PARTS,
  }) as const;

/** Reads each part of what `mixture` describes. A part of weight 0, as at one end of a sweep, is checked and left out. */
export function planMixture<Written extends object, Part extends object>(
  written: Written | readonly (Written & { readonly weight: number })[],
  site: Site,
  planPart: (part: Written, site: Site) => Part,
): (Part & { readonly weight: number })[] {
  if (!Array.isArray(written)) {
    return [{ weight: 1, ...planPart(written as Written, site) }];
  }
  const total = written.reduce((sum, { weight }) => sum + weight, 0);
  // Weights that were printed to a few decimals may miss 1 by their rounding.
  if (Math.abs(total - 1) > 1.001e-3) {
    site.fail(`the weights of a mixture must add up to 1, but these add up to ${Number(total.toPrecision(6))}`);
  }
  return written
    .map(({ weight, ...part }, place) => ({ weight: weight / total, ...planPart(part, site.at(place)) }))
    .filter(({ weight }) => weight > 0);
}
