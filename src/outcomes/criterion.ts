import type { Fit } from '../estimate/fit.ts';

/** What a fit minimised: minus twice its log-likelihood, with the model's own prior if it has one. */
export const criterionOf = ({ minus2LogLikelihood, penalty = 0 }: Fit): number => minus2LogLikelihood + penalty;
