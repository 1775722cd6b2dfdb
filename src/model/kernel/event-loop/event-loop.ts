import { At } from '../code/layout.ts';
import type { SubjectJob } from '../kernel.ts';
import type { System } from '../system/system.ts';
import { Action, type Timeline, type TimelineItem } from '../timeline.ts';
import { finishSegment, startSegment } from './advance.ts';
import { endInfusions, forgetDoses, giveDose } from './dosing.ts';
import { compileFastPath, type FastPath } from './fast-path.ts';
import { fail } from './frame.ts';
import { drawConstantEvents, follow, reportEvents, type SegmentEnd, unfollow } from './hazards.ts';
import { deliverDue, initialiseStates, makeCurrent, noteJump } from './jumps.ts';
import { closeRow, writeRecord } from './records.ts';
import { setKnot } from './regressors.ts';
import { reachSteadyState } from './steady-state.ts';
import { SubjectState } from './subject-state.ts';

/** The history of a delay is interpolated less accurately than it is solved, so it is solved more accurately. */
const DELAY_TIGHTENING = 0.01;

/** How many absolute tolerances a state may be below 0 by the solver's error alone. */
const UNDERSHOOT_TOLERANCES = 10;

/**
 * Takes a subject through the items of a timeline, and advances it between them. It pauses at each segment that needs
 * the ODE solver, so that one vector loop can serve several subjects at a time. `start` and `resume` return true at
 * such a pause, and false once the job is done.
 */
export class EventLoop {
  readonly subject: SubjectState;
  private readonly fastPath: FastPath | undefined;
  private readonly segmentEnd: SegmentEnd = { time: Number.NaN, event: undefined };
  private job!: SubjectJob<Timeline>;
  /** The position of the next item in the timeline. */
  private cursor = 0;

  constructor(system: System, frame: Float64Array = new Float64Array(system.frameSize)) {
    this.subject = new SubjectState(system, frame);
    this.fastPath = compileFastPath(this.subject);
  }

  start(job: SubjectJob<Timeline>): boolean {
    const { subject } = this;
    const { frame, system } = subject;
    const { items, lastRecord } = job.timeline;
    const onlyFollows = items.length === 2 && lastRecord < 0 && items[0].action === Action.follow;
    const soleHazard = onlyFollows && job.events ? system.soleHazard : undefined;
    // A constant hazard reads nothing that the last subject left, and clearing the frame would be much of its work.
    if ((system.evolves && !soleHazard) || system.rows) {
      subject.clear();
      system.rows?.readDraws(frame, job, job.timeline.firstDraws);
    }
    this.job = job;
    this.cursor = 0;
    frame[At.time] = -Infinity;
    frame[At.running] = 1;
    forgetLastDose(frame);
    this.enterOccasion(0);
    if (soleHazard && job.events) {
      drawConstantEvents(subject, soleHazard, job.events, items[1].time);
      return false;
    }
    if (system.evolves && items.length > 0) {
      this.startClock(job.timeline.start);
      resetOdeSolver(subject);
    }
    return this.run();
  }

  /** Goes on once the ODE solver has crossed the segment at which the loop paused. */
  resume(): boolean {
    this.endSegment();
    return this.run();
  }

  private run(): boolean {
    const { subject, job, fastPath } = this;
    const { frame, system } = subject;
    const { items } = job.timeline;
    while (this.cursor < items.length) {
      if (fastPath && items[this.cursor].action <= Action.dose && this.mayTakeFastPath()) {
        this.cursor = fastPath(job, this.cursor);
        if (this.cursor === items.length) {
          break;
        }
      }
      const item = items[this.cursor];
      if (!system.evolves) {
        frame[At.time] = item.time;
      }
      if (!(item.time > frame[At.time])) {
        this.cursor++;
        this.apply(item);
      } else if (startSegment(subject, item.time, this.segmentEnd)) {
        return true;
      } else {
        this.endSegment();
      }
    }
    return false;
  }

  /** Gives the regressors their first values, and sets the clock to the start of the states or to an earlier item. */
  private startClock(start: number): void {
    const { frame, system } = this.subject;
    const { items, end, longestInterval } = this.job.timeline;
    frame[At.running] = system.states.length > 0 ? 0 : 1;
    for (const { target } of system.hazards) {
      frame[target.at] = Infinity;
    }
    while (items[this.cursor]?.time === -Infinity && items[this.cursor].action !== Action.restart) {
      this.apply(items[this.cursor++]);
    }
    frame[At.startTime] = start;
    if (system.readStart) {
      frame[At.startTime] = frame[At.time] = system.readStart(frame).time[0];
      if (!Number.isFinite(frame[At.startTime])) {
        fail(frame, `${system.vocabulary.startTime} is ${frame[At.startTime]}`, system.states[0].place);
      }
    }
    frame[At.time] = Math.min(frame[At.startTime], items[this.cursor]?.time ?? Infinity);
    frame[At.horizon] = Math.max(end - frame[At.time], longestInterval);
  }

  /** Starts the states afresh at an earlier time. */
  private restart(start: number): void {
    const { subject } = this;
    forgetLastDose(subject.frame);
    forgetDoses(subject, subject.system.states);
    subject.frame[At.time] = -Infinity;
    if (subject.system.evolves) {
      this.startClock(start);
      resetOdeSolver(subject);
    }
  }

