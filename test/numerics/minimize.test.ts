import { expect, test } from 'vitest';
import { differenceHessian } from '../../src/numerics/difference-hessian.ts';
import { minimize } from '../../src/numerics/minimize.ts';

function rosenbrock([x, y], gradient) {
  gradient[0] = -400 * x * (y - x * x) - 2 * (1 - x);
  gradient[1] = 200 * (y - x * x);
  return 100 * (y - x * x) ** 2 + (1 - x) ** 2;
}
const start = Float64Array.of(-1.2, 1);
const curvature = (point, hessian) => differenceHessian(rosenbrock, point, hessian);

test.each([{}, { curvature }, { curvature, newton: true }])("finds the floor of Rosenbrock's valley", (options) => {
  const { point, converged } = minimize(rosenbrock, start, { ...options, tolerance: 1e-14 });
  expect(converged).toBe(true);
  expect(point[0]).toBeCloseTo(1, 5);
  expect(point[1]).toBeCloseTo(1, 5);
});

test('stops exactly on a bound', () => {
  const { point, converged } = minimize(rosenbrock, start, { upper: Float64Array.of(0.5, Infinity) });
  expect(converged).toBe(true);
  expect(point[0]).toBe(0.5);
  expect(point[1]).toBeCloseTo(0.25, 5);
});

test('backs away from where the objective does not exist', () => {
  const objective = ([x], gradient) => {
    gradient[0] = 100 - 1 / x;
    return 100 * x - Math.log(x);
  };
  expect(minimize(objective, Float64Array.of(1)).point[0]).toBeCloseTo(0.01, 6);
  expect(minimize(objective, Float64Array.of(-1)).converged).toBe(false);
});

test('differences give the Hessian', () => {
  const hessian = new Float64Array(4);
  curvature(Float64Array.of(1, 1), hessian);
  for (const [at, exact] of [802, -400, -400, 200].entries()) {
    expect(hessian[at]).toBeCloseTo(exact, 4);
  }
});
