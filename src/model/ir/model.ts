import type { Place } from '../../errors/input-error.ts';
import type { Scale } from '../../numerics/scale.ts';
import type { Conventions, Vocabulary } from './conventions.ts';
import type { Graph, NodeId } from './graph.ts';
import type { Responses } from './responses.ts';

/**
 * A checked and lowered model, as plain data, in no language. It has two stages. The first stage turns population
 * parameters, covariates and random effects into `inputs`, which are constant for a subject within an occasion. The
 * second stage is everything else: it reads those inputs, time, regressors, doses and states.
 */
export interface Model {
  readonly conventions: Conventions;
  readonly vocabulary: Vocabulary;
  readonly graph: Graph;
  readonly parameters: readonly PopulationParameter[];
  readonly covariates: readonly Covariate[];
  readonly regressors: readonly (Named & { readonly item?: DataItem })[];
  readonly effects: readonly RandomEffect[];
  readonly correlations: readonly Correlation[];
  readonly varianceBlocks: readonly VarianceBlock[];
  /** Minus twice the logarithm of a prior, without its constants. It reads population parameters only. */
  readonly penalty?: NodeId;
  /** Individual parameters, and the population parameters and covariates that the second stage reads directly. */
  readonly inputs: readonly Variable[];
  /** The first stage's other names: transformed covariates, and individual parameters that the second does not read. */
  readonly subjectVariables: readonly Variable[];
  /** Every name of the second stage that can be an output, states and inputs included. */
  readonly variables: readonly Variable[];
  /** The unknowns of the differential equations. Compartments are states too: the kernel finds their closed forms. */
  readonly states: readonly State[];
  readonly delays: readonly Delay[];
  readonly routes: readonly Route[];
  /** The name of `adm` n is at n − 1. */
  readonly admNames?: readonly string[];
  /** The `adm` of a dose that states none, if that is not 1. */
  readonly defaultAdm?: number;
  /** Present if a file's rows follow the rules of the model's own program: CMT, a negative RATE and the like. */
  readonly records?: RecordNames;
  readonly kept: readonly KeptVariable[];
  /** The random numbers that each row of a simulation draws. */
  readonly draws: readonly Draw[];
  /** The time at which the states have their initial values. Without it, `conventions.start` decides. */
  readonly startTime?: NodeId;
  /** The author says that the equations are stiff. */
  readonly stiffHint: boolean;
  readonly observations: readonly Observation[];
  /** In place of a second stage. The observations then only give each response's kind, and their formulas are NaN. */
  readonly responses?: Responses;
  /** The names that the model itself lists as its outputs, in order. */
  readonly outputs: readonly string[];
  /** The names that the model's text sets, but that can be no output. */
  readonly unavailable?: readonly Unavailable[];
  readonly stops?: readonly Stop[];
}

/** A place where the model's code gives up on a subject, so that a record has no value. */
export interface Stop {
  /** 1 on such a record. */
  readonly when: NodeId;
  /** A clause about the place, to follow "since". */
  readonly reason: string;
  readonly place: Place;
}

export interface Unavailable extends Named {
  /** Why not, as a message about the place. */
  readonly reason: string;
}

/** What a model's own text calls the parts of a file. */
export interface RecordNames {
  /** Each column's names, the reserved one first, and whether the model is to go without it. */
  readonly columns?: readonly { readonly names: readonly string[]; readonly dropped: boolean }[];
  /** For each observation, the name by which a row says that it holds one. */
  readonly endpoints?: readonly string[];
}

export interface Named {
  readonly name: string;
  readonly place: Place;
}

export interface Variable extends Named {
  readonly node: NodeId;
  readonly categories?: readonly string[];
  /** An input that is only part of a formula. It is never shown, and may be NaN where its branch is not taken. */
  readonly unnamed?: boolean;
}

/** A variable that holds its value from one row to the next. It is 0 before a subject's first row. */
export interface KeptVariable extends Named {
  /** Its next value. All are assigned at once, when a row closes. */
  readonly update: NodeId;
}

export interface Draw extends Named {
  readonly distribution: 'normal' | 'uniform';
}

/** Population parameters that make up one covariance matrix: their indices, as its lower triangle by rows. */
export interface VarianceBlock {
  readonly of: 'effects' | 'errors';
  readonly parameters: readonly (readonly number[])[];
}

/** What a simulated row holds without being told. `later` is 0 on a subject's first row, and then 1. */
export type RowField =
  | 'time'
  | 'amount'
  | 'rate'
  | 'adm'
  | 'event'
  | 'unobserved'
  | 'observed'
  | 'later'
  | 'subject'
  | 'steadyState'
  | 'interval';

