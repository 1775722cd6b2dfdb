import type { Site } from '../../../errors/site.ts';
import { indexOfName } from '../../../keys/checks.ts';
import { mixture, planMixture } from '../../../keys/mixture.ts';
import { named, number } from '../../../keys/schema.ts';
import { listed } from '../../../keys/variants.ts';
import type { BetaMixture } from '../../../numerics/beta-mixture.ts';
import { contentKey } from '../../../numerics/cache.ts';
import type { NormalMixture } from '../../../numerics/normal-mixture.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { Statistic } from '../../statistics/statistic.ts';

/** Beyond these shapes, the rounding of doubles would show in a probability. */
const SHAPE = { minimum: 1e-9, maximum: 1e9 } as const;

export const PRIOR_KEYS = {
  priors: named(
    'For `test: posterior`: the prior of each group that has one.',
    mixture('A beta prior for a proportion, or a normal one for a mean. A list is a mixture.', {
      a: number('For a proportion: the first shape, as if so many responders.', SHAPE),
      b: number('For a proportion: the second shape, as if so many others.', SHAPE),
      mean: number('For a mean: the prior’s centre. For a geometric mean, that of the logarithm.'),
      sd: number('For a mean: the prior’s SD.', { exclusiveMinimum: 0 }),
    }),
  ),
} as const;

type WrittenPart = Readonly<Partial<Record<'a' | 'b' | 'mean' | 'sd', number>>>;

export interface WrittenPriors {
  readonly priors?: Readonly<Record<string, WrittenPart | readonly (WrittenPart & { readonly weight: number })[]>>;
  readonly reference?: string;
  readonly groups?: readonly string[];
}

/** A group's stated prior. The endpoint's statistic says which kind of `parts` it has. */
export interface Prior {
  readonly group: string;
  readonly parts: BetaMixture | NormalMixture;
  /** Stands for the parts in a cache's key. */
  readonly key: string;
}

/** By the index of the group. */
export type Priors = readonly (Prior | undefined)[];

export function planPriors(written: WrittenPriors, site: Site, shape: TrialShape, { isShare }: Statistic): Priors {
  const priors: (Prior | undefined)[] = shape.groups.map(() => undefined);
  const keys = isShare ? (['a', 'b'] as const) : (['mean', 'sd'] as const);
  const form = `${isShare ? 'a proportion has a beta' : 'a mean has a normal'} prior, with '${keys[0]}' and '${keys[1]}'`;
  const planPart = (part: WrittenPart, at: Site): object => {
    const stray = Object.keys(part).find((key) => key !== keys[0] && key !== keys[1]);
    if (stray) {
      at.at(stray).failAtKey(`${form}, not '${stray}'`);
    }
    return Object.fromEntries(keys.map((key) => [key, part[key] ?? at.fail(`${form}, and this lacks '${key}'`)]));
  };
  for (const [group, stated, at] of site.at('priors').entries(written.priors)) {
    const index = indexOfName(group, shape.groups, 'group', at);
    if (written.groups && !written.groups.includes(group) && group !== written.reference) {
      at.failAtKey(`'${group}' is not in this comparison, so its prior would have no effect`);
    }
    const parts = planMixture(stated, at, planPart) as unknown as Prior['parts'];
    priors[index] = { group, parts, key: contentKey(parts) };
  }
  return priors;
}

/** As in "the prior 0.8 beta(10, 30) + 0.2 beta(1, 1) for placebo". */
export function describePriors(priors: Priors): string | undefined {
  const short = (value: number): number => Number(value.toPrecision(4));
  const stated = priors.flatMap((prior) => {
    const terms = prior?.parts.map((part) => {
      const law =
        'a' in part ? `beta(${short(part.a)}, ${short(part.b)})` : `normal(${short(part.mean)}, SD ${short(part.sd)})`;
      return part.weight === 1 ? law : `${short(part.weight)} ${law}`;
    });
    return terms ? `${terms.join(' + ')} for ${prior?.group}` : [];
  });
  return stated.length > 0 ? `the ${stated.length > 1 ? 'priors' : 'prior'} ${listed(stated, 'and')}` : undefined;
}
