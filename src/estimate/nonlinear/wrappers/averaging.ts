import { InputError } from '../../../errors/input-error.ts';
import type { Estimation, Estimator } from '../../estimators/estimator.ts';
import { covarianceOf, isWithin, standardErrorOf } from '../covariance.ts';
import { better, type Estimates, failure } from '../estimates.ts';
import type { Cluster } from '../likelihood/cluster.ts';
import { JointEvaluation, pointOf } from '../likelihood/joint.ts';
import type { AveragingPlan } from '../plan.ts';
import { type Problem, type Target, targetOf } from '../problem.ts';
import { maximizeFrom, searchFrom } from '../search/maximize.ts';
import { remembering } from './remembering.ts';
import { withMoreStarts } from './starts.ts';

/** thetaMix in a start from the standard model: near 1, and yet free to move. */
const NEARLY_STANDARD = 0.95;

/** The moves to further starts, in standard errors. A file's base is fitted once for all its re-randomisations, so it gets more. */
const SHIFTS = { simulated: [3, -3], file: [3, -3, 1.5, -1.5, 6, -6] } as const;

/** A cluster's derivative by thetaMix is at most 2. Below this it counts as zero. */
const NEGLIGIBLE = 1e-6;

const ACTS_IN_ONE_ARM =
  'averaging offers the drug model to both arms, but it can act in only one: give the controls the same doses, which their covariate switches off';

/** The rows that some class does not depend on: those of the drug model. */
function drugRows({ likelihood: { joint, clusters }, active }: Target, values: Float64Array): number[] {
  const density = new JointEvaluation();
  const used = joint.parameterModel.classes.map((_, latentClass) => {
    const rows = new Set<number>();
    for (const cluster of clusters) {
      const point = pointOf(cluster, values).fill(0.1, 0, cluster.effectCount);
      joint.nll(cluster, latentClass, point, 1, density);
      for (const [at, row] of cluster.parameters.entries()) {
        if (density.gradient[cluster.effectCount + at] !== 0) {
          rows.add(row);
        }
      }
    }
    return rows;
  });
  return active.filter((row) => used.some((rows) => !rows.has(row)));
}

/**
 * A mixture with known shares often has one maximum near no effect, and one to either side. So the drug's parameters are
 * moved both ways from the first that is found, and to the other sign, with the others following as their covariances say.
 */
function searchOtherMaxima(target: Target, initial: Float64Array, first: Estimates): Estimates {
  const { parameters, binding } = target.problem.analysis.plan;
  if (first.status === 'failed') {
    return first;
  }
  const isFree = (row: number): boolean => parameters[row].scale.kind === 'identity';
  const drug = drugRows(target, first.values);
  const starts = drug.filter(isFree).flatMap((moved) => {
    const error = standardErrorOf(first, moved) || Math.abs(initial[moved]) || 1;
    const follows = (row: number): number =>
      row === moved ? error : (isFree(row) && covarianceOf(first, moved, row) / error) || 0;
    const mirror = (-2 * first.values[moved]) / error;
    const shifts = SHIFTS[binding.simulated ? 'simulated' : 'file'];
    return [...shifts, ...(shifts.every((shift) => Math.abs(shift - mirror) > 3) ? [mirror] : [])].map((shift) =>
      first.values.map((value, row) =>
        Math.min(Math.max(value + shift * follows(row), parameters[row].low), parameters[row].high),
      ),
    );
  });
  return target.problem.monitor.stage('other maxima', () => {
    const paths = starts.map((start) => searchFrom(target, start).descend(1e-2));
    const [highest] = paths.filter(({ nll }) => nll < first.nll - 1e-3).sort((a, b) => a.nll - b.nll);
    return highest ? better(first, highest.descend().conclude()) : first;
  });
}

/** With an even mixture the arms play no part. Leaving them out makes that so to the last bit. */
function withoutArms(problem: Problem, arm: number): Problem {
  const count = problem.analysis.plan.model.covariates.length;
  const clusters = problem.sample.clusters.map(
    (cluster): Cluster => ({
      ...cluster,
      timeCourses: cluster.timeCourses.map((timeCourse) => ({
        ...timeCourse,
        covariates: timeCourse.covariates.map((value, at) => (at % count === arm ? 0 : value)),
      })),
    }),
  );
  return { ...problem, sample: { ...problem.sample, clusters } };
}

/**
 * Whether the submodels differ in one arm only, as when the drug acts through a dose that the controls lack. The base
 * then knows the allocation, and the test is not valid. Where they are alike, thetaMix makes no difference to a cluster.
 */
