import { compileKernel } from '../model/kernel/compile.ts';
import type { Kernel, SubjectJob } from '../model/kernel/kernel.ts';
import { withSolvedChains } from '../model/solved-chains.ts';
import { type Batch, failSubject } from './batch.ts';
import { DelayedCourses } from './dosing/delays.ts';
import { Dosing } from './dosing/doses.ts';
import { createTitration, type DosingRules } from './dosing/titration.ts';
import { Intercurrent } from './intercurrent/intercurrent.ts';
import { happenedAt, offTreatmentFrom } from './intercurrent/timing.ts';
import { RowDraws } from './observation/draws.ts';
import { Events } from './observation/events.ts';
import { Observer } from './observation/observer.ts';
import { createSampler, createVariableSampler } from './observation/samplers.ts';
import type { Sampler } from './observation/series.ts';
import { withStops } from './observation/stops.ts';
import { canDelay, type GroupPlan, type SimulationPlan } from './plan.ts';
import { ResponseDraw } from './responses/responses.ts';
import { hasPersonalRegressors, orderRecords, type RecordOrder, scheduleOf } from './subject-schedule.ts';
import { Individuals } from './subjects/individuals.ts';
import { createVisitDraw, hasWindows } from './subjects/visits.ts';

/** A plan's compiled model, which all its groups share. */
export interface CompiledModel {
  /** Responses need none. */
  readonly kernel?: Kernel;
  readonly samplers: readonly Sampler[];
  /** The trial's groups, whose responses a subject may come to follow. */
  readonly groups: readonly GroupPlan[];
}

export function compileForSimulation(plan: SimulationPlan): CompiledModel {
  const { outputs, events, tolerances } = plan;
  const model = withSolvedChains(plan.model, plan.occasions !== undefined);
  const samplers = outputs.map((output) =>
    output.kind === 'variable'
      ? withStops(model, createVariableSampler(model.variables[output.variable]), false)
      : withStops(model, createSampler(model, model.observations[output.observation]), true),
  );
  const channels = samplers.map(({ nodes }) => nodes);
  const kernel = model.responses
    ? undefined
    : compileKernel(model, { channels, directions: [], order: 0, events, tolerances });
  return { samplers, kernel, groups: plan.groups };
}

/** Takes the candidates in a batch through the trial, as if none dropped out. */
export class BatchSimulator {
  readonly batch: Batch;
  readonly individuals: Individuals;
  readonly dosing: Dosing;
  readonly rules: DosingRules | undefined;
  readonly events: Events;
  readonly observer: Observer;
  readonly intercurrent: Intercurrent | undefined;
  private readonly kernel: Kernel | undefined;
  private readonly responses: ResponseDraw | undefined;
  private readonly drawVisits: () => void;
  private readonly recordOrder: RecordOrder;
  private readonly draws: RowDraws | undefined;
  private readonly delayed: DelayedCourses | undefined;
  private readonly jobs: readonly SubjectJob<unknown>[];
  /** Whether subjects need timelines of their own. */
  private readonly personal: boolean;
  /** Otherwise, the timeline of all those whose regressors no intercurrent event changes. */
  private readonly sharedTimeline: unknown;
  /** Whether a subject's inputs are all that the kernel's numbers depend on, so that the same subject need not be solved again. */
  private readonly isSolvedByInputs: boolean;

  constructor(batch: Batch, { kernel, samplers, groups }: CompiledModel) {
    const { plan, group } = batch;
    this.batch = batch;
    this.kernel = kernel;
    this.individuals = new Individuals(batch);
    this.drawVisits = createVisitDraw(batch);
    this.dosing = new Dosing(batch);
    this.events = new Events(batch);
    this.intercurrent = group.intercurrent.length > 0 ? new Intercurrent(batch, this.events) : undefined;
    this.responses = plan.model.responses && new ResponseDraw(batch, this.events, plan.model.responses, groups);
    this.recordOrder = orderRecords(plan, group, samplers);
    this.observer = new Observer(batch, this.recordOrder, samplers);
    this.draws = plan.model.draws.length > 0 ? new RowDraws(batch, this.recordOrder, this.dosing) : undefined;
    this.personal = hasWindows(group) || this.dosing.personalDurations || hasPersonalRegressors(group);
    const rules = createTitration({
      batch,
      recordOrder: this.recordOrder,
      dosing: this.dosing,
      observer: this.observer,
    });
    this.rules = rules;
    if (kernel && rules && canDelay(group)) {
      const { recordOrder, dosing, observer, draws } = this;
      this.delayed = new DelayedCourses({ batch, recordOrder, dosing, observer, draws, rules, samplers, kernel });
    }
    this.sharedTimeline = this.personal ? undefined : this.ownTimeline(0);
    const drawsMore = this.draws || this.dosing.factors || group.followed.length > 0;
    this.isSolvedByInputs = !(this.personal || this.intercurrent || rules || drawsMore);
    this.jobs = Array.from({ length: batch.capacity }, (_, lane) => ({
      timeline: this.sharedTimeline,
      inputs: batch.inputs,
      inputsAt: lane * group.periods.length * plan.model.inputs.length,
      doseFactors: this.dosing.factors?.[lane],
      draws: this.draws?.values,
      drawsAt: lane * (this.draws?.width ?? 0),
      out: this.observer.out,
      outAt: lane * this.recordOrder.width,
      events: this.events.clockFor(lane),
      afterRecord: rules && ((record: number) => rules.afterRecord(lane, record)),
    }));
  }

