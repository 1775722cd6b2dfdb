import type { Jet } from '../code/layout.ts';
import type { StateEquation } from '../system/equations.ts';

/** Something that will happen at a time which the timeline cannot know, since it depends on the subject's inputs. */
export interface Delivery {
  readonly timing: Jet;
  /**
   * An amount that arrives at once, a change in a rate of input, a dose that is read as it enters, or a past jump that
   * comes back through a delay.
   */
  readonly kind: 'bolus' | 'input' | 'entry' | 'delayedJump';
  /** The state that receives it or, for a delayed jump, the state that is delayed. */
  readonly state: StateEquation;
  /** For a delayed jump, the index of its delay and the number of delays since the first jump. */
  readonly delay?: number;
  readonly generation?: number;
  /** For the end of an infusion, the time of its start. */
  readonly since?: number;
  apply(): void;
  /** For the end of an infusion whose rate may change: reads the rate anew, and returns the end that follows from it. */
  readonly retime?: () => Delivery;
}

/** A subject's pending deliveries, in order of time. Those of one time keep the order in which they were added. */
export class DeliveryQueue {
  private items: Delivery[] = [];

  get pending(): readonly Delivery[] {
    return this.items;
  }

  add(delivery: Delivery): void {
    const { items } = this;
    let position = items.length;
    for (; position > 0 && items[position - 1].timing[0] > delivery.timing[0]; position--) {
      items[position] = items[position - 1];
    }
    items[position] = delivery;
  }

  /** Moves the ends of the infusions whose rates have changed. */
  retime(): void {
    const retimed = this.items.map((delivery) => delivery.retime?.() ?? delivery);
    this.items = retimed.sort((a, b) => a.timing[0] - b.timing[0]);
  }

  dropFirst(): void {
    this.items.shift();
  }

  /** The queue takes the list over. */
  replace(deliveries: Delivery[]): void {
    this.items = deliveries;
  }
}
