import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { outputLevels } from '../../../sim/outputs.ts';
import { type Dropout, type GroupPlan, lastTime, type SimulationPlan } from '../../../sim/plan.ts';
import { type Placed, refuseKeys, type Written } from './written.ts';

type Recorded = Pick<SimulationPlan, 'model' | 'outputs'>;

/** One dropout element, checked against each of the groups that share it. */
export function planDropout(
  { value, site }: Placed<Written<'dropout'>>,
  groups: readonly GroupPlan[],
  plan: Recorded,
): Dropout {
  const { mechanism, previous = 0, current = 0, intercept, rate } = value;
  // A coefficient of 0 is let through, so that one sweep can go over the mechanisms.
  if (mechanism === 'MCAR' && previous !== 0) {
    site.at('previous').failAtKey("MCAR does not depend on 'previous': that is MAR");
  }
  if (mechanism !== 'MNAR' && current !== 0) {
    site.at('current').failAtKey(`${mechanism} does not depend on 'current': that is MNAR`);
  }
  if (mechanism === 'MAR' && value.previous === undefined) {
    site.fail("MAR needs 'previous', the log odds per unit of the previous value");
  }
  if (mechanism === 'MNAR' && value.current === undefined) {
    site.fail("MNAR needs 'current', the log odds per unit of the unseen value");
  }
  const { place } = site;
  if (value.output === undefined) {
    if (mechanism !== 'MCAR') {
      site.fail(`${mechanism} needs 'output', the one whose values make subjects leave`);
    }
    refuseKeys(value, site, ['intercept'], "needs 'output', at whose visits subjects leave; or give 'rate' alone");
    const timeless = groups.find((group) => lastTime(group) <= 0);
    if (timeless) {
      site.fail(`group '${timeless.name}' has no output after time 0, so nobody can leave it`);
    }
    return {
      kind: 'exponential',
      rate: rate ?? site.fail("give 'rate', the share lost by the last output time"),
      place,
    };
  }
  if (rate !== undefined) {
    refuseKeys(value, site, ['intercept'], "cannot stand beside 'rate', which sets it");
  }
  const target = rate !== undefined ? { rate } : { intercept: intercept ?? site.fail("give 'rate' or 'intercept'") };
  const output = findOutput(value.output, site.at('output'), groups, plan);
  if ((previous !== 0 || current !== 0) && outputLevels(plan, output)) {
    site.at('output').fail(`'${value.output}' holds categories that are not numbers, so dropout cannot depend on it`);
  }
  return { kind: 'visits', output, previous, current, target, place };
}

function findOutput(name: string, site: Site, groups: readonly GroupPlan[], { model, outputs }: Recorded): number {
  const output = outputs.findIndex((candidate) => candidate.name === name);
  if (model.observations.some((observation) => observation.name === name && observation.type === 'event')) {
    site.fail(`'${name}' is an event, and has no visits: MCAR without 'output' censors events`);
  }
  if (output < 0) {
    site.fail(
      `'${name}' is not among the outputs${suggest(
        name,
        outputs.map((candidate) => candidate.name),
      )}`,
    );
  }
  for (const group of groups) {
    const visits = group.series.find((series) => series.output === output)?.visits.length ?? 0;
    if (visits === 0) {
      site.fail(`group '${group.name}' does not record '${name}'`);
    }
    if (visits === 1) {
      site.fail(`everyone attends the first visit of '${name}', and group '${group.name}' has no later one`);
    }
  }
  return output;
}
