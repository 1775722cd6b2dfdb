import { decideOnce } from '../outcomes/comparisons/decide.ts';
import { rowsOfAll } from '../outcomes/comparisons/joint.ts';
import type { DataCut } from '../outcomes/data-cut.ts';
import { endpointValue } from '../outcomes/endpoints.ts';
import type { EvaluationPlan } from '../outcomes/plan.ts';
import type { Decision, EndpointValue, Look, ReplicateResult } from '../outcomes/replicate-result.ts';
import type { Cutoff } from '../outcomes/values/times.ts';
import { gatherColumn, takeSubjects } from '../trial/select.ts';
import type { Trial } from '../trial/trial.ts';
import { closeGroups, type Enrolment, enrolledBy, groupSizes, plannedEnrolment } from './enrolment.ts';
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
  private readonly progress?: Progress;

  constructor(
    private readonly plan: EvaluationPlan,
    private readonly planned: Trial,
    futility: 'obeyed' | 'ignored',
  ) {
    if (plan.looks) {
      const enrolment = plannedEnrolment(planned);
      const monitor = new TrialMonitor(plan.comparisons, plan.looks, planned.groups, futility);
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
  takeLook(analysis: LookAnalysis): 'ends' | 'goes on' {
    const { plan, planned, progress } = this;
    if (!plan.looks || !progress || !analysis.cutoff) {
      return 'ends';
    }
    const { monitor, looks, schedule, enrolment } = progress;
    const { time } = analysis.cutoff;
    looks.push({ time, subjects: enrolledBy(analysis.cutoff).length, reached: schedule[looks.length].reached });
    monitor.look(analysis);
    if (looks.length === schedule.length || monitor.endsEarly) {
      return 'ends';
    }
    const closing = monitor.stoppedGroups().filter((group) => enrolment.open[group]);
    if (closing.length > 0) {
      progress.enrolment = closeGroups(enrolment, planned, closing, time);
      progress.schedule = scheduleLooks(plan.looks, plan.outcomes, planned, progress.enrolment);
    }
    return 'goes on';
  }

  /** Finishes the analyses of the last look, and tests once each comparison that the monitor has not followed. */
  finalDecisions(cut: DataCut, intervals: boolean): Decision[] {
    cut.take(this.plan.steps);
    return rowsOfAll(
      this.plan.comparisons,
      (test, index) => this.progress?.monitor.decisionsOf(index) ?? decideOnce(test, cut, intervals),
    ).flat();
  }

  /** The result of a trial that ends with this data cut. Subjects who had not entered by then were never in it. */
  conclude(cut: DataCut, intervals: boolean): ReplicateResult {
    const { planned, progress } = this;
    const comparisons = this.finalDecisions(cut, intervals);
    const result = { trial: planned, outcomes: cut.outcomes, fits: cut.fits, endpoints: endpointsOf(cut), comparisons };
    if (!progress || !cut.cutoff) {
      return planned.entry
        ? { ...result, end: { time: endOf(planned, planned.entry), subjects: planned.subjectCount } }
        : result;
    }
    const { looks } = progress;
    const { time, subjects } = looks[looks.length - 1];
    const ended = { ...result, looks, end: { time, subjects } };
    if (subjects === planned.subjectCount) {
      return ended;
    }
    const enrolled = enrolledBy(cut.cutoff);
    const outcomes = new Map(cut.outcomes);
    for (const [name, column] of outcomes) {
      // An outcome of each occasion goes by the rows that were seen, and only those who entered have any.
      outcomes.set(name, cut.whole.subjects.has(name) ? gatherColumn(column, enrolled) : column);
    }
    const trial = takeSubjects(planned, enrolled);
    return { ...ended, trial, outcomes, sizes: groupSizes(trial) };
  }
}

function endpointsOf(cut: DataCut): EndpointValue[] {
  const values: EndpointValue[] = [];
  for (const endpoint of cut.plan.endpoints) {
    cut.samplesOf(endpoint.outcome).forEach((sample, index) => {
      const group = cut.whole.groups[index];
      values.push({ name: endpoint.name, group, n: sample.values.length, value: endpointValue(endpoint, sample) });
    });
  }
  return values;
}
