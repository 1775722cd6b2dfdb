import { InputError } from '../../errors/input-error.ts';
import type { Trial } from '../../trial/trial.ts';
import { refuseCarriedValues } from './data/carried.ts';
import { DataMismatch, readModelData } from './data/columns.ts';
import { readSample, type Sample } from './data/sample.ts';
import { JointDensity, pointOf } from './likelihood/joint.ts';
import type { DataBinding, MethodPlan } from './plan.ts';
import { initialValues } from './problem.ts';

/** How far from 1 the classes' probabilities may add up, as when thirds are written to a few digits. */
const ROUNDING = 1e-3;

/** Reads the plan's files as a fit would, so that a value that does not fit the model is found before any run. */
export function checkData(plan: MethodPlan, trial: Trial | undefined): void {
  const check = (file: Trial, binding: DataBinding): void => {
    // The columns that outcomes or a re-randomisation will add are not there yet.
    const names = [...binding.covariates, ...binding.regressors];
    if (names.some((name) => name !== undefined && !file.rows.has(name) && !file.subjects.has(name))) {
      return;
    }
    try {
      const joint = new JointDensity(plan);
      const { model, levels } = plan;
      const data = readModelData(file, binding, model, levels);
      checkClasses(joint, readSample(joint, data));
      // Only a control stream has an $INPUT. A run's own records were simulated from 0.
      if (model.records?.columns && model.kept.length > 0 && !binding.hasStartRows) {
        refuseCarriedValues(model, data, initialValues(plan));
      }
    } catch (error) {
      throw error instanceof DataMismatch ? new InputError(error.message, binding.place) : error;
    }
  };
  if (trial) {
    check(trial, plan.binding);
  }
  if (plan.history) {
    check(plan.history.trial, plan.history.binding);
  }
}

/** A model may state the probability of every class. Unless they add up to 1, the mixture is no likelihood. */
function checkClasses(
  { plan, parameterModel: { classes }, classProbabilities }: JointDensity,
  { clusters }: Sample,
): void {
  const values = initialValues(plan);
  const probabilities = new Float64Array(classes.length);
  for (const cluster of classes.length > 1 ? clusters : []) {
    classProbabilities(pointOf(cluster, values), cluster.timeCourses[0], 0, classes[0], probabilities, 0, 0);
    const total = probabilities.reduce((sum, probability) => sum + probability);
    if (Math.abs(total - 1) > ROUNDING) {
      const reason = `the probabilities of the classes add up to ${Number(total.toPrecision(4))} at the starting values, and not to 1`;
      throw new InputError(reason, plan.model.covariates.find((one) => one.probabilities)?.place ?? plan.binding.place);
    }
  }
}
