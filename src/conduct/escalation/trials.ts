import { InputError } from '../../errors/input-error.ts';
import { DataCut } from '../../outcomes/data-cut.ts';
import type { EvaluationPlan } from '../../outcomes/plan.ts';
import { type CompiledModel, compileForSimulation } from '../../sim/batch-simulator.ts';
import { createParameterDraw, createParameterReport } from '../../sim/parameters.ts';
import type { GroupPlan, SimulationPlan } from '../../sim/plan.ts';
import { createSimulator, type PreparedSimulation } from '../../sim/simulator.ts';
import { createRecruiter } from '../../sim/subjects/recruitment.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { PlannedTrials } from '../planned-trials.ts';
import { escalate, type TreatCohort } from './course.ts';
import type { EscalationDesign } from './design.ts';
import type { EscalationPlan } from './plan.ts';
import { ESCALATION_DESIGNS } from './table.ts';

/** A cohort that has replaced this many subjects for each of its places will hardly ever be complete. */
const MOST_REPLACED = 200;

const NOBODY = new Int32Array(0);

/**
 * Each replicate simulates one cohort after another, and then all of them together as the trial that is analysed.
 * Draws have addresses, so the subjects are the same both times.
 */
export function createEscalationTrials(
  escalation: EscalationPlan,
  { simulation, evaluation }: { readonly simulation: SimulationPlan; readonly evaluation: EvaluationPlan },
  prepared: PreparedSimulation,
  seed: number,
): PlannedTrials {
  const { groups } = simulation;
  const design: EscalationDesign = ESCALATION_DESIGNS[escalation.design];
  const rules = design.createRules(escalation.options);
  const model = compileForSimulation(simulation);
  const drawParameters = createParameterDraw(simulation, seed);
  const report = createParameterReport(simulation);
  const simulate = createSimulator(simulation, model, prepared, seed);
  const recruiters = groups.map((group) => createDoseRecruiter(escalation, simulation, group, model, seed));
  return (replicate) => {
    const { values, redraws } = drawParameters(replicate);
    const recruited = groups.map((): Int32Array => NOBODY);
    const outcomesOf = (dose: number, first: number, end: number): Float64Array => {
      if (recruited[dose].length < end) {
        recruited[dose] = recruiters[dose](replicate, values, end);
      }
      const cohort = recruited.map((all, group) => (group === dose ? all.subarray(first, end) : NOBODY));
      const trial = simulate(replicate, values, cohort);
      const cut = new DataCut({ plan: evaluation, fitters: [], trial, context: { seed, replicate } });
      cut.take(escalation.steps);
      return subjectColumn(cut.whole, escalation.outcome).values;
    };
    const course = escalate(escalation, groups.length, rules, replacingMissing(escalation, groups, outcomesOf));
    const everyone = recruited.map((all, dose) => all.subarray(0, course.enrolled[dose]));
    return { trial: simulate(replicate, values, everyone), parameters: report(values), redraws, escalation: course };
  };
}

/** A subject who lacks the outcome stays in the trial, and the next candidate takes their place in the cohort. */
function replacingMissing(
  { outcome, place }: EscalationPlan,
  groups: readonly GroupPlan[],
  outcomesOf: (dose: number, first: number, end: number) => Float64Array,
): TreatCohort {
  return (dose, first, wanted) => {
    const cohort = { dose, enrolled: 0, evaluable: 0, toxicities: 0 };
    while (cohort.evaluable < wanted) {
      if (cohort.enrolled > MOST_REPLACED * wanted) {
        const lacking = `${cohort.enrolled - cohort.evaluable} of ${cohort.enrolled} subjects in '${groups[dose].name}'`;
        throw new InputError(`'${outcome}' is missing for ${lacking}, so their cohort is never complete`, place);
      }
      const next = first + cohort.enrolled;
      for (const value of outcomesOf(dose, next, next + wanted - cohort.evaluable)) {
        if (value === 0 || value === 1) {
          cohort.evaluable++;
          cohort.toxicities += value;
        } else if (!Number.isNaN(value)) {
          const remedy = `define one by a condition, such as {expression: ${outcome} >= 3}`;
          throw new InputError(
            `escalation needs an outcome of 0 or 1, but '${outcome}' has ${value}: ${remedy}`,
            place,
          );
        }
        cohort.enrolled++;
      }
    }
    return cohort;
  };
}

/** Gives at least so many of a dose's candidates. Only replacements take it past its planned size. */
function createDoseRecruiter(
  { outcome, place }: EscalationPlan,
  plan: SimulationPlan,
  group: GroupPlan,
  model: CompiledModel,
  seed: number,
): (replicate: number, parameters: Float64Array, needed: number) => Int32Array {
  const { file, name, size } = group;
  const recruit = createRecruiter(plan, [group], size, model, seed);
  return (replicate, parameters, needed) => {
    if (file && file.sampling !== 'replace' && needed > file.rows) {
      throw new InputError(
        `replacing those who lack '${outcome}' takes '${name}' past the file's ${file.rows} subjects: 'sampling: replace' can draw more`,
        place,
      );
    }
    return recruit(replicate, parameters, Math.max(size, needed));
  };
}
