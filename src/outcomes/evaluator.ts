import type { FitContext, Fitter } from '../estimate/fit.ts';
import type { Trial } from '../trial/trial.ts';
import { joinRows } from './comparisons/joint.ts';
import { judge, readingsOf } from './comparisons/judge.ts';
import { endpointValue } from './endpoints.ts';
import { Examination, type Setting } from './examination.ts';
import type { EndpointValue, Findings, Verdict } from './findings.ts';
import { Monitor } from './looks/monitor.ts';
import { endOf, entryTimes, scheduleLooks } from './looks/schedule.ts';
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
      const findings = conclude(new Examination(setting), [], intervals);
      return trial.entry ? { ...findings, end: endOf(trial) } : findings;
    },
  };
}

/** The trial goes on while any comparison still needs it. */
function followLooks(setting: Setting, timing: LooksPlan): Findings {
  const { plan, trial } = setting;
  const entry = entryTimes(trial);
  const looks = scheduleLooks(timing, plan.outcomes, trial);
  const tested = plan.comparisons.filter((comparison) => comparison.kind !== 'joint');
  const monitors = tested.flatMap((comparison) =>
    comparison.sequential ? [new Monitor(comparison, comparison.sequential, timing.at)] : [],
  );
  const canStop = monitors.length > 0 && monitors.length === tested.length;
  for (let look = 0; ; look++) {
    const isLast = look === looks.length - 1;
    const open = monitors.filter((monitor) => !monitor.finished);
    if (open.length === 0 && !isLast) continue;
    const { time, subjects } = looks[look];
    const examination = new Examination(setting, { time, entry });
    examination.take(timing.steps);
    for (const monitor of open) monitor.look(readingsOf(monitor.comparison, examination));
    if (isLast || (canStop && open.every((monitor) => monitor.finished))) {
      return { ...conclude(examination, monitors, false), looks, end: { time, subjects } };
    }
  }
}

function conclude(examination: Examination, monitors: readonly Monitor[], intervals: boolean): Findings {
  examination.take(examination.plan.steps);
  const { outcomes, fits } = examination;
  return {
    outcomes,
    fits,
    endpoints: endpointsOf(examination),
    comparisons: verdictsOf(examination, monitors, intervals),
  };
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

function verdictsOf(examination: Examination, monitors: readonly Monitor[], intervals: boolean): Verdict[] {
  const { comparisons } = examination.plan;
  const known: Verdict[][] = [];
  const rowsOf = (index: number): Verdict[] => {
    known[index] ??= decide(index);
    return known[index];
  };
  const decide = (index: number): Verdict[] => {
    const comparison = comparisons[index];
    if (comparison.kind !== 'joint') {
      const monitor = monitors.find((candidate) => candidate.comparison === comparison);
      return monitor?.verdicts(examination.whole.groups) ?? judge(comparison, examination, intervals);
    }
    return joinRows(comparison, comparison.members.flatMap(rowsOf));
  };
  return comparisons.flatMap((_, index) => rowsOf(index));
}
