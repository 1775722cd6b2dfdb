import { InputError } from '../../../errors/input-error.ts';
import type { Site } from '../../../errors/site.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import { compileResponses } from '../../../languages/responses/responses.ts';
import { checkExpression } from '../../../model/expression/compile.ts';
import { namesIn } from '../../../model/expression/expression.ts';
import type { Model } from '../../../model/ir/model.ts';
import { expressionsOf, type Responses } from '../../../model/ir/responses.ts';
import type { SimulationPlan } from '../../../sim/plan.ts';
import { responseVariables } from '../../../sim/responses/numbers.ts';
import type { WrittenPoint } from '../../schema/scenario.ts';
import { planOrderedTimes, type WrittenTimes } from './values.ts';
import { type FullGroup, fullGroups } from './written.ts';

/** The model that a scenario's `responses` describe. */
export function planResponses(written: WrittenPoint, top: Site): Model {
  const groups = fullGroups(written, top);
  refuseKeys(written, top, ['model'], "cannot stand beside 'responses', which take its place");
  refuseKeys(written, top, ['solver', 'levels'], "is for a 'model', and has no effect on 'responses'");
  if (written.sameSubjects) {
    top
      .at('sameSubjects')
      .failAtKey("'sameSubjects' needs a 'model': 'responses' do not say how alike a subject is in two groups");
  }
  const owners = [
    { own: written, site: top },
    ...groups,
    ...top
      .at('regimens')
      .entries(written.regimens)
      .map(([, own, site]) => ({ own, site })),
  ];
  for (const { own, site } of owners) {
    const keys: Readonly<Record<string, unknown>> = { ...own };
    refuseKeys(keys, site, ['outputs'], "cannot stand beside 'responses', each of which is an output already");
    refuseKeys(
      keys,
      site,
      ['treatments', 'regressors', 'stopTreatment'],
      "needs a 'model': 'responses' differ by group, covariates and parameters",
    );
  }
  return compileResponses(written, top, {
    groups: groups.map(({ name }) => name),
    planTimes: ({ value, site }) => planOrderedTimes(value as WrittenTimes, site),
  });
}

/** The groups, with an output for each response. */
export function withResponseOutputs(groups: readonly FullGroup[], { list }: Responses, top: Site): FullGroup[] {
  return groups.map((group, index) => ({
    ...group,
    outputs: new Map(
      list.map(({ name, byGroup }) => {
        const { assessments, times = assessments, until, terminal } = byGroup[index];
        return [name, { value: { times: times && [...times], until, terminal }, site: top.at('responses', name) }];
      }),
    ),
  }));
}

/** A joined response's first value follows from its last, so it would differ from the one on which a pool was screened. */
function checkScreening({ randomisation, groups }: SimulationPlan, { list, joined }: Responses): void {
  const screened = groups.flatMap(({ inclusion }) => (randomisation && inclusion ? namesIn(inclusion) : []));
  for (const { name, byGroup } of joined.responses.map((index) => list[index])) {
    const read = screened.find((one) => one.name === name);
    if (read && new Set(byGroup.map(({ rows, correlation }) => JSON.stringify([rows.length, correlation]))).size > 1) {
      throw new InputError(
        `'${name}' is screened before 'randomisation' and is in 'responseCorrelations', so its 'correlation' and its ` +
          'number of times must be the same in every group',
        read.place,
      );
    }
  }
}

/** Checks the responses' expressions, now that the covariates are known. */
export function checkResponses(plan: SimulationPlan, responses: Responses): void {
  const { list } = responses;
  checkScreening(plan, responses);
  const variables = responseVariables(plan);
  const overridden = plan.groups.flatMap(({ periods }) => periods.flatMap(({ parameters }) => parameters));
  const changing = [
    ...plan.traits.filter(({ per }) => per === 'occasion'),
    ...overridden.map(({ index }) => plan.model.parameters[index]),
  ];
  for (const response of list) {
    for (const expression of expressionsOf(response)) {
      checkExpression(expression, variables);
      const read = namesIn(expression).find(({ name }) => changing.some((one) => one.name === name));
      if (read && !response.byGroup[0].times) {
        throw new InputError(
          `'${read.name}' changes with the occasion, so an event's numbers cannot read it`,
          read.place,
        );
      }
    }
  }
}
