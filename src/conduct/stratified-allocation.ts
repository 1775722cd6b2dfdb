import { branch, streamAt, uniformAt } from '../numerics/random.ts';
import { createBatch, forEachBatch, traitsAt } from '../sim/batch.ts';
import type { SimulationPlan } from '../sim/plan.ts';
import { createCovariateDraw } from '../sim/subjects/covariates.ts';
import { entryStream } from './accrual.ts';

type Randomisation = NonNullable<SimulationPlan['randomisation']>;

/** Candidates whom a trial adds, with how many each group takes and how many were allocated before them. */
interface Added {
  readonly sizes: readonly number[];
  readonly after: number;
}

/**
 * Stratified randomisation in permuted blocks. One list of blocks runs through the strata in turn, and through each in
 * order of entry, so the groups are balanced within strata and still have exactly their sizes. Added candidates get a
 * list of their own. The arrays of the planned ones are reused.
 */
export function createStratifiedAllocation(
  plan: SimulationPlan,
  { strata, block }: Randomisation,
  seed: number,
): (replicate: number, candidates: Int32Array, added?: Added) => Int32Array[] {
  const width = strata.length + 1;
  const roomFor = (sizes: readonly number[]): { even: number[]; members: Int32Array[]; keys: Float64Array } => {
    const even = evenList(sizes);
    return { even, members: sizes.map((size) => new Int32Array(size)), keys: new Float64Array(even.length * width) };
  };
  const planned = roomFor(plan.groups.map(({ size }) => size));
  if (planned.even.length === 0) {
    return () => planned.members;
  }
  const batch = createBatch(plan, plan.groups[planned.even[0]], seed, planned.even.length);
  const drawCovariates = createCovariateDraw(batch, 0);
  const bases = [entryStream(batch), streamAt(seed, 'pool', 'allocation')];
  return (replicate, candidates, added) => {
    const { even, members, keys } = added ? roomFor(added.sizes) : planned;
    const byKeys = (a: number, b: number): number => {
      let key = 0;
      while (key < strata.length && keys[a * width + key] === keys[b * width + key]) {
        key++;
      }
      return keys[a * width + key] - keys[b * width + key];
    };
    const [entries, shuffles] = bases.map((base) => branch(base, replicate));
    let cell = 0;
    forEachBatch(batch, replicate, candidates, 1, () => {
      drawCovariates();
      for (let lane = 0; lane < batch.count; lane++) {
        for (const trait of strata) {
          keys[cell++] = batch.traits[traitsAt(batch, lane, -Infinity) + trait];
        }
        keys[cell++] = uniformAt(entries, batch.candidates[lane], 0);
      }
    });
    const list = even.slice();
    const filled = members.map(() => 0);
    for (const [place, index] of Array.from(candidates.keys()).sort(byKeys).entries()) {
      const blockEnd = Math.min(place - (place % block) + block, list.length);
      const other = place + Math.floor(uniformAt(shuffles, (added?.after ?? 0) + place, 0) * (blockEnd - place));
      const group = list[other];
      list[other] = list[place];
      members[group][filled[group]++] = candidates[index];
    }
    return members.map((group) => group.sort());
  };
}

/** Each group's index as often as its size, with every stretch of the list as near the groups' ratio as can be. */
function evenList(sizes: readonly number[]): number[] {
  return sizes
    .flatMap((size, group) => Array.from({ length: size }, (_, index) => ({ group, position: (index + 0.5) / size })))
    .sort((a, b) => a.position - b.position)
    .map(({ group }) => group);
}
