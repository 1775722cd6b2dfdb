import type { Place } from '../errors/input-error.ts';
import type { Expression } from '../model/expression/expression.ts';
import type { Model } from '../model/ir/model.ts';
import type { RegressorCourse, Tolerances } from '../model/kernel/kernel.ts';
import type { Scale } from '../numerics/scale.ts';
import type { Items, MovableDose, PrescribedDose } from '../trial/prescriptions.ts';
import type { Levels } from '../trial/shape.ts';

/** How to simulate one design point, checked and as plain data. */
export interface SimulationPlan {
  readonly model: Model;
  readonly tolerances: Tolerances;
  readonly parameters: ParameterPlan;
  readonly levels: Levels;
  readonly sameSubjects: boolean;
  /** What is known of each subject: the covariates, then the model's inputs, subject variables and latent classes. */
  readonly traits: readonly Trait[];
  readonly covariateCount: number;
  /** Every output that some group records, events apart. */
  readonly outputs: readonly Output[];
  /** The event observations that some group follows, by their index in the model. */
  readonly events: readonly number[];
  readonly occasions?: { readonly starts: readonly number[]; readonly washout: boolean };
  /** The names of a crossover's regimens. */
  readonly regimens?: readonly string[];
  readonly groups: readonly GroupPlan[];
  /** Groups refer to these by index. Those that share one share its intercept. */
  readonly dropouts: readonly Dropout[];
  readonly randomisation?: { readonly strata: readonly number[]; readonly block: number };
  readonly accrual?: Accrual;
}

/** A number, or a formula of the covariates. */
export type Quantity = number | Expression;

export interface ParameterPlan {
  /** In the model's order. NaN for one that every group sets for itself. */
  readonly values: readonly number[];
  readonly randomEffects: boolean;
  readonly uncertainty?: Uncertainty;
}

/** `parameters` are indices into the model's. */
export type Uncertainty = { readonly parameters: readonly number[]; readonly place: Place } & (
  | {
      readonly kind: 'normal';
      readonly scales: readonly Scale[];
      /** The covariances among them that are drawn as partial correlations, and whose scales are those of these. */
      readonly partials: readonly number[];
      /** The F of which FF′ is their covariance on those scales. */
      readonly factor: Float64Array;
    }
  /** Posterior draws, a column for each parameter. */
  | { readonly kind: 'rows'; readonly columns: readonly Float64Array[] }
);

/** A value that stands in for a parameter's, a covariate's or a regressor's, by its index. */
export interface Override {
  readonly index: number;
  readonly value: number;
}

export interface Trait {
  readonly name: string;
  readonly levels?: readonly string[];
  /** `hidden`: it has no name, or an earlier trait's. `occasion`: it changes from one occasion to the next. */
  readonly per: 'subject' | 'occasion' | 'hidden';
}

/** With `bothSides`, an outcome reads a window of the variable, so it is worked out before and after each dose. */
export type Output = { readonly name: string; readonly items?: Items } & (
  | { readonly kind: 'variable'; readonly variable: number; readonly bothSides: boolean }
  | { readonly kind: 'observation'; readonly observation: number }
);

export interface GroupPlan {
  readonly name: string;
  readonly size: number;
  readonly parameters: readonly Override[];
  /** One for each occasion, and at least one. They differ only in a crossover. */
  readonly periods: readonly Period[];
  readonly file?: SubjectFile;
  readonly inclusion?: Expression;
  /** In the model's order. */
  readonly regressors: readonly RegressorPlan[];
  readonly treatments: readonly Treatment[];
  readonly stopTreatment?: StopTreatment;
  /** Every group has the same ones, in the same order. */
  readonly intercurrent: readonly IntercurrentEvent[];
  readonly series: readonly SeriesPlan[];
  /** The times of all the series, in order. Two are the same only if a delay can part them. */
  readonly visits: readonly Visit[];
  readonly followed: readonly FollowedEvent[];
  readonly dropout?: number;
}

