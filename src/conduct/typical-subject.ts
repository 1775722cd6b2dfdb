/** A simulation plan changed so that each group holds only typical subjects, who take the treatment as it is planned. */

import type { Model } from '../model/ir/model.ts';
import { groupBy } from '../numerics/group-by.ts';
import type { CovariatePlan, GroupPlan, Output, SeriesPlan, SimulationPlan, Visit } from '../sim/plan.ts';

/** About how many times a smooth curve has, beyond those of the doses and visits. */
const CURVE_POINTS = 80;
const LEAST_PER_DOSE = 5;
/** As a share of the curve's length, how soon after a dose it is drawn, to show a bolus's peak. */
const JUST_AFTER = 1e-6;

function commonest(values: Float64Array): number {
  return [...groupBy([...values], (value) => value).values()].reduce((a, b) => (b.length > a.length ? b : a))[0];
}

/** A covariate at its median or its commonest category. One whose spread is a formula is left to be drawn. */
function centralCovariate(covariate: CovariatePlan, { traits }: SimulationPlan): CovariatePlan {
  const { trait, place } = covariate;
  const at = (value: number): CovariatePlan => ({ trait, place, kind: 'value', value });
  switch (covariate.kind) {
    case 'value':
      return covariate;
    case 'normal':
    case 'lognormal': {
      const { median, min, max } = covariate;
      return typeof median === 'number' && typeof min === 'number' && typeof max === 'number'
        ? at(Math.min(Math.max(median, min), max))
        : { trait, place, kind: 'value', value: median };
    }
    case 'uniform': {
      const { min, max } = covariate;
      return typeof min === 'number' && typeof max === 'number' ? at((min + max) / 2) : covariate;
    }
    case 'categories': {
      const shares = covariate.probabilities.filter((share) => typeof share === 'number');
      const isKnown = shares.length === covariate.values.length;
      return isKnown ? at(covariate.values[shares.indexOf(Math.max(...shares))]) : covariate;
    }
    case 'file': {
      const values = covariate.values.filter((value) => !Number.isNaN(value));
      return at(traits[trait].levels ? commonest(values) : values.sort()[Math.floor(values.length / 2)]);
    }
  }
}

function typicalGroup(group: GroupPlan, plan: SimulationPlan, size: number): GroupPlan {
  return {
    ...group,
    // A model's draws are addressed by the group's name, and responses are found by it.
    name: plan.model.responses ? group.name : 'typical',
    size: group.size > 0 ? size : 0,
    periods: group.periods.map((period) => ({
      ...period,
      covariates: period.covariates.map((covariate) => centralCovariate(covariate, plan)),
    })),
    file: undefined,
    inclusion: undefined,
    treatments: group.treatments.map((treatment) => ({ ...treatment, skip: 0 })),
    stopTreatment: undefined,
    intercurrent: [],
    series: group.series.map((series) => ({ ...series, lloq: -Infinity })),
    visits: group.visits.map((visit) => ({ ...visit, window: [0, 0], skip: 0 })),
    dropout: undefined,
  };
}

/** Continuous observations become their predictions, and continuous responses lose their spread. */
function withoutErrors({ model, outputs }: SimulationPlan): { model: Model; outputs: readonly Output[] } {
  const { responses } = model;
  if (responses) {
    const list = responses.list.map((response) => ({
      ...response,
      byGroup: response.byGroup.map((own) => ({
        ...own,
        rows: own.rows.map((row) => row.map((number) => (number.key === 'sd' ? { ...number, value: 0 } : number))),
      })),
    }));
    return { model: { ...model, responses: { ...responses, list } }, outputs };
  }
  const variables = [...model.variables];
  const predicted = outputs.map((output): Output => {
    const observation = output.kind === 'observation' ? model.observations[output.observation] : undefined;
    if (observation?.type !== 'continuous') {
      return output;
    }
    const variable =
      variables.push({ name: observation.name, place: observation.place, node: observation.prediction }) - 1;
    return { name: output.name, items: output.items, kind: 'variable', variable, bothSides: false };
  });
  return { model: { ...model, variables }, outputs: predicted };
}

