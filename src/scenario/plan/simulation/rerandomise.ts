import type { RerandomisationPlan } from '../../../conduct/rerandomise.ts';
import { LIMITS } from '../../../errors/limits.ts';
import type { Site } from '../../../errors/site.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import { labelValue } from '../../../model/expression/lower.ts';
import { totalSize } from '../../../sim/plan.ts';
import { covariateShares } from '../../../sim/shape.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import type { Trial } from '../../../trial/trial.ts';
import type { WrittenData } from '../../schema/data.ts';
import { SIMULATION_KEYS, type WrittenSimulation } from '../../schema/simulation.ts';
import { covariateLevels } from './covariates.ts';
import { planAccrual } from './enrolment.ts';
import { type FullGroup, fullGroups, inGroup } from './written.ts';

const RERANDOMISING_KEYS = ['size', 'covariates', 'groups', 'accrual', 'solver', 'levels'];

interface Data {
  readonly trial: Trial;
  readonly shape: TrialShape;
  readonly sampling?: string;
}

/** For `run` with `data`: how the file's subjects are allocated to the groups. */
export function planRerandomisation(
  written: WrittenSimulation & { readonly data?: WrittenData },
  site: Site,
  { trial, shape, sampling }: Data,
): { plan: RerandomisationPlan; shape: TrialShape } {
  const simulating = (Object.keys(SIMULATION_KEYS) as (keyof WrittenSimulation)[]).filter(
    (key) => !RERANDOMISING_KEYS.includes(key),
  );
  const why = "has no effect with 'data', as nothing is simulated";
  refuseKeys(written, site, simulating, why);
  const listed = fullGroups(written, site);
  for (const group of listed) {
    refuseKeys<Record<string, unknown>>(group.own, group.site, [...simulating, 'sequence'], why);
  }
  const replace = sampling === 'replace';
  const groups = planSizes(listed, trial, replace);
  const covariates = [...new Set(listed.flatMap((group) => [...group.covariates.keys()]))].map((name) =>
    planCovariate(name, listed, site),
  );
  const accrual = written.accrual && planAccrual(written.accrual, site.at('accrual'), totalSize(groups));
  const columns: ColumnShape[] = [
    { name: 'group', role: 'design', perSubject: true, levels: groups.map(({ name }) => name) },
    ...covariates.map(
      ({ name, levels, values }): ColumnShape => ({
        name,
        role: 'covariate',
        perSubject: true,
        levels,
        ...covariateShares(
          values.map((value, group) => [value, groups[group].size]),
          levels,
        ),
      }),
    ),
  ];
  const idNames = ['id', `${written.data?.columns?.id || 'id'}`.toLowerCase()];
  const idColumns = [...trial.subjects.keys()].filter((name) => idNames.includes(name.toLowerCase()));
  const kept = shape.columns.filter(({ name }) => !columns.some((column) => column.name === name));
  return {
    plan: { trial, groups, covariates, replace, idColumns, accrual },
    shape: { ...shape, groups, columns: [...columns, ...kept] },
  };
}

/** Groups without a size share what the others leave, the first ones taking any remainder. */
function planSizes(groups: readonly FullGroup[], trial: Trial, replace: boolean): RerandomisationPlan['groups'] {
  const available = trial.subjectCount - (trial.omitted?.reduce((total, flag) => total + flag, 0) ?? 0);
  const unsized = groups.filter(({ size }) => !size);
  const stated = totalSize(groups.map(({ size }) => ({ size: size?.value ?? 0 })));
  const site: Site = groups.findLast(({ size }) => size)?.size?.site ?? groups[0].site;
  if (stated + unsized.length > available && (!replace || unsized.length > 0)) {
    const remedy = replace ? "give every group a 'size'" : "'sampling: replace' under 'data' can draw more than that";
    site.fail(`the groups need ${stated + unsized.length} subjects, but the data have ${available}: ${remedy}`);
  }
  if (stated + unsized.length === 0) {
    site.fail('the trial has no subjects: every group has a size of 0');
  }
  if ((stated * Math.max(trial.time.length, 1)) / trial.subjectCount > LIMITS.recordsPerTrial) {
    site.fail(`this takes the trial past the limit of ${LIMITS.recordsPerTrial.toLocaleString('en')} records`);
  }
  return groups.map((group) => ({
    name: group.name,
    size: group.size?.value ?? Math.ceil((available - stated - unsized.indexOf(group)) / unsized.length),
  }));
}

function planCovariate(
  name: string,
  groups: readonly FullGroup[],
  top: Site,
): RerandomisationPlan['covariates'][number] {
  const definitions = groups.map((group) => {
    const { value, site } =
      group.covariates.get(name) ?? group.site.fail(`the covariate '${name}' has no value${inGroup(group, top)}`);
    if (['id', 'group', 'trial', 'time'].includes(name)) {
      site.failAtKey(`'${name}' is a column that the trial has already`);
    }
    return typeof value === 'object'
      ? site.fail("with 'data', a group's covariate is one number or category")
      : { value, site };
  });
  const levels = covariateLevels(definitions);
  return {
    name,
    levels,
    values: definitions.map(({ value }) => (levels ? levels.indexOf(`${value}`) : labelValue(`${value}`))),
  };
}
