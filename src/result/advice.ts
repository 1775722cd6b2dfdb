/** What to try after a fit has gone wrong. The page of the manual says more of each case. */
import { FAILURES, HELP_PAGE, NOISY_INFORMATION, UNIDENTIFIED } from '../estimate/failures.ts';

const OTHER_STARTS = "Try 'initial' values nearer the answer, or 'starts: 10'";

const REMEDIES: Record<keyof typeof FAILURES, string> = {
  notFinite: "Give 'initial' values at which every prediction is a number, and has an SD above zero",
  atEdge: "Keep the parameters where the model is defined, with 'bounds' or 'scales'",
  noMaximum: `${OTHER_STARTS}; with ODEs, try a tighter 'solver'`,
  unsettled: `${OTHER_STARTS}, or hold the least known parameter 'fixed'`,
  plateau: "Give 'initial' values at which the curve passes near the data, in the data's units",
  exact: "For data without noise, hold the error's parameters 'fixed'",
  saemUnsettled:
    "Centre the covariates, put factors on the log scale with 'scales', or hold the least known parameter 'fixed'",
  uninformed: "Fit by 'focei' to see which terms are unidentified, and hold those 'fixed'",
};

export function namesUnidentified(reason: string | null): boolean {
  return reason?.includes(UNIDENTIFIED) ?? false;
}

export function lacksInformation(reason: string | null): boolean {
  return reason?.includes(NOISY_INFORMATION) ?? false;
}

/** A sentence on what to try after a fit that failed, or that left terms without standard errors, for this reason. */
export function adviceFor(reason: string | null): string {
  const known = Object.entries(FAILURES).find(([, text]) => text === reason)?.[0] as keyof typeof FAILURES | undefined;
  if (known) {
    return `${REMEDIES[known]} (see ${HELP_PAGE}).`;
  }
  if (lacksInformation(reason)) {
    return `Drop the least known random effect, or fit by 'focei' for approximate standard errors (see ${HELP_PAGE}).`;
  }
  if (namesUnidentified(reason)) {
    return `Hold such a term 'fixed', or leave it out of the model (see ${HELP_PAGE}).`;
  }
  return `For what to try, see ${HELP_PAGE}.`;
}