export interface Period {
  /** Each covariate comes after those that it reads. */
  readonly covariates: readonly CovariatePlan[];
  /** These override the group's own. */
  readonly parameters: readonly Override[];
  readonly regimen?: number;
}

export interface SubjectFile {
  readonly rows: number;
  readonly sampling: 'replace' | 'shuffle' | 'order';
}

export type CovariatePlan = { readonly trait: number; readonly place: Place } & CovariateSource;

export type CovariateSource =
  | { readonly kind: 'value'; readonly value: Quantity }
  | {
      readonly kind: 'normal' | 'lognormal';
      readonly median: Quantity;
      readonly sd: Quantity;
      readonly min: Quantity;
      readonly max: Quantity;
    }
  | { readonly kind: 'uniform'; readonly min: Quantity; readonly max: Quantity }
  | { readonly kind: 'categories'; readonly values: readonly number[]; readonly probabilities: readonly Quantity[] }
  | { readonly kind: 'file'; readonly values: Float64Array; readonly distinct?: readonly number[] };

/**
 * The values that everyone has over time, or the covariate that gives each subject a constant of their own. A data item
 * that the scenario gives neither has the value `between` the rows that carry it, and is no column of the trial.
 */
export type RegressorPlan = RegressorCourse | { readonly trait: number } | { readonly between: number };

export interface Treatment {
  readonly place: Place;
  readonly times: readonly number[];
  readonly amount: Quantity;
  /** The covariate that multiplies it. */
  readonly per?: number;
  readonly adm: number;
  /** At most one of `duration` and `rate` is above 0. */
  readonly duration: number;
  readonly rate: number;
  readonly timing: PrescribedDose['timing'];
  readonly items?: Items;
  /** For the first dose, the interval of those given for ever before it, or 0. */
  readonly steadyState: number;
  readonly skip: number;
  readonly titration?: Titration;
}

export interface Titration {
  /** Indices into the group's visits. */
  readonly visits: readonly number[];
  /** The group's series that the rules read. `ruleVariables` lists all that they see. */
  readonly series: readonly number[];
  readonly rules: readonly DosingRule[];
  readonly min: Quantity;
  readonly max: Quantity;
}

export type DosingRule = { readonly when: Expression } & (
  | { readonly action: 'hold' | 'stop' }
  /** Moves the doses and decisions that are still to come. One delay of a dose more than `atMost` stops the treatment. */
  | { readonly action: 'delay'; readonly by: number; readonly atMost: number }
  /** The amount becomes amount × factor + shift. */
  | { readonly action: 'change'; readonly factor: number; readonly shift: number }
  /** To the next of these ascending amounts in that direction. */
  | { readonly action: 'step'; readonly steps: readonly number[]; readonly direction: 1 | -1 }
  | { readonly action: 'set'; readonly to: Quantity }
);

export interface StopTreatment {
  readonly hazard: number;
  /** The end of the group's follow-up. */
  readonly until: number;
  /** What the regressors become. */
  readonly regressors: readonly Override[];
}

export interface IntercurrentEvent {
  readonly name: string;
  readonly trigger: { readonly kind: 'rate'; readonly hazard: number } | Condition;
  readonly stopsTreatment: boolean;
  /** The index of the group whose responses the subject has from then on. */
  readonly follows?: number;
  /** What regressors become. */
  readonly regressors: readonly Override[];
  /** What is added to outputs, by their index in the plan. */
  readonly shifts: readonly Override[];
  /** The chance that the subject leaves. */
  readonly withdraw: number;
}

/** One record of one of a group's series, such as the baseline, which a condition reads by an outcome's name. */
export interface EarlierRecord {
  readonly name: string;
  readonly series: number;
  /** An index into the series' own visits. */
  readonly record: number;
}

/**
 * Sets off an intercurrent event at some visits, or at the times of the event outputs that it reads. `beforeDose` says
 * of each visit whether all that is read there is recorded before its dose.
 */
