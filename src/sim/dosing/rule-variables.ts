import type { ExpressionVariable } from '../../model/expression/compile.ts';
import { outputLevels } from '../outputs.ts';
import type { GroupPlan, SimulationPlan } from '../plan.ts';

export const EXTREMES = ['lowest', 'highest'];

export const extremeName = (extreme: string, output: string): string => `${extreme}(${output})`;

/** Stands for a variable that the rules cannot read. */
const UNREAD: ExpressionVariable = { name: '?' };

/**
 * What the rules can read: the covariates; each output named, and its extremes since the last dose; the reductions and
 * the amount so far; and the visit's time.
 */
export function ruleVariables(
  plan: Pick<SimulationPlan, 'model' | 'traits' | 'covariateCount' | 'outputs'>,
  series: GroupPlan['series'],
): ExpressionVariable[] {
  const named = [
    ...plan.traits.slice(0, plan.covariateCount),
    ...series.flatMap(({ output }) => {
      const [{ name }, levels] = [plan.outputs[output], outputLevels(plan, output)];
      return [{ name, levels }, ...EXTREMES.map((extreme) => (levels ? UNREAD : { name: extremeName(extreme, name) }))];
    }),
  ];
  const reductions = named.some(({ name }) => name === 'reductions') ? UNREAD : { name: 'reductions' };
  return [...named, reductions, { name: 'amount' }, { name: 'time' }];
}

/** Where `reductions`, `amount` and `time` stand among those variables, and how many each series has. */
export const [REDUCTIONS_FROM_END, AMOUNT_FROM_END, TIME_FROM_END] = [-3, -2, -1];
export const PER_SERIES = 1 + EXTREMES.length;
