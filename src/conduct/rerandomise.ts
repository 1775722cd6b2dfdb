import { branch, permutation, streamAt, uniformAt } from '../numerics/random.ts';
import { type Accrual, totalSize } from '../sim/plan.ts';
import { takeSubjects } from '../trial/select.ts';
import type { Trial } from '../trial/trial.ts';
import { entryTime } from './accrual.ts';

/** How to allocate the subjects of a real trial to new groups at random. */
export interface RerandomisationPlan {
  readonly trial: Trial;
  readonly groups: readonly { readonly name: string; readonly size: number }[];
  /** Each has one value for each group, and stands in for any column of its name. */
  readonly covariates: readonly {
    readonly name: string;
    readonly levels?: readonly string[];
    readonly values: readonly number[];
  }[];
  readonly replace: boolean;
  /** `id`, and the file's own name for it. */
  readonly idColumns: readonly string[];
  readonly accrual?: Accrual;
}

/** The name of the random streams. Another name would give every stored seed other allocations. */
const STREAM = 'deal';

/** The subjects keep the file's order. If each is allocated once, the trial shares the file's arrays. */
export function createRerandomiser(plan: RerandomisationPlan, seed: number): (replicate: number) => Trial {
  const { groups, covariates, replace, accrual } = plan;
  const names = groups.map(({ name }) => name);
  const replaced = ['group', ...covariates.map(({ name }) => name)];
  const source = {
    ...plan.trial,
    groups: names,
    rows: new Map([...plan.trial.rows].filter(([name]) => !replaced.includes(name))),
  };
  const pool = new Int32Array(source.subjectCount)
    .map((_, subject) => subject)
    .filter((subject) => !source.omitted?.[subject]);
  const allocate = createAllocation(plan, pool, seed);
  const entries = streamAt(seed, STREAM, 'entry');
  return (replicate) => {
    const { taken, group } = allocate(replicate);
    const chosen = !replace && taken.length === source.subjectCount ? source : takeSubjects(source, taken);
    const trial = replace ? withNewIds(chosen, plan.idColumns) : chosen;
    const subjects = new Map(trial.subjects).set('group', { values: group, levels: names });
    for (const { name, levels, values } of covariates) {
      subjects.set(name, { values: group.map((index) => values[index]), levels });
    }
    const stream = branch(entries, replicate);
    const entry =
      accrual && group.map((_, subject) => entryTime(accrual, group.length * uniformAt(stream, subject, 0)));
    return { ...trial, subjects, entry };
  };
}

/** For each place in the new trial, the file's subject who takes it, and their group. */
interface Allocation {
  readonly taken: Int32Array;
  readonly group: Float64Array;
}

function createAllocation(
  { groups, replace }: RerandomisationPlan,
  pool: Int32Array,
  seed: number,
): (replicate: number) => Allocation {
  const shuffles = streamAt(seed, STREAM);
  const draws = groups.map(({ name }) => streamAt(seed, STREAM, 'group', name));
  return (replicate) => {
    const order = replace ? undefined : permutation(branch(shuffles, replicate), pool.length);
    // Each key is subject × groups + group, so that sorting the numbers puts the places in the file's order.
    const keys = new Float64Array(totalSize(groups));
    for (let group = 0, place = 0; group < groups.length; group++) {
      const stream = branch(draws[group], replicate);
      for (let member = 0; member < groups[group].size; member++, place++) {
        const subject = pool[order ? order[place] : Math.floor(uniformAt(stream, member, 0) * pool.length)];
        keys[place] = subject * groups.length + group;
      }
    }
    keys.sort();
    const taken = Int32Array.from(keys, (key) => Math.floor(key / groups.length));
    return { taken, group: keys.map((key) => key % groups.length) };
  };
}

/** Numbers the subjects anew, so that two copies of a subject are two subjects to an analysis. */
function withNewIds(trial: Trial, idColumns: readonly string[]): Trial {
  const [subjects, rows] = [new Map(trial.subjects), new Map(trial.rows)];
  const labels = Array.from({ length: trial.subjectCount }, (_, place) => `${place + 1}`);
  for (const name of idColumns) {
    const isText = subjects.get(name)?.levels !== undefined;
    const values = Float64Array.from(labels.keys(), (place) => (isText ? place : place + 1));
    subjects.set(name, { values, levels: isText ? labels : undefined });
    rows.delete(name);
  }
  return { ...trial, subjects, rows };
}
