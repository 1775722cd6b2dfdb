import type { PopulationParameter } from '../../../model/ir/model.ts';
import type { MethodPlan } from '../plan.ts';

export type Role = PopulationParameter['role'];

/** The roles of the parameters that say how much things vary. */
export const SPREADS: ReadonlySet<Role> = new Set(['sd', 'variance', 'error']);

/** The role of a row of the parameter table, which for a history's copy is that of its source. */
export function roleOf({ model, parameters }: MethodPlan, row: number): Role {
  return model.parameters[parameters[row].source].role;
}
