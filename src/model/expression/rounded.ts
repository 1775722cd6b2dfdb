import { remembered } from '../../numerics/cache.ts';
import { type Rounded, roundingOf, timeRounding } from '../../numerics/rounding.ts';
import { neededNodes } from '../ir/dependence.ts';
import type { Graph, NodeId, Operator } from '../ir/graph.ts';
import { OPERATIONS } from '../ir/operators.ts';
import { lowerOver, perExpression } from './compile.ts';
import { type Expression, namesIn } from './expression.ts';
import { labelValue } from './lower.ts';

/** A column that an expression reads. With `seen` it is a time to event, which is censored where that is 0. */
export interface Input extends Rounded {
  readonly levels?: readonly string[];
  readonly seen?: ArrayLike<number>;
}

/** What is known of each node of a graph in the row that is being evaluated. */
interface Registers {
  readonly value: Float64Array;
  readonly rounding: Float64Array;
  /** 1 for a time to event that is known only to be later than its value. */
  readonly censored: Uint8Array;
}

const lowered = perExpression(lowerOver);
const knownNames = new WeakMap<Expression, ReturnType<typeof namesIn>>();

/** Works out one node in a row. */
type Step = (row: number) => void;

/** Whether a comparison holds when its left side is the lower, when the sides are equal, and when it is the higher. */
const COMPARISONS: Partial<Record<Operator, readonly number[]>> = {
  less: [1, 0, 0],
  lessOrEqual: [1, 1, 0],
  equal: [0, 1, 0],
};

const ARITHMETIC: ReadonlySet<Operator> = new Set(['add', 'subtract', 'multiply', 'divide']);

/**
 * The value of a checked expression in each row, with a bound on its rounding error. Numbers that are equal but for
 * rounding compare as equal, so 7.3 - 7.8 <= -0.5 holds. A comparison is missing if a side is missing, or is censored
 * too early to tell. As in R, one side can settle `||` or `&&`. Arithmetic on a censored time is `censored` too; the
 * caller has checked that it rises with that time.
 */
export function evaluateRounded(
  expression: Expression,
  columnOf: (name: string) => Input,
  length: number,
): { values: Float64Array; rounding: Float64Array; censored: Uint8Array } {
  const names = remembered(knownNames, expression, () => namesIn(expression));
  const inputs = names.map(({ name }) => columnOf(name));
  const variables = names.map(({ name }, slot) => ({ name, levels: inputs[slot].levels }));
  const { graph, root } = lowered(expression, variables);
  const registers = {
    value: new Float64Array(graph.length),
    rounding: new Float64Array(graph.length),
    censored: new Uint8Array(graph.length),
  };
  const steps = stepsTo(root, graph, inputs, registers);
  const values = new Float64Array(length);
  const rounding = new Float64Array(length);
  const censored = new Uint8Array(length);
  for (let row = 0; row < length; row++) {
    for (const step of steps) {
      step(row);
    }
    values[row] = registers.value[root];
    rounding[row] = registers.rounding[root];
    censored[row] = registers.censored[root];
  }
  return { values, rounding, censored };
}

/** The steps of the nodes that the root needs, operands first. Constants are put in their registers at once. */
function stepsTo(root: NodeId, graph: Graph, inputs: readonly Input[], registers: Registers): Step[] {
  const hasTimes = inputs.some(({ seen }) => seen);
  return neededNodes(graph, [root]).flatMap((id) => {
    const node = graph[id];
    if (node.op === 'constant') {
      store(registers, id, node.value, 0);
      return [];
    }
    if (node.op === 'leaf') {
      return readStep(id, node.index, inputs, registers);
    }
    const step = operatorStep(id, node.op, node.operands, registers);
    return hasTimes && ARITHMETIC.has(node.op) ? [step, censoringStep(id, node.operands, registers)] : step;
  });
}

function store({ value, rounding }: Registers, id: NodeId, result: number, inherited: number): void {
  value[id] = result;
  rounding[id] = roundingOf(result, inherited);
}

function readStep(id: NodeId, argument: number, inputs: readonly Input[], registers: Registers): Step {
  const { values, rounding, levels = [], seen } = inputs[argument % inputs.length];
  if (argument >= inputs.length) {
    const numbers = levels.map(labelValue);
    return (row) => store(registers, id, numbers[values[row]] ?? Number.NaN, 0);
  }
  if (!seen) {
    return (row) => store(registers, id, values[row], rounding ? rounding[row] : 0);
  }
  const ofTimes = timeRounding(values);
  return (row) => {
    store(registers, id, values[row], ofTimes);
    registers.censored[id] = seen[row] ? 0 : 1;
  };
}

function censoringStep(id: NodeId, [a, b]: readonly NodeId[], { censored }: Registers): Step {
  return () => {
    censored[id] = censored[a] | censored[b];
  };
}

function operatorStep(id: NodeId, op: Operator, [a, b = a, c]: readonly NodeId[], registers: Registers): Step {
  const { value, rounding } = registers;
  const operation = OPERATIONS[op];
  const exact = (result: number): void => store(registers, id, result, 0);
  const holds = COMPARISONS[op];
  if (holds) {
    return () => {
      const side = compare(registers, a, b);
      exact(Number.isNaN(side) ? side : holds[side + 1]);
    };
  }
  switch (op) {
    case 'not':
      return () => exact(1 - truth(value[a]));
    case 'and':
      return () => exact(value[a] === 0 || value[b] === 0 ? 0 : truth(value[a]) * truth(value[b]));
    case 'or':
      return () => exact(truth(value[a]) === 1 || truth(value[b]) === 1 ? 1 : value[a] + value[b]);
    case 'select':
      return () => exact(Number.isNaN(value[a]) ? Number.NaN : operation(value[a], value[b], value[c]));
    case 'floor':
    case 'ceil':
      return () => {
        const whole = Math.round(value[a]);
        exact(Math.abs(value[a] - whole) <= rounding[a] ? whole : operation(value[a], 0, 0));
      };
    case 'add':
    case 'subtract':
    case 'remainder':
      return () => store(registers, id, operation(value[a], value[b], 0), rounding[a] + rounding[b]);
    default:
      // The others are continuous, so moving each operand by its error shows what the result inherits.
      return () => {
        const result = operation(value[a], value[b], 0);
        const fromFirst = Math.abs(operation(value[a] + rounding[a], value[b], 0) - result);
        const fromSecond = Math.abs(operation(value[a], value[b] + rounding[b], 0) - result);
        store(registers, id, result, fromFirst + fromSecond);
      };
  }
}

function truth(value: number): number {
  return Math.abs(Math.sign(value));
}

/** -1, 0 or 1 as the first node is below, at or above the second, or NaN if that is not known. */
function compare({ value, rounding, censored }: Registers, a: NodeId, b: NodeId): number {
  const gap = value[a] === value[b] ? 0 : value[a] - value[b];
  // Whole numbers are exact, however many digits they have: they may be ids.
  const areWhole = Number.isSafeInteger(value[a]) && Number.isSafeInteger(value[b]);
  const isTie = !areWhole && Math.abs(gap) <= Math.max(rounding[a], rounding[b]);
  const side = isTie ? 0 : Math.sign(gap);
  if (censored[a]) {
    return side >= 0 && !censored[b] ? 1 : Number.NaN;
  }
  if (censored[b]) {
    return side <= 0 ? -1 : Number.NaN;
  }
  return side;
}
