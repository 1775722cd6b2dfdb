import type { FitContext } from '../estimate/fit.ts';
import { decideOnce } from '../outcomes/comparisons/decide.ts';
import { rowsOfAll } from '../outcomes/comparisons/joint.ts';
import { decideByGraph } from '../outcomes/comparisons/testing.ts';
import type { DataCut } from '../outcomes/data-cut.ts';
import { choiceOf } from '../outcomes/decisions.ts';
import type { EvaluationPlan } from '../outcomes/plan.ts';
import type { Decision, EndpointValue, ReplicateResult } from '../outcomes/replicate-result.ts';
import { valueIn } from '../outcomes/statistics/statistic.ts';
import { STATISTICS } from '../outcomes/statistics/table.ts';
import { endedAt } from '../outcomes/trial-at-look.ts';
import type { Cutoff } from '../outcomes/values/times.ts';
import { groupSizes } from '../trial/columns.ts';
import { gatherColumn, takeSubjects } from '../trial/select.ts';
import type { Trial } from '../trial/trial.ts';
import { Course } from './course.ts';
import { countPeople, enrolledBy, plannedEnrolment, type Reserve } from './enrolment.ts';
import type { LookAnalysis } from './look-analysis.ts';
import { endOf } from './schedule.ts';

interface Options {
  readonly futility: 'obeyed' | 'ignored';
  readonly intervals: boolean;
  readonly context: FitContext;
  readonly reserve?: Reserve;
}

/**
 * One trial on its way through calendar time, paused between looks. Its caller asks for the next cutoff, analyses the
 * data at it, and passes the analysis back. A fixed design has one look, with no cutoff.
 */
export class RunningTrial {
  /** A fixed design has none. */
  readonly course?: Course;
  /** The analysis of the look at which the trial ended. */
  private last?: LookAnalysis;

  constructor(
    private readonly plan: EvaluationPlan,
    private readonly planned: Trial,
    private readonly options: Options,
  ) {
    this.course = plan.looks && new Course(plan, plan.looks, plannedEnrolment(planned, options.reserve), options);
  }

  get hasEnded(): boolean {
    return this.last !== undefined;
  }

  /** All the subjects who have been simulated so far, which a rule may add to. */
  get subjects(): Trial {
    return this.course?.enrolment.trial ?? this.planned;
  }

  nextCutoff(): Cutoff | undefined {
    return this.course?.nextCutoff();
  }

  takeLook(analysis: LookAnalysis): void {
    if (!analysis.cutoff || !this.course?.takeLook(analysis, analysis.cutoff)) {
      analysis.take(this.plan.steps);
      this.course?.monitor.end(analysis);
      this.last = analysis;
    }
  }

  /** Every comparison's rows, once the trial has ended. */
  decisions(): Decision[] {
    const { plan, course, options } = this;
    const cut = this.lastCut();
    if (plan.testing && !course) {
      return decideByGraph(plan.testing, cut, options.intervals);
    }
    return rowsOfAll(
      plan.comparisons,
      (test, index) => course?.monitor.decisionsOf(index) ?? decideOnce(test, cut, options.intervals),
    ).flat();
  }

  result(): ReplicateResult {
    const { plan, course, subjects } = this;
    const cut = this.lastCut();
    const { outcomes, fits, cutoff } = cut;
    const { entry, subjectCount } = subjects;
    const lastLook = course?.looks.at(-1);
    const comparisons = this.decisions();
    const whole: ReplicateResult = {
      trial: subjects,
      outcomes,
      fits,
      comparisons,
      choices: plan.decisions?.map((decision) => choiceOf(decision, comparisons, cut)),
      endpoints: endpointsOf(cut),
      looks: course?.looks,
      end: lastLook
        ? { time: lastLook.time, subjects: lastLook.subjects }
        : entry && { time: endOf(subjects, entry), subjects: countPeople(subjects, plan.sameSubjects) },
      adaptation: course?.adaptation(),
    };
    if (!plan.looks || !cutoff) {
      return whole;
    }
    // Entry times are kept only where there is accrual, and an amendment may have moved them.
    const entered = this.planned.entry && entry !== cutoff.entry ? { ...subjects, entry: cutoff.entry } : subjects;
    const trial = plan.looks.finish.includes(Infinity) ? endedAt(entered, cutoff, plan.looks) : entered;
    Object.assign(whole, { trial });
    return subjects === this.planned && whole.end?.subjects === subjectCount
      ? whole
      : ofEnrolled(whole, enrolledBy(cutoff), cut);
  }

  private lastCut(): LookAnalysis {
    if (!this.last) {
      throw new Error('the trial has not ended');
    }
    return this.last;
  }
}

/** Subjects who had not entered when the trial ended were never in it. */
function ofEnrolled(result: ReplicateResult, enrolled: Int32Array, cut: DataCut): ReplicateResult {
  if (enrolled.length === result.trial.subjectCount) {
    return Object.assign(result, { sizes: groupSizes(result.trial) });
  }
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
