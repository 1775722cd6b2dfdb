import type { Site } from '../../../errors/site.ts';
import { allowOnly, indexOfName, type NamedValue } from '../../../keys/checks.ts';
import { listed, namesOf } from '../../../keys/variants.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { isOutcome, isOutput, lastTimes } from '../../../outcomes/context.ts';
import type { EndpointPlan, OutcomePlan } from '../../../outcomes/plan.ts';
import type { Statistic } from '../../../outcomes/statistics/statistic.ts';
import { STATISTICS, type StatisticName } from '../../../outcomes/statistics/table.ts';
import { timesToEvent } from '../../../outcomes/values/table.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import type { WrittenEndpoint } from '../../schema/evaluation.ts';
import { lostCensoring } from './censoring.ts';

/** `columns` are the columns that the `outcomes` add to the trial. */
export function planEndpoint(
  [name, written, site]: NamedValue<WrittenEndpoint>,
  { outcomes, columns }: { readonly outcomes: readonly OutcomePlan[]; readonly columns: readonly ColumnShape[] },
  shape: TrialShape,
): EndpointPlan {
  const { outcome, statistic } = written;
  const index = findOutcome(outcome, site.at('outcome'), columns, shape);
  checkStatistic(statistic, columns[index], site);
  const chosen: Statistic = STATISTICS[statistic];
  allowOnly(written, site, ['outcome', 'statistic'], `'statistic: ${statistic}'`, chosen);
  const key = Object.keys(chosen.keys ?? {}).at(0) as
    | Exclude<keyof WrittenEndpoint, 'outcome' | 'statistic'>
    | undefined;
  const argument = key ? written[key] : Number.NaN;
  if (argument === undefined) {
    return site.fail(`'statistic: ${statistic}' needs '${key}'`);
  }
  if (key) {
    chosen.checkArgument?.(argument, site.at(key));
  }
  const planned = outcomes[index];
  const source = 'parts' in planned ? planned.parts[0] : planned;
  if (key && chosen.ofTimeToEvent && shape.simulated && 'output' in source) {
    const end = Math.max(
      ...lastTimes(
        shape,
        shape.columns.filter((column) => column.name === source.output),
      ),
    );
    if (isBefore(end, argument)) {
      site
        .at(key)
        .fail(`'${source.output}' is followed only until ${end}, so ${chosen.label} at ${argument} is unknown`);
    }
  }
  return { name, outcome, statistic, argument, place: site.at('statistic').place };
}

export function findOutcome(name: string, site: Site, columns: readonly ColumnShape[], shape: TrialShape): number {
  const other = shape.columns.find((column) => column.name === name && !isOutcome(column));
  if (other && !columns.some((column) => column.name === name)) {
    const take = other.role === 'event' ? 'timeToEvent' : 'last';
    const example = other.perSubject && !isOutput(other) ? `{expression: ${name}}` : `{output: ${name}, take: ${take}}`;
    site.fail(`'${name}' is not an outcome; make one of it under 'outcomes', such as ${example}`);
  }
  return indexOfName(name, columns, 'outcome', site);
}

function checkStatistic(
  statistic: StatisticName,
  { name, role, perSubject, perInterval, levels, computedFrom }: ColumnShape,
  site: Site,
): void {
  if (computedFrom) {
    site.at('outcome').fail(lostCensoring(`'${name}'`, computedFrom));
  }
  if (levels) {
    const remedy = `make an outcome such as {expression: ${name} == '${levels[0]}'}`;
    site.at('outcome').fail(`'${name}' holds categories, not numbers: ${remedy}`);
  }
  if (!perSubject) {
    const key = perInterval ? 'interval' : 'occasion';
    site
      .at('outcome')
      .fail(`'${name}' has a value in each ${key}, and an endpoint needs one per subject: give its '${key}' a number`);
  }
  const ofTimes = namesOf(STATISTICS, ({ ofTimeToEvent }) => ofTimeToEvent);
  const at: Site = site.at('statistic');
  if (role === 'timeToEvent' && !ofTimes.includes(statistic)) {
    at.fail(
      `'${name}' is a time to event, whose ${statistic} would count censored times as events: use ${listed(ofTimes, 'or')}`,
    );
  }
  if (role !== 'timeToEvent' && ofTimes.includes(statistic)) {
    at.fail(`${statistic} is for a time to event (${listed(timesToEvent(), 'or')}), which '${name}' is not`);
  }
}
