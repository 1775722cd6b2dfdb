import type { Model } from '../../../model/ir/model.ts';
import { DEFAULT_TOLERANCES } from '../../../model/kernel/kernel.ts';
import type { GroupPlan, Period, SimulationPlan } from '../../../sim/plan.ts';
import { shapeOf } from '../../../sim/shape.ts';
import { inclusionVariables } from '../../../sim/subjects/screening.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import { usageIn } from '../../data/usage.ts';
import type { WrittenSimulation } from '../../schema/simulation.ts';
import type { Site } from '../../site.ts';
import type { Files } from '../context.ts';
import { planOccasions, planRegimenParameters, planSequences, type Regimen } from './crossover.ts';
import { planDropout } from './dropout.ts';
import { checkPool, checkSizes, planAccrual, planRandomisation, totalSize } from './enrolment.ts';
import { listOutputs, planRecords } from './outputs.ts';
import { checkGroupParameters, planOverrides, planParameters } from './parameters.ts';
import { type Population, planPopulation } from './population.ts';
import { planRegressors } from './regressors.ts';
import { planTraits } from './traits.ts';
import { planStopTreatment, planTreatments } from './treatments.ts';
import { planCondition } from './values.ts';
import { planVisits } from './visits.ts';
import { type FullGroup, fullGroups, inGroup, type Placed, type Written } from './written.ts';

export { planDeal } from './deal.ts';

/** All of a plan that its groups are planned against. */
type Frame = Omit<SimulationPlan, 'groups' | 'dropouts'>;

export function planSimulation(
  written: WrittenSimulation,
  site: Site,
  { model, files }: { readonly model: Model; readonly files: Files },
): { plan: SimulationPlan; shape: TrialShape } {
  const listed = fullGroups(written, site);
  checkPool(written, site, listed);
  const occasions = planOccasions(written, site);
  const sequences = planSequences(written, site, listed, occasions?.starts.length);
  const reserved = reservedNames(written, listed);
  const population = planPopulation(listed, site, {
    model,
    files,
    usage: usageIn(written, [model]),
    sequences,
    reserved,
  });
  const periods = sequences.map((sequence, group) =>
    planPeriods(sequence, group, population, occasions?.starts.length ?? 1),
  );
  const parameters = planParameters(written.parameters ?? {}, site.at('parameters'), population.model, files);
  const frame: Frame = {
    model: population.model,
    tolerances: { ...DEFAULT_TOLERANCES, ...written.solver },
    parameters,
    levels: { id: 'subject', occasion: 'occasion', ...written.levels },
    sameSubjects: written.sameSubjects ?? false,
    traits: planTraits(population, {
      covariates: sequences.flat().flatMap(({ covariates }) => [...covariates.keys()]),
      periods: periods.flat(),
      effects: parameters.randomEffects && periods[0].length > 1,
    }),
    covariateCount: population.covariates.length,
    ...listOutputs(listed, population.model, reserved),
    occasions,
    regimens:
      written.regimens &&
      site
        .at('regimens')
        .entries(written.regimens)
        .map(([name]) => name),
  };
  const treated = [
    ...listed.map(({ treatments }) => treatments?.value),
    ...sequences.flat().map(({ value }) => value.treatments),
  ].some((list) => list?.length);
  const groups = listed.map((group, index) =>
    planGroup(group, site, frame, {
      periods: periods[index],
      file: population.files[index],
      sequence: sequences[index],
      treated,
    }),
  );
  checkSizes(listed, groups, written.randomisation !== undefined);
  const plan: SimulationPlan = {
    ...frame,
    ...withDropouts(listed, groups, frame),
    randomisation:
      written.randomisation &&
      planRandomisation(written.randomisation, site.at('randomisation'), { ...frame, groups }, listed),
    accrual: written.accrual && planAccrual(written.accrual, site.at('accrual'), totalSize(groups)),
  };
  return { plan, shape: shapeOf(plan) };
}

/** The columns that the trial makes for itself, which no covariate or output can be named for. */
function reservedNames({ occasions, regimens }: WrittenSimulation, groups: readonly FullGroup[]): string[] {
  return [
    ...['id', 'group', 'trial', 'time', 'nominalTime'],
    ...(occasions ? ['occasion'] : []),
    ...(regimens ? ['period', 'treatment'] : []),
    ...(groups.some(({ stopTreatment }) => stopTreatment) ? ['onTreatment'] : []),
  ];
}

function planPeriods(
  sequence: readonly Regimen[],
  group: number,
  { model, plans }: Population,
  count: number,
): Period[] {
  if (sequence.length === 0)
    return Array.from({ length: count }, () => ({ covariates: plans[group][0], parameters: [] }));
  return sequence.map((regimen, period) => ({
    covariates: plans[group][period],
    parameters: planRegimenParameters(regimen, model),
    regimen: regimen.index,
  }));
}

interface GroupParts extends Pick<GroupPlan, 'periods' | 'file'> {
  readonly sequence: readonly Regimen[];
  readonly treated: boolean;
}

function planGroup(
  written: FullGroup,
  top: Site,
  frame: Frame,
  { periods, file, sequence, treated }: GroupParts,
): GroupPlan {
  const { model } = frame;
  const records = planRecords(written, frame);
  const dosing = { plan: frame, records, outputs: written.outputs };
  const treatments = [
    ...planTreatments(written.treatments, dosing),
    ...sequence.flatMap(({ value, site }, period) =>
      planTreatments({ value: value.treatments ?? [], site: site.at('treatments') }, dosing, period),
    ),
  ];
  const regressors = planRegressors(written, top, model, frame.traits.slice(0, frame.covariateCount));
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
      written.inclusion && planCondition(written.inclusion.site, inclusionVariables(frame, records.series), model),
    regressors,
    treatments,
    stopTreatment: planStopTreatment(written.stopTreatment, { ...records, regressors }, model, treated),
    ...records,
    visits: planVisits(written.visits, { ...records, treatments }, frame.occasions?.starts ?? []),
  };
  checkGroupParameters(model, frame.parameters, group, written, top);
  return group;
}

/** The groups that take `dropout` from the top share one element. */
function withDropouts(
  written: readonly FullGroup[],
  groups: readonly GroupPlan[],
  frame: Frame,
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
    dropouts: elements.map((owner) =>
      planDropout(
        written[owner].dropout as Placed<Written<'dropout'>>,
        groups.filter((_, index) => owners[index] === owner),
        frame,
      ),
    ),
  };
}
