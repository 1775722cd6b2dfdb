import { InputError } from '../../../errors/input-error.ts';
import type { Named } from '../../../model/ir/model.ts';
import { indexOfTime } from '../../../numerics/times.ts';
import type { EarlierRecord, GroupPlan, SimulationPlan } from '../../../sim/plan.ts';
import type { WrittenEvaluation } from '../../schema/evaluation.ts';

/**
 * The records behind those of a condition's names that are outcomes, such as a baseline. Outcomes are worked out after
 * the simulation, so it can read only one that is a record as it stands. `names` are those that mean nothing else.
 */
export function planEarlierRecords(
  names: readonly Named[],
  outcomes: WrittenEvaluation['outcomes'] = {},
  plan: SimulationPlan,
  group: GroupPlan,
): EarlierRecord[] {
  const records = new Map<string, EarlierRecord>();
  for (const { name, place } of names) {
    if (name === 'group') {
      throw new InputError("a condition cannot read 'group': give 'probability' a value for each group", place);
    }
    if (!Object.hasOwn(outcomes, name)) {
      continue;
    }
    const { output, at, ...others } = outcomes[name];
    const series = group.series.findIndex((one) => plan.outputs[one.output].name === output);
    if (at === undefined || series < 0 || Object.keys(others).length > 0) {
      const example = `{output: ${series < 0 ? 'y' : output}, at: 0}`;
      throw new InputError(
        `a condition cannot read the outcome '${name}', but only one that is a single record, as ${example} is`,
        place,
      );
    }
    const times = group.series[series].visits.map((visit) => group.visits[visit].time);
    const record = indexOfTime(times, at);
    if (record < 0) {
      throw new InputError(`'${name}' is '${output}' at ${at}, when group '${group.name}' does not record it`, place);
    }
    records.set(name, { name, series, record });
  }
  return [...records.values()];
}
