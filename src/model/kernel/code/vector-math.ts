import { type Bytes, INSTRUCTIONS as I } from './wasm-encoder.ts';

/** Code that leaves one vector on the stack. */
export type Value = Bytes;

export interface VectorTools {
  constant(value: number): Value;
  /** Works a value out now, into a local. */
  hold(value: Value): Value;
}

const MANTISSA_BITS = 52;
const BIAS = 1023;

/** ln 2 in two parts, of which the first has so few digits that its multiples are exact (Cody and Waite 1980). */
const LN2 = { high: 0.6931471803691238, low: 1.9082149292705877e-10 };

const SMALLEST_NORMAL = 2 ** (1 - BIAS);

const operator =
  (instruction: Bytes) =>
  (...operands: Value[]): Value => [...operands.flat(), ...instruction];
const [add, subtract, multiply, divide] = [I.add, I.subtract, I.multiply, I.divide].map(operator);

/** Evaluates a polynomial by Estrin's scheme, whose chain of dependent operations is short. */
function polynomial(tools: VectorTools, coefficients: readonly Value[], x: Value): Value {
  if (coefficients.length === 1) {
    return coefficients[0];
  }
  const pairs = coefficients.flatMap((low, i) => {
    if (i % 2 === 1) {
      return [];
    }
    return [i + 1 < coefficients.length ? add(low, multiply(coefficients[i + 1], x)) : low];
  });
  return polynomial(tools, pairs, pairs.length > 1 ? tools.hold(multiply(x, x)) : x);
}

/** eˣ = 2ᵏ·eʳ with |r| ≤ ln 2 / 2, to a few units in the last place. It is 0 below −708.8 and infinite above 709.4. */
export function exponential(tools: VectorTools, argument: Value): Value {
  const { constant, hold } = tools;
  const x = hold([...argument, ...constant(-709), ...I.atLeast, ...constant(710), ...I.atMost]);
  // Adding this rounds to a whole number, and leaves the biased exponent in the lowest bits.
  const magic = constant(1.5 * 2 ** MANTISSA_BITS + BIAS);
  const biased = hold(add(multiply(x, constant(Math.LOG2E)), magic));
  const k = hold(subtract(biased, magic));
  const r = hold(subtract(subtract(x, multiply(k, constant(LN2.high))), multiply(k, constant(LN2.low))));
  const taylor = [1];
  for (let n = 1; n <= 12; n++) {
    taylor.push(taylor[n - 1] / n);
  }
  return multiply(polynomial(tools, taylor.map(constant), r), [...biased, ...I.shiftLeft(MANTISSA_BITS)]);
}

/** The mask of the lanes in which `logarithm` is valid. */
export function isPositiveNormal({ constant }: VectorTools, x: Value): Value {
  return [...constant(SMALLEST_NORMAL), ...x, ...I.lessOrEqual, ...x, ...constant(Infinity), ...I.less, ...I.and];
}

/** ln x = k·ln 2 + 2·artanh((m − 1)/(m + 1)), for x = 2ᵏ·m with m between √½ and √2. */
export function logarithm(tools: VectorTools, x: Value): Value {
  const { constant, hold } = tools;
  const [addBits, subtractBits] = [I.addIntegers, I.subtractIntegers].map(operator);
  const one = constant(1);
  const biased = hold([...addBits(subtractBits(x, constant(Math.SQRT1_2)), one), ...I.shiftRight(MANTISSA_BITS)]);
  const m = hold(addBits(subtractBits(x, [...biased, ...I.shiftLeft(MANTISSA_BITS)]), one));
  const k = subtract(addBits(biased, constant(2 ** MANTISSA_BITS)), constant(2 ** MANTISSA_BITS + BIAS));
  const s = hold(divide(subtract(m, one), add(m, one)));
  const series = Array.from({ length: 10 }, (_, n) => constant(2 / (2 * n + 1)));
  return add(multiply(k, constant(Math.LN2)), multiply(s, polynomial(tools, series, hold(multiply(s, s)))));
}
