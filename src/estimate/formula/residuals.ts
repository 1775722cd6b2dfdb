import { firstIndices } from '../../numerics/order.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';
import type { Diagnostics } from '../diagnostics.ts';
import type { Predictions } from './estimates.ts';
import type { Regression } from './regression.ts';

/** A million rows as objects and text would take more memory than their fit does. */
const MOST_ROWS = 100_000;

/** Every row's residual, or past `MOST_ROWS` those of about that many rows, from subjects spread over the trial. */
export function listResiduals(
  trial: Trial,
  { frame, response }: Regression,
  output: string,
  { population, individual, weighted }: Predictions,
): Diagnostics['residuals'] {
  const [ids, groups] = [subjectColumn(trial, 'id'), subjectColumn(trial, 'group')];
  // Multiples of an irrational number fall evenly, and keep no step with groups that alternate.
  const isListed = (subject: number): boolean => (subject * Math.SQRT2) % 1 < MOST_ROWS / frame.length;
  const listed = Array.from(firstIndices(frame.length).filter((at) => isListed(frame.subject[at])));
  return listed.map((at) => ({
    output,
    id: ids.levels?.[ids.values[frame.subject[at]]] ?? `${ids.values[frame.subject[at]]}`,
    group: trial.groups[groups.values[frame.subject[at]]],
    time: frame.row ? trial.time[frame.row[at]] : Number.NaN,
    observed: response[at],
    population: population[at],
    individual: individual[at],
    weighted: weighted[at],
  }));
}
