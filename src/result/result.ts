import type { FromSchema } from 'json-schema-to-ts';
import type { FIT_SCHEMA } from './schema/fit.ts';
import type { POINT_SCHEMA, RUN_SCHEMA } from './schema/run.ts';
import type { ADDED_TO_DEFINITION, COMPARISON_DEFINITION } from './schema/shared.ts';

export type PointResult = FromSchema<typeof POINT_SCHEMA>;
export type RunResult = FromSchema<typeof RUN_SCHEMA>;
export type FitResult = FromSchema<typeof FIT_SCHEMA>;
export type Result = RunResult | FitResult;

/** One row of a table, as in `Row<PointResult, 'comparisons'>`. */
export type ResultRow<Tables, Name extends keyof Tables> = Tables[Name] extends readonly (infer Item)[] ? Item : never;

/** A node of the graph of `testing`. */
export type GraphRow = ResultRow<Required<PointResult>, 'graph'>;

/** The tables that describe the records of a point or of a real trial. */
export type RecordTables = Pick<
  PointResult,
  'groups' | 'outputs' | 'categories' | 'survival' | 'forecastErrors' | 'intervals'
>;

/** What a comparison tests, which the rows of `run` and of `fit` both record. */
export type ComparisonDefinition = Pick<
  ResultRow<PointResult, 'comparisons'>,
  keyof typeof COMPARISON_DEFINITION | keyof typeof ADDED_TO_DEFINITION
>;

/** JSON has neither NaN, infinity nor −0, and a result is the same before and after it is stored. */
export function finite(value: number | null | undefined): number | null {
  return Number.isFinite(value) ? (value as number) + 0 : null;
}
