/**
 * Bounds for repeated z tests on accumulating data, by Armitage, McPherson and Rowe's recursion: the density of z
 * among the trials that go on is carried from look to look by quadrature.
 */

import { BoundedCache } from './cache.ts';
import { normalCdf, normalDensity, normalQuantile } from './distributions.ts';
import { findRoot } from './root.ts';

export interface SpentLook {
  /** The chance, with no effect, of having crossed the upper bound by this look. */
  readonly spent: number;
  readonly information: number;
}

/** Values of z that have crossed no bound, each with its probability. */
interface Survivors {
  readonly z: readonly number[];
  readonly mass: readonly number[];
}

interface Stage {
  readonly bound: number;
  /** Those of the look before, and that look's correlation with this one. */
  readonly before: Survivors;
  readonly correlation: number;
}

/** The eight-point Gauss-Legendre rule on -1 to 1. */
const HALF_NODES = [0.1834346424956498, 0.525532409916329, 0.7966664774136267, 0.9602898564975363];
const HALF_WEIGHTS = [0.362683783378362, 0.3137066458778873, 0.2223810344533745, 0.1012285362903763];
const NODES = HALF_NODES.flatMap((node) => [-node, node]);
const WEIGHTS = HALF_WEIGHTS.flatMap((weight) => [weight, weight]);

/** In standard deviations of the narrowest feature. It gives bounds to about 1e-6. */
const PANEL_WIDTH = 4;
/** Trials below the first never come back up to a bound, and none are above the second. */
const [LOWEST_Z, HIGHEST_Z] = [-5, 12];
/** Looks with the same information would need endless nodes. Treating them as this alike errs on the safe side. */
const HIGHEST_CORRELATION = 0.9999;
/** In standard deviations, beyond which a normal density adds nothing. */
const REACH = 9;

const START: Survivors = { z: [0], mass: [1] };

const knownStages = new BoundedCache<Stage>(512);

/** The upper bound at the last of these looks. With two sides, the lower bounds mirror the upper. */
export function sequentialBound(looks: readonly SpentLook[], sides: 1 | 2): number {
  return stageAt(looks, sides).bound;
}

function stageAt(looks: readonly SpentLook[], sides: 1 | 2): Stage {
  const look = looks[looks.length - 1];
  if (looks.length === 1) {
    return { bound: -normalQuantile(look.spent), before: START, correlation: 0 };
  }
  return knownStages.get(`${sides} ${looks.map(({ spent, information }) => `${spent} ${information}`)}`, () => {
    const previous = looks[looks.length - 2];
    // Estimated information can fall from one look to the next; the looks are then as alike as if it had risen.
    const ratio = Math.min(previous.information / look.information, look.information / previous.information);
    const correlation = Math.min(Math.sqrt(ratio), HIGHEST_CORRELATION);
    const before = survivors(stageAt(looks.slice(0, -1), sides), sides, correlation);
    return { bound: boundSpending(before, correlation, previous.spent, look.spent, sides), before, correlation };
  });
}

/** On a grid fine enough for the step to a look with the correlation `next`. */
function survivors({ bound, before, correlation }: Stage, sides: 1 | 2, next: number): Survivors {
  const spread = Math.sqrt(1 - correlation * correlation);
  const top = Math.min(bound, HIGHEST_Z);
  const bottom = sides === 2 ? -top : LOWEST_Z;
  const narrowest = Math.min(spread, Math.sqrt(1 - next * next) / next);
  const panels = Math.ceil((top - bottom) / (PANEL_WIDTH * narrowest));
  const radius = (top - bottom) / panels / 2;
  const z: number[] = [];
  const mass: number[] = [];
  for (let panel = 0; panel < panels; panel++) {
    for (let node = 0; node < NODES.length; node++) {
      const at = bottom + radius * (2 * panel + 1 + NODES[node]);
      let density = 0;
      for (let from = 0; from < before.z.length; from++) {
        const step = (at - correlation * before.z[from]) / spread;
        if (Math.abs(step) < REACH) {
          density += before.mass[from] * normalDensity(step);
        }
      }
      z.push(at);
      mass.push((density / spread) * radius * WEIGHTS[node]);
    }
  }
  return { z, mass };
}

function boundSpending(before: Survivors, correlation: number, earlier: number, spent: number, sides: 1 | 2): number {
  // The bound is no higher than if this look stood alone, and no lower than if all that crossed before would cross now.
  const highest = -normalQuantile(spent - earlier);
  const lowest = -normalQuantile(spent + (sides - 1) * earlier);
  if (!(highest - lowest > 1e-7 && highest < REACH)) {
    return highest;
  }
  const spread = Math.sqrt(1 - correlation * correlation);
  const excess = (bound: number): number => {
    let crossing = 0;
    for (let from = 0; from < before.z.length; from++) {
      const step = (correlation * before.z[from] - bound) / spread;
      if (step > -REACH) {
        crossing += before.mass[from] * normalCdf(step);
      }
    }
    // On the normal scale the chance of crossing is nearly straight in the bound.
    return normalQuantile(crossing) + highest;
  };
  return findRoot(excess, Math.max(lowest, LOWEST_Z), highest, 1e-7);
}
