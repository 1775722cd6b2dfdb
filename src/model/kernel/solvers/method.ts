import type { GraphBuilder } from '../../ir/builder.ts';
import type { NodeId } from '../../ir/graph.ts';
import { times } from '../code/formulas.ts';

export type Vector = readonly NodeId[];

/** A problem x′ = f(t, x) at the start of a step, as formulas. */
interface StepStart {
  readonly g: GraphBuilder;
  readonly size: NodeId;
  /** x, and the right-hand side f(t, x). */
  readonly values: Vector;
  readonly rhs: Vector;
  /** f at a fraction of the step, which must be one of the method's `fractions`. */
  rhsAt(fraction: number, values: Vector): Vector;
  /** ∂f/∂x, row by row. */
  jacobian(): readonly Vector[];
  /** ∂f/∂t. */
  dfdt(): Vector;
}

export interface StepResult {
  readonly values: Vector;
  readonly errors: Vector;
  /** For each unknown, the share of an error in its right-hand side that outlasts the step. It is small where the unknown is stiff. */
  readonly damping: Vector;
  /** Whether the true error is near enough to the estimate to matter over hundreds of steps. */
  readonly errorsAddUp: boolean;
}

/** The end of a step that has yet to be accepted. */
export interface StepEnd extends StepResult {
  readonly size: NodeId;
  readonly rhs: Vector;
  /** Rewrites formulas of the time and the unknowns to give their values at the end of the step. */
  at(nodes: Vector): Vector;
}

/**
 * A one-step method, defined once, as a formula for its step. Derivatives of the solution are derivatives of that
 * formula, and both the JavaScript and the WebAssembly are emitted from it.
 */
export interface Method {
  /** The distinct times of its stages, as fractions of the step, from 0 to 1. */
  readonly fractions: readonly number[];
  step(start: StepStart): StepResult;
}

/** Σ weight·vector, for each unknown. */
export function combination(g: GraphBuilder, weights: readonly number[], vectors: readonly Vector[]): NodeId[] {
  return vectors[0].map((_, i) => g.sum(weights.map((weight, stage) => times(g, weight, vectors[stage][i]))));
}
