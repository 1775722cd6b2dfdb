import type { NodeId } from '../../ir/graph.ts';
import { isFiniteNode, times } from '../code/formulas.ts';
import { compileProgram, compileQuery, lazily, type Program, type Query } from '../code/javascript.ts';
import { type Assignment, At } from '../code/layout.ts';
import type { KernelRequest } from '../kernel.ts';
import type { Equations, Unknown } from '../system/equations.ts';
import type { Method, Vector } from './method.ts';
import { OdeProblem } from './problem.ts';
import { RODAS } from './rodas.ts';
import { attemptSize, attemptStep } from './step-control.ts';
import { TSITOURAS } from './tsitouras.ts';

/** Error control cannot see a pulse between two stages, so equations that read time get at least this many steps. */
const LEAST_STEPS = { autonomous: 0, timeVarying: 16, unresolvedConditions: 512 };

/** One method, compiled for one problem. */
export interface Stepper {
  /** The distinct times of the stages, as fractions of the step. */
  readonly fractions: readonly number[];
  /** What one attempt at a step assigns, for the vector back end. */
  assignments(): readonly Assignment[];
  readonly attempt: Program;
}

export interface Integrator {
  readonly problem: OdeProblem;
  readonly explicit: Stepper;
  readonly stiff: Stepper;
  /** The method with which each subject starts, and whether a subject may change to the other. */
  readonly first: Stepper;
  readonly maySwitch: boolean;
  /** The least number of steps over a subject's whole timeline. */
  readonly leastSteps: number;
  /** Works out the right-hand side anew after a jump. Returns whether it is finite. */
  readonly restart: Query;
  /** Crosses the first `At.elapsed` of a segment at whose start the right-hand side is not finite. */
  readonly crossSingularity: Program;
  readonly nextStepSize: Query;
  /** The step times the Jacobian's spectral radius. */
  readonly stiffness: Query;
}

export function compileIntegrator(
  equations: Equations,
  unknowns: readonly Unknown[],
  request: KernelRequest,
  stiffHint: boolean,
): Integrator {
  const { path } = request;
  const problem = new OdeProblem(equations, unknowns, request);
  const { graph } = equations.layout.g;
  const stepper = (method: Method): Stepper => {
    let built: Assignment[] | undefined;
    const assignments = (): Assignment[] => (built ??= attemptStep(problem, method));
    return { fractions: method.fractions, assignments, attempt: lazily(() => compileProgram(graph, assignments())) };
  };
  const [explicit, stiff] = [stepper(TSITOURAS), stepper(RODAS)];
  const timeVarying = unknowns.some(({ dxdt }) => equations.readsTime(dxdt));
  const kind = equations.unresolvedConditions ? 'unresolvedConditions' : timeVarying ? 'timeVarying' : 'autonomous';
  return {
    problem,
    explicit,
    stiff,
    first: path === 'stiff' || (stiffHint && path !== 'explicit') ? stiff : explicit,
    maySwitch: path !== 'stiff' && path !== 'explicit',
    leastSteps: LEAST_STEPS[kind],
    restart: compileRestart(problem),
    crossSingularity: lazily(() => compileProgram(graph, crossingSingularity(problem))),
    nextStepSize: lazily(() => compileQuery(graph, attemptSize(problem))),
    stiffness: lazily(() => compileQuery(graph, stiffness(problem))),
  };
}

function compileRestart(problem: OdeProblem): Query {
  const { layout, savedRhs } = problem;
  const assignments = problem.rhsAt(problem.now).flatMap((dxdt, i) => layout.assign(savedRhs[i], dxdt));
  const { g } = layout;
  return compileQuery(g.graph, isFiniteNode(g, g.sum(assignments.map(({ node }) => node))), assignments);
}

/**
 * A rate such as a Weibull hazard of shape below 1 is infinite at the start and still has an integral. Over a short ε
 * it is a power law c·sᵖ, whose p shows in its values at ε and 2ε, and whose integral is ε·f(ε)/(1 + p).
 */
function crossingSingularity(problem: OdeProblem): Assignment[] {
  const { layout, unknowns } = problem;
  const { g } = layout;
  const [time, epsilon] = [layout.read(At.time), layout.read(At.elapsed)];
  const [atStart, near, further] = [0, 1, 2].map((n) => problem.rhsAt(g.add(time, times(g, n, epsilon))));
  return unknowns.flatMap(({ slot }, i) => {
    const regular = g.apply('or', isFiniteNode(g, atStart[i]), g.apply('equal', near[i], further[i]));
    const power = times(g, Math.LOG2E, g.apply('log', g.divide(further[i], near[i])));
    const integrable = g.select(g.apply('less', g.constant(-1 + 1e-6), power), g.add(g.one, power), g.zero);
    const gain = g.divide(g.multiply(epsilon, near[i]), g.select(regular, g.one, integrable));
    return layout.assign(slot, g.add(slot.node, gain));
  });
}

/**
 * Estimates the spectral radius of hJ by the power method: from the growth of a vector over four products with hJ, after
 * three that turn it towards the fastest mode.
 * Each unknown is measured by its peak, if it has one, so that none outweighs the others by its units.
 */
function stiffness(problem: OdeProblem): NodeId {
  const { g } = problem.layout;
  const step = problem.layout.read(At.step);
  const jacobian = problem.jacobian();
  const units = problem.peaks.map(({ node }) => g.select(node, node, g.one));
  const products: Vector[] = [units.map((unit, i) => times(g, Math.sin(1 + i), unit))];
  for (let k = 0; k < 7; k++) {
    products.push(
      jacobian.map((row) => g.multiply(step, g.sum(row.map((entry, j) => g.multiply(entry, products[k][j]))))),
    );
  }
  const norm = (vector: Vector): NodeId => g.sum(vector.map((node, i) => g.divide(g.apply('abs', node), units[i])));
  return g.apply('sqrt', g.apply('sqrt', g.divide(norm(products[7]), norm(products[3]))));
}
