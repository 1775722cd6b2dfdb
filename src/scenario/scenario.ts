import type { EscalationPlan } from '../conduct/escalation/plan.ts';
import type { RerandomisationPlan } from '../conduct/rerandomise.ts';
import type { AnalysisPlan } from '../estimate/analysis.ts';
import type { InputFile } from '../formats/files.ts';
import type { EvaluationPlan } from '../outcomes/plan.ts';
import type { SimulationPlan } from '../sim/plan.ts';
import type { TrialShape } from '../trial/shape.ts';
import type { Trial } from '../trial/trial.ts';

export type Variables = Readonly<Record<string, number | string | boolean>>;

/** Everything needed to run one design point, as plain data that can be sent to a worker. */
export interface PointPlan {
  readonly variables: Variables;
  readonly source:
    | { readonly kind: 'simulated'; readonly simulation: SimulationPlan }
    | { readonly kind: 'rerandomised'; readonly rerandomisation: RerandomisationPlan }
    | { readonly kind: 'data'; readonly trial: Trial };
  readonly shape: TrialShape;
  readonly analyses: readonly AnalysisPlan[];
  readonly evaluation: EvaluationPlan;
  readonly optimalTimes?: OptimalTimes;
  /** With it, a group's size is the most that its dose can have, but for replacements. */
  readonly escalation?: EscalationPlan;
}

/** What `optimize` chose. The rest of the plan has these times already. */
export interface OptimalTimes {
  readonly output: string;
  /** For each group, in order. Empty for a group whose times did not move. */
  readonly times: readonly (readonly number[])[];
  readonly written: readonly (readonly number[])[];
  /** For each group, the typical subject's output over the grid, for the report. */
  readonly curves: readonly (readonly { readonly time: number; readonly value: number }[])[];
  /** Infinity if the written design is singular. */
  readonly efficiency: number;
}

export interface Search {
  readonly variable: string;
  readonly between: readonly [number, number];
  readonly by: number;
  readonly comparison: string;
  readonly group: string | null;
  /** Where the power is that of a family: a comparison's rows, or the graph's nodes. */
  readonly rows?: 'any' | 'all';
  readonly power: number;
  /** Whether the comparison's power is an expected one, and no count of successes. */
  readonly expected?: boolean;
}

/** The −2 log L that another program found at its own estimates. */
export interface StoredLikelihood {
  readonly minus2LogLikelihood: number;
  /** Its Monte Carlo error, or NaN. */
  readonly standardError: number;
  readonly method: string;
}

/** What `fit --evaluate` does in place of estimating. */
export interface Evaluated {
  readonly at: 'starting values' | 'stored results';
  /** The names of the formula analyses and the comparisons, which need estimation. */
  readonly leftOut: readonly string[];
  readonly stored?: StoredLikelihood;
}

/** What NONMEM found. */
export interface RunResults {
  /** NaN if it printed none. */
  readonly objective: number;
  readonly method: string;
  /** Whether some estimates are known to three digits only. */
  readonly isRounded: boolean;
  /** A table's PRED on every record, where nothing is estimated. */
  readonly predictions?: { readonly table: string; readonly values: readonly number[] };
}

/** The NONMEM run that a scenario was made from. */
export interface ImportedRun {
  /** A sentence for each thing that is not done as the stream says. */
  readonly differences: readonly string[];
  readonly results?: RunResults;
}

/** A scenario that has been read and checked at every design point. */
export interface Scenario {
  /** The file's name without its ending. */
  readonly name: string;
  readonly title: string;
  readonly description?: string;
  /** What reports call the scenario's names. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly timeUnit: string | null;
  readonly seed: number;
  readonly replicates: number;
  /** The variables that move together on each axis of the sweep, slowest first. */
  readonly axes: readonly { readonly name: string; readonly variables: readonly string[] }[];
  readonly points: readonly Variables[];
  readonly search?: Search;
  /** The variables' values that mean no effect. */
  readonly nullCheck?: Variables;
  readonly evaluated?: Evaluated;
  readonly run?: ImportedRun;
  /** What is allowed but may be a slip, such as a variable that nothing uses. */
  readonly notes: readonly string[];
  /** What reproduces the run. It holds no path but those written in the scenario. */
  readonly inputs: {
    readonly scenario: unknown;
    /** The scenario's file, if it has one. */
    readonly text?: string;
    readonly set: Variables;
    readonly files: readonly InputFile[];
  };
  /** Where the files that it reads are, its own included. */
  readonly paths: readonly string[];
  /** A hash of the inputs' contents, without the seed, the number of replicates, the description and the labels. */
  readonly digest: string;
  /** Also for values that are no design point, as a search or a null check needs. */
  plan(variables: Variables): PointPlan;
}

export interface LoadOptions {
  readonly command: 'run' | 'fit' | 'check';
  readonly seed?: number;
  readonly replicates?: number;
  /** Pins variables. Text is read as YAML would read it. */
  readonly set?: Variables;
  /** For `fit`: estimates nothing. */
  readonly evaluate?: boolean;
}
