import { InputError } from '../../errors/input-error.ts';
import { DisjointSets } from '../../numerics/disjoint-sets.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';
import type { Fit } from '../fit.ts';
import { partitionOf } from '../formula/design/frame.ts';
import type { FittedFormula } from '../formula/nesting.ts';
import type { Variable } from '../formula/plan.ts';
import type { UncertaintyPlan } from './plan.ts';

/** Subjects who are drawn together, because they are one person or share a random effect. Most units are one subject. */
export type Unit = readonly number[];

/** Fewer units than this say next to nothing about how units vary. */
const FEWEST_UNITS = 5;

/**
 * Whether a Cox model's strata outnumber their own subjects, as matched pairs do. Drawing single subjects would break
 * most such strata up, so they are drawn whole.
 */
export function hasMatchedSets({ frame, plan: { model } }: FittedFormula): boolean {
  return (
    model.kind === 'cox' && partitionOf(frame, model.strata).count > Math.max(Math.sqrt(frame.subjects), FEWEST_UNITS)
  );
}

/** The variables of each grouping within which a formula takes rows to be dependent. */
function groupingsOf(formula: FittedFormula): (readonly Variable[])[] {
  const { model } = formula.plan;
  if (model.kind === 'cox') {
    return hasMatchedSets(formula) ? [model.strata] : [];
  }
  const groupings =
    'random' in model ? model.random.map(({ grouping }) => grouping) : 'subject' in model ? [model.subject] : [];
  return groupings.map(({ variables }) => variables);
}

/** Lists of subjects whose data the fit takes as dependent. Every subject that it uses is in at least one. */
function dependentSets({ problem, imputation, formula = imputation?.formula }: Fit): Unit[] {
  if (!formula) {
    return problem?.sample.members.map(({ subjects }) => subjects) ?? [];
  }
  const { frame } = formula;
  const rows = [...frame.subject.keys()];
  const partitions = [frame.subject, ...groupingsOf(formula).map((variables) => partitionOf(frame, variables).codes)];
  return partitions.flatMap((codes) =>
    Array.from(groupBy(rows, (row) => codes[row]).values(), (own) => own.map((row) => frame.subject[row])),
  );
}

/** The subjects, joined into units wherever a set has two of them. */
function joined(subjects: readonly number[], sets: readonly Unit[], subjectCount: number): Unit[] {
  const units = new DisjointSets(subjectCount);
  for (const set of sets) {
    for (const subject of set) {
      units.join(subject, set[0]);
    }
  }
  return [...groupBy(subjects, (subject) => units.rootOf(subject)).values()];
}

function stratified(units: readonly Unit[], trial: Trial, { strata, place }: UncertaintyPlan): Unit[][] {
  if (strata === undefined) {
    return [[...units]];
  }
  const { values } = subjectColumn(trial, strata);
  const { values: ids, levels: labels = [] } = subjectColumn(trial, 'id');
  for (const unit of units) {
    const odd = unit.find((subject) => values[subject] !== values[unit[0]]);
    if (odd !== undefined) {
      const fault = Number.isNaN(values[odd]) ? 'is missing for' : 'differs among those who are drawn together with';
      throw new InputError(`the bootstrap's strata '${strata}' ${fault} subject ${labels[ids[odd]]}`, place);
    }
  }
  const classes = [...groupBy(units, ([subject]) => values[subject]).values()];
  if (2 * classes.length > units.length) {
    throw new InputError(
      `'${strata}' puts ${units.length} subjects into ${classes.length} strata, so the draws could hardly differ: define a column with a few classes`,
      place,
    );
  }
  return classes;
}

/**
 * The units that the bootstrap draws, by stratum, for an analysis and those that it reads. They are the fit's own subjects,
 * so that each refit has as many, unless it imputes or reads another analysis, and so may use anybody.
 */
export function unitsOf(fits: readonly Fit[], trial: Trial, plan: UncertaintyPlan, sameSubjects: boolean): Unit[][] {
  const sets = fits.flatMap(dependentSets);
  const readsEveryone = fits.length > 1 || fits.some(({ imputation }) => imputation);
  const used = new Set(sets.flat());
  const ids = subjectColumn(trial, 'id').values;
  const subjects = [...ids.keys()].filter((subject) => readsEveryone || used.has(subject));
  const people = sameSubjects ? groupBy(subjects, (subject) => ids[subject]).values() : [];
  const units = joined(subjects, [...sets, ...people], trial.subjectCount);
  if (units.length < FEWEST_UNITS) {
    const cause = units.length < subjects.length ? `shared random effects join them into` : 'the fit has';
    throw new InputError(
      `the bootstrap needs at least ${FEWEST_UNITS} independent subjects or sets of subjects, but ${cause} ${units.length}`,
      plan.place,
    );
  }
  return stratified(units, trial, plan);
}