/** The plan with `size` subjects in each group who have no random effects, no errors and central covariates. */
export function typicalPlan(plan: SimulationPlan, size: number): SimulationPlan {
  return {
    ...plan,
    ...withoutErrors(plan),
    parameters: { values: plan.parameters.values, randomEffects: false },
    groups: plan.groups.map((group) => typicalGroup(group, plan, size)),
    // With the same draws in every group, no difference between two curves is chance.
    sameSubjects: true,
    dropouts: [],
    randomisation: undefined,
    accrual: undefined,
  };
}

/** Times from 0 or the first dose to the last record. Absorption makes a curve steepest just after a dose. */
function curveTimes({ treatments, visits }: GroupPlan, series: SeriesPlan): number[] {
  const records = series.visits.map((visit) => visits[visit].time);
  const end = records[records.length - 1];
  const doses = new Set(treatments.flatMap(({ times }) => times.filter((time) => time < end)));
  const knots = [...new Set([...doses, Math.min(0, records[0]), end])].sort((a, b) => a - b);
  const span = end - knots[0];
  const between = knots.slice(1).flatMap((to, index) => {
    const from = knots[index];
    const count = Math.max(Math.ceil((CURVE_POINTS * (to - from)) / span), LEAST_PER_DOSE);
    const share = (step: number): number => (doses.has(from) ? (step / count) ** 2 : step / count);
    const times = Array.from({ length: count }, (_, step) => from + (to - from) * share(step));
    return doses.has(from) ? [...times, from + JUST_AFTER * span] : times;
  });
  return [...new Set([...between, ...records])];
}

function withCurves(group: GroupPlan, copies: ReadonlyMap<number, number>): GroupPlan {
  const curves = group.series.flatMap((series) => {
    const output = copies.get(series.output);
    return output === undefined || series.visits.length === 0 ? [] : [{ output, times: curveTimes(group, series) }];
  });
  const fixedAt = new Map(group.visits.filter(({ follows }) => !follows).map((visit) => [visit.time, visit]));
  const added = [...new Set(curves.flatMap(({ times }) => times))]
    .filter((time) => !fixedAt.has(time))
    .map((time): Visit => ({ time, window: [0, 0], skip: 0 }));
  for (const visit of added) {
    fixedAt.set(visit.time, visit);
  }
  const visits = [...group.visits, ...added].sort((a, b) => a.time - b.time);
  const positions = new Map<Visit | undefined, number>(visits.map((visit, position) => [visit, position]));
  const moved = (own: readonly number[]): number[] => own.map((visit) => Number(positions.get(group.visits[visit])));
  return {
    ...group,
    visits,
    followed: [],
    treatments: group.treatments.map(({ titration, ...treatment }) => ({
      ...treatment,
      titration: titration && { ...titration, visits: moved(titration.visits) },
    })),
    series: [
      ...group.series.map((series) => ({ ...series, visits: moved(series.visits) })),
      ...curves.map(({ output, times }) => ({
        output,
        visits: times.map((time) => Number(positions.get(fixedAt.get(time)))).sort((a, b) => a - b),
        beforeDose: true,
        lloq: -Infinity,
      })),
    ],
  };
}

/** The column of a trial that holds an output's smooth curve. No user's name has this form. */
export const curveColumn = (output: string): string => `${output}\0curve`;

/**
 * A typical plan that also records its variables at many times, and follows no event. The curves are outputs of their
 * own, so that dosing rules still see only the planned records.
 */
export function withSmoothCurves(plan: SimulationPlan): SimulationPlan {
  const outputs = [...plan.outputs];
  const copies = new Map<number, number>();
  for (const [index, output] of plan.outputs.entries()) {
    if (output.kind === 'variable') {
      copies.set(index, outputs.push({ ...output, name: curveColumn(output.name), bothSides: false }) - 1);
    }
  }
  return { ...plan, outputs, events: [], groups: plan.groups.map((group) => withCurves(group, copies)) };
}
