import { branch, permutation, streamAt, uniformAt } from '../numerics/random.ts';
import { type Accrual, totalSize } from '../sim/plan.ts';
import { entryTime } from '../sim/subjects/accrual.ts';
import { gather, gatherColumn, gatherDoses } from '../trial/select.ts';
import type { Column, Doses, Trial } from '../trial/trial.ts';

/** How to deal the subjects of a real trial into new groups at random. */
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

export interface Rerandomiser {
  /** The subjects keep the file's order. If each is dealt once, the trial shares the file's arrays. */
  deal(replicate: number): Trial;
}

export function createRerandomiser(plan: RerandomisationPlan, seed: number): Rerandomiser {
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
  const renumbered = replace ? plan.idColumns : [];
  const dealt = createHands(plan, pool, seed);
  const entries = streamAt(seed, 'deal', 'entry');
  return {
    deal(replicate: number): Trial {
      const hands = dealt(replicate);
      const group = hands.map((hand) => hand % groups.length);
      const taken = Int32Array.from(hands, (hand) => Math.floor(hand / groups.length));
      const trial = !replace && taken.length === source.subjectCount ? source : takeSubjects(source, taken, renumbered);
      const subjects = new Map(trial.subjects).set('group', { values: group, levels: names });
      for (const { name, levels, values } of covariates) {
        subjects.set(name, { values: group.map((index) => values[index]), levels });
      }
      const stream = branch(entries, replicate);
      const entry =
        accrual && group.map((_, subject) => entryTime(accrual, group.length * uniformAt(stream, subject, 0)));
      return { ...trial, subjects, entry };
    },
  };
}

/** Each place in the trial as subject × groups + group, so that sorting the numbers puts them in the file's order. */
function createHands(
  { groups, replace }: RerandomisationPlan,
  pool: Int32Array,
  seed: number,
): (replicate: number) => Float64Array {
  const shuffles = streamAt(seed, 'deal');
  const draws = groups.map(({ name }) => streamAt(seed, 'deal', 'group', name));
  const total = totalSize(groups);
  return (replicate) => {
    const order = replace ? undefined : permutation(branch(shuffles, replicate), pool.length);
    const hands = new Float64Array(total);
    for (let group = 0, place = 0; group < groups.length; group++) {
      const stream = branch(draws[group], replicate);
      for (let member = 0; member < groups[group].size; member++, place++) {
        const subject = pool[order ? order[place] : Math.floor(uniformAt(stream, member, 0) * pool.length)];
        hands[place] = subject * groups.length + group;
      }
    }
    return hands.sort();
  };
}

/** For lists that `first` divides among subjects: where the taken subjects' entries are, and how they divide. */
function takeEntries(first: Int32Array, taken: Int32Array): { first: Int32Array; at: Int32Array } {
  const starts = new Int32Array(taken.length + 1);
  for (const [place, subject] of taken.entries()) {
    starts[place + 1] = starts[place] + first[subject + 1] - first[subject];
  }
  const at = new Int32Array(starts[taken.length]);
  for (const [place, subject] of taken.entries()) {
    for (let entry = starts[place]; entry < starts[place + 1]; entry++) {
      at[entry] = first[subject] + entry - starts[place];
    }
  }
  return { first: starts, at };
}

function takeDoses(doses: Doses, taken: Int32Array): Doses {
  const { first, at } = takeEntries(doses.first, taken);
  return gatherDoses(doses, first, at);
}

/** The `renumbered` columns get new ids, so that two copies of a subject are two subjects to an analysis. */
function takeSubjects(trial: Trial, taken: Int32Array, renumbered: readonly string[]): Trial {
  const { first, at } = takeEntries(trial.firstRow, taken);
  const gatherAll = (columns: ReadonlyMap<string, Column>, positions: Int32Array): Map<string, Column> =>
    new Map(Array.from(columns, ([name, column]) => [name, gatherColumn(column, positions)]));
  const subjects = gatherAll(trial.subjects, taken);
  const rows = gatherAll(trial.rows, at);
  const labels = renumbered.length > 0 ? Array.from(taken.keys(), (place) => `${place + 1}`) : [];
  for (const name of renumbered) {
    const isText = trial.subjects.get(name)?.levels !== undefined;
    const values = Float64Array.from(taken.keys(), (place) => (isText ? place : place + 1));
    subjects.set(name, { values, levels: isText ? labels : undefined });
    rows.delete(name);
  }
  return {
    groups: trial.groups,
    subjectCount: taken.length,
    subjects,
    firstRow: first,
    time: gather(trial.time, at),
    rows,
    doses: trial.doses && takeDoses(trial.doses, taken),
  };
}