/** A column of data that the model reads, without saying whether it changes within a subject. */
export interface DataItem {
  readonly field?: RowField;
  /** Its value where nothing supplies it. */
  readonly fallback?: number;
  /** It holds from its row onwards, whatever `conventions.regressorsFrom` says. */
  readonly holdsForwards?: boolean;
}

/** What a model's own text says of a population parameter. */
export interface StatedValue {
  readonly value?: number;
  readonly fixed?: boolean;
  readonly bounds?: readonly [low: number, high: number];
  readonly label?: string;
}

export interface PopulationParameter extends Named, StatedValue {
  /** `direct`: an input that equations read, of which the model says nothing more. */
  readonly role:
    | 'typical'
    | 'coefficient'
    | 'sd'
    | 'variance'
    | 'covariance'
    | 'correlation'
    | 'error'
    | 'probability'
    | 'direct';
  /** The scale on which it is free to take any value. */
  readonly scale: Scale;
}

export interface Covariate extends Named {
  readonly categories?: readonly string[];
  /** One per category, for a latent class: the model itself says how likely each category is. */
  readonly probabilities?: readonly NodeId[];
  /** Its column changes within a subject, and it has the value on the first observation. */
  readonly atFirstObservation?: boolean;
  /** `bindItems` may make it a regressor or a constant. */
  readonly item?: DataItem;
}

/** Named for the individual parameter that it varies. `sd` reads population parameters only. */
export interface RandomEffect extends Named {
  readonly level: 'id' | 'occasion';
  readonly sd: NodeId;
}

export interface Correlation {
  readonly effects: readonly [number, number];
  readonly value: NodeId;
  readonly place: Place;
}

export interface State extends Named {
  readonly initial: NodeId;
  /** Without the doses, which arrive by routes. */
  readonly derivative: NodeId;
}

/** A state's value a constant `lag` ago, which formulas read as a `delayed` leaf. */
export interface Delay {
  readonly state: number;
  readonly lag: NodeId;
}

/** One thing that the doses of one `adm` do. First-order absorption is a dose into a depot state. */
export type Route = { readonly adm: number; readonly place: Place } & (
  | {
      readonly action: 'dose';
      readonly state: number;
      /** The bioavailability, which multiplies the amount. */
      readonly fraction: NodeId;
      readonly lag: NodeId;
      /** Zero-order absorption: every dose enters at a constant rate over this time. */
      readonly duration?: NodeId;
      /** The rate and the duration of the infusions that ask for the model's own. */
      readonly modelRate?: NodeId;
      readonly modelDuration?: NodeId;
      readonly transit?: { readonly rate: NodeId; readonly meanTime: NodeId };
    }
  | { readonly action: 'empty' | 'reset'; readonly states: readonly number[] }
);

export type Observation = Named & (Continuous | Count | Categorical | EventProcess);

/** scale(y) = scale(prediction) + sd · e, with e standard normal. The sign of `sd` has no meaning. */
export interface Continuous {
  readonly type: 'continuous';
  readonly scale: Scale;
  readonly prediction: NodeId;
  readonly sd: NodeId;
  /** The SD with every random effect at 0. A fit without interaction has it, and uses it in place of `sd`. */
  readonly typicalSd?: NodeId;
  /** Where `applies` is not 0, a record has this log density. Once bound, `applies` reads only covariates and regressors. */
  readonly density?: { readonly applies: NodeId; readonly logDensity: NodeId };
  /**
   * Adjacent records with one `key` share their standard normal errors, by which the observation has the derivatives
   * `loadings`. `key` reads covariates and regressors directly.
   */
  readonly shared?: { readonly key: NodeId; readonly loadings: readonly NodeId[] };
}

export interface Count {
  readonly type: 'count';
  /** The logarithm of the probability of the count in the `observed` leaf. */
  readonly logMass: NodeId;
}

export interface Categorical {
  readonly type: 'categorical';
  readonly categories: readonly string[];
  /** One per category; for a Markov chain, those of its first state. */
  readonly probabilities: readonly NodeId[];
  /** `[from][to]`: probabilities per step, or rates in continuous time, whose diagonal is minus the row's sum. */
  readonly markov?: {
    readonly continuousTime: boolean;
    /** The kernel solves for the probabilities of each step, from the last record that read them. */
    readonly solved?: boolean;
    readonly matrix: readonly (readonly NodeId[])[];
  };
}

export interface EventProcess {
  readonly type: 'event';
  readonly hazard: NodeId;
  /** Infinity if there is no limit. */
  readonly maxEvents: number;
  readonly intervalCensored: boolean;
  readonly intervalLength?: number;
  readonly rightCensoringTime?: number;
  /** For an integral that serves a solved chain, and is no event: the chain's index among the observations. */
  readonly chain?: number;
}
