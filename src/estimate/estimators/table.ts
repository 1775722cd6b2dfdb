import { agq } from './agq.ts';
import { bayes } from './bayes.ts';
import type { EstimatorKind } from './estimator.ts';
import { fisher } from './fisher.ts';
import { fo } from './fo.ts';
import { foce } from './foce.ts';
import { focei } from './focei.ts';
import { laplace } from './laplace.ts';
import { saem } from './saem.ts';

/** The values of `method`. Their type, their keys in the schema, their checks and their words follow from this table. */
export const ESTIMATORS = { focei, foce, fo, laplace, agq, saem, bayes, fisher } satisfies Record<
  string,
  EstimatorKind<unknown>
>;

export type EstimatorName = keyof typeof ESTIMATORS;

export const estimatorNamed = (name: string): EstimatorKind<unknown> => ESTIMATORS[name as EstimatorName];
