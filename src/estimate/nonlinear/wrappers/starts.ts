import type { Estimator } from '../../estimators/estimator.ts';
import { better } from '../estimates.ts';
import { disperse, maximizeFrom } from '../search/maximize.ts';

/** Follows an estimator with searches from dispersed starts, as many in all as the plan's `starts`, and keeps the highest maximum. */
export function withMoreStarts(estimate: Estimator): Estimator {
  return (whole, initial, context) => {
    const first = estimate(whole, initial, context);
    const { parameters, starts: count } = whole.problem.analysis.plan;
    if (count === 1) {
      return first;
    }
    const { values: found, estimated: active } = first.estimates;
    const target = { ...whole, active };
    const centre = initial.map((value, row) => (Number.isNaN(value) || !active.includes(row) ? found[row] : value));
    const others = Array.from({ length: count - 1 }, (_, attempt) =>
      maximizeFrom(target, [disperse(target, centre, attempt, first.estimates)]),
    );
    const all = [first.estimates, ...others];
    const starts = all.map(({ status, nll, values }, at) => ({
      start: at + 1,
      converged: status !== 'failed',
      minus2LogLikelihood: 2 * (nll - whole.likelihood.joint.penalty(values)),
      estimates: Object.fromEntries(active.map((row) => [parameters[row].name, values[row]])),
    }));
    return { ...first, estimates: all.reduce((best, next) => better(best, next)), starts };
  };
}
