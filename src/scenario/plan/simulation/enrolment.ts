import { LIMITS } from '../../../errors/limits.ts';
import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import {
  type Accrual,
  type CovariatePlan,
  type GroupPlan,
  recordsPerSubject,
  type SimulationPlan,
  totalSize,
} from '../../../sim/plan.ts';
import type { WrittenSimulation } from '../../schema/simulation.ts';
import { covariatesRead } from './covariates.ts';
import { planOrderedTimes } from './values.ts';
import type { FullGroup, Written } from './written.ts';

/** Checks that the trial is within the limits on subjects and records, and that its files have subjects enough. */
export function checkSizes(written: readonly FullGroup[], groups: readonly GroupPlan[], stratified: boolean): void {
  let [subjects, records] = [0, 0];
  for (const [index, group] of groups.entries()) {
    const { size, file } = group;
    const site: Site = written[index].size?.site ?? written[index].site;
    records += size * recordsPerSubject(group);
    if (records > LIMITS.recordsPerTrial) {
      site.fail(
        `this takes the trial past the limit of ${LIMITS.recordsPerTrial.toLocaleString('en')} records, doses included`,
      );
    }
    subjects += size;
    if (subjects > LIMITS.subjectsPerTrial) {
      site.fail(`this takes the trial past the limit of ${LIMITS.subjectsPerTrial.toLocaleString('en')} subjects`);
    }
    const needed = stratified ? totalSize(groups) : size;
    if (file && file.sampling !== 'replace' && needed > file.rows) {
      site.fail(
        `${needed} subjects are needed, but the file has ${file.rows}: 'sampling: replace' can draw more than that`,
      );
    }
  }
  if (totalSize(groups) === 0) {
    (written[0].size?.site ?? written[0].site).fail('the trial has no subjects: every group has a size of 0');
  }
}

/** Groups that share their candidates cannot choose them differently. */
export function checkPool(
  { sameSubjects, randomisation }: WrittenSimulation,
  top: Site,
  groups: readonly FullGroup[],
): void {
  if (sameSubjects && randomisation) {
    top.at('randomisation').failAtKey("there is nothing to randomise with 'sameSubjects'");
  }
  if (!sameSubjects && !randomisation) {
    return;
  }
  const why = `cannot differ by group with '${sameSubjects ? 'sameSubjects' : 'randomisation'}': put it at the top`;
  for (const { own, site } of groups) {
    refuseKeys(own, site, ['subjects', 'inclusion'], why);
  }
}

export function planRandomisation(
  { strata = [], block }: Written<'randomisation'>,
  site: Site,
  plan: Pick<SimulationPlan, 'traits' | 'covariateCount' | 'groups'>,
  written: readonly FullGroup[],
): SimulationPlan['randomisation'] {
  const names = plan.traits.slice(0, plan.covariateCount).map(({ name }) => name);
  const planOf = (name: string): CovariatePlan =>
    plan.groups[0].periods[0].covariates.find(({ trait }) => names[trait] === name) as CovariatePlan;
  const traits = strata.map((name, index) => {
    const at: Site = site.at('strata', index);
    if (!names.includes(name)) {
      at.fail(`there is no covariate '${name}'${suggest(name, names)}`);
    }
    if (strata.indexOf(name) < index) {
      at.fail(`'${name}' is listed twice`);
    }
    const { kind, trait } = planOf(name);
    if (kind === 'normal' || kind === 'lognormal' || kind === 'uniform') {
      at.fail(`'${name}' is continuous: stratify on a covariate such as {expression: ${name} >= 65}`);
    }
    const sources = new Set([name]);
    for (const source of sources) {
      const differs =
        plan.traits[planOf(source).trait].per === 'occasion' ||
        written.some(({ own }) => Object.hasOwn(own.covariates ?? {}, source));
      if (differs) {
        at.fail(`strata are known before randomisation, so '${source}' cannot be set by a group or a regimen`);
      }
      for (const read of covariatesRead(planOf(source))) {
        sources.add(read);
      }
    }
    return trait;
  });
  return { strata: traits, block: block ?? 2 * plan.groups.filter(({ size }) => size > 0).length };
}

export function planAccrual(written: Written<'accrual'>, site: Site, subjects: number): Accrual {
  const { duration, rates } = written;
  if (duration !== undefined) {
    refuseKeys(written, site, ['times', 'rates'], "cannot stand beside 'duration'");
    return { times: [0], rates: [subjects / duration] };
  }
  if (written.times === undefined || !rates) {
    return site.fail("accrual needs 'duration', or 'times' and 'rates'");
  }
  const times = planOrderedTimes(written.times, site.at('times'));
  if (times[0] !== 0) {
    site.at('times').fail(`the first rate begins at 0, not ${times[0]}`);
  }
  if (rates.length !== times.length) {
    site.at('rates').fail(`there are ${rates.length} rates, for ${times.length} times`);
  }
  if (rates.at(-1) === 0) {
    site.at('rates', rates.length - 1).fail('the last rate goes on until all have entered, so it cannot be 0');
  }
  return { times, rates };
}
