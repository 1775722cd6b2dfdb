import { better, type Estimates } from './estimates.ts';
import type { Unit } from './likelihood/unit.ts';
import type { AveragingPlan } from './plan.ts';
import { marginalOf, type Problem } from './problem.ts';
import { maximizeFrom, type Target } from './search/maximize.ts';
import { Search } from './search/search.ts';

/** The share of the standard fit's start: near 1, and yet free to move. */
const NEARLY_STANDARD = 0.95;

/** Fits a problem's likelihood over some rows, and may have the answer from an earlier trial with the same units. */
export type Maximizer = (problem: Problem, active: readonly number[], initial: Float64Array) => Estimates;

/** With an even mixture the arms play no part. Leaving them out makes that so to the last bit. */
function withoutArms(problem: Problem, arm: number): Problem {
  const count = problem.analysis.plan.model.covariates.length;
  const units = problem.sample.units.map(
    (unit): Unit => ({
      ...unit,
      pieces: unit.pieces.map((piece) => ({
        ...piece,
        covariates: piece.covariates.map((value, at) => (at % count === arm ? 0 : value)),
      })),
    }),
  );
  return { ...problem, sample: { ...problem.sample, units } };
}

/**
 * Individual model averaging (Chasseloup, Tessier and Karlsson, 2021). The base has thetaMix at a half. The full model
 * starts both from the base and from the standard model, which is the mixture with thetaMix at 1.
 */
export function average(
  target: Target,
  initial: Float64Array,
  { mix, arm }: AveragingPlan,
  maximizeOnce: Maximizer,
): { full: Estimates; base: Estimates } {
  const shared = target.active.filter((row) => row !== mix);
  const even = withoutArms(target.problem, arm);
  const base = maximizeOnce(even, shared, initial.with(mix, 0.5));
  const known = initial.map((value, row) => (Number.isNaN(value) ? base.values[row] : value));
  const standard = new Search(target.likelihood, known.with(mix, 1), shared).descend(1e-2).values;
  const full = maximizeFrom(target, [base.values, standard.with(mix, NEARLY_STANDARD)]);
  if (full.status === 'failed' || !onOtherHill(base, full)) return { full, base };
  // A base left on a lower hill would pass the difference in height off as an effect of the allocation.
  const again = maximizeFrom({ problem: even, likelihood: marginalOf(even), active: shared }, [
    full.values.with(mix, 0.5),
  ]);
  return { full, base: better(base, again) };
}

/** Whether the full fit is the better by enough to matter, and lies far from the base by the base's standard errors. */
function onOtherHill(base: Estimates, full: Estimates): boolean {
  if (base.status !== 'converged' || !base.covariance) return true;
  const { rows, matrix } = base.covariance;
  const isFar = (row: number, at: number): boolean =>
    (full.values[row] - base.values[row]) ** 2 > 4 * matrix[at * (rows.length + 1)];
  return base.cost - full.cost > 0.1 && rows.some(isFar);
}
