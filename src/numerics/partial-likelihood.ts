import { classesOf } from './partition.ts';

/** Right-censored times with their covariates. No value is missing. */
export interface SurvivalData {
  readonly time: Float64Array;
  /** The rows in ascending order of time. */
  readonly order: Int32Array;
  /** 1 for an event, 0 for a censored time. */
  readonly seen: ArrayLike<number>;
  /** Row by row, without an intercept. Centred columns keep the most digits. */
  readonly design: Float64Array;
  readonly columns: number;
  /** Numbered from 0. */
  readonly stratum?: Int32Array;
  readonly offset?: Float64Array;
}

/** Gives the log partial likelihood at `beta`, and writes its gradient and its information (full, row by row). */
export type PartialLikelihood = (beta: Float64Array, gradient: Float64Array, information: Float64Array) => number;

/** Sums over a set of subjects of w, w·x and (the lower triangle of) w·x·xᵀ, where w is the relative hazard. */
interface HazardSums {
  weight: number;
  readonly first: Float64Array;
  readonly second: Float64Array;
}

/** Cox's partial likelihood, with Efron's handling of tied events and strata. */
export function createPartialLikelihood(data: SurvivalData): PartialLikelihood {
  const { time, seen, design, columns } = data;
  const stratum = data.stratum ?? new Int32Array(time.length);
  const count = stratum.reduce((most, code) => Math.max(most, code + 1), 0);
  // Each stratum is read latest first, so that each risk set is the last one plus the newcomers.
  const order = classesOf({ codes: stratum, count }, data.order).members.reverse();
  const [atRisk, tied] = [emptySums(columns), emptySums(columns)];
  const predictor = new Float64Array(time.length);
  const centre = new Float64Array(columns);

  return (beta, gradient, information) => {
    linearPredictor(data, beta, predictor);
    gradient.fill(0);
    information.fill(0);
    let logLikelihood = 0;
    for (let start = 0, end = 0; start < order.length; start = end) {
      const first = order[start];
      if (start === 0 || stratum[first] !== stratum[order[start - 1]]) {
        clear(atRisk);
      }
      let events = 0;
      for (; end < order.length && time[order[end]] === time[first] && stratum[order[end]] === stratum[first]; end++) {
        const row = order[end];
        const weight = Math.exp(predictor[row]);
        add(atRisk, weight, design, row * columns);
        if (!seen[row]) {
          continue;
        }
        if (events++ === 0) {
          clear(tied);
        }
        add(tied, weight, design, row * columns);
        logLikelihood += predictor[row];
        for (let i = 0; i < columns; i++) {
          gradient[i] += design[row * columns + i];
        }
      }
      for (let event = 0; event < events; event++) {
        const gone = event / events;
        const weight = atRisk.weight - gone * tied.weight;
        logLikelihood -= Math.log(weight);
        for (let i = 0; i < columns; i++) {
          centre[i] = (atRisk.first[i] - gone * tied.first[i]) / weight;
          gradient[i] -= centre[i];
          for (let j = 0, cell = i * columns; j <= i; j++, cell++) {
            information[cell] += (atRisk.second[cell] - gone * tied.second[cell]) / weight - centre[i] * centre[j];
            information[j * columns + i] = information[cell];
          }
        }
      }
    }
    return logLikelihood;
  };
}

/**
 * Writes Xβ + offset less its largest value, which cancels in the likelihood and keeps the hazards from overflowing.
 */
function linearPredictor({ design, columns, offset }: SurvivalData, beta: Float64Array, into: Float64Array): void {
  let largest = Number.NEGATIVE_INFINITY;
  for (let row = 0; row < into.length; row++) {
    let sum = offset ? offset[row] : 0;
    for (let i = 0; i < columns; i++) {
      sum += design[row * columns + i] * beta[i];
    }
    into[row] = sum;
    if (sum > largest) {
      largest = sum;
    }
  }
  for (let row = 0; row < into.length; row++) {
    into[row] -= largest;
  }
}

function emptySums(columns: number): HazardSums {
  return { weight: 0, first: new Float64Array(columns), second: new Float64Array(columns * columns) };
}

function clear(sums: HazardSums): void {
  sums.weight = 0;
  // This runs once for each event, and for so few cells a loop is faster than `fill`.
  for (let i = 0; i < sums.first.length; i++) {
    sums.first[i] = 0;
  }
  for (let cell = 0; cell < sums.second.length; cell++) {
    sums.second[cell] = 0;
  }
}

function add(sums: HazardSums, weight: number, design: Float64Array, rowStart: number): void {
  const columns = sums.first.length;
  sums.weight += weight;
  for (let i = 0; i < columns; i++) {
    const weighted = weight * design[rowStart + i];
    sums.first[i] += weighted;
    for (let j = 0; j <= i; j++) {
      sums.second[i * columns + j] += weighted * design[rowStart + j];
    }
  }
}
