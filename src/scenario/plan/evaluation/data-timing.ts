import type { AnalysisPlan } from '../../../estimate/analysis.ts';
import { compileExpression } from '../../../model/expression/compile.ts';
import { criteriaOf, type Expression, namesIn } from '../../../model/expression/expression.ts';
import type { TestPlan } from '../../../outcomes/comparisons/decide.ts';
import { isOutput, lastTimes } from '../../../outcomes/context.ts';
import type { EvaluationPlan, OutcomePlan, Step } from '../../../outcomes/plan.ts';
import { isCrossing } from '../../../outcomes/summaries/summary.ts';
import { summaryOf } from '../../../outcomes/summaries/table.ts';
import type { TrialShape } from '../../../trial/shape.ts';

/** An outcome or an analysis, by its index. */
export type Source = Pick<Step, 'kind' | 'index'>;

export interface Sources {
  readonly outcomes: readonly OutcomePlan[];
  readonly analyses: readonly AnalysisPlan[];
  readonly shape: TrialShape;
}

/** In each group, how long after a subject's entry a look first sees anything of their data, and when it has them all. */
export interface DataTiming {
  readonly first: readonly number[];
  readonly last: readonly number[];
}

export function outcomesNamed(names: readonly string[], outcomes: readonly OutcomePlan[]): Source[] {
  return outcomes.flatMap(({ name }, index) => (names.includes(name) ? { kind: 'outcome', index } : []));
}

/** The outcome or the analysis that a comparison tests. */
export function sourceOf(
  comparison: TestPlan,
  { outcomes, endpoints }: Pick<EvaluationPlan, 'outcomes' | 'endpoints'>,
): Source {
  return 'analysis' in comparison
    ? { kind: 'analysis', index: comparison.analysis }
    : outcomesNamed([endpoints[comparison.endpoint].outcome], outcomes)[0];
}

function inputsOf({ kind, index }: Source, { outcomes, analyses }: Sources): Source[] {
  if (kind === 'analysis') {
    return outcomesNamed(analyses[index].outline.reads, outcomes);
  }
  const outcome = outcomes[index];
  return 'analysis' in outcome
    ? [{ kind: 'analysis', index: outcome.analysis }]
    : outcomesNamed(outcome.reads, outcomes);
}

/** These sources and all that they read, in the order of `steps`. */
export function stepsBehind(wanted: readonly Source[], steps: readonly Step[], sources: Sources): Step[] {
  const needed = [...wanted];
  const found: Step[] = [];
  for (const step of steps.toReversed()) {
    if (needed.some(({ kind, index }) => kind === step.kind && index === step.index)) {
      found.unshift(step.kind === 'analysis' ? { ...step, nested: [] } : step);
      needed.push(...inputsOf(step, sources));
    }
  }
  return found;
}

export function timingOf(source: Source, sources: Sources): DataTiming {
  const { outcomes, analyses, shape } = sources;
  const inputs = inputsOf(source, sources).map((input) => timingOf(input, sources));
  if (source.kind === 'outcome') {
    const outcome = outcomes[source.index];
    return latestOf([{ first: outcome.due, last: goesOnChanging(outcome, shape) ?? outcome.due }, ...inputs], shape);
  }
  const analysis = analyses[source.index];
  const own = latestOf([...timingOfRecords(analysis, shape), ...inputs], shape);
  // An imputation model reads the earlier visits too.
  return analysis.impute ? { ...own, first: own.first.map(() => 0) } : own;
}

/** A subject counts once all of these are there. */
function latestOf(all: readonly DataTiming[], { groups }: TrialShape): DataTiming {
  const latest = (key: keyof DataTiming): number[] =>
    groups.map((_, group) => Math.max(0, ...all.map((timing) => timing[key][group])));
  return { first: latest('first'), last: latest('last') };
}

/** For an outcome that a look cuts short, such as a count of events, the end of its follow-up in each group. */
function goesOnChanging(outcome: OutcomePlan, shape: TrialShape): number[] | undefined {
  if (outcome.kind !== 'event' && !(outcome.kind === 'records' && isCrossing(summaryOf(outcome.take)))) {
    return undefined;
  }
  return lastTimes(
    shape,
    shape.columns.filter(({ name }) => name === outcome.output),
  );
}

/** The timing of the outputs that an analysis fits, at the visits that its `where` keeps, if it fits any. */
function timingOfRecords({ estimator, where, outline }: AnalysisPlan, shape: TrialShape): DataTiming[] {
  const names = estimator.kind === 'formula' ? estimator.plan.columns : estimator.plan.binding.observations;
  const outputs = shape.columns.filter(
    (column) => isOutput(column) && names.includes(column.name) && !outline.reads.includes(column.name),
  );
  if (outputs.length === 0) {
    return [];
  }
  const isKept = visitFilter(where);
  const visits = shape.groups.map((_, group) =>
    outputs.flatMap(({ role, times }) => {
      const own = times?.[group] ?? [];
      return role === 'event' ? [0, ...own] : own.filter(isKept);
    }),
  );
  const first = visits.map((times) => times.reduce((least, time) => Math.min(least, time), Infinity));
  return [{ first, last: visits.map((times, group) => times.reduce((a, b) => Math.max(a, b), first[group])) }];
}

/** Applies those parts of a condition that read nothing but the time. */
function visitFilter(where: Expression | undefined): (time: number) => boolean {
  const criteria = (where ? criteriaOf(where) : [])
    .filter((criterion) => namesIn(criterion).every(({ name }) => name === 'time' || name === 'nominalTime'))
    .map((criterion) => compileExpression(criterion, [{ name: 'time' }, { name: 'nominalTime' }]));
  return (time) => criteria.every((holds) => holds([time, time]));
}
