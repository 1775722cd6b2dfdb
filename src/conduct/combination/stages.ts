import { normalQuantile } from '../../numerics/distributions.ts';
import { allocate } from '../../numerics/slab.ts';
import { type TestPlan, testsOf } from '../../outcomes/comparisons/decide.ts';
import type { OneSided } from '../../outcomes/comparisons/intersections.ts';
import type { DataCut } from '../../outcomes/data-cut.ts';
import type { Combination, StagesOfSubjects } from '../../outcomes/plan.ts';
import type { Hypothesis } from '../../outcomes/tests/hypothesis.ts';
import {
  exponentiated,
  type Score,
  type Test,
  tResult,
  UNKNOWN,
  type Untestable,
  untestable,
} from '../../outcomes/tests/test.ts';
import { overwrite } from '../../outcomes/values/outcome.ts';
import type { Cutoff } from '../../outcomes/values/times.ts';
import type { LookAnalysis } from '../look-analysis.ts';

/** A one-sided test of a comparison. A two-sided comparison has two, and so has one of equivalence. */
export interface Side {
  readonly margin: number;
  readonly alternative: 'less' | 'greater';
}

/** The look at which a stage ends. */
interface StageEnd {
  readonly time: number;
  /** The planned fraction of the information. */
  readonly fraction: number;
  /** The members of the family that were open until then. */
  readonly open: readonly number[];
}

export interface Stage {
  readonly end: StageEnd;
  /** The square root of the stage's share of the planned information. */
  readonly weight: number;
  /** For each member of the family, its test on each side. It has none if it was not open. */
  readonly tests: readonly (readonly OneSided[] | Untestable | undefined)[];
  /** For a time to event, each member's score at the end of the stage. */
  readonly scores?: readonly (Score | undefined)[];
}

export function sidesTested({ alternative, margin, equivalence }: Hypothesis): Side[] {
  if (alternative !== 'two-sided') {
    return [{ margin, alternative }];
  }
  const [low, high] = equivalence ?? [margin, margin];
  return [
    { margin: low, alternative: 'greater' },
    { margin: high, alternative: 'less' },
  ];
}

/** A p-value of 0 is taken as this, so that a sum of z's cannot be infinite both ways. */
const LEAST_P = 1e-300;

export function zOfP(p: number): number {
  return -normalQuantile(Math.max(p, LEAST_P));
}

/** Splits the data of one comparison, in one trial, into stages whose tests are independent. */
export class Stages {
  /** The stages so far. One in which nothing could be tested is joined to the next. */
  tested: Stage[] = [];
  private readonly ends: StageEnd[] = [];

  constructor(
    private readonly comparison: TestPlan,
    private readonly combination: Combination,
    private readonly sides: readonly Side[],
  ) {}

  /** Gives the stage that ends at this look, whether or not anything could be tested in it. */
  add(analysis: LookAnalysis, fraction: number, open: readonly number[]): Stage {
    const { ends, combination } = this;
    ends.push({ time: cutoffOf(analysis).time, fraction, open });
    if (combination.subjects && !combination.subjects.areCompleteAtLook) {
      // More has become known of the subjects of the earlier stages.
      this.tested = [];
      for (const end of ends.slice(0, -1)) {
        this.test(analysis, end);
      }
    }
    return this.test(analysis, ends[ends.length - 1]);
  }

  private test(analysis: LookAnalysis, end: StageEnd): Stage {
    const before = this.tested.at(-1);
    const { subjects } = this.combination;
    const weight = Math.sqrt(end.fraction - (before?.end.fraction ?? 0));
    const stage = subjects
      ? { end, weight, tests: this.testSubjects(cutOfStage(analysis, subjects, before?.end, end), end.open) }
      : { end, weight, ...this.testIncrements(analysis, before, end.open) };
    if (stage.tests.some(Array.isArray)) {
      this.tested.push(stage);
    }
    return stage;
  }

