import { hwangShihDeCani } from './hwang-shih-decani.ts';
import { none } from './none.ts';
import { obrienFleming } from './obrien-fleming.ts';
import { pocock } from './pocock.ts';
import type { SpendingFunction } from './spending-function.ts';

/** By the name that a comparison's `spending` gives. */
export const SPENDING_FUNCTIONS = {
  'obrien-fleming': obrienFleming,
  pocock,
  hsd: hwangShihDeCani,
  none,
} satisfies Record<string, SpendingFunction>;
