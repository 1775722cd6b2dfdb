import { endOf, entryTimes, scheduleLooks } from '../conduct/schedule.ts';
import { TrialMonitor } from '../conduct/trial-monitor.ts';
import type { FitContext, Fitter } from '../estimate/fit.ts';
import type { Trial } from '../trial/trial.ts';
import { rowsOfAll } from './comparisons/joint.ts';
import { judge, readingsOf, type TestPlan } from './comparisons/judge.ts';
import type { Reading } from './comparisons/reading.ts';
import { endpointValue } from './endpoints.ts';
import { Examination, type Setting } from './examination.ts';
import type { EndpointValue, Findings, Verdict } from './findings.ts';
import type { EvaluationPlan, LooksPlan } from './plan.ts';

export interface Evaluator {
  evaluate(trial: Trial, context: FitContext): Findings;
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
      if (plan.looks) return followLooks(setting, plan.looks);
      const findings = conclude(new Examination(setting), intervals);
      return trial.entry ? { ...findings, end: endOf(trial) } : findings;
    },
  };
}

/**
 * Takes the looks until the trial ends. Where the plan asks for it, the trial is followed a second time with its futility
 * bounds ignored, and the two share each look's analyses.
 */
function followLooks(setting: Setting, timing: LooksPlan): Findings {
  const { plan, trial } = setting;
  const entry = entryTimes(trial);
  const looks = scheduleLooks(timing, plan.outcomes, trial);
  const obeying = new TrialMonitor(plan.comparisons, timing, trial.groups, 'obeyed');
  const ignoring = timing.alsoIgnoringFutility && new TrialMonitor(plan.comparisons, timing, trial.groups, 'ignored');
  let findings: Findings | undefined;
  let ignoringFutility: Verdict[] | undefined;
  for (let look = 0; ; look++) {
    const { time, subjects } = looks[look];
    const examination = new Examination(setting, { time, entry });
    const readings = new Map<TestPlan, Reading[]>();
    const read = (comparison: TestPlan): Reading[] => {
      examination.take(timing.steps);
      const own = readings.get(comparison) ?? readingsOf(comparison, examination);
      readings.set(comparison, own);
      return own;
    };
    const ends = (monitor: TrialMonitor): boolean => {
      monitor.look(read);
      return look === looks.length - 1 || monitor.endsEarly;
    };
    if (!findings && ends(obeying))
      findings = { ...conclude(examination, false, obeying), looks, end: { time, subjects } };
    if (ignoring && !ignoringFutility && ends(ignoring)) ignoringFutility = verdictsOf(examination, false, ignoring);
    if (findings && (!ignoring || ignoringFutility)) return { ...findings, ignoringFutility };
  }
}

function conclude(examination: Examination, intervals: boolean, monitor?: TrialMonitor): Findings {
  const comparisons = verdictsOf(examination, intervals, monitor);
  return { outcomes: examination.outcomes, fits: examination.fits, endpoints: endpointsOf(examination), comparisons };
}

function endpointsOf(examination: Examination): EndpointValue[] {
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
function verdictsOf(examination: Examination, intervals: boolean, monitor?: TrialMonitor): Verdict[] {
  const { steps, comparisons } = examination.plan;
  examination.take(steps);
  return rowsOfAll(
    comparisons,
    (test, index) => monitor?.verdictsOf(index) ?? judge(test, examination, intervals),
  ).flat();
}
