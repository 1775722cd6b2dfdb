import type { FitContext, Fitter } from '../estimate/fit.ts';
import { decideOnce, resultsOf, type TestPlan } from '../outcomes/comparisons/decide.ts';
import type { HypothesisResult } from '../outcomes/comparisons/hypothesis-test.ts';
import { rowsOfAll } from '../outcomes/comparisons/joint.ts';
import { DataCut, type Setting } from '../outcomes/data-cut.ts';
import { endpointValue } from '../outcomes/endpoints.ts';
import type { EvaluationPlan, LooksPlan } from '../outcomes/plan.ts';
import type { Decision, EndpointValue, ReplicateResult } from '../outcomes/replicate-result.ts';
import type { Trial } from '../trial/trial.ts';
import { endOf, entryTimes, scheduleLooks } from './schedule.ts';
import { TrialMonitor } from './trial-monitor.ts';

export interface Evaluator {
  evaluate(trial: Trial, context: FitContext): ReplicateResult;
}

/** Applies a plan's outcomes, analyses, endpoints and comparisons to trial after trial, simulated or real. */
export function createEvaluator(
  plan: EvaluationPlan,
  fitters: readonly Fitter[],
  { intervals }: { readonly intervals: boolean },
): Evaluator {
  return {
    evaluate(trial, context) {
      const setting = { plan, fitters, trial, context };
      if (plan.looks) {
        return followLooks(setting, plan.looks);
      }
      const replicateResult = conclude(new DataCut(setting), intervals);
      return trial.entry ? { ...replicateResult, end: endOf(trial) } : replicateResult;
    },
  };
}

/**
 * Takes the looks until the trial ends. Where the plan asks for it, the trial is followed a second time with its futility
 * bounds ignored, and the two share each look's analyses.
 */
function followLooks(setting: Setting, timing: LooksPlan): ReplicateResult {
  const { plan, trial } = setting;
  const entry = entryTimes(trial);
  const looks = scheduleLooks(timing, plan.outcomes, trial);
  const obeying = new TrialMonitor(plan.comparisons, timing, trial.groups, 'obeyed');
  const ignoring = timing.alsoIgnoringFutility && new TrialMonitor(plan.comparisons, timing, trial.groups, 'ignored');
  let replicateResult: ReplicateResult | undefined;
  let ignoringFutility: Decision[] | undefined;
  for (let look = 0; ; look++) {
    const { time, subjects } = looks[look];
    const examination = new DataCut(setting, { time, entry });
    const readings = new Map<TestPlan, HypothesisResult[]>();
    const read = (comparison: TestPlan): HypothesisResult[] => {
      examination.take(timing.steps);
      const own = readings.get(comparison) ?? resultsOf(comparison, examination);
      readings.set(comparison, own);
      return own;
    };
    const ends = (monitor: TrialMonitor): boolean => {
      monitor.look(read);
      return look === looks.length - 1 || monitor.endsEarly;
    };
    if (!replicateResult && ends(obeying)) {
      replicateResult = { ...conclude(examination, false, obeying), looks, end: { time, subjects } };
    }
    if (ignoring && !ignoringFutility && ends(ignoring)) {
      ignoringFutility = verdictsOf(examination, false, ignoring);
    }
    if (replicateResult && (!ignoring || ignoringFutility)) {
      return { ...replicateResult, ignoringFutility };
    }
  }
}

function conclude(examination: DataCut, intervals: boolean, monitor?: TrialMonitor): ReplicateResult {
  const comparisons = verdictsOf(examination, intervals, monitor);
  return { outcomes: examination.outcomes, fits: examination.fits, endpoints: endpointsOf(examination), comparisons };
}

function endpointsOf(examination: DataCut): EndpointValue[] {
  const values: EndpointValue[] = [];
  for (const endpoint of examination.plan.endpoints) {
    examination.samplesOf(endpoint.outcome).forEach((sample, index) => {
      const group = examination.whole.groups[index];
      values.push({ name: endpoint.name, group, n: sample.values.length, value: endpointValue(endpoint, sample) });
    });
  }
  return values;
}

/** Finishes the analyses, and tests once each comparison that the monitor has not followed. */
function verdictsOf(examination: DataCut, intervals: boolean, monitor?: TrialMonitor): Decision[] {
  const { steps, comparisons } = examination.plan;
  examination.take(steps);
  return rowsOfAll(
    comparisons,
    (test, index) => monitor?.verdictsOf(index) ?? decideOnce(test, examination, intervals),
  ).flat();
}
