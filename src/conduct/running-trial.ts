import { decideOnce } from '../outcomes/comparisons/decide.ts';
import { rowsOfAll } from '../outcomes/comparisons/joint.ts';
import { decideByGraph } from '../outcomes/comparisons/testing.ts';
import type { DataCut } from '../outcomes/data-cut.ts';
import type { EvaluationPlan } from '../outcomes/plan.ts';
import type { EndpointValue, Look, Moment, ReplicateResult } from '../outcomes/replicate-result.ts';
import { valueIn } from '../outcomes/statistics/statistic.ts';
import { STATISTICS } from '../outcomes/statistics/table.ts';
import { endedAt } from '../outcomes/trial-at-look.ts';
import type { Cutoff } from '../outcomes/values/times.ts';
import { groupSizes } from '../trial/columns.ts';
import { gatherColumn, takeSubjects } from '../trial/select.ts';
import type { Trial } from '../trial/trial.ts';
import { closeGroups, type Enrolment, enrolledBy, plannedEnrolment } from './enrolment.ts';
import type { LookAnalysis } from './look-analysis.ts';
import { endOf, type ScheduledLook, scheduleLooks } from './schedule.ts';
import { TrialMonitor } from './trial-monitor.ts';

/** All that changes from one look to the next. */
interface Progress {
  readonly monitor: TrialMonitor;
  readonly looks: Look[];
  enrolment: Enrolment;
  /** When every look would fall under that enrolment. */
  schedule: readonly ScheduledLook[];
}

/**
 * One trial on its way through calendar time, paused between looks. Its caller asks for the next cutoff, analyses the
 * data at it, and passes the analysis back. A fixed design has one look, with no cutoff.
 */
export class RunningTrial {
  /** There once the trial has ended. */
  result?: ReplicateResult;
  private readonly progress?: Progress;

  constructor(
    private readonly plan: EvaluationPlan,
    private readonly planned: Trial,
    private readonly options: { readonly futility: 'obeyed' | 'ignored'; readonly intervals: boolean },
  ) {
    if (plan.looks) {
      const enrolment = plannedEnrolment(planned);
      const monitor = new TrialMonitor(plan, plan.looks, planned.groups, options.futility);
      this.progress = {
        monitor,
        looks: [],
        enrolment,
        schedule: scheduleLooks(plan.looks, plan.outcomes, planned, enrolment),
      };
    }
  }

  nextCutoff(): Cutoff | undefined {
    if (!this.progress) {
      return undefined;
    }
    const { looks, schedule, enrolment } = this.progress;
    // The groups that stay open may have reached their share of this look before the last one was taken.
    return { time: Math.max(schedule[looks.length].time, looks.at(-1)?.time ?? -Infinity), entry: enrolment.entry };
  }

  /** Tests the comparisons, and then ends the trial or amends its enrolment. */
  takeLook(analysis: LookAnalysis): void {
    const { plan, planned, progress } = this;
    if (!plan.looks || !progress || !analysis.cutoff) {
      const end = planned.entry && { time: endOf(planned, planned.entry), subjects: planned.subjectCount };
      this.result = this.conclude(analysis, end);
      return;
    }
    const { monitor, looks, schedule, enrolment } = progress;
    const { time } = analysis.cutoff;
    const enrolled = enrolledBy(analysis.cutoff);
    looks.push({ time, subjects: enrolled.length, reached: schedule[looks.length].reached });
    monitor.look(analysis);
    const stopped = looks.length === schedule.length ? 'all' : monitor.stoppedGroups();
    if (stopped === 'all') {
      const result = this.conclude(analysis, { time, subjects: enrolled.length });
      this.result = enrolled.length < planned.subjectCount ? ofEnrolled(result, enrolled, analysis) : result;
      return;
    }
    const closing = stopped.filter((group) => enrolment.open[group]);
    if (closing.length > 0) {
      progress.enrolment = closeGroups(enrolment, planned, closing, time);
      progress.schedule = scheduleLooks(plan.looks, plan.outcomes, planned, progress.enrolment);
    }
  }

  /** Finishes the analyses of the last look, and gives every comparison its rows. */
  private conclude(cut: LookAnalysis, end: Moment | undefined): ReplicateResult {
    const { plan, planned, progress, options } = this;
    cut.take(plan.steps);
    progress?.monitor.end(cut);
    const comparisons =
      plan.testing && !progress
        ? decideByGraph(plan.testing, cut, options.intervals)
        : rowsOfAll(
            plan.comparisons,
            (test, index) => progress?.monitor.decisionsOf(index) ?? decideOnce(test, cut, options.intervals),
          ).flat();
    const { outcomes, fits } = cut;
    const trial =
      plan.looks?.finish.includes(Infinity) && cut.cutoff ? endedAt(planned, cut.cutoff, plan.looks) : planned;
    return { trial, outcomes, fits, endpoints: endpointsOf(cut), comparisons, looks: progress?.looks, end };
  }
}

/** Subjects who had not entered when the trial ended were never in it. */
function ofEnrolled(result: ReplicateResult, enrolled: Int32Array, cut: DataCut): ReplicateResult {
  const outcomes = new Map(result.outcomes);
  for (const [name, column] of outcomes) {
    // An outcome of each occasion goes by the rows that were seen, and only those who entered have any.
    outcomes.set(name, cut.whole.subjects.has(name) ? gatherColumn(column, enrolled) : column);
  }
  const trial = takeSubjects(result.trial, enrolled);
  return Object.assign(result, { trial, outcomes, sizes: groupSizes(trial) });
}

function endpointsOf(cut: DataCut): EndpointValue[] {
  const values: EndpointValue[] = [];
  for (const endpoint of cut.plan.endpoints) {
    cut.samplesOf(endpoint.outcome).forEach((sample, index) => {
      const value = valueIn(sample, STATISTICS[endpoint.statistic], endpoint);
      values.push({ name: endpoint.name, group: cut.whole.groups[index], n: sample.values.length, value });
    });
  }
  return values;
}
