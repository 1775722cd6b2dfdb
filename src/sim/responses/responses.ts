import type { Responses } from '../../model/ir/responses.ts';
import type { Batch } from '../batch.ts';
import type { Intercurrent } from '../intercurrent/intercurrent.ts';
import { happenedAt } from '../intercurrent/timing.ts';
import type { Events } from '../observation/events.ts';
import type { FollowedEvent, GroupPlan } from '../plan.ts';
import { createCovariateDraw } from '../subjects/covariates.ts';
import { LatentValues } from './latent.ts';
import { ResponseNumbers } from './numbers.ts';
import {
  createEventWriter,
  createRecurrentWriter,
  createSeriesWriter,
  type ResponseWriter,
  type Switch,
} from './writers.ts';

/** A response that the batch records: as one of its group's series, or as an event that it follows. */
interface Recorded {
  readonly response: number;
  readonly series?: number;
  readonly followed?: FollowedEvent;
}

/** Another group's numbers for the batch's subjects. */
interface Followed {
  readonly numbers: readonly ResponseNumbers[];
  update(parameters: Float64Array): void;
}

/** Draws the records and events of a batch in a trial that is described by its responses. No equation is solved. */
export class ResponseDraw {
  private readonly recorded: readonly Recorded[];
  private readonly latent: LatentValues;
  private readonly numbers: readonly ResponseNumbers[];
  private readonly writers: readonly ResponseWriter[];
  private readonly terminal: readonly FollowedEvent[];
  /** The intercurrent events that change the responses, and by its index each group that one of them follows. */
  private readonly changes: readonly number[];
  private readonly others = new Map<number | undefined, Followed>();

  /** `groups` are all of the trial's, which the batch's own plan may lack. */
  constructor(
    private readonly batch: Batch,
    private readonly events: Events,
    private readonly responses: Responses,
    private readonly groups: readonly GroupPlan[],
  ) {
    const { plan, group } = batch;
    const { list } = responses;
    const index = responses.groups.indexOf(group.name);
    this.recorded = [
      ...group.series.map(({ output }, series) => ({
        response: list.findIndex(({ name }) => name === plan.outputs[output].name),
        series,
      })),
      // Terminal events come first, since a recurrent one is drawn only until then.
      ...group.followed
        .toSorted((a, b) => Number(b.terminal) - Number(a.terminal))
        .map((followed) => ({ response: plan.events[followed.event], followed })),
    ];
    this.terminal = group.followed.filter(({ terminal }) => terminal);
    this.latent = new LatentValues(
      batch,
      responses,
      list.map(({ byGroup }) => byGroup[index]),
    );
    this.numbers = this.numbersOf(batch, index);
    this.changes = group.intercurrent.flatMap(({ follows, shifts }, event) =>
      follows !== undefined || shifts.length > 0 ? event : [],
    );
    for (const { follows } of group.intercurrent) {
      if (follows !== undefined && !this.others.has(follows)) {
        this.others.set(follows, this.createFollowed(follows));
      }
    }
    this.writers = this.recorded.map(({ response, series = 0, followed }, position) => {
      const [latent, numbers] = [this.latent.values[response], this.numbers[position]];
      if (!followed) {
        return createSeriesWriter(batch, list[response], series, latent, numbers);
      }
      return list[response].type === 'event'
        ? createEventWriter(batch, events, followed, latent, numbers)
        : createRecurrentWriter(batch, list[response], events, followed, numbers, (lane) => this.lifeOf(lane));
    });
  }

  /** The batch's covariates and visits must have been drawn, and its events and intercurrent events begun. */
  draw(parameters: Float64Array, intercurrent: Intercurrent | undefined): void {
    const { batch } = this;
    this.latent.draw();
    for (const [position, writer] of this.writers.entries()) {
      this.numbers[position].update(parameters);
      writer.writeAll();
    }
    this.endLives(0, batch.count);
    for (const other of this.others.values()) {
      other.update(parameters);
    }
    for (let lane = 0; intercurrent && lane < batch.count; lane++) {
      do {
        this.revise(lane);
      } while (intercurrent.nextChange(lane) < Infinity);
    }
  }

  /** Writes a subject again as their intercurrent events so far would have it, which changes nothing before those. */
  private revise(lane: number): void {
    const { batch } = this;
    const happened = this.changes.filter((event) => happenedAt(batch, lane, event) < Infinity);
    if (happened.length === 0) {
      return;
    }
    happened.sort((a, b) => happenedAt(batch, lane, a) - happenedAt(batch, lane, b));
    for (const [position, writer] of this.writers.entries()) {
      const switches: Switch[] = [];
      for (const event of happened) {
        const other = this.others.get(batch.group.intercurrent[event].follows);
        if (other) {
          switches.push({ time: happenedAt(batch, lane, event), numbers: other.numbers[position] });
        }
      }
      writer.rewrite(lane, switches);
    }
    this.endLives(lane, lane + 1);
  }

  private numbersOf(batch: Batch, group: number): ResponseNumbers[] {
    return this.recorded.map(({ response, series }) => {
      const described = this.responses.list[response];
      const visits = series === undefined ? undefined : batch.group.series[series].visits;
      return new ResponseNumbers(batch, described, described.byGroup[group], visits);
    });
  }

  /**
   * The subjects' covariates are drawn again by the other group's definitions, from their own random numbers, so those
   * that the groups share stay as they are. So do those that the other group takes from a file.
   */
  private createFollowed(index: number): Followed {
    const { batch } = this;
    const other = this.groups[index];
    const periods = other.periods.map((period, at) => ({
      ...period,
      covariates: period.covariates.some(({ kind }) => kind === 'file')
        ? [...batch.group.periods[at].covariates, ...period.covariates.filter(({ kind }) => kind !== 'file')]
        : period.covariates,
    }));
    const group = { ...batch.group, parameters: other.parameters, periods };
    const twin: Batch = { ...batch, group, traits: batch.traits.slice() };
    const drawCovariates = periods.map((_, period) => createCovariateDraw(twin, period));
    const numbers = this.numbersOf(twin, index);
    const update = (parameters: Float64Array): void => {
      Object.assign(twin, { replicate: batch.replicate, count: batch.count, firstId: batch.firstId });
      for (const draw of drawCovariates) {
        draw();
      }
      for (const own of numbers) {
        own.update(parameters);
      }
    };
    return { numbers, update };
  }

  /** The time of a subject's first terminal event, or Infinity. */
  private lifeOf(lane: number): number {
    let end = Infinity;
    for (const { event } of this.terminal) {
      const { counts, times } = this.events.processes[event];
      end = counts[lane] > 0 ? Math.min(end, times[lane]) : end;
    }
    return end;
  }

  /** The first terminal event ends a subject's records, and no other event comes after it. */
  private endLives(from: number, to: number): void {
    const { terminal, batch } = this;
    const { processes } = this.events;
    for (let lane = from; terminal.length > 0 && lane < to; lane++) {
      const end = this.lifeOf(lane);
      batch.endedAt[lane] = end;
      for (const { counts, times, room } of processes) {
        while (counts[lane] > 0 && times[lane * room + counts[lane] - 1] > end) {
          counts[lane]--;
        }
      }
    }
  }
}
