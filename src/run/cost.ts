import type { AnalysisPlan } from '../estimate/analysis.ts';
import type { PointPlan } from '../scenario/scenario.ts';
import { plannedRecords } from '../trial/shape.ts';

/*
 * Rough costs in milliseconds, from the plan alone. They only size blocks and pools, so being several times out costs
 * a little efficiency and changes no replicate.
 */
const PER_REPLICATE = 0.03;
const PER_SUBJECT = 3e-4;
const PER_RECORD = 1e-4;
const PER_RECORD_AND_STATE = 2e-4;
const PER_FORMULA_FIT = 0.3;
const PER_FORMULA_ROW = 5e-4;
/** As a share of one fit. */
const PER_IMPUTATION = 0.1;
const PER_LIKELIHOOD_ROW = 0.05;
const PER_POSTERIOR_ROW = 1;

/** Long enough to make journalling negligible, and short enough that threads finish together and a kill loses little. */
const BLOCK_MS = 300;
const LARGEST_BLOCK = 512;

/** The memory of a thread with a replicate in it, as measured on large trials. */
const BYTES = { thread: 50e6, subject: 90, time: 1200, record: 25, formula: 150, method: 600 };

function recordCount({ source, shape }: PointPlan): number {
  if (source.kind !== 'simulated') {
    return shape.groups.reduce((sum, { size }) => sum + 5 * size, 0);
  }
  return plannedRecords(shape);
}

function analysisCost({ estimator, outline, impute }: AnalysisPlan, records: number, subjects: number): number {
  if (estimator.kind === 'formula') {
    const fits = impute ? 1 + (impute.imputations === undefined ? subjects : impute.imputations * PER_IMPUTATION) : 1;
    return fits * (PER_FORMULA_FIT + records * PER_FORMULA_ROW);
  }
  const { states } = estimator.plan.model;
  return records * (outline.bayesian ? PER_POSTERIOR_ROW : PER_LIKELIHOOD_ROW) * (1 + states.length);
}

export function replicateCost(plan: PointPlan): number {
  const { source, shape, analyses, evaluation } = plan;
  const subjects = shape.groups.reduce((sum, { size }) => sum + size, 0);
  const records = recordCount(plan);
  const states = source.kind === 'simulated' ? source.simulation.model.states.length : 0;
  const evaluating = analyses.reduce(
    (sum, analysis) => sum + analysisCost(analysis, records, subjects),
    subjects * PER_SUBJECT,
  );
  const looks = evaluation.looks?.count ?? 1;
  return PER_REPLICATE + records * (PER_RECORD + states * PER_RECORD_AND_STATE) + looks * evaluating;
}

/** Sums are rounded block by block, so this must depend on nothing but the plan. */
export function blockSizeOf(plan: PointPlan): number {
  const cost = replicateCost(plan);
  let size = LARGEST_BLOCK;
  while (size > 1 && size * cost > BLOCK_MS) {
    size /= 2;
  }
  return size;
}

/** As many of the threads as can each hold a replicate in so many bytes, and at least one. */
export function threadsThatFit(plan: PointPlan, threads: number, memory: number): number {
  const { shape, analyses } = plan;
  const subjects = shape.groups.reduce((sum, { size }) => sum + size, 0);
  const times = shape.columns.flatMap(({ times = [] }) => times).reduce((sum, { length }) => sum + length, 0);
  const perRecord = Math.max(BYTES.record, ...analyses.map(({ estimator }) => BYTES[estimator.kind]));
  const bytes = BYTES.thread + subjects * BYTES.subject + times * BYTES.time + recordCount(plan) * perRecord;
  // The thread that gathers the results needs a share too.
  return Math.max(1, Math.min(threads, Math.floor(memory / bytes) - 1));
}
