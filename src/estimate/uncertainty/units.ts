import { InputError } from '../../errors/input-error.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';
import type { Fit } from '../fit.ts';
import { partitionOf } from '../formula/design/frame.ts';
import { groupingsOf } from '../formula/plan.ts';
import type { UncertaintyPlan } from './plan.ts';

/** Subjects who are drawn together, because they are one person or share a random effect. Most units are one subject. */
export type Unit = readonly number[];

/** Fewer units than this say next to nothing about how units vary. */
const FEWEST_UNITS = 5;

/** Lists of subjects whose data the fit takes as dependent. Every subject that it uses is in at least one. */
function dependentSets({ problem, formula }: Fit): Unit[] {
  if (!formula) {
    return problem?.sample.members.map(({ subjects }) => subjects) ?? [];
  }
  const { frame, plan } = formula;
  const rows = [...frame.subject.keys()];
  const partitions = [frame.subject, ...groupingsOf(plan.model).map((one) => partitionOf(frame, one.variables).codes)];
  return partitions.flatMap((codes) =>
    Array.from(groupBy(rows, (row) => codes[row]).values(), (own) => own.map((row) => frame.subject[row])),
  );
}

/** The subjects, joined into units by a union-find forest over the sets. */
function joined(subjects: readonly number[], sets: readonly Unit[], subjectCount: number): Unit[] {
  const parent = Int32Array.from({ length: subjectCount }, (_, subject) => subject);
  const rootOf = (subject: number): number => {
    let at = subject;
    while (parent[at] !== at) {
      parent[at] = parent[parent[at]];
      at = parent[at];
    }
    return at;
  };
  for (const set of sets) {
    for (const subject of set) {
      parent[rootOf(subject)] = rootOf(set[0]);
    }
  }
  return [...groupBy(subjects, rootOf).values()];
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
 * The units that the bootstrap draws, by stratum. They are the fit's own subjects, so that each refit has as many, unless
 * it `readsEveryone`, as an imputation does.
 */
export function unitsOf(
  fit: Fit,
  trial: Trial,
  plan: UncertaintyPlan,
  { sameSubjects, readsEveryone }: { readonly sameSubjects: boolean; readonly readsEveryone: boolean },
): Unit[][] {
  const sets = dependentSets(fit);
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
