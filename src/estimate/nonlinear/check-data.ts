import { InputError } from '../../errors/input-error.ts';
import type { Trial } from '../../trial/trial.ts';
import { DataMismatch, readModelData } from './data/columns.ts';
import { readSample } from './data/sample.ts';
import { JointDensity } from './likelihood/joint.ts';
import type { DataBinding, MethodPlan } from './plan.ts';

/** Reads the plan's files as a fit would, so that a value that does not fit the model is found before any run. */
export function checkData(plan: MethodPlan, trial: Trial | undefined): void {
  const check = (file: Trial, binding: DataBinding): void => {
    // The columns that outcomes or a re-randomisation will add are not there yet.
    const names = [...binding.covariates, ...binding.regressors];
    if (names.some((name) => name !== undefined && !file.rows.has(name) && !file.subjects.has(name))) {
      return;
    }
    try {
      readSample(new JointDensity(plan), readModelData(file, binding, plan.model, plan.levels));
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
