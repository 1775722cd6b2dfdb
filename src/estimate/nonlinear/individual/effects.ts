import { standardDeviation } from '../../../numerics/summaries.ts';
import type { Column } from '../../../trial/trial.ts';
import type { Diagnostics } from '../../diagnostics.ts';
import { type ModelData, subjectLabel } from '../data/columns.ts';
import { compileParameterFunction } from '../likelihood/parameter-model.ts';
import type { Problem } from '../problem.ts';
import type { FittedSubject } from './modes.ts';
import { bindParameterFunction } from './predictor.ts';

/** Columns of a file that are no covariates, however constant. */
const BOOKKEEPING: ReadonlySet<string> = new Set(['id', 'trial', 'time', 'observation', 'dv']);

/** Conditional modes on the scale of their SDs, and their shrinkage: 1 − SD(modes) / SD of the effect. */
export function effectTables(
  { analysis: { joint, plan }, sample: { data } }: Problem,
  values: Float64Array,
  subjects: readonly FittedSubject[],
): Diagnostics {
  const { parameterModel } = joint;
  const count = parameterModel.effects.length;
  const evaluate = compileParameterFunction(parameterModel, [...parameterModel.effectNodes, ...parameterModel.sdNodes]);
  const names = parameterModel.effects.map(
    (effect, at) => plan.model.effects[effect].name + (at < parameterModel.idEffectCount ? '' : ' (occasion)'),
  );
  const columns = plan.levels.id === 'trial' ? [] : covariateColumns(data);
  const effects: NonNullable<Diagnostics['effects']>[number][] = [];
  const standardised = names.map((): number[] => []);
  const seen = new Set<string>();
  for (const { subject, clocks, individual, cluster, occasionKeys } of subjects) {
    const id = subjectLabel(data.trial, subject, plan.levels.id === 'trial' ? 'trial' : 'id');
    const known = columns.filter(([, column]) => !Number.isNaN(column.values[subject]));
    const covariates = Object.fromEntries(
      known.map(([name, { values: own, levels }]) => [name, levels?.[own[subject]] ?? own[subject]]),
    );
    const occasions = clocks.flatMap((clock) => clock.occasions).filter(({ key }) => occasionKeys.includes(key));
    const out = bindParameterFunction(joint, evaluate, 2 * count, occasions, occasionKeys)(values, individual);
    for (const [position, { key }] of occasions.entries()) {
      for (const [at, effect] of names.entries()) {
        const which = `${cluster} ${at} ${at < parameterModel.idEffectCount ? '' : key}`;
        if (seen.has(which)) {
          continue;
        }
        seen.add(which);
        const mode = out[2 * count * position + at];
        effects.push({ id, effect, mode, covariates });
        standardised[at].push(mode / out[2 * count * position + count + at] || 0);
      }
    }
  }
  return {
    effects,
    shrinkage: names.map((effect, at) => ({ effect, shrinkage: 1 - standardDeviation(standardised[at]) })),
  };
}

/** The model's covariates, and every other column of the file that could become one. */
function covariateColumns({ trial, binding }: ModelData): [string, Column][] {
  return [...trial.subjects].filter(([name, { values, levels }]) => {
    const ofFile = trial.rows.has(name) && !BOOKKEEPING.has(name.toLowerCase()) && !binding.observations.includes(name);
    const isIdentifier = levels?.length === trial.subjectCount;
    return (binding.covariates.includes(name) || (ofFile && !isIdentifier)) && new Set(values).size > 1;
  });
}
