/** The functions of abbreviated code. */
import type { Expression } from '../../../model/expression/expression.ts';
import type { GraphBuilder } from '../../../model/ir/builder.ts';
import type { NodeId, Operator } from '../../../model/ir/graph.ts';

export interface Intrinsic {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  lower(g: GraphBuilder, operands: NodeId[]): NodeId;
}

type Unary = (g: GraphBuilder, x: NodeId) => NodeId;

const unary = (lower: Unary): Intrinsic => ({ arity: [1, 1], lower: (g, [x]) => lower(g, x) });
const direct = (op: Operator): Intrinsic => unary((g, x) => g.apply(op, x));
const folded = (op: Operator, most: number): Intrinsic => ({
  arity: [2, most],
  lower: (g, operands) => operands.reduce((a, b) => g.apply(op, a, b)),
});

export const truncated: Unary = (g, x) => g.select(g.apply('less', x, g.zero), g.apply('ceil', x), g.apply('floor', x));

/** The smallest size that NONMEM's protected functions let a number have, and their largest exponent. */
const SMALLEST = 2.8e-103;
const LARGEST_EXPONENT = 100;

const positive: Unary = (g, x) => g.apply('max', x, g.constant(SMALLEST));
const notNegative: Unary = (g, x) => g.apply('max', x, g.zero);
const notHuge: Unary = (g, x) => g.apply('min', x, g.constant(LARGEST_EXPONENT));
const notZero: Unary = (g, x) =>
  g.select(g.apply('less', g.apply('abs', x), g.constant(SMALLEST)), g.constant(SMALLEST), x);

/** Fortran also has each of these with a D before it, for double precision. */
const FORTRAN: Readonly<Record<string, Intrinsic>> = {
  ...Object.fromEntries(
    (
      [
        'exp',
        'log',
        'log10',
        'sqrt',
        'abs',
        'sin',
        'cos',
        'tan',
        'asin',
        'acos',
        'atan',
        'sinh',
        'cosh',
        'tanh',
      ] as const
    ).map((op) => [op.toUpperCase(), direct(op)]),
  ),
  INT: unary(truncated),
  MOD: folded('remainder', 2),
};

export const INTRINSICS: ReadonlyMap<string, Intrinsic> = new Map([
  ...Object.entries(FORTRAN).flatMap(([name, one]) => [[name, one] as const, [`D${name}`, one] as const]),
  ...Object.entries({
    MIN: folded('min', Infinity),
    MAX: folded('max', Infinity),
    DMIN1: folded('min', Infinity),
    DMAX1: folded('max', Infinity),
    PHI: direct('normalCdf'),
    GAMLN: direct('logGamma'),
    PLOG: unary((g, x) => g.apply('log', positive(g, x))),
    PLOG10: unary((g, x) => g.apply('log10', positive(g, x))),
    PSQRT: unary((g, x) => g.apply('sqrt', notNegative(g, x))),
    PEXP: unary((g, x) => g.apply('exp', notHuge(g, x))),
    PDZ: unary((g, x) => g.divide(g.one, notZero(g, x))),
    PZR: unary(notZero),
    PNP: unary(positive),
    PHE: unary(notHuge),
    PNG: unary(notNegative),
  }),
]);

/** The expression as $ABBREVIATED PROTECT rewrites it. A whole power is a product, and needs no protection. */
export function protectedForm(expression: Expression): Expression {
  const guard = (name: string, operand: Expression): Expression => ({
    kind: 'call',
    name,
    operands: [operand],
    place: operand.place,
  });
  if (expression.kind === 'unary') {
    return { ...expression, operands: [protectedForm(expression.operands[0])] };
  }
  if (expression.kind === 'call') {
    const name = expression.name.replace(/^D?(LOG|LOG10|EXP|SQRT)$/, 'P$1');
    return { ...expression, name, operands: expression.operands.map(protectedForm) };
  }
  if (expression.kind !== 'chain') {
    return expression;
  }
  const { operators } = expression;
  const operands = expression.operands.map(protectedForm);
  const [base, exponent] = operands;
  if (operators[0] === '^' && !(exponent.kind === 'number' && Number.isInteger(exponent.value))) {
    return guard('PEXP', { ...expression, operators: ['*'], operands: [exponent, guard('PLOG', base)] });
  }
  return { ...expression, operands: operands.map((one, at) => (operators[at - 1] === '/' ? guard('PZR', one) : one)) };
}
