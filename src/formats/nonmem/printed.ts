/** What NONMEM printed of one estimation, in a listing or in its `.ext` and `.cov`. */
export interface PrintedStep {
  /** By NONMEM's names, THETA1 and OMEGA(2,1), with the whole lower triangle of each matrix. */
  readonly values: ReadonlyMap<string, number>;
  /** The significant digits of the values. */
  readonly digits: number;
  /** A listing's last `NPARAMETR:`, which has two more digits, but only the values that were free. */
  readonly lastIteration?: readonly number[];
  /** The standard errors of the values that have one. */
  readonly errors: ReadonlyMap<string, number>;
  /** NaN for one that was not printed. */
  correlation(a: string, b: string): number;
  /** The most that printing has changed a correlation. */
  readonly rounding: number;
  /** NaN if none was printed. */
  readonly objective: number;
  /** The method as NONMEM names it. Before version 7 it named none. */
  readonly method: string;
  /** How many records the first problem's data had. Only a listing says. */
  readonly recordCount?: number;
}

/** The most that printing a covariance and its two variances to three digits changes their correlation. */
export const ROUNDING_OF_COVARIANCES = 0.01;

/** Which `$PROBLEM`'s results are wanted, in a file that has several. */
export type ProblemChoice = 'first' | 'last';

/** The last of the steps, or the last of the first problem. */
export function chooseStep<Step extends { readonly problem: number }>(
  steps: readonly Step[],
  choice: ProblemChoice,
): Step | undefined {
  return (choice === 'first' && steps.findLast(({ problem }) => problem === 1)) || steps.at(-1);
}

const FORTRAN_NUMBER = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+))(?:[DE]([-+]?\d+)|([-+]\d+))?$/i;

/** Fortran reads `1D2` as 100 and `2-1` as 0.2, and writes 1e-100 with no E. Anything else is NaN. */
export function fortranNumber(text: string): number {
  const parts = FORTRAN_NUMBER.exec(text);
  const value = parts ? Number(`${parts[1]}e${parts[2] ?? parts[3] ?? 0}`) : Number.NaN;
  return Number.isFinite(value) ? value : Number.NaN;
}
