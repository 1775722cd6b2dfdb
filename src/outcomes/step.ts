import type { Ignoring } from './values/kind.ts';

/** One outcome or analysis to work out, by its index. */
export type Step =
  | { readonly kind: 'outcome'; readonly index: number }
  | {
      readonly kind: 'analysis';
      readonly index: number;
      /** The analyses that it is tested against, and so should fit no worse than. */
      readonly nested: readonly number[];
      readonly ignoring?: Ignoring;
    };
