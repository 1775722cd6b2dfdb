import type { Site } from '../../../errors/site.ts';
import { allowOnly } from '../../../keys/checks.ts';
import { dropoutModel } from '../../../sim/dropout/table.ts';
import type { GroupPlan, Period, SimulationPlan, SubjectFile } from '../../../sim/plan.ts';
import { startTime } from '../../../sim/subject-schedule.ts';
import { inclusionVariables } from '../../../sim/subjects/screening.ts';
import type { WrittenLooks } from '../../schema/evaluation.ts';
import type { Regimen } from './crossover.ts';
import { planRecordsUnder } from './open-follow-up.ts';
import { requireOutputItems } from './outputs.ts';
import { checkGroupParameters, planOverrides } from './parameters.ts';
import { planRegressors, unvaluedItems } from './regressors.ts';
import { planDosesDue, planStopTreatment, planTreatments, type TreatmentList } from './treatments.ts';
import { planCondition } from './values.ts';
import { planVisits } from './visits.ts';
import { type FullGroup, inGroup, type Placed, type Written } from './written.ts';

/** The part of a simulation's plan that all groups share, and against which each is planned. */
export type SharedPlan = Omit<SimulationPlan, 'groups' | 'dropouts'>;

/** What has been planned of a group already. */
export interface GroupParts {
  readonly periods: readonly Period[];
  readonly file?: SubjectFile;
  readonly sequence: readonly Regimen[];
}

export function planGroups(
  written: readonly FullGroup[],
  top: Site,
  shared: SharedPlan,
  parts: readonly GroupParts[],
  looks: WrittenLooks | undefined,
): Pick<SimulationPlan, 'groups' | 'dropouts'> {
  const treated = written.some(
    ({ treatments }, index) =>
      treatments?.value.length || parts[index].sequence.some(({ value }) => value.treatments?.length),
  );
  const regressors = new Set(written.flatMap((group) => [...group.regressors.keys()]));
  const groups = written.map((group, index) =>
    planGroup(group, top, shared, parts[index], { treated, regressors }, looks),
  );
  return withDropouts(written, groups, shared);
}

function planGroup(
  written: FullGroup,
  top: Site,
  shared: SharedPlan,
  { periods, file, sequence }: GroupParts,
  anyGroup: { readonly treated: boolean; readonly regressors: ReadonlySet<string> },
  looks: WrittenLooks | undefined,
): GroupPlan {
  const { model } = shared;
  const lists: TreatmentList[] = [
    ...(written.treatments ? [written.treatments] : []),
    ...sequence.map(({ value, site }, period) => ({
      value: value.treatments ?? [],
      site: site.at('treatments'),
      period,
    })),
  ];
  const due = lists.map((list) => planDosesDue(list, shared));
  const records = planRecordsUnder(looks, written, { ...shared, doses: due.flat() });
  const covariates = shared.traits.slice(0, shared.covariateCount);
  const regressors = planRegressors(written, top, model, covariates, anyGroup.regressors);
  const unvalued = unvaluedItems(model, regressors, written.site.at('covariates'));
  requireOutputItems(written, shared, unvalued);
  const dosing = { plan: shared, records, outputs: written.outputs, unvalued };
  const treatments = lists.flatMap((list, index) => planTreatments(list, due[index], dosing));
  const group: GroupPlan = {
    name: written.name,
    size:
      written.size?.value ??
      file?.rows ??
      written.site.fail(`'size' is missing${inGroup(written, top)}: say how many subjects there are`),
    parameters: planOverrides(written.own.parameters, written.site.at('parameters'), model),
    periods,
    file,
    inclusion:
      written.inclusion && planCondition(written.inclusion.site, inclusionVariables(shared, records.series), model),
    regressors,
    treatments,
    stopTreatment: planStopTreatment(
      written.stopTreatment,
      { ...records, name: written.name, regressors },
      model,
      anyGroup.treated,
    ),
    intercurrent: [],
    ...records,
    visits: planVisits(written.visits, { ...records, treatments, vocabulary: model.vocabulary }, [
      startTime(model, { ...records, treatments }),
      ...(shared.occasions?.starts ?? []),
    ]),
  };
  checkGroupParameters(model, shared.parameters, group, written, top);
  return group;
}

/** The groups that take `dropout` from the top share one element. */
function withDropouts(
  written: readonly FullGroup[],
  groups: readonly GroupPlan[],
  shared: SharedPlan,
): Pick<SimulationPlan, 'groups' | 'dropouts'> {
  const owners = written.map(
    ({ own, dropout }, index) => dropout && (own.dropout ? index : written.findIndex((other) => !other.own.dropout)),
  );
  const elements = [...new Set(owners)].filter((owner) => owner !== undefined);
  return {
    groups: groups.map((group, index) => ({
      ...group,
      dropout: owners[index] === undefined ? undefined : elements.indexOf(owners[index]),
    })),
    dropouts: elements.map((owner) => {
      const { value, site } = written[owner].dropout as Placed<Written<'dropout'>>;
      const { mechanism } = value;
      const model = dropoutModel(mechanism);
      allowOnly(value, site, ['mechanism'], `${mechanism} dropout`, model);
      const sharing = groups.filter((_, index) => owners[index] === owner);
      return { mechanism, options: model.plan(value, site, { ...shared, groups: sharing }) };
    }),
  };
}
