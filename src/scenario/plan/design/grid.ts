import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { AnalysisPlan } from '../../../estimate/analysis.ts';
import { derivedGradient } from '../../../estimate/derived.ts';
import { freeNames } from '../../../estimate/fisher/estimator.ts';
import type { MethodPlan } from '../../../estimate/nonlinear/plan.ts';
import { indexOfName, refuseRepeats } from '../../../keys/checks.ts';
import { cholesky, dot } from '../../../numerics/dense.ts';
import type { GroupPlan, SimulationPlan } from '../../../sim/plan.ts';
import { expandNumbers } from '../../range.ts';
import type { PointPlan } from '../../scenario.ts';
import type { WrittenPoint } from '../../schema/scenario.ts';
import { fullGroups } from '../simulation/written.ts';

const MOST_GRID_TIMES = 20_000;

/** How one group samples the output as it is written. */
export interface GroupSampling {
  /** With `eachOccasion` they count from an occasion's start. Empty if the group does not record the output. */
  readonly times: readonly number[];
  /** The fewest steps of the grid between two samples, which leaves room for their visits' windows. */
  readonly gap: number;
  readonly lloq: number;
  /** The chance that each sample's visit is missed, which stays with its place in time when it moves. */
  readonly skips: readonly number[];
}

/** `optimize`, checked against the design as it is written. */
export interface GridPlan {
  readonly simulation: SimulationPlan;
  readonly analysis: AnalysisPlan;
  readonly method: MethodPlan;
  readonly output: string;
  readonly grid: readonly number[];
  readonly groups: readonly GroupSampling[];
  /** Those of `terms`, by the parameters that are estimated. */
  readonly gradients?: readonly Float64Array[];
}

function planGradients(
  terms: readonly string[],
  site: Site,
  { derived, outline }: AnalysisPlan,
  method: MethodPlan,
): Float64Array[] {
  refuseRepeats(terms, site);
  const values = new Map(method.parameters.map(({ name, initial }) => [name, initial]));
  const gradients = terms.map((term, place) => {
    if (!outline.terms.includes(term)) {
      site.at(place).fail(`'${outline.name}' has no term '${term}'${suggest(term, outline.terms)}`);
    }
    const slopes = values.has(term) ? new Map([[term, 1]]) : derivedGradient(derived, term, values);
    const gradient = Float64Array.from(freeNames(method), (name) => slopes.get(name) ?? 0);
    return gradient.some(Boolean) ? gradient : site.at(place).fail(`'${term}' is fixed, so no time can improve it`);
  });
  const sizes = freeNames(method).map((name) => values.get(name) || 1);
  const relative = gradients.map((gradient) => gradient.map((slope, k) => slope * sizes[k]));
  const products = Float64Array.from(relative.flatMap((one) => relative.map((other) => dot(one, other))));
  if (terms.length === 0 || !cholesky(products, terms.length, 1e-12)) {
    site.fail(
      terms.length > 0
        ? 'one of these terms follows from the others: leave it out'
        : 'name a term, or leave the key out',
    );
  }
  return gradients;
}

/** Whether the group's doses or events depend on the series, so that moving it would change what is being measured. */
function steersBy({ treatments, intercurrent }: GroupPlan, series: number): boolean {
  return (
    treatments.some(({ titration }) => titration?.series.includes(series)) ||
    intercurrent.some(({ trigger }) => trigger.kind !== 'rate' && trigger.series.includes(series))
  );
}

export function planGrid(written: WrittenPoint, root: Site, { source, analyses, shape }: PointPlan): GridPlan {
  const { analysis: name, output, between, by, terms } = written.optimize as NonNullable<WrittenPoint['optimize']>;
  const site: Site = root.at('optimize');
  if (source.kind !== 'simulated' || source.simulation.model.responses) {
    site.failAtKey("'optimize' moves the times of a trial that is simulated from a 'model'");
  }
  const analysis = analyses[indexOfName(name, analyses, 'analysis', site.at('analysis'))];
  const { estimator, outline } = analysis;
  if (estimator.kind !== 'method' || !outline.expected) {
    return site.at('analysis').fail(`'optimize' needs an analysis with method: fisher, which '${name}' is not`);
  }
  if (outline.reads.length > 0 || outline.ignoreAfter) {
    site.at('analysis').fail(`'optimize' needs an analysis that reads no outcome and has no 'ignoreAfter'`);
  }
  const { simulation } = source;
  const index = indexOfName(output, simulation.outputs, 'output', site.at('output'));
  if (!estimator.plan.binding.observations.includes(output)) {
    site.at('output').fail(`'${output}' is no observation that '${name}' reads, so its times change nothing`);
  }
  if (!(between[0] <= between[1])) {
    site.at('between').fail('the earliest time comes first');
  }
  const grid = expandNumbers({ from: between[0], to: between[1], by }, site, {
    most: MOST_GRID_TIMES,
    of: 'times on a grid',
  });
  const planned = shape.columns.find((column) => column.name === output && column.role === 'output')?.times ?? [];
  const groups = fullGroups(written, root).map(({ outputs }, at): GroupSampling => {
    const group = simulation.groups[at];
    const series = group.series.findIndex((own) => own.output === index);
    if (series < 0) {
      return { times: [], gap: 1, lloq: -Infinity, skips: [] };
    }
    if (steersBy(group, series)) {
      site.at('output').fail(`a dosing rule or an intercurrent event reads '${output}', so its times cannot move`);
    }
    const starts = (outputs.get(output)?.value.eachOccasion && simulation.occasions?.starts) || [0];
    const times = planned[at].slice(0, planned[at].length / starts.length).map((time) => time - starts[0]);
    const reach = (side: 0 | 1): number => Math.max(...group.visits.map(({ window }) => Math.abs(window[side])));
    const gap = Math.max(1, Math.ceil((reach(0) + reach(1)) / by - 1e-9));
    if ((times.length - 1) * gap >= grid.length) {
      const whose = `the ${times.length} samples of '${output}'${written.groups ? ` in group '${group.name}'` : ''}`;
      site.fail(
        `the grid has ${grid.length} ${grid.length === 1 ? 'time' : 'times'}, which is ${gap > 1 ? 'too few to keep apart the windows of' : 'fewer than'} ${whose}; widen 'between', or make 'by' smaller`,
      );
    }
    const { lloq, visits } = group.series[series];
    return { times, gap, lloq, skips: times.map((_, sample) => group.visits[visits[sample]].skip) };
  });
  const gradients = terms && planGradients(terms, site.at('terms'), analysis, estimator.plan);
  return { simulation, analysis, method: estimator.plan, output, grid, groups, gradients };
}