  /** Groups that have been closed take no part, not even in a pooled variance. */
  private testSubjects(cut: DataCut, open: readonly number[]): Stage['tests'] {
    const { comparison, combination } = this;
    const adjust = combination.intersection === 'dunnett' ? ('dunnett' as const) : undefined;
    const ofOpen =
      comparison.kind === 'groups'
        ? { ...comparison, adjust, family: open.map((member) => comparison.family[member]) }
        : comparison;
    const tests: Stage['tests'][number][] = [];
    for (const [place, test] of testsOf(ofOpen, cut).entries()) {
      tests[open[place]] = this.onEachSide(test, cut, open[place]);
    }
    return tests;
  }

  private testIncrements(
    analysis: LookAnalysis,
    before: Stage | undefined,
    open: readonly number[],
  ): Pick<Stage, 'tests' | 'scores'> {
    const results = analysis.resultsOf(this.comparison);
    const scores = results.map(({ test }) => ('reason' in test ? undefined : scoreOf(test)));
    const tests: Stage['tests'][number][] = [];
    for (const member of open) {
      const [{ test }, now] = [results[member], scores[member]];
      const increment = now ? incrementTest(now, before?.scores?.[member]) : test;
      tests[member] = this.onEachSide(
        'onLogs' in test && test.onLogs ? exponentiated(increment) : increment,
        analysis,
        member,
      );
    }
    return { tests, scores };
  }

  private onEachSide(test: Test | Untestable, cut: DataCut, member: number): OneSided[] | Untestable {
    const { comparison, combination, sides } = this;
    // Values that are all alike, such as no response in either group, are evidence for neither side.
    if ('reason' in test && !sides.every(({ margin }) => margin === test.estimate)) {
      return test;
    }
    let [size, referenceSize] = [0, 0];
    if (combination.intersection === 'dunnett' && comparison.kind === 'groups' && comparison.reference !== undefined) {
      const samples = cut.samplesOf(cut.plan.endpoints[comparison.endpoint].outcome);
      size = samples[comparison.family[member]].values.length;
      referenceSize = samples[comparison.reference].values.length;
    }
    return sides.map(({ margin, alternative }) => {
      if ('reason' in test) {
        return { p: 0.5, statistic: 0, df: Infinity, size, referenceSize };
      }
      const { p, statistic } = (test.ownAgainst ?? test.against)(margin, alternative);
      return test.ownAgainst
        ? { p, statistic: alternative === 'less' ? -statistic : statistic, df: test.df, size, referenceSize }
        : { p, statistic: zOfP(p), df: Infinity, size, referenceSize };
    });
  }
}

function cutoffOf({ cutoff }: DataCut): Cutoff {
  if (!cutoff) {
    throw new Error('stages need looks');
  }
  return cutoff;
}

/** What a look knows of the subjects of one stage. The last stage takes all who are in no earlier one. */
function cutOfStage(
  analysis: LookAnalysis,
  { wait, steps }: StagesOfSubjects,
  start: StageEnd | undefined,
  end: StageEnd,
): DataCut {
  const { whole } = analysis;
  const { time, entry } = cutoffOf(analysis);
  const own = allocate(Float64Array, entry.length);
  own.set(entry);
  if (start) {
    overwrite(own, Infinity, 'due', whole, { time: start.time, entry }, wait);
  }
  if (end.fraction < 1) {
    overwrite(own, Infinity, 'not due', whole, { time: end.time, entry }, wait);
  }
  const cut = analysis.at({ time, entry: own });
  cut.take(steps);
  return cut;
}

/** The score of a Cox model's term is, in large samples, its estimate times its information. */
function scoreOf({ score, estimate, information }: Test): Score {
  return score ?? { value: estimate * information, variance: information };
}

/** The z test of what a score has gained since the stage before. */
function incrementTest(now: Score, before: Score = { value: 0, variance: 0 }): Test | Untestable {
  const [value, variance] = [now.value - before.value, now.variance - before.variance];
  if (!(variance > 0)) {
    return untestable('no information was gained');
  }
  return {
    against: (margin, alternative) => tResult((value - margin * variance) / Math.sqrt(variance), Infinity, alternative),
    ...UNKNOWN,
  };
}
