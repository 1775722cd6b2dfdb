import { anyOf } from '../code/formulas.ts';
import { compileQuery } from '../code/javascript.ts';
import type { Slot } from '../code/layout.ts';
import type { SubjectJob } from '../kernel.ts';
import type { Equations } from './equations.ts';
import type { Scope } from './scope.ts';

/** What passes from one row to the next. Both return whether they have changed anything that the coefficients read. */
export interface RowPrograms {
  /** Gives all the kept variables their next values at once. */
  update(frame: Float64Array): number;
  /** Puts in the frame the draws of the record or dose at this position in the job's list. */
  readDraws(frame: Float64Array, job: SubjectJob<unknown>, position: number): boolean;
}

/** `drawCount` is the number of the model's draws, in scope or not. */
export function compileRows({ layout, slots, updates }: Equations, { passive }: Scope, drawCount: number): RowPrograms {
  const { g } = layout;
  const byVariable = [...updates].map(([index, node]) => ({
    isPassive: passive.kept.includes(index),
    assignments: layout.assign(slots.kept.get(index) as Slot, node),
  }));
  // Most kept variables that a rate reads change on few rows, and the others should not cost a closed form its modes.
  const changes = byVariable
    .flatMap(({ isPassive, assignments }) => (isPassive ? [] : assignments))
    .map(({ at, node }) => g.apply('not', g.apply('equal', node, layout.read(at))));
  const [indices, places] = [[...slots.draws.keys()], [...slots.draws.values()].map(({ at }) => at)];
  const drawsMoveRates = passive.draws.length < indices.length;
  return {
    update: compileQuery(
      g.graph,
      anyOf(g, changes),
      byVariable.flatMap(({ assignments }) => assignments),
    ),
    readDraws(frame, { draws, drawsAt = 0 }, position) {
      for (let k = 0; k < indices.length; k++) {
        frame[places[k]] = draws ? draws[drawsAt + position * drawCount + indices[k]] : Number.NaN;
      }
      return drawsMoveRates;
    },
  };
}