function actsInOneArm({ likelihood }: Target, values: Float64Array, { mix, arm }: AveragingPlan): boolean {
  const { clusters } = likelihood;
  const even = likelihood.createEvaluation();
  if (!Number.isFinite(likelihood.evaluate(values.with(mix, 0.5), values.slice(), { into: even }))) {
    return false;
  }
  const steepest = new Map<number, number>();
  for (const [at, { parameters, timeCourses }] of clusters.entries()) {
    const [own, slope] = [timeCourses[0].covariates[arm], even.scoreOf(at, parameters.indexOf(mix))];
    steepest.set(own, Math.max(steepest.get(own) ?? 0, Math.abs(slope)));
  }
  const [least, most] = [Math.min(...steepest.values()), Math.max(...steepest.values())];
  return most > NEGLIGIBLE && least < NEGLIGIBLE * most;
}

/**
 * Individual model averaging (Chasseloup, Tessier and Karlsson, 2021). The base has thetaMix at a half. The full model
 * starts both from the base and from the standard model, which is the mixture with thetaMix at 1.
 */
export function withAveraging(estimate: Estimator, averaging: AveragingPlan): Estimator {
  const estimateMixture: Estimator = (target, initial, context) => ({
    estimates: searchOtherMaxima(target, initial, estimate(target, initial, context).estimates),
  });
  const estimateKnownShares = remembering(estimateMixture);
  // The base gets as many starts as the full model, or more starts could only raise the test's statistic.
  const estimateBase = remembering(withMoreStarts(estimateMixture));
  const { mix, arm } = averaging;
  return (target, initial, context) => {
    if (!target.active.includes(mix)) {
      return estimateKnownShares(target, initial, context);
    }
    const shared = target.active.filter((row) => row !== mix);
    const even = targetOf(withoutArms(target.problem, arm), shared);
    const { estimates: base } = estimateBase(even, initial.with(mix, 0.5), context);
    return estimateFull(target, initial, averaging, even, base);
  };
}

/** `even` is the likelihood of the base, and `base` its maximum. */
function estimateFull(
  target: Target,
  initial: Float64Array,
  averaging: AveragingPlan,
  even: Target,
  base: Estimates,
): Estimation {
  const { mix } = averaging;
  const { binding } = target.problem.analysis.plan;
  const known = initial.map((value, row) => (Number.isNaN(value) ? base.values[row] : value));
  const standard = target.problem.monitor.stage(
    'standard',
    () => searchFrom({ ...target, active: even.active }, known.with(mix, 1)).descend(1e-2).values,
  );
  if (actsInOneArm(target, standard, averaging)) {
    if (!binding.simulated) {
      throw new InputError(ACTS_IN_ONE_ARM, binding.place);
    }
    return { estimates: failure(ACTS_IN_ONE_ARM, standard, Number.NaN, target.active) };
  }
  // The first start wins a tie. So where the submodels could trade labels, the one with the drug is the treated arm's.
  const full = notBelow(target, base, maximizeFrom(target, [standard.with(mix, NEARLY_STANDARD), base.values]));
  if (full.status === 'failed' || !isAtOtherMaximum(base, full)) {
    return { estimates: full, base };
  }
  // A base left at a lower maximum would pass the difference in height off as an effect of the allocation.
  const again = maximizeFrom(even, [full.values.with(mix, 0.5)]);
  if (better(base, again) === base) {
    return { estimates: full, base };
  }
  return { estimates: notBelow(target, again, better(full, maximizeFrom(target, [again.values]))), base: again };
}

/**
 * The full model holds the base, and so can be no worse. But a search starts a little way off any boundary, from where it
 * may reach a lower maximum. It is then made again, with the base's estimates on a boundary held there.
 */
function notBelow(target: Target, base: Estimates, full: Estimates): Estimates {
  const held = [...base.marks].filter(([, mark]) => mark === 'boundary');
  if (held.length === 0 || better(full, base) === full) {
    return full;
  }
  const active = target.active.filter((row) => base.marks.get(row) !== 'boundary');
  const found = maximizeFrom({ ...target, active }, [base.values]);
  if (found.status === 'failed') {
    return full;
  }
  const marks = new Map([...held, ...found.marks]);
  return better(full, {
    ...found,
    status: 'boundary',
    reason: found.reason ?? base.reason,
    estimated: target.active,
    marks,
  });
}

/** Whether the full fit is the better by enough to matter, and lies far from the base by the base's standard errors. */
function isAtOtherMaximum(base: Estimates, full: Estimates): boolean {
  const isUnsure = base.status !== 'converged' || !base.covariance;
  return isUnsure || (base.nll - full.nll > 0.1 && !isWithin(2, full.values, base));
}
