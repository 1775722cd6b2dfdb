import { InputError } from '../../errors/input-error.ts';
import { estimatorNamed } from '../estimators/table.ts';
import { FAILURES } from '../failures.ts';
import type { Fit, FitContext } from '../fit.ts';
import { assembleFit } from './assemble.ts';
import { diagnoseNonFinite } from './diagnosis.ts';
import { conditionalLikelihood } from './individual/modes.ts';
import { MODE_TOLERANCE } from './likelihood/marginal.ts';
import type { MarginalEvaluation } from './likelihood/marginal-evaluation.ts';
import { objectiveOf } from './objective.ts';
import { initialValues, marginalOf, type Problem } from './problem.ts';

/** A difference in the objective that a search for the same modes does not leave. */
const BETTER_MODE = 0.01;
/** An objective that is this near NONMEM's is at the same modes. */
const SAME_MODES = 0.05;
/** Enough clusters to keep several threads at work. */
const SEARCHED_AT_ONCE = 8;

/**
 * The modes that descents from 0 reach. Unless they give the NLL of the run, better ones are sought, a few clusters at a
 * time, until they do. If they never do, the nearer of the first and the last set stands.
 */
function modesOfRun(problem: Problem, values: Float64Array, storedNll?: number): MarginalEvaluation {
  const likelihood = conditionalLikelihood(problem);
  const [fromZero, found] = [likelihood.createEvaluation(), likelihood.createEvaluation()];
  const options = { into: fromZero, tolerance: MODE_TOLERANCE.tight };
  if (!Number.isFinite(likelihood.evaluate(values, values.slice(), options))) {
    likelihood.evaluateAtBestModes(values, values.slice(), options);
    return fromZero;
  }
  const gapOf = ({ nll }: MarginalEvaluation): number => 2 * Math.abs(nll - (storedNll ?? nll));
  found.copy(fromZero);
  for (let first = 0; gapOf(found) > SAME_MODES && first < likelihood.clusterCount; first += SEARCHED_AT_ONCE) {
    found.leeways.fill(Infinity).fill(0, first, first + SEARCHED_AT_ONCE);
    likelihood.improveModes(found);
  }
  return gapOf(found) < gapOf(fromZero) ? found : fromZero;
}

/**
 * Estimates nothing: gives the fit at the plan's starting values, with the likelihood that its method would report.
 * NONMEM follows each subject's mode from 0, and may miss a better one. Its run is then repeated only by doing the same.
 */
export function evaluateAtStart(problem: Problem, context: FitContext, estimated: number[]): Fit {
  const { plan, joint } = problem.analysis;
  const values = initialValues(plan);
  const likelihood = marginalOf(problem);
  const { nllAt } = estimatorNamed(plan.method);
  const fitAt = (nll: number, modes?: Problem['modes']): Fit => {
    if (!Number.isFinite(nll)) {
      const diagnosis = diagnoseNonFinite(problem, values);
      throw new InputError(diagnosis ? `${FAILURES.notFinite}: ${diagnosis}` : FAILURES.notFinite, plan.binding.place);
    }
    return assembleFit(
      { ...problem, modes },
      { estimates: { status: 'converged', values, nll, estimated, marks: new Map() } },
    );
  };
  const atBestModes = (): number => likelihood.evaluateAtBestModes(values, values.slice());
  if (nllAt || likelihood.exact || !Number.isFinite(plan.storedObjective)) {
    return fitAt(nllAt && !likelihood.exact ? nllAt(problem, values, context) : atBestModes());
  }
  if (!likelihood.dependsOnModes) {
    return fitAt(atBestModes(), () => modesOfRun(problem, values));
  }
  const constant = objectiveOf(problem, values, 0);
  const storedNll = (Number(plan.storedObjective) - constant) / 2;
  // Under a solver, a search for every cluster's best mode takes ten times as long as the rest.
  const isDear = problem.sample.clusters.some((cluster) => joint.isStepwise(cluster));
  const best = isDear ? undefined : atBestModes();
  if (best !== undefined && !(2 * Math.abs(storedNll - best) > BETTER_MODE)) {
    return fitAt(best);
  }
  const found = modesOfRun(problem, values, storedNll);
  const fit = fitAt(found.nll, () => found);
  return best !== undefined && 2 * (found.nll - best) > BETTER_MODE
    ? { ...fit, objectiveAtBestModes: 2 * best + constant }
    : fit;
}
