import type { Site } from '../../../errors/site.ts';
import { allowOnly, indexOfName, type NamedValue } from '../../../keys/checks.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { isOutcome, isOutput, lastTimes } from '../../../outcomes/context.ts';
import type { EndpointPlan, OutcomePlan, Statistic } from '../../../outcomes/plan.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import type { WrittenEndpoint } from '../../schema/evaluation.ts';
import { lostCensoring } from './censoring.ts';

function isSurvival(statistic: Statistic): boolean {
  return statistic === 'medianSurvival' || statistic === 'survival';
}

/** `columns` are those of `outcomes`. */
export function planEndpoint(
  [name, written, site]: NamedValue<WrittenEndpoint>,
  { outcomes, columns }: { readonly outcomes: readonly OutcomePlan[]; readonly columns: readonly ColumnShape[] },
  shape: TrialShape,
): EndpointPlan {
  const { outcome, statistic } = written;
  const index = findOutcome(outcome, site.at('outcome'), columns, shape);
  checkStatistic(statistic, columns[index], site);
  const key = statistic === 'quantile' ? 'p' : statistic === 'survival' ? 'at' : undefined;
  allowOnly(written, site, key ? ['outcome', 'statistic', key] : ['outcome', 'statistic'], `'statistic: ${statistic}'`);
  const argument = key ? written[key] : Number.NaN;
  if (argument === undefined) {
    return site.fail(`'statistic: ${statistic}' needs '${key}'`);
  }
  const planned = outcomes[index];
  const source = planned.kind === 'firstOf' ? planned.parts[0] : planned;
  if (key === 'at' && shape.simulated && 'output' in source) {
    const end = Math.max(
      ...lastTimes(
        shape,
        shape.columns.filter((column) => column.name === source.output),
      ),
    );
    if (isBefore(end, argument)) {
      site.at('at').fail(`'${source.output}' is followed only until ${end}, so survival at ${argument} is unknown`);
    }
  }
  return { name, outcome, statistic, argument, place: site.at('statistic').place };
}

function findOutcome(name: string, site: Site, columns: readonly ColumnShape[], shape: TrialShape): number {
  const other = shape.columns.find((column) => column.name === name && !isOutcome(column));
  if (other && !columns.some((column) => column.name === name)) {
    const take = other.role === 'event' ? 'timeToEvent' : 'last';
    const example = other.perSubject && !isOutput(other) ? `{expression: ${name}}` : `{output: ${name}, take: ${take}}`;
    site.fail(`'${name}' is not an outcome; make one of it under 'outcomes', such as ${example}`);
  }
  return indexOfName(name, columns, 'outcome', site);
}

function checkStatistic(
  statistic: Statistic,
  { name, role, perSubject, levels, computedFrom }: ColumnShape,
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
    site
      .at('outcome')
      .fail(
        `'${name}' has a value in each occasion, and an endpoint needs one per subject: give its 'occasion' a number`,
      );
  }
  if (role === 'timeToEvent' && !isSurvival(statistic)) {
    site
      .at('statistic')
      .fail(
        `'${name}' is a time to event, whose ${statistic} would count censored times as events: use medianSurvival or survival`,
      );
  }
  if (role !== 'timeToEvent' && isSurvival(statistic)) {
    site
      .at('statistic')
      .fail(
        `${statistic} is for a time to event (timeToEvent, timeToAbove, timeToBelow or firstOf), which '${name}' is not`,
      );
  }
}
