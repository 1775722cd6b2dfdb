/** What a scenario may ask of an analysis that fits nothing. */
import { createPlannedTrials } from '../../../conduct/planned-trials.ts';
import type { Site } from '../../../errors/site.ts';
import type { AnalysisPlan } from '../../../estimate/analysis.ts';
import { createInformation, freeNames, singularity } from '../../../estimate/fisher/estimator.ts';
import { DataMismatch } from '../../../estimate/nonlinear/data/columns.ts';
import type { MethodPlan } from '../../../estimate/nonlinear/plan.ts';
import { compileAnalysis, initialValues, poseProblem } from '../../../estimate/nonlinear/problem.ts';
import { applyWhere } from '../../../estimate/where.ts';
import { allowOnly } from '../../../keys/checks.ts';
import type { SimulationPlan } from '../../../sim/plan.ts';
import { prepareSimulation } from '../../../sim/simulator.ts';
import type { Trial } from '../../../trial/trial.ts';
import type { PointPlan } from '../../scenario.ts';
import type { WrittenPoint } from '../../schema/scenario.ts';

/** So many trials together have met every covariate and visit that a design can count on. */
const TRIALS_TRIED = 10;
/** What is settled before a run does not depend on its seed. */
const SEED = 1;

const TERM_KEYS = [
  'analysis',
  'term',
  'alternative',
  'benefit',
  'margin',
  'equivalence',
  'precision',
  'alpha',
] as const;

/** Gives trials of the design at its stated parameters. Each is valid until the next. */
export function nominalTrials(simulation: SimulationPlan): (replicate: number) => Trial {
  const certain = { ...simulation, parameters: { ...simulation.parameters, uncertainty: undefined } };
  const planned = createPlannedTrials(certain, prepareSimulation(certain, SEED), SEED);
  return (replicate) => planned(replicate).trial;
}

/** An expected power is a chance, and no decision, so nothing that goes by decisions or p-values can read it. */
export function checkExpectedComparisons(written: WrittenPoint, root: Site, analyses: readonly AnalysisPlan[]): void {
  const isExpected = (name: string | undefined): boolean =>
    analyses.some((analysis) => analysis.name === name && analysis.outline.expected);
  const comparisons = root.at('comparisons').entries(written.comparisons);
  const chances = comparisons.flatMap(([name, { analysis, precision }]) =>
    isExpected(analysis) && !precision ? name : [],
  );
  const refuse = (name: string, site: Site, reader: string): never =>
    site.fail(`'${name}' has an expected power, and no decision in each trial for ${reader}; test a 'focei' analysis`);
  for (const [, comparison, site] of comparisons) {
    if (isExpected(comparison.against) || (isExpected(comparison.analysis) && comparison.term === undefined)) {
      site.fail("method: fisher fits nothing, and so has no likelihood ratio: test a 'term' of it");
    }
    if (isExpected(comparison.analysis)) {
      allowOnly(comparison, site, TERM_KEYS, 'an expected power');
    }
    for (const rule of ['all', 'any', 'agree'] as const) {
      for (const [place, member] of comparison[rule]?.entries() ?? []) {
        if (chances.includes(member)) {
          refuse(member, site.at(rule, place), `'${rule}' to join`);
        }
      }
    }
  }
  const mentions = (part: unknown, name: string): boolean =>
    part === name ||
    (typeof part === 'object' && Object.entries(part ?? {}).some(([key, own]) => key === name || mentions(own, name)));
  for (const key of ['testing', 'adapt', 'decisions']) {
    const read = chances.find((name) => mentions(written[key as keyof WrittenPoint], name));
    if (read !== undefined) {
      refuse(read, root.at(key), `'${key}' to go by`);
    }
  }
}

/** Why the design tells too little, if it does so even when several trials are taken together. */
function flawOf(plan: MethodPlan, trialAt: (replicate: number) => Trial): string | undefined {
  const [analysis, informationOf] = [compileAnalysis(plan), createInformation()];
  const names = freeNames(plan);
  let total = new Float64Array(names.length ** 2);
  for (let replicate = 0; replicate < TRIALS_TRIED; replicate++) {
    const own = informationOf(poseProblem(analysis, trialAt(replicate), SEED), initialValues(plan));
    if (typeof own === 'string') {
      return own;
    }
    total = total.map((entry, at) => entry + own[at]);
    if (!singularity(total, names)) {
      return undefined;
    }
  }
  return `${singularity(total, names)}; add sampling times, doses or groups, or hold a term 'fixed'`;
}

/** Does the work of an analysis, and turns simulated values that do not fit its model into bad input. */
export function refusingMismatch<Value>(site: Site, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    if (error instanceof DataMismatch) {
      site.fail(error.message);
    }
    throw error;
  }
}

/** Refuses a design from which an analysis with `method: fisher` can get no standard errors. */
export function requireInformation({ source, analyses }: PointPlan, root: Site): void {
  let trialAt: ((replicate: number) => Trial) | undefined;
  for (const { name, estimator, outline, where } of analyses) {
    // Outcomes are worked out in the replicates, which then give the reason.
    if (source.kind !== 'simulated' || estimator.kind !== 'method' || !outline.expected || outline.reads.length > 0) {
      continue;
    }
    trialAt ??= nominalTrials(source.simulation);
    const [whole, site] = [trialAt, root.at('analyses', name)];
    const flaw = refusingMismatch(site, () =>
      flawOf(estimator.plan, (replicate) => (where ? applyWhere(whole(replicate), where) : whole(replicate))),
    );
    if (flaw) {
      site.fail(flaw);
    }
  }
}
