/**
 * Subjects are solved apart, so each starts with its variables at 0, whereas NONMEM leaves them as the subject before
 * did. Most streams never use those values. This finds one that does, without solving: the code runs through the records
 * from both starts, at η = 0, with a stand-in for the amount in each compartment once a dose has been given.
 */

import { GraphBuilder } from '../../model/ir/builder.ts';
import { leavesOf } from '../../model/ir/dependence.ts';
import { compileNodes } from '../../model/ir/emit.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Model } from '../../model/ir/model.ts';
import { createSubstituter } from '../../model/ir/substitute.ts';
import { rowColumn, subjectColumn } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';

/** A formula, and the rows on which its value has an effect. */
interface Use {
  readonly node: NodeId;
  isUsedAt(row: number, subject: number): boolean;
}

/** The amounts differ, so that no two terms cancel by chance. */
const standIn = (state: number): number => 1 + state / 7;

/** The code's own variables have such names. The others, such as A(1) in $PK, start afresh in NONMEM too. */
const VARIABLE = /^[A-Z]\w*$/;

function usesIn({ observations, states, routes }: Model, trial: Trial): Use[] {
  const { firstRow, time, doses } = trial;
  const observed = rowColumn(trial, 'Y').values;
  const admAt = new Map<number, number>();
  for (let subject = 0; doses && subject < trial.subjectCount; subject++) {
    for (let dose = doses.first[subject]; dose < doses.first[subject + 1]; dose++) {
      admAt.set(firstRow[subject] + doses.rowsBefore[dose], doses.adm[dose]);
    }
  }
  const uses = (nodes: readonly (NodeId | undefined)[], isUsedAt: Use['isUsedAt']): Use[] =>
    nodes.flatMap((node) => (node === undefined ? [] : { node, isUsedAt }));
  return [
    ...observations.flatMap((one) =>
      one.type === 'continuous'
        ? uses([one.prediction, one.sd, one.density?.logDensity], (row) => !Number.isNaN(observed[row]))
        : [],
    ),
    ...states.flatMap(({ initial, derivative }) => [
      ...uses([initial], (row, subject) => row === firstRow[subject]),
      ...uses([derivative], (row, subject) => row > firstRow[subject] && time[row] > time[row - 1]),
    ]),
    ...routes.flatMap((route) =>
      route.action === 'dose' ? uses([route.fraction, route.lag], (row) => admAt.get(row) === route.adm) : [],
    ),
  ];
}

/** A sentence about the first value that a subject would take over from the one before, if any has an effect. */
export function carriedOver(model: Model, trial: Trial, parameters: readonly number[]): string | undefined {
  const { kept, covariates, states, inputs } = model;
  const uses = usesIn(model, trial);
  const g = new GraphBuilder(model.graph);
  // The arguments are the kept variables, the covariates, the states, the time and the observed value.
  const [itemsAt, statesAt] = [kept.length, kept.length + covariates.length];
  const timeAt = statesAt + states.length;
  const slots = { kept: 0, covariate: itemsAt, state: statesAt, time: timeAt, observed: timeAt + 1 };
  const lower: (node: NodeId) => NodeId = createSubstituter(g, ({ kind, index }) => {
    if (kind === 'input') {
      return lower(inputs[index].node);
    }
    const slot = slots[kind as keyof typeof slots];
    return slot === undefined
      ? g.constant(kind === 'parameter' ? parameters[index] : 0)
      : g.leaf('argument', slot + index);
  });
  const roots = [...kept.map(({ update }) => update), ...uses.map(({ node }) => node)].map((node) => lower(node));
  const evaluate = compileNodes(g.graph, roots);
  const columns = covariates.map(({ name }) => trial.rows.get(name)?.values);
  const observed = rowColumn(trial, 'Y').values;
  const hasSource = states.map(({ initial }) => initial !== g.zero);
  const [ours, theirs] = [0, 1].map(() => ({
    values: new Float64Array(timeAt + 2),
    out: new Float64Array(roots.length),
  }));
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const { doses, firstRow } = trial;
    const isDosed = doses && doses.first[subject] < doses.first[subject + 1];
    const firstDosed = isDosed ? firstRow[subject] + doses.rowsBefore[doses.first[subject]] : Infinity;
    for (const [at, { name }] of kept.entries()) {
      ours.values[at] = 0;
      theirs.values[at] = VARIABLE.test(name) ? theirs.values[at] : 0;
    }
    for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
      const items = covariates.map(({ item }, at) => columns[at]?.[row] ?? item?.fallback ?? 0);
      const amounts = states.map((_, state) => (row > firstDosed || hasSource[state] ? standIn(state) : 0));
      for (const { values, out } of [ours, theirs]) {
        values.set([...items, ...amounts, trial.time[row], observed[row] || 0], itemsAt);
        evaluate(values, out);
      }
      const differs = (at: number): boolean => Math.abs(ours.out[at] - theirs.out[at]) > 1e-6 * Math.abs(ours.out[at]);
      const use = uses.findIndex(({ isUsedAt }, at) => differs(kept.length + at) && isUsedAt(row, subject));
      if (use >= 0) {
        const read = leavesOf(g.graph, [roots[kept.length + use]]).map(({ index }) => index);
        const names = kept
          .filter((_, at) => read.includes(at) && ours.values[at] !== theirs.values[at])
          .map(({ name }) => name);
        const id = subjectColumn(trial, 'id').levels?.[subject];
        return `At time ${trial.time[row]} of subject ${id}, NONMEM would use what the subject before left in ${names.join(', ')}. Here each subject starts from 0; a statement under IF (NEWIND.NE.2) would make the two agree.`;
      }
      for (const { values, out } of [ours, theirs]) {
        values.set(out.subarray(0, kept.length));
      }
    }
  }
  return undefined;
}
