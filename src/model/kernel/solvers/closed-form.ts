import type { GraphBuilder } from '../../ir/builder.ts';
import type { NodeId } from '../../ir/graph.ts';
import { anyOf, isFiniteNode, lesser, meanExponential, times } from '../code/formulas.ts';
import { compileProgram, compileQuery, lazily, type Program, type Query } from '../code/javascript.ts';
import { type Assignment, At, type FrameLayout } from '../code/layout.ts';
import type { Equations } from '../system/equations.ts';
import { eigenvalues } from './eigenvalues.ts';
import { findLinearSystem, type LinearSystem, type Transfer } from './linear-system.ts';
import type { Vector } from './method.ts';
import { compileSquaring, type Squaring } from './squaring.ts';

/**
 * Sums of exponentials lose a factor of the rates' relative gap for the value, and again for each derivative. By the
 * order of the derivatives, these are the gaps that still leave eight digits.
 */
const LEAST_SEPARATION = [1e-6, 2e-4, 3e-3];

/** A sum of exponentials that is less than this share of its terms has too few digits left, as just after a dose. */
const LEAST_REMAINDER = 1e-8;

/** A mode that loses less than this share of itself in a span counts as one that does not decay. */
const LEAST_DECAY = 1e-5;

/** Moves linear kinetics over a span exactly: x ← Φ x + Ψ u. Φ and Ψ are kept while the span and the rates repeat. */
export interface ClosedForm {
  /** Finds the modes. Returns whether they are real, and far enough apart for sums of exponentials. */
  readonly decompose: Query;
  /** Finds Φ from the modes. Returns 0 if the span is so short that the sums have lost their digits. */
  readonly findTransition: Query;
  /** Finds Ψ from the modes. */
  readonly findIntegral: Program;
  /** Finds both Φ and Ψ, for any rates. */
  readonly squaring: Squaring;
  /** Whether anything flows in besides infusions. */
  readonly hasSource: boolean;
  /** x ← Φ x, and x ← Φ x + Ψ u. */
  readonly decay: Program;
  readonly decayWithInflow: Program;
  /** x ← (I + Φ + Φ² + …) x, from the modes. Returns whether every mode decays over the span, so that the sum is right. */
  readonly accumulate: Query;
}

export function compileClosedForm(equations: Equations, order: number): ClosedForm | undefined {
  const system = findLinearSystem(equations);
  if (!system) {
    return undefined;
  }
  const { layout } = equations;
  const { g } = layout;
  const transfers = placeTransfers(layout, system);
  const { decomposition, terms, isDistinct } = decompose(layout, system, transfers, LEAST_SEPARATION[order]);
  const span = layout.read(At.span);
  const modesOf = (course: (exponent: NodeId) => NodeId): Vector[] =>
    terms.map((modes) => modes.map(({ rate, weight }) => g.multiply(weight, course(g.multiply(rate, span)))));
  const summing = (key: 'transition' | 'integral', modes: readonly Vector[]): Assignment[] =>
    transfers.flatMap((transfer, position) => layout.assign(transfer[key], g.sum(modes[position])));
  const exponentials = modesOf((z) => g.apply('exp', z));
  // A diagonal entry of Φ starts from 1, so its terms cannot cancel.
  const margin = exponentials
    .filter((_, position) => transfers[position].to !== transfers[position].from)
    .map((modes) => g.subtract(g.apply('abs', g.sum(modes)), times(g, LEAST_REMAINDER, cancellingSize(g, modes))))
    .reduce((least, one) => lesser(g, one, least), g.zero);
  const keepsDigits = g.apply('not', g.apply('less', margin, g.zero));
  const slots = [...equations.states.values()].map(({ slot }) => slot);
  const moving = (inflow: Vector): Assignment[] =>
    slots.flatMap((slot, i) => {
      const arriving = transfers
        .filter(({ to }) => to === i)
        .map(({ from, transition, integral }) =>
          g.add(g.multiply(transition.node, slots[from].node), g.multiply(integral.node, inflow[from])),
        );
      return layout.assign(slot, g.sum(arriving));
    });
  return {
    decompose: compileQuery(g.graph, isDistinct, decomposition),
    findTransition: compileQuery(g.graph, keepsDigits, summing('transition', exponentials)),
    findIntegral: lazily(() => {
      const means = modesOf((z) => g.multiply(span, meanExponential(g, z)));
      return compileProgram(g.graph, summing('integral', means));
    }),
    squaring: compileSquaring(layout, system.matrix, transfers),
    hasSource: system.hasSource,
    decay: compileProgram(g.graph, moving(slots.map(() => g.zero))),
    decayWithInflow: lazily(() => compileProgram(g.graph, moving(system.inflow))),
    accumulate: lazily(() => {
      const series = modesOf((z) => g.divide(g.apply('exp', z), g.negate(g.multiply(z, meanExponential(g, z)))));
      const sums = slots.flatMap((slot, i) => {
        const later = transfers.flatMap(({ to, from }, position) =>
          to === i ? g.multiply(g.sum(series[position]), slots[from].node) : [],
        );
        return layout.assign(slot, g.sum([slot.node, ...later]));
      });
      const lasts = terms.flat().map(({ rate }) => g.apply('less', g.constant(-LEAST_DECAY), g.multiply(rate, span)));
      return compileQuery(g.graph, g.apply('not', anyOf(g, lasts)), sums);
    }),
  };
}

