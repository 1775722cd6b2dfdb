import { mar, mnar } from './at-visits.ts';
import type { DropoutModel } from './dropout-model.ts';
import { mcar } from './mcar.ts';

/** By the name that `mechanism` gives. */
export const DROPOUT_MODELS = { MCAR: mcar, MAR: mar, MNAR: mnar } satisfies Record<string, DropoutModel>;

export const dropoutModel = (mechanism: string): DropoutModel =>
  DROPOUT_MODELS[mechanism as keyof typeof DROPOUT_MODELS];
