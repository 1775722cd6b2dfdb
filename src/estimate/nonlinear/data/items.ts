/** What a continuous record reads from its own row. */
import { compileNodes } from '../../../model/ir/emit.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Model } from '../../../model/ir/model.ts';
import type { RecordRequest } from '../../../model/kernel/kernel.ts';
import { remembered } from '../../../numerics/cache.ts';
import { requestAtRow } from './clocks.ts';
import type { ModelData } from './columns.ts';

/** A request for one of an observation's records, with the items that its output gives it. */
export function observationRequest(
  data: ModelData,
  observation: number,
  row: number,
  channel: number,
  observed?: number,
): RecordRequest {
  const request = requestAtRow(data, row, channel, observed);
  const items = data.binding.items[observation];
  if (!items?.length) {
    return request;
  }
  const regressors = Array.from(request.regressors ?? []);
  for (const { regressor, value } of items) {
    regressors[regressor] = value ?? data.observations[observation]?.values[row] ?? Number.NaN;
  }
  return { ...request, regressors };
}

type RowFormula = (data: ModelData, subject: number, request: RecordRequest) => number;

const formulas = new WeakMap<Model, Map<NodeId, RowFormula>>();

/** Works out a formula of the data alone, at a record that has its row. */
export function rowFormula(model: Model, node: NodeId): RowFormula {
  return remembered(
    remembered(formulas, model, () => new Map()),
    node,
    () => compileRowFormula(model, node),
  );
}

function compileRowFormula({ graph, covariates }: Model, node: NodeId): RowFormula {
  const firstSlots = { time: 0, observed: 1, covariate: 2, regressor: 2 + covariates.length };
  const evaluate = compileNodes(
    graph,
    [node],
    ({ kind, index }) => firstSlots[kind as keyof typeof firstSlots] + index,
  );
  const out = new Float64Array(1);
  return (data, subject, { time, observed = 0, row = 0, regressors: own = [] }) => {
    const ofSubject = data.covariates.map((column) => column?.values[column.perRow ? row : subject] ?? 0);
    const slots = [time, observed, ...ofSubject, ...Array.from(own)];
    evaluate(slots, out);
    return out[0];
  };
}
