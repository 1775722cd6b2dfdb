import type { PopulationParameter, VarianceBlock } from '../../../model/ir/model.ts';
import type { MethodPlan } from '../plan.ts';

export type Role = PopulationParameter['role'];

/** The roles of the parameters that say how much things vary. */
export const SPREADS: ReadonlySet<Role> = new Set(['sd', 'variance', 'error']);

/** The roles of the parameters that tie two effects, or two errors, together. */
export const ASSOCIATIONS: ReadonlySet<Role> = new Set(['correlation', 'covariance']);

/**
 * The role of a row of the parameter table, which for a history's copy is that of its source. The variance of a
 * residual error counts as an `error`.
 */
export function roleOf({ model, parameters }: MethodPlan, row: number): Role {
  const { source } = parameters[row];
  const { role } = model.parameters[source];
  const isOfErrors = ({ of, parameters: rows }: VarianceBlock): boolean =>
    of === 'errors' && rows.some((own) => own.includes(source));
  return role === 'variance' && model.varianceBlocks.some(isOfErrors) ? 'error' : role;
}
