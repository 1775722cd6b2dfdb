/** Why a search for a model's estimates can fail. docs/fit-does-not-converge.md explains each. */
export const FAILURES = {
  notFinite: 'the likelihood cannot be computed at the starting values',
  atEdge: 'the likelihood cannot be computed around the estimates',
  noMaximum: 'the search stopped short of a maximum',
  unsettled: 'the search did not settle',
  plateau: "the search ended on a plateau, where none of the curve's parameters changes it",
  exact: 'the model fits the data exactly, so the residual error has no estimate',
  saemUnsettled: 'SAEM did not settle at a maximum',
  uninformed: 'the data do not inform every parameter',
} as const;

/** The reason that goes with a fit which has estimates and a likelihood, but no standard errors. */
export const NOISY_INFORMATION = "SAEM's sampled information is too noisy or too flat to give standard errors";

/** In a fit's reason, before the names of the terms. */
export const UNIDENTIFIED = 'the data cannot identify';

export const HELP_PAGE = 'docs/fit-does-not-converge.md';
