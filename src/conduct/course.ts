import type { FitContext } from '../estimate/fit.ts';
import { streamAt } from '../numerics/random.ts';
import type { EvaluationPlan, LooksPlan } from '../outcomes/plan.ts';
import type { Adaptation, Look } from '../outcomes/replicate-result.ts';
import type { Cutoff } from '../outcomes/values/times.ts';
import { countPeople, type Enrolment, enlarged, withoutPlaces } from './enrolment.ts';
import type { LookAnalysis } from './look-analysis.ts';
import { reallocated } from './reallocation.ts';
import { type Design, Interim } from './rules/interim.ts';
import { ruleOf } from './rules/table.ts';
import { Schedule, type ScheduledLook } from './schedule.ts';
import { TrialMonitor } from './trial-monitor.ts';

/** All that changes from one look of a trial to the next: its tests, its design, its enrolment and its schedule. */
export class Course {
  readonly monitor: TrialMonitor;
  readonly looks: Look[] = [];
  private readonly design: Design;
  /** When the looks would fall had nothing been amended, and under the enrolment as it is. */
  private readonly plannedSchedule: Schedule;
  private schedule: Schedule;
  private next: ScheduledLook;
  /** Whether each rule has changed anything. */
  private readonly acted: boolean[];
  /** Whether the places to come were allocated by a rule, and not in the planned ratio. */
  private isSkewed = false;

  constructor(
    private readonly plan: EvaluationPlan,
    private readonly plannedLooks: LooksPlan,
    enrolment: Enrolment,
    private readonly options: { readonly futility: 'obeyed' | 'ignored'; readonly context: FitContext },
  ) {
    const { trial, sizes } = enrolment;
    this.monitor = new TrialMonitor(plan, plannedLooks, trial.groups, options.futility);
    this.design = { closed: sizes.map(() => false), total: trial.subjectCount, sizes, looks: plannedLooks };
    this.plannedSchedule = new Schedule(plan.outcomes, enrolment);
    this.schedule = this.plannedSchedule;
    this.next = this.schedule.lookAt(plannedLooks, 0);
    this.acted = plan.adapt?.rules.map(() => false) ?? [];
  }

  get enrolment(): Enrolment {
    return this.schedule.enrolment;
  }

  /** The last look, had nothing been amended. */
  plannedEnd(): Cutoff {
    const { plannedSchedule, plannedLooks } = this;
    const times = plannedLooks.atLatest.map((_, look) => plannedSchedule.lookAt(plannedLooks, look).time);
    return { time: Math.max(...times), entry: plannedSchedule.enrolment.entry };
  }

  nextCutoff(): Cutoff {
    const { looks, next, enrolment } = this;
    // The groups that stay open may have reached their share of this look before the last one was taken.
    return { time: Math.max(next.time, looks.at(-1)?.time ?? -Infinity), entry: enrolment.entry };
  }

  /** Tests the comparisons, lets the rules act, and amends the trial. Tells whether it goes on. */
  takeLook(analysis: LookAnalysis, cutoff: Cutoff): boolean {
    const { plan, monitor, looks, design } = this;
    const look = looks.length;
    const subjects = countPeople(this.enrolment.trial, plan.sameSubjects, cutoff);
    looks.push({ time: cutoff.time, subjects, reached: this.next.reached });
    monitor.look(analysis);
    const interim = new Interim(look, analysis, cutoff, monitor, this.schedule, design);
    for (const [index, rule] of plan.adapt?.rules.entries() ?? []) {
      if (rule.looks.includes(look)) {
        analysis.take(rule.steps);
        this.acted[index] = ruleOf(rule.kind).act(rule.options, interim) || this.acted[index];
      }
    }
    const open = looks.length < design.looks.count ? interim.openGroups() : [];
    if (!open.includes(true)) {
      return false;
    }
    this.schedule = this.schedule.under(this.amended(open, interim));
    this.next = this.schedule.lookAt(design.looks, looks.length);
    return true;
  }

  /** What the rules did, if there are any. */
  adaptation(): Adaptation | undefined {
    const { closed, looks } = this.design;
    const raised = this.plan.adapt?.rules.find(({ raises }) => raises?.clock !== undefined)?.raises?.clock;
    const events = raised === undefined ? undefined : looks.clocks[raised].at[looks.count - 1];
    return this.plan.adapt && { closed, acted: this.acted, events };
  }

  private amended(open: readonly boolean[], { cutoff: { time }, weights: ruled, look }: Interim): Enrolment {
    const { sizes, looks } = this.design;
    const { keepPace } = looks;
    let enrolment = this.enrolment;
    const closing = [...open.keys()].filter((group) => enrolment.open[group] && !open[group]);
    const allocated = this.plan.adapt?.sharing ?? [];
    // Under `allocate`, a closed group's places go to the others, as long as there are any.
    const sharing = allocated.some((group) => open[group]) ? allocated : [];
    if (closing.length > 0) {
      const losing = closing.filter((group) => !sharing.includes(group));
      enrolment = withoutPlaces({ ...enrolment, open }, losing, time, keepPace);
    }
    const isRaised = sizes !== enrolment.sizes;
    if (isRaised) {
      const growing = open.map((isOpen, group) => isOpen || sharing.includes(group));
      enrolment = enlarged(enrolment, sizes, { growing, time, keepPace });
    }
    const hasFreePlaces = sharing.some((group) => closing.includes(group) || (isRaised && !open[group]));
    if (sharing.length > 0 && (ruled || this.isSkewed || hasFreePlaces)) {
      const ofOpen = (weights: readonly number[]): number[] =>
        weights.map((weight, group) => (open[group] ? weight : 0));
      const weights = ofOpen(ruled && ofOpen(ruled).some(Boolean) ? ruled : enrolment.planned);
      const { seed, replicate } = this.options.context;
      enrolment = reallocated(enrolment, { sharing, weights, time }, streamAt(seed, 'reallocation', replicate, look));
    }
    this.isSkewed = ruled !== undefined;
    return enrolment;
  }
}
