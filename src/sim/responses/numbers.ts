import { compileExpression, type ExpressionVariable, perExpression } from '../../model/expression/compile.ts';
import { namesIn } from '../../model/expression/expression.ts';
import { type GroupResponse, RANGES, type Response, rangeFault, sumFault } from '../../model/ir/responses.ts';
import { normalQuantile } from '../../numerics/distributions.ts';
import { type Batch, failSubject, periodAt, readTraits } from '../batch.ts';
import { applyOverrides } from '../parameters.ts';
import type { SimulationPlan } from '../plan.ts';
import { hasWindows } from '../subjects/visits.ts';
import { prepareHazard } from './hazard.ts';

const compiled = perExpression(compileExpression);

/** What a response's expressions read: the covariates, then the parameters, then `time`. */
export function responseVariables({ traits, covariateCount, model }: SimulationPlan): ExpressionVariable[] {
  return [...traits.slice(0, covariateCount), ...model.parameters, { name: 'time' }];
}

type Prepare = (row: Float64Array, at: number, width: number, response: GroupResponse) => void;

/** Turns a row as it was written into what the draws need. That of categories starts with the latent value's thresholds. */
const PREPARE: Partial<Record<Response['type'], Prepare>> = {
  binary(row, at) {
    row[at] = -normalQuantile(row[at]);
  },
  ordinal(row, at, width) {
    const oddsRatio = row[at];
    let below = 0;
    for (let category = 0; category < width - 2; category++) {
      below += row[at + 1 + category];
      let above = 0;
      for (let higher = category + 1; higher < width - 1; higher++) {
        above += row[at + 1 + higher];
      }
      row[at + category] = normalQuantile(below / (below + oddsRatio * above));
    }
  },
  event: prepareHazard,
};

/** One group's numbers of one response, for the subjects of a batch. */
export class ResponseNumbers {
  /** By lane, then time, then the row's `width`. */
  readonly values: Float64Array;
  readonly width: number;
  /** The distance between lanes, which is 0 if all subjects have the same numbers. */
  readonly stride: number;
  private readonly formulas: readonly (readonly ((known: Float64Array) => number)[])[];
  private readonly known: Float64Array;
  /** The visit of each row, if the numbers read a time that differs between subjects. */
  private readonly visits?: readonly number[];
  private readonly rowCount: number;
  /** Whether the numbers are the same in every replicate. */
  private readonly constant: boolean;
  private filled = false;

  constructor(
    private readonly batch: Batch,
    private readonly response: Response,
    readonly own: GroupResponse,
    visits: readonly number[] | undefined,
  ) {
    const { plan, group, capacity } = batch;
    const variables = responseVariables(plan);
    const rows = own.rows.slice(0, visits?.length);
    const read = new Set<string>();
    this.formulas = rows.map((row) =>
      row.map(({ value }) => {
        if (typeof value === 'number') {
          return () => value;
        }
        for (const { name } of namesIn(value)) {
          read.add(name);
        }
        return compiled(value, variables);
      }),
    );
    const differs = group.periods.some(({ covariates }) =>
      covariates.some(
        (one) => read.has(plan.traits[one.trait].name) && (one.kind !== 'value' || typeof one.value !== 'number'),
      ),
    );
    this.visits = read.has('time') && hasWindows(group) ? visits : undefined;
    this.known = new Float64Array(variables.length);
    this.rowCount = rows.length;
    this.width = rows[0].length;
    this.stride = differs || this.visits ? rows.length * this.width : 0;
    this.values = new Float64Array(Math.max(capacity * this.stride, rows.length * this.width));
    this.constant = this.stride === 0 && !plan.parameters.uncertainty;
  }

  update(parameters: Float64Array): void {
    if (this.constant && this.filled) {
      return;
    }
    this.filled = true;
    const { batch, known, visits } = this;
    const { plan, group, visitTimes } = batch;
    const lanes = this.stride === 0 ? 1 : batch.count;
    const ownParameters = known.subarray(plan.covariateCount);
    for (let row = 0; row < this.rowCount; row++) {
      const planned = this.own.times?.[row] ?? 0;
      ownParameters.set(parameters);
      applyOverrides(ownParameters, group.parameters);
      applyOverrides(ownParameters, group.periods[periodAt(plan, planned)].parameters);
      for (let lane = 0; lane < lanes; lane++) {
        readTraits(batch, lane, planned, plan.covariateCount, known);
        known[known.length - 1] = visits ? visitTimes[lane * group.visits.length + visits[row]] : planned;
        this.fillRow(lane, row);
      }
    }
  }

  private fillRow(lane: number, row: number): void {
    const { values, width, known, own } = this;
    const { name, type } = this.response;
    const at = lane * this.stride + row * width;
    const [numbers, formulas] = [own.rows[row], this.formulas[row]];
    let sum = 0;
    for (let index = 0; index < width; index++) {
      const value = formulas[index](known);
      const { key } = numbers[index];
      if (!RANGES[key].holds(value)) {
        this.fail(lane, row, index, rangeFault(name, key, value));
      }
      values[at + index] = value;
      sum += index > 0 ? value : 0;
    }
    const fault = type === 'ordinal' && sumFault(name, sum);
    if (fault) {
      this.fail(lane, row, 1, fault);
    }
    PREPARE[type]?.(values, at, width, own);
  }

  private fail(lane: number, row: number, index: number, reason: string): never {
    const { batch, own } = this;
    const advice = batch.plan.parameters.uncertainty ? ' (uncertain parameters must keep it so in every draw)' : '';
    return failSubject(batch, lane, {
      place: own.rows[row][index].place,
      time: own.times?.[row],
      reason: reason + advice,
    });
  }
}