export type Condition = {
  readonly when: Quantity;
  readonly probability: Quantity;
  /** Those of the group's series and followed events that the two read. */
  readonly series: readonly number[];
  readonly followed: readonly number[];
  readonly earlier: readonly EarlierRecord[];
  readonly place: Place;
} & (
  | { readonly kind: 'visits'; readonly visits: readonly number[]; readonly beforeDose: readonly boolean[] }
  | { readonly kind: 'events' }
);

/** When one group records one of the plan's outputs. */
export interface SeriesPlan {
  readonly output: number;
  /** Indices into the group's visits. */
  readonly visits: readonly number[];
  readonly beforeDose: boolean;
  /** Whether each record is taken before a dose at its time, whatever `beforeDose` says. Read both by `isBeforeDose`. */
  readonly troughs?: readonly boolean[];
  /** The lower limit of quantification, or -Infinity. */
  readonly lloq: number;
}

export interface Visit {
  readonly time: number;
  /** The earliest and latest that it may take place, counted from its time. */
  readonly window: readonly [number, number];
  readonly skip: number;
  /** The dose whose delays move it. */
  readonly follows?: MovableDose;
}

export interface FollowedEvent {
  /** An index into the plan's events. */
  readonly event: number;
  /** Infinity if follow-up ends with the trial. */
  readonly until: number;
  /** Then no look can see past this time, nor more events of one subject than `most`, so no more is simulated. */
  readonly horizon?: number;
  readonly most?: number;
  readonly terminal: boolean;
  /** For an interval-censored event, when it is looked for. */
  readonly assessments?: readonly number[];
}

export interface Dropout {
  /** Its name in `DROPOUT_MODELS`, which import this file. */
  readonly mechanism: string;
  /** What that model's checks gave. */
  readonly options: unknown;
}

/** Entry at `rates[i]` subjects per unit of time from `times[i]` on. */
export interface Accrual {
  readonly times: readonly number[];
  readonly rates: readonly number[];
}

export function isBeforeDose({ beforeDose, troughs }: SeriesPlan, record: number): boolean {
  return beforeDose || (troughs?.[record] ?? false);
}

export function canDelay({ treatments }: Pick<GroupPlan, 'treatments'>): boolean {
  return treatments.some(({ titration }) => titration?.rules.some(({ action }) => action === 'delay'));
}

/** When a group's last visit or follow-up ends. */
export function lastTime({ visits, followed }: Pick<GroupPlan, 'visits' | 'followed'>): number {
  return Math.max(visits.at(-1)?.time ?? 0, ...followed.map(({ until }) => until));
}

/** The values that regressors may take once a subject has stopped treatment or had an intercurrent event. */
export function regressorChanges({ stopTreatment, intercurrent }: GroupPlan): Override[] {
  return [...(stopTreatment?.regressors ?? []), ...intercurrent.flatMap(({ regressors }) => regressors)];
}

/** Whether subjects can drop out, for any reason. */
export function canLeave({ dropout, intercurrent }: GroupPlan): boolean {
  return dropout !== undefined || intercurrent.some(({ withdraw }) => withdraw > 0);
}

/** Whether `stopTreatment` or an intercurrent event can end the doses. */
export function canStopTreatment({ stopTreatment, intercurrent }: GroupPlan): boolean {
  return stopTreatment !== undefined || intercurrent.some(({ stopsTreatment }) => stopsTreatment);
}

/** How many records a subject has, doses included, and at least 1. An event counts once, or once for each assessment. */
export function recordsPerSubject({ series, treatments, followed }: GroupPlan): number {
  const counts = [
    ...series.map(({ visits }) => visits.length),
    ...treatments.map(({ times }) => times.length),
    ...followed.map(({ assessments }) => assessments?.length ?? 1),
  ];
  return Math.max(
    counts.reduce((total, count) => total + count, 0),
    1,
  );
}

export function totalSize(groups: readonly { readonly size: number }[]): number {
  return groups.reduce((total, { size }) => total + size, 0);
}
