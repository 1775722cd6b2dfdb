import { describe, expect, it } from 'vitest';
import { GraphBuilder } from '../../../src/model/ir/builder.ts';
import { differentiate } from '../../../src/model/ir/differentiate.ts';
import { compileNodes } from '../../../src/model/ir/emit.ts';
import type { Method, Vector } from '../../../src/model/kernel/solvers/method.ts';
import { RODAS } from '../../../src/model/kernel/solvers/rodas.ts';
import { TSITOURAS } from '../../../src/model/kernel/solvers/tsitouras.ts';

/** One step of x′ = y, y′ = 2y²/x + x² sin t from its solution x = 1/(2 + sin t): the error, and its estimate. */
function localErrors(method: Method, size: number): [actual: number, estimated: number] {
  const g = new GraphBuilder();
  const [t, h, x, y] = [0, 1, 2, 3].map((index) => g.leaf('argument', index));
  const rhsAt = (fraction: number, [u, v]: Vector) => {
    const forcing = g.apply('sin', g.add(t, g.multiply(g.constant(fraction), h)));
    return [v, g.add(g.divide(g.multiply(g.constant(2), g.square(v)), u), g.multiply(g.square(u), forcing))];
  };
  const rhs = rhsAt(0, [x, y]);
  const { values, errors } = method.step({
    g,
    size: h,
    values: [x, y],
    rhs,
    rhsAt,
    jacobian: () => rhs.map((dxdt) => [x, y].flatMap((value) => differentiate(g, [dxdt], value))),
    dfdt: () => differentiate(g, rhs, t),
  });
  const exact = (time: number) => [1 / (2 + Math.sin(time)), -Math.cos(time) / (2 + Math.sin(time)) ** 2];
  const out = new Float64Array(4);
  compileNodes(g.graph, [...values, ...errors])([0, size, ...exact(0)], out);
  return [Math.hypot(...exact(size).map((value, i) => out[i] - value)), Math.hypot(out[2], out[3])];
}

describe.each([
  ['Tsitouras’s pair', TSITOURAS, 5],
  ['Rodas5P', RODAS, 5],
])('%s', (_, method, order) => {
  const [long, short] = [0.04, 0.02].map((size) => localErrors(method, size));

  it(`is of order ${order}`, () => {
    expect(Math.log2(long[0] / short[0]) - 1).toBeCloseTo(order, 0);
  });

  it(`estimates the error of order ${order - 1}`, () => {
    expect(Math.log2(long[1] / short[1]) - 1).toBeCloseTo(order - 1, 0);
  });
});