/** Terms that cancel include two of about the largest size, so the first term need not be looked at. */
function cancellingSize(g: GraphBuilder, terms: Vector): NodeId {
  return g.sum(terms.slice(1).map((term) => g.apply('abs', term)));
}

function placeTransfers(layout: FrameLayout, { matrix, between }: LinearSystem): Transfer[] {
  return matrix.flatMap((row, to) =>
    row.flatMap((_, from) => {
      const path = between(to, from);
      if (path.length === 0) {
        return [];
      }
      const support = layout.supportOf(path.flatMap((i) => path.map((j) => matrix[i][j])));
      return { to, from, transition: layout.jet(support), integral: layout.jet(support) };
    }),
  );
}

/**
 * Sylvester's formula: exp(A t) = Σₖ exp(λₖ t) Πₗ (A − λₗ)/(λₖ − λₗ), over l ≠ k. An entry needs only the eigenvalues
 * of the states on its path. Each state stands for one eigenvalue of its block.
 */
function decompose(
  layout: FrameLayout,
  { matrix, blocks, between }: LinearSystem,
  transfers: readonly Transfer[],
  leastSeparation: number,
): { decomposition: Assignment[]; terms: { rate: NodeId; weight: NodeId }[][]; isDistinct: NodeId } {
  const { g } = layout;
  const rates: NodeId[] = [];
  for (const block of blocks) {
    const values = eigenvalues(
      g,
      block.map((i) => block.map((j) => matrix[i][j])),
    );
    for (const [position, state] of block.entries()) {
      rates[state] = values[position];
    }
  }
  const decomposition: Assignment[] = [];
  const keptRates = rates.map((rate) => layout.define(rate, decomposition));
  let separation = g.one;
  const terms = transfers.map(({ to, from }) => {
    const path = between(to, from);
    return path.map((k) => {
      let column = matrix.map((_, i) => (i === from ? g.one : g.zero));
      let [denominator, gaps] = [g.one, g.one];
      for (const l of path.filter((other) => other !== k)) {
        const shifted = (i: number, j: number): NodeId => g.subtract(matrix[i][j], i === j ? rates[l] : g.zero);
        column = column.map((_, i, old) => g.sum(path.map((j) => g.multiply(shifted(i, j), old[j]))));
        denominator = g.multiply(denominator, g.subtract(rates[k], rates[l]));
        gaps = g.multiply(gaps, relativeGap(g, rates[Math.min(k, l)], rates[Math.max(k, l)], layout.read(At.horizon)));
      }
      separation = lesser(g, gaps, separation);
      return {
        rate: keptRates[k],
        weight: layout.define(g.multiply(column[to], g.divide(g.one, denominator)), decomposition),
      };
    });
  });
  const real = isFiniteNode(g, g.sum(rates));
  return {
    decomposition,
    terms,
    isDistinct: g.apply('and', real, g.apply('less', g.constant(leastSeparation), separation)),
  };
}

/** Two rates also count as close if both are too slow to tell apart within the horizon. */
function relativeGap(g: GraphBuilder, a: NodeId, b: NodeId, horizon: NodeId): NodeId {
  const scale = g.apply('max', g.apply('max', g.apply('abs', a), g.apply('abs', b)), g.divide(g.one, horizon));
  return g.divide(g.apply('abs', g.subtract(a, b)), scale);
}
