import type { RunResult } from '../../result/result.ts';
import { collect } from '../../run/collect.ts';
import { computeStudy } from '../../run/compute.ts';
import { replicateCost } from '../../run/cost.ts';
import type { RunHost } from '../../run/host.ts';
import type { PointPlan, Scenario, Variables } from '../../scenario/scenario.ts';
import { memoryJournal } from '../memory-journal.ts';
import type { Planned } from './planning.ts';
import { createPool, Thread } from './thread.ts';

/** The first answer comes from about this much work, and each later one after about this long. */
const FIRST_MS = 40;
const ROUND_MS = 700;
const FIRST_REPLICATES = { least: 2, most: 200 };
const MOST_GROWTH = 5;
const MOST_THREADS = 8;
/** A browser does not say how much it allows, and a phone allows little. */
const MEMORY = 2e9;

/** Runs replicates on web workers, leaving one core to the page and the curves. */
export class RateRunner {
  private readonly threads: Thread[];
  private readonly count = Math.min(Math.max(navigator.hardwareConcurrency - 1, 1), MOST_THREADS);
  private readonly host: RunHost;

  constructor(script: string) {
    this.threads = [new Thread(script)];
    this.threads[0].start();
    this.host = {
      perform: () => Promise.reject(new Error('the page itself computes nothing')),
      createPool: (count) => createPool(count, (index) => (this.threads[index] ??= new Thread(script))),
      memoryAllowed: () => MEMORY,
      nextTurn: () => Promise.resolve(),
    };
  }

  /**
   * Gives the results of ever more replicates, up to the scenario's own number. Each is whole, and is what the command
   * gives with that many, since a longer run goes on from a shorter one's journal.
   */
  async *results({ study, plans }: Planned, signal: AbortSignal): AsyncGenerator<RunResult> {
    const journal = memoryJournal();
    const plan = (variables: Variables): PointPlan =>
      plans.find((each) => JSON.stringify(each.variables) === JSON.stringify(variables)) ?? plans[0];
    const affordable = Math.floor(FIRST_MS / (plans.length * replicateCost(plans[0])));
    let step = Math.min(Math.max(affordable, FIRST_REPLICATES.least), FIRST_REPLICATES.most);
    for (let done = 0; done < study.scenario.replicates; ) {
      const replicates = Math.min(done + step, study.scenario.replicates);
      const scenario: Scenario = { ...study.scenario, replicates, plan, notes: [], paths: [] };
      const round = { ...study, scenario };
      const began = performance.now();
      await computeStudy(scenario, round, journal, this.host, { threads: this.count, signal });
      const inTime = Math.floor((step * ROUND_MS) / (performance.now() - began));
      yield collect(round, journal);
      done = replicates;
      // Later rounds grow with what is done, so that gathering the blocks again never outweighs computing them.
      step = Math.max(Math.min(inTime, MOST_GROWTH * done), Math.ceil(done / 8), this.count);
    }
  }
}
