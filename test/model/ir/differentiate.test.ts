import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { lowerExpression } from '../../../src/model/expression/lower.ts';
import { parseExpression } from '../../../src/model/expression/parse.ts';
import { GraphBuilder } from '../../../src/model/ir/builder.ts';
import { differentiate } from '../../../src/model/ir/differentiate.ts';
import { compileNodes, emitNodes } from '../../../src/model/ir/emit.ts';

function lower(text: string) {
  const builder = new GraphBuilder();
  const lookup = (name: string) => ({ node: builder.leaf('argument', 'xyz'.indexOf(name)) });
  return {
    builder,
    root: lowerExpression(parseExpression(fileSource('', text)), builder, { lookup, names: () => [] }),
  };
}

/** The value and its first three derivatives by x. */
function derivatives({ builder, root }: ReturnType<typeof lower>) {
  const nodes = [root];
  for (let order = 0; order < 3; order++) {
    nodes.push(...differentiate(builder, [nodes[order]], builder.leaf('argument', 0)));
  }
  const run = compileNodes(builder.graph, nodes);
  return (...point: number[]) => {
    const out = new Float64Array(4);
    run(point, out);
    return [...out];
  };
}

function expectToMatchDifferences(at: ReturnType<typeof derivatives>) {
  const inside = fc.double({ min: 0.15, max: 0.85, noNaN: true });
  const property = fc.property(inside, inside, (x, y) => {
    const [below, here, above] = [x - 1e-6, x, x + 1e-6].map((value) => at(value, y));
    for (const order of [1, 2, 3]) {
      const difference = (above[order - 1] - below[order - 1]) / 2e-6;
      expect(Math.abs(here[order] - difference)).toBeLessThan(1e-6 * (1 + Math.abs(difference)));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
}

const UNARY =
  'sqrt exp log log10 logit invlogit probit normcdf sin cos tan asin acos atan sinh cosh tanh asinh atanh gammaln';

test.each([
  ...UNARY.split(' ').map((name) => `${name}(x*(1 - y/2))`),
  ...['acosh(1 + x)', 'x^y', 'y^x', 'x^x', 'x^-2.5', 'x^0.3', 'y/(x + x^2)', 'atan2(x^2, y + x)', 'abs(-x^3)'],
  ...['min(x^2, 2) + max(x^3, -x)', 'rem(7 + x^2, 5 + x)', 'floor(x + 1)*x^4'],
])('derivatives of %s agree with central differences', (text) => expectToMatchDifferences(derivatives(lower(text))));

test.each(['log1p', 'logNormalCdf'] as const)('so do those of %s', (op) => {
  const { builder, root } = lower('x*y');
  expectToMatchDifferences(derivatives({ builder, root: builder.apply(op, root) }));
});

test.each([
  ['(y/x)^x', 0],
  ['(y*x)^0.7', 0],
  ['sqrt(y*x)', 0],
  ['exp(x*log(y))', 0],
  ['invlogit(x + logit(y))', 0],
  ['1/(1 + (x/y)^z)', 0],
  ['1/(1 + exp(2000*x))', 0],
  ['max(log(x*y), 3)', 3],
])('%s has no NaN among its derivatives at y = 0', (text, value) => {
  expect(derivatives(lower(text))(0.5, 0, 1.5).map(Math.abs)).toEqual([value, 0, 0, 0]);
});

test('small constant powers need no pow, and equal formulas are worked out once', () => {
  const { builder, root } = lower('x^4 + y^-0.5 + exp(x*y) + exp(y*x)');
  const { statements } = emitNodes(builder.graph, [root], { leaf: ({ index }) => `a${index}` });
  expect(statements.match(/Math\.\w+/g)?.sort()).toEqual(['Math.exp', 'Math.sqrt']);
});

test('extending a graph leaves it as it was', () => {
  const { builder, root } = lower('x*y');
  const size = builder.graph.length;
  const extended = new GraphBuilder(builder.graph);
  expect(extended.multiply(extended.leaf('argument', 1), extended.leaf('argument', 0))).toBe(root);
  expect([extended.apply('exp', root), builder.graph.length]).toEqual([size, size]);
});
