import type { MovableDose } from './prescriptions.ts';

/** What the model's levels of variability stand for in a trial. */
export interface Levels {
  readonly id: 'subject' | 'trial';
  readonly occasion: 'occasion' | 'group';
}

/** What is known of a trial before it is simulated, so that outcomes and analyses can be checked against it. */
export interface TrialShape {
  readonly groups: readonly { readonly name: string; readonly size: number }[];
  readonly columns: readonly ColumnShape[];
  /** False for real data, re-randomised or not. */
  readonly simulated: boolean;
  /** Whether the data are the records that a run wrote. */
  readonly fromRecords?: boolean;
  readonly sameSubjects: boolean;
  readonly levels: Levels;
  /** Whether the population parameters are drawn anew in each replicate. */
  readonly uncertain: boolean;
  /** The `adm` of each kind of dose that is given. */
  readonly routes?: readonly number[];
  /** In each simulated group, the distinct times at which doses are planned. */
  readonly doseTimes?: readonly (readonly number[])[];
  /** The simulated doses that leave their rate or their duration to the model. */
  readonly modelled?: readonly { readonly adm: number; readonly timing: 'modelRate' | 'modelDuration' }[];
  /** The data items that simulated doses carry. */
  readonly doseItems?: readonly string[];
  /** The population parameters as given. */
  readonly parameters: Readonly<Record<string, number>>;
  /** Those of them that differ between groups or regimens, and so have no one true value. */
  readonly differing?: readonly string[];
}

export interface ColumnShape {
  readonly name: string;
  /** `data` is a column of a file, which may serve as a covariate, a regressor, an output or an event. */
  readonly role:
    | 'design'
    | 'covariate'
    | 'parameter'
    | 'regressor'
    | 'output'
    | 'event'
    | 'outcome'
    | 'timeToEvent'
    | 'data';
  /** Whether it is constant within subjects, and so in `Trial.subjects`. A regressor or a file's column is in `rows` too. */
  readonly perSubject: boolean;
  readonly levels?: readonly string[];
  /** Whether the scenario has put the levels in order. */
  readonly ordered?: boolean;
  /** For a simulated output, its times in each group; for an event, the end of follow-up. */
  readonly times?: readonly (readonly number[])[];
  /** For a simulated output whose times move with delayed doses: the dose that each of those times follows. */
  readonly follows?: readonly (readonly (MovableDose | undefined)[])[];
  /** For a simulated observation: whether each of those records would follow a bolus at its time, and jump with it. */
  readonly afterBolus?: readonly (readonly boolean[])[];
  /** For an outcome: whether it has a value in each dosing interval. */
  readonly perInterval?: boolean;
  readonly censored?: boolean;
  /** For a simulated output: whether it is an observation, and not a variable. */
  readonly drawn?: boolean;
  /** For a simulated output: whether it has two categories. */
  readonly binary?: boolean;
  /** For a simulated output: the model's name that it records, if that is not its own. */
  readonly variable?: string;
  /** For a simulated output: the values that regressors have on its records alone, by the model's names. */
  readonly items?: Readonly<Record<string, number>>;
  /** For a simulated output: whether a subject may miss one of its visits and come back. */
  readonly skippable?: boolean;
  /** For an outcome that computes with a time to event, and so is none itself: the name of that time. */
  readonly computedFrom?: string;
  /** Whether it is only that time in another unit or from another origin, so that a condition can still read it. */
  readonly keepsCensoring?: boolean;
  /** Whether it is the column of a simulated intercurrent event. */
  readonly intercurrent?: boolean;
  /** For a simulated event: how often it can happen to one subject, and whether only its interval is known. */
  readonly mostEvents?: number;
  readonly intervalCensored?: boolean;
  /** A numeric column's values, ascending, where they are known beforehand and there are at most 1,000. */
  readonly distinct?: readonly number[];
  /** For a covariate, the expected share of the subjects at each of `distinct` or `levels`, where that is known. */
  readonly shares?: readonly number[];
}

/** The planned records of a simulated trial's outputs and events. */
export function plannedRecords({ columns, groups }: TrialShape): number {
  const counts = columns.flatMap(({ times = [] }) => times.map((own, group) => own.length * groups[group].size));
  return counts.reduce((sum, count) => sum + count, 0);
}
