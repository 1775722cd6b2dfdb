import type { RunResult } from '../../result/result.ts';
import type { ControlValues } from '../../scenario/explore/control.ts';
import type { Parcel } from './parcel.ts';
import type { Planned } from './planning.ts';
import { RateRunner } from './rates.ts';
import { OUTDATED, Thread } from './thread.ts';

export interface SessionListener {
  /** While a slider moves, this may be of values that it has just passed. */
  onPlanned(planned: Planned, values: ControlValues): void;
  onCurves(html: string): void;
  onResult(result: RunResult, planned: Planned): void;
  onDetails(html: string): void;
  onFault(error: Error): void;
}

/** A slider that has rested this long gets its replicates. Until then the curves have the processor. */
const REST_MS = 120;
/** Planning that has taken longer than this is ended by the next change, and not waited for. */
const PATIENCE_MS = 1000;
/** The report's charts cost as much as many replicates, so a long run draws them only now and then. */
const DETAILS_EVERY_MS = 8000;

/** Keeps the curves and the rates up with the controls. It only hands work to threads, and hands on what they give. */
export class Session {
  private readonly planner: Thread;
  private readonly runner: RateRunner;
  private drawer: Thread | undefined;
  private latest: ControlValues = [];
  private pinned: Planned | undefined;
  /** The last state that got all its replicates, and whether the pinned one has. */
  private finished: Planned | undefined;
  private isPinFinished = false;
  private planningSince: number | undefined;
  private stop = new AbortController();

  constructor(
    private readonly script: string,
    private readonly parcel: Parcel,
    private readonly listener: SessionListener,
  ) {
    this.planner = new Thread(script);
    this.runner = new RateRunner(script);
    this.openParcel();
  }

  private openParcel(): void {
    this.planner.run('open', this.parcel).catch((error) => this.fail(error));
  }

  private fail(error: unknown): void {
    if (error !== OUTDATED) {
      this.listener.onFault(error as Error);
    }
  }

  change(values: ControlValues): void {
    this.latest = values;
    this.stop.abort(OUTDATED);
    this.stop = new AbortController();
    this.drawer?.cancel();
    if (this.planningSince === undefined) {
      this.plan();
    } else if (performance.now() - this.planningSince > PATIENCE_MS) {
      this.planner.cancel();
      this.openParcel();
    }
  }

  /** Draws the curves of `now` again, and from then on those of every state, in front of the pinned ones. */
  pin(now: Planned, pinned: Planned | undefined): void {
    this.pinned = pinned;
    this.isPinFinished = pinned === this.finished;
    if (this.planningSince === undefined) {
      this.drawCurves(now).catch((error) => this.fail(error));
    }
  }

  private async drawCurves(now: Planned): Promise<void> {
    this.listener.onCurves(await this.planner.run('drawCurves', { now: now.typical, pinned: this.pinned?.typical }));
  }

  /** Plans the latest values, and again for as long as they change meanwhile. */
  private async plan(): Promise<void> {
    const values = this.latest;
    const { signal } = this.stop;
    this.planningSince = performance.now();
    try {
      const planned = await this.planner.run('plan', values);
      this.listener.onPlanned(planned, values);
      await this.drawCurves(planned);
      setTimeout(() => this.simulate(planned, signal).catch((error) => signal.aborted || this.fail(error)), REST_MS);
    } catch (error) {
      if (!signal.aborted) {
        this.fail(error);
      }
    }
    this.planningSince = undefined;
    if (values !== this.latest) {
      this.plan();
    }
  }

  private async simulate(planned: Planned, signal: AbortSignal): Promise<void> {
    let drawnAt = performance.now();
    for await (const result of this.results(planned, signal)) {
      if (planned === this.finished || performance.now() - drawnAt > DETAILS_EVERY_MS) {
        this.drawer ??= new Thread(this.script);
        const html = await this.drawer.run('drawDetails', result);
        signal.throwIfAborted();
        this.listener.onDetails(html);
        drawnAt = performance.now();
      }
    }
    // A state that was pinned and left early gets the rest of its replicates once nothing else needs the threads.
    const { pinned } = this;
    for await (const _ of pinned && !this.isPinFinished ? this.results(pinned, signal) : []) {
      if (pinned !== this.pinned) {
        break;
      }
    }
  }

  private async *results(planned: Planned, signal: AbortSignal): AsyncGenerator<RunResult> {
    for await (const result of this.runner.results(planned, signal)) {
      signal.throwIfAborted();
      if (result.replicates === planned.study.scenario.replicates) {
        this.finished = planned;
        this.isPinFinished ||= planned.text === this.pinned?.text;
      }
      this.listener.onResult(result, planned);
      yield result;
    }
  }
}