  private mayTakeFastPath(): boolean {
    const { subject } = this;
    if (this.job.afterRecord || subject.deliveries.pending.length > 0 || !subject.frame[At.running]) {
      return false;
    }
    subject.refreshCoefficients();
    return subject.propagator?.hasDistinctModes() ?? true;
  }

  private endSegment(): void {
    const { subject, job } = this;
    finishSegment(subject, this.segmentEnd);
    if (subject.frame[At.followedHazards] === 0) {
      return;
    }
    const goesOn = reportEvents(subject, this.segmentEnd, job.events);
    // With nothing left to follow or to record, the rest of the timeline need not be solved.
    const isComplete = subject.frame[At.followedHazards] === 0 && this.cursor > job.timeline.lastRecord;
    if (!goesOn || isComplete) {
      this.skipRest();
    }
  }

  /** Ends the job, with NaN in the records that the subject does not live to give. */
  private skipRest(): void {
    const { timeline, out, outAt } = this.job;
    const { width, equations } = this.subject.system;
    for (let position = this.cursor; position <= timeline.lastRecord; position++) {
      const { action, channel, offset } = timeline.items[position];
      const nodeCount = action <= Action.earlyRecord ? equations.channels[channel].length : 0;
      for (let at = offset * width; at < (offset + nodeCount) * width; at++) {
        out[outAt + at] = Number.NaN;
      }
    }
    this.cursor = timeline.items.length;
  }

  private apply(item: TimelineItem): void {
    const { subject, job } = this;
    if (item.action === Action.dose || item.action === Action.modelledDose) {
      const factor = job.doseFactors ? job.doseFactors[item.index] : 1;
      if (factor !== 0) {
        giveDose(subject, job.timeline.doses[item.index], factor, item.index);
      }
    } else if (item.action === Action.record || item.action === Action.earlyRecord) {
      writeRecord(subject, item, job);
      job.afterRecord?.(item.index);
    } else {
      this.applyChange(item);
    }
  }

  /** Applies the rarer items. They stand apart so that V8 can inline the common ones into the loop. */
  private applyChange(item: TimelineItem): void {
    const { subject, job } = this;
    const { frame, system } = subject;
    const { action, index } = item;
    if (action === Action.regressor || action === Action.passiveRegressor || action === Action.doseSize) {
      this.changeRegressor(item);
    } else if (action === Action.closeRow) {
      closeRow(subject, item, job);
    } else if (action === Action.follow) {
      follow(subject, system.hazards[index], job.events);
    } else if (action === Action.unfollow) {
      unfollow(subject, system.hazards[index]);
    } else if (action === Action.steadyState) {
      reachSteadyState(subject, job, index);
    } else {
      if (action === Action.occasion) {
        this.enterOccasion(index);
      } else if (action === Action.washout) {
        washOut(subject);
      } else if (action === Action.restart) {
        this.enterOccasion(index);
        this.restart(item.value);
      } else if (job.doseFactors?.[index] !== 0) {
        const { clear, switchedOff = [] } = system.administrations.get(job.timeline.doses[index].adm) ?? {};
        if (switchedOff.length > 0) {
          endInfusions(subject, switchedOff);
        }
        makeCurrent(subject);
        clear?.(frame);
      }
      noteJump(subject);
    }
  }

  private changeRegressor({ action, index, offset, time, value, slope }: TimelineItem): void {
    const { subject, job } = this;
    const { frame, system } = subject;
    if (job.timeline.arrivalsFirst && system.evolves && time > -Infinity) {
      deliverDue(subject);
    }
    const factor = action === Action.doseSize ? (job.doseFactors?.[offset] ?? 1) : 1;
    setKnot(frame, system.equations.slots.regressors[index], value * factor, slope, time);
    if (action !== Action.passiveRegressor) {
      subject.invalidateCoefficients();
      noteJump(subject);
    }
  }

  private enterOccasion(occasion: number): void {
    const { subject, job } = this;
    const { frame } = subject;
    const { inputCount, inputsAt, equations } = subject.system;
    const from = job.inputsAt + occasion * inputCount;
    for (let input = 0; input < inputCount; input++) {
      frame[inputsAt + input] = job.inputs[from + input];
    }
    for (const seed of equations.slots.seeds) {
      frame[seed.at] = seed.occasion === occasion ? 1 : 0;
    }
    subject.invalidateCoefficients();
  }
}

function resetOdeSolver({ frame, system, ode }: SubjectState): void {
  if (!system.integrator) {
    return;
  }
  const tightening = system.equations.delays.length > 0 ? DELAY_TIGHTENING : 1;
  frame[At.relativeTolerance] = tightening * system.tolerances.relative;
  frame[At.absoluteTolerance] = tightening * (system.tolerances.absolute ?? 0);
  for (const undershoot of system.integrator.problem.undershoots) {
    if (undershoot) {
      frame[undershoot.at] = UNDERSHOOT_TOLERANCES * frame[At.absoluteTolerance];
    }
  }
  ode?.reset();
}

function forgetLastDose(frame: Float64Array): void {
  frame[At.doseTime] = frame[At.doseAmount] = frame[At.doseDuration] = 0;
}

/** Leaves nothing of earlier doses, not even of those that have yet to arrive. */
function washOut(subject: SubjectState): void {
  forgetLastDose(subject.frame);
  forgetDoses(subject, subject.system.states);
  subject.invalidateCoefficients();
  subject.refreshCoefficients();
  initialiseStates(subject);
}