  run(parameters: Float64Array): void {
    const { batch, jobs, intercurrent } = this;
    const areNew = this.individuals.draw(parameters);
    intercurrent?.begin();
    if (this.delayed) {
      batch.delays.fill([]);
    }
    this.dosing.draw();
    if (batch.group.series.length + batch.group.followed.length === 0) {
      return;
    }
    this.drawVisits();
    this.delayed?.begin();
    this.events.begin();
    if (!this.kernel) {
      this.responses?.draw(parameters, intercurrent);
      return;
    }
    this.observer.begin();
    this.draws?.draw();
    if (this.personal || intercurrent) {
      for (let lane = 0; lane < batch.count; lane++) {
        jobs[lane].timeline = this.timelineOf(lane);
      }
    }
    for (let lane = 0; this.rules && lane < batch.count; lane++) {
      this.rules.forget(lane);
    }
    if (areNew || !this.isSolvedByInputs) {
      const failure = this.kernel.solveAll(batch.count === jobs.length ? jobs : jobs.slice(0, batch.count));
      if (failure) {
        failSubject(batch, failure.job, failure);
      }
    }
    this.followDelays(this.kernel);
    this.observer.drawAll();
    if (intercurrent) {
      this.followEvents(intercurrent, this.kernel);
    }
  }

  /** Simulates subjects again, round after round, for as long as their records set off events that change their course. */
  private followEvents(intercurrent: Intercurrent, kernel: Kernel): void {
    const { batch } = this;
    let lanes = Array.from({ length: batch.count }, (_, lane) => lane);
    while (lanes.length > 0) {
      const changes = lanes
        .map((lane) => ({ lane, time: intercurrent.nextChange(lane) }))
        .filter(({ time }) => time < Infinity);
      lanes = changes.map(({ lane }) => lane);
      this.solveAgain(kernel, changes);
      this.followDelays(kernel);
      for (const lane of lanes) {
        this.observer.drawLane(lane);
      }
    }
  }

  /** Simulates subjects again for as long as their dosing rules order delays. */
  private followDelays(kernel: Kernel): void {
    while (this.delayed && this.rules) {
      const changes = this.rules.ordered.flatMap((own, lane) => (own.length > 0 ? { lane, time: own[0].time } : []));
      if (changes.length === 0) {
        return;
      }
      this.solveAgain(kernel, changes);
    }
  }

  /** Solves subjects whose course changes after a time. */
  private solveAgain(kernel: Kernel, changes: readonly { readonly lane: number; readonly time: number }[]): void {
    const { batch, jobs, delayed } = this;
    const restores = changes.map(({ lane, time }) => this.events.restart(lane, time));
    const again = changes.map(({ lane, time }) => {
      delayed?.changeAt(lane, time);
      this.rules?.forget(lane);
      this.dosing.drawLane(lane);
      if (delayed && batch.delays[lane].length > 0) {
        return delayed.jobFor(lane, jobs[lane]);
      }
      jobs[lane].timeline = this.timelineOf(lane);
      return jobs[lane];
    });
    const failure = kernel.solveAll(again);
    if (failure) {
      failSubject(batch, changes[failure.job].lane, failure);
    }
    for (const restore of restores) {
      restore();
    }
  }

  /** Whether no treatment has stopped. The record at which a rule stops one was still taken on it. */
  isOnTreatment(lane: number, time: number): boolean {
    return time < offTreatmentFrom(this.batch, lane) && !this.rules?.hasStoppedBefore(lane, time);
  }

  private timelineOf(lane: number): unknown {
    const { batch } = this;
    const isChanged = batch.group.intercurrent.some(
      ({ regressors }, event) => regressors.length > 0 && happenedAt(batch, lane, event) < Infinity,
    );
    return this.personal || isChanged ? this.ownTimeline(lane) : this.sharedTimeline;
  }

  private ownTimeline(lane: number): unknown {
    return this.kernel?.prepare(scheduleOf(this.batch, lane, this.recordOrder, this.dosing));
  }
}
