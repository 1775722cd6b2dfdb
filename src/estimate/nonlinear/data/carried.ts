/**
 * Subjects are solved apart, so each starts with its variables at 0, whereas NONMEM leaves them as its last pass through
 * the code did. Most streams never use those values. This finds one that does, without solving: the code runs through the
 * rows from both starts, at η = 0, with a stand-in for the amount in each compartment once a dose has been given.
 */

import { InputError } from '../../../errors/input-error.ts';
import { GraphBuilder } from '../../../model/ir/builder.ts';
import { leavesOf } from '../../../model/ir/dependence.ts';
import { compileNodes } from '../../../model/ir/emit.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Model } from '../../../model/ir/model.ts';
import { routeNodes } from '../../../model/ir/rebuild.ts';
import { createSubstituter } from '../../../model/ir/substitute.ts';
import { type ModelData, subjectLabel } from './columns.ts';

/** A formula, and the rows on which its value has an effect. */
interface Use {
  readonly node: NodeId;
  isUsedAt(row: number, subject: number): boolean;
}

/** The amounts differ, so that no two terms cancel by chance. */
const standIn = (state: number): number => 1 + state / 7;

/** The code's own variables have such names. The others, such as A(1) in $PK, start afresh in NONMEM too. */
const VARIABLE = /^[A-Z]\w*$/;

/** A smaller difference, such as the tail of the last subject's absorption, cannot move an objective. */
const NEGLIGIBLE = { relative: 1e-6, absolute: 1e-12 } as const;

function usesIn({ observations, states, routes }: Model, data: ModelData): Use[] {
  const { firstRow, time, doses, subjectCount } = data.trial;
  const admAt = new Map<number, number>();
  for (let subject = 0; doses && subject < subjectCount; subject++) {
    for (let dose = doses.first[subject]; dose < doses.first[subject + 1]; dose++) {
      admAt.set(firstRow[subject] + doses.rowsBefore[dose], doses.adm[dose]);
    }
  }
  const uses = (nodes: readonly (NodeId | undefined)[], isUsedAt: Use['isUsedAt']): Use[] =>
    nodes.flatMap((node) => (node === undefined ? [] : { node, isUsedAt }));
  return [
    ...observations.flatMap((one, at) =>
      one.type === 'continuous'
        ? uses([one.prediction, one.sd, one.density?.logDensity], (row) =>
            Number.isFinite(data.observations[at]?.values[row]),
          )
        : [],
    ),
    ...states.flatMap(({ initial, derivative }) => [
      ...uses([initial], (row, subject) => row === firstRow[subject]),
      ...uses([derivative], (row, subject) => row > firstRow[subject] && time[row] > time[row - 1]),
    ]),
    ...routes.flatMap((route) => uses(routeNodes(route), (row) => admAt.get(row) === route.adm)),
  ];
}

/** Refuses the first value that a subject would take over from the one before, if any has an effect. */
export function refuseCarriedValues(model: Model, data: ModelData, parameters: ArrayLike<number>): void {
  const { kept, covariates, regressors, states, inputs } = model;
  const { trial } = data;
  const uses = usesIn(model, data);
  const g = new GraphBuilder(model.graph);
  // The arguments are the kept variables, the covariates, the regressors, the states, the time and the observed value.
  const regressorsAt = kept.length + covariates.length;
  const statesAt = regressorsAt + regressors.length;
  const timeAt = statesAt + states.length;
  const slots = {
    kept: 0,
    covariate: kept.length,
    regressor: regressorsAt,
    state: statesAt,
    time: timeAt,
    observed: timeAt + 1,
  };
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
  const hasSource = states.map(({ initial }) => initial !== g.zero);
  const [ours, theirs] = [0, 1].map(() => ({
    values: new Float64Array(timeAt + 2),
    out: new Float64Array(roots.length),
  }));
  const differs = (at: number): boolean =>
    Math.abs(ours.out[at] - theirs.out[at]) > NEGLIGIBLE.relative * Math.abs(ours.out[at]) + NEGLIGIBLE.absolute;
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const { doses, firstRow } = trial;
    const isDosed = doses && doses.first[subject] < doses.first[subject + 1];
    const firstDosed = isDosed ? firstRow[subject] + doses.rowsBefore[doses.first[subject]] : Infinity;
    for (const [at, { name }] of kept.entries()) {
      ours.values[at] = 0;
      theirs.values[at] = VARIABLE.test(name) ? theirs.values[at] : 0;
    }
    for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
      const ofRow = [
        ...data.covariates.map((column) => column?.values[column.perRow ? row : subject] ?? 0),
        ...data.regressors.map(({ values }) => values[row]),
        ...states.map((_, state) => (row > firstDosed || hasSource[state] ? standIn(state) : 0)),
        trial.time[row],
        data.observations[0]?.values[row] || 0,
      ];
      for (const { values, out } of [ours, theirs]) {
        values.set(ofRow, kept.length);
        evaluate(values, out);
      }
      const use = uses.findIndex(({ isUsedAt }, at) => differs(kept.length + at) && isUsedAt(row, subject));
      if (use >= 0) {
        const read = leavesOf(g.graph, [roots[kept.length + use]]).map(({ index }) => index);
        const carried = kept.filter((_, at) => read.includes(at) && ours.values[at] !== theirs.values[at]);
        const names = carried.map(({ name }) => name).join(', ');
        throw new InputError(
          `at time ${trial.time[row]} of subject ${subjectLabel(trial, subject)}, the code reads ${names} before it sets it, so NONMEM would use what the subject before left. Subjects are solved apart here: state the starting value, as in IF (NEWIND.NE.2) ${carried[0].name} = 0`,
          carried[0].place,
        );
      }
      for (const { values, out } of [ours, theirs]) {
        values.set(out.subarray(0, kept.length));
      }
    }
  }
}
