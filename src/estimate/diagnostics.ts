/** One observation of a model fit. A figure that it does not have is left out, or NaN. */
export interface PredictionRow {
  /** Its place among the records that were kept, doses included, from 1. */
  readonly row: number;
  readonly id: string;
  readonly time: number;
  readonly output: string;
  readonly observed: number | string;
  readonly PRED?: number;
  readonly IPRED?: number;
  readonly IWRES?: number;
  readonly CWRES?: number;
  readonly NPDE?: number;
}

/** The value of the column by which a check is stratified, or null if it is not. */
export type Stratum = number | string | null;

/** A statistic of the data at some time, beside its 90% range in trials simulated from the fit. */
interface Compared {
  readonly output: string;
  readonly stratum: Stratum;
  /** The edges of its bin, which a Kaplan-Meier curve lacks. */
  readonly from: number;
  readonly to: number;
  readonly time: number;
  readonly n: number;
  readonly observed: number;
  readonly lower: number;
  readonly median: number;
  readonly upper: number;
}

export interface PredictiveChecks {
  /** What each output's check covers. */
  readonly checks: readonly {
    readonly output: string;
    readonly by?: string;
    readonly corrected: boolean;
    readonly records: number;
    readonly leftOut: number;
    readonly floor?: number;
    readonly ceiling?: number;
  }[];
  readonly predictiveCheck: readonly (Compared & { readonly percentile: number })[];
  readonly shareCheck: readonly (Compared & {
    readonly kind: 'category' | 'censored' | 'survival';
    readonly level: string;
  })[];
}

/** Tidy tables that show how well a fit describes its data. Only `fit` asks for them. */
export interface Diagnostics extends Partial<PredictiveChecks> {
  readonly predictions?: readonly PredictionRow[];
  readonly residuals?: readonly {
    readonly output: string;
    readonly id: string;
    readonly group: string;
    readonly time: number;
    readonly observed: number;
    readonly population: number;
    readonly individual: number;
    readonly weighted: number;
    readonly CWRES?: number;
    readonly NPDE?: number;
  }[];
  /** The first subjects' predictions on a fine grid. */
  readonly curves?: readonly {
    readonly output: string;
    readonly id: string;
    readonly time: number;
    readonly population: number;
    readonly individual: number;
  }[];
  /** Conditional modes. */
  readonly effects?: readonly {
    readonly id: string;
    readonly effect: string;
    readonly mode: number;
    readonly covariates: Readonly<Record<string, number | string>>;
  }[];
  readonly shrinkage?: readonly { readonly effect: string; readonly shrinkage: number }[];
  readonly starts?: readonly {
    readonly start: number;
    readonly converged: boolean;
    readonly minus2LogLikelihood: number;
    readonly estimates: Readonly<Record<string, number>>;
  }[];
  readonly covariateSteps?: readonly {
    readonly step: number;
    readonly direction: 'forward' | 'backward';
    readonly term: string;
    readonly change: number;
    readonly p: number;
    readonly taken: boolean;
  }[];
  readonly covariateEffects?: readonly {
    readonly parameter: string;
    readonly covariate: string;
    readonly value: number | string;
    readonly percentile: number | null;
    readonly subjects: number | null;
    readonly reference: number | string;
    readonly typical: number;
    readonly measure: 'ratio' | 'difference';
    readonly estimate: number;
    readonly lower: number;
    readonly upper: number;
  }[];
  readonly priorDensities?: readonly { readonly term: string; readonly value: number; readonly density: number }[];
}
