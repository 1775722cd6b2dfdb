/** A coarse search over the powers of ten, for parameters of which only the range is known. */
import type { Random } from '../../../numerics/random.ts';
import type { Cluster } from '../likelihood/cluster.ts';
import type { MarginalLikelihood } from '../likelihood/marginal.ts';
import type { MethodPlan, PlannedParameter } from '../plan.ts';

/** In powers of ten on either side of 1: what a scan covers, what a random start does, and what ordinary units span. */
const DECADES = { scan: 6, scatter: 2, ordinary: 3 } as const;
const MOST_SWEEPS = 3;

export function isInside({ low, high }: PlannedParameter, value: number): boolean {
  return value > low && value < high;
}

/**
 * The sizes of the observations, times and regressors that are in units far from 1, such as mol/L or seconds. A parameter
 * may well be of such a size, or of its reciprocal.
 */
export function extremeScales(clusters: readonly Cluster[], observedSds: readonly number[]): number[] {
  const largest: number[] = [];
  for (const { design } of clusters.flatMap(({ timeCourses }) => timeCourses)) {
    const { records, regressors } = design.schedule;
    for (const [at, values] of [records.map(({ time }) => time), ...regressors.map(({ values }) => values)].entries()) {
      for (const value of Array.from(values)) {
        largest[at] = Math.max(largest[at] ?? 0, Math.abs(value) || 0);
      }
    }
  }
  return [...observedSds, ...largest].filter((size) => size > 0 && Math.abs(Math.log10(size)) > DECADES.ordinary + 0.5);
}

function magnitudes(parameter: PlannedParameter, decades: number, scale = 1): number[] {
  const { low, high } = parameter;
  const powers = Array.from({ length: 2 * decades + 1 }, (_, at) => scale * 10 ** (at - decades));
  const shares = [0.05, 0.25, 0.5, 0.75, 0.95].map((share) => low + share * (high - low));
  return [...powers, ...powers.map((power) => -power), ...shares].filter((value) => isInside(parameter, value));
}

/** The values, with those of `rows` drawn from magnitudes near 1, or near one of the data's scales or its reciprocal. */
export function scatter(
  { parameters }: MethodPlan,
  values: Float64Array,
  rows: readonly number[],
  scales: readonly number[],
  random: Random,
): Float64Array {
  const centres = [1, ...scales.flatMap((scale) => [scale, 1 / scale])];
  return values.map((value, row) => {
    if (!rows.includes(row)) {
      return value;
    }
    const choices = centres
      .flatMap((centre) => magnitudes(parameters[row], DECADES.scatter, centre))
      .filter((choice) => choice > 0 || parameters[row].high <= 0);
    return choices[Math.floor(random.uniform() * choices.length)] ?? value;
  });
}

/** Tries each parameter's magnitudes in turn, until none helps. The data's extreme scales widen their range. */
export function scan(
  likelihood: MarginalLikelihood,
  start: Float64Array,
  rows: readonly number[],
  scales: readonly number[],
): Float64Array {
  const { parameters } = likelihood.joint.plan;
  const decades = scales.reduce<number>((sum, scale) => sum + Math.round(Math.abs(Math.log10(scale))), DECADES.scan);
  const [values, gradient] = [start.slice(), start.slice()];
  const nllAt = (tried: Float64Array): number => {
    const nll = likelihood.evaluate(tried, gradient);
    // A lag past every sample beats an absurd curve, but no other parameter could then show the way on.
    const isDeadEnd = rows.length > 1 && rows.every((row) => gradient[row] === 0);
    return Number.isFinite(nll) && !isDeadEnd ? nll : Infinity;
  };
  let least = nllAt(values);
  for (let sweep = 0, improved = true; improved && sweep < MOST_SWEEPS; sweep++) {
    improved = false;
    for (const row of rows) {
      // Nearest first, so that on a plateau the least extreme value stays.
      const distance = (value: number): number => Math.abs(Math.log(Math.abs(value / (values[row] || 1))));
      for (const value of magnitudes(parameters[row], decades).sort((a, b) => distance(a) - distance(b))) {
        const nll = nllAt(values.with(row, value));
        if (nll < least - 1) {
          [values[row], least, improved] = [value, nll, true];
        }
      }
    }
  }
  return values;
}
