/**
 * Adaptive quadrature on Chebyshev panels (Clenshaw and Curtis). A panel's nodes include its two ends, so no peak is
 * missed if each has a knot near it. The same values give the integral up to every node, and so a distribution function.
 */

const DEGREE = 16;
const SIZE = DEGREE + 1;
/** A panel is halved while its last two Chebyshev terms could hold more area than this. The integral errs far less. */
const TOLERANCE = 1e-9;
/** A part that adds less than this to an integral over a panel is left out of it. */
const NEGLIGIBLE = 1e-18;

const angleOf = (node: number): number => Math.PI * (1 - node / DEGREE);
const halvedAtEnds = (index: number): number => (index === 0 || index === DEGREE ? 0.5 : 1);

/** From 0 to 1. */
const NODES = Float64Array.from({ length: SIZE }, (_, node) => (1 + Math.cos(angleOf(node))) / 2);

/** The weight of each node's value in the coefficient of the Chebyshev polynomial of this degree. */
const coefficientWeights = (degree: number): Float64Array =>
  NODES.map((_, node) => (2 / DEGREE) * halvedAtEnds(degree) * halvedAtEnds(node) * Math.cos(degree * angleOf(node)));

/** An antiderivative of the Chebyshev polynomial of this degree, at the cosine of the angle. */
function antiderivative(degree: number, angle: number): number {
  const term = (order: number): number => (order === 0 ? 0 : Math.cos(order * angle) / (2 * order));
  return term(degree + 1) - term(degree - 1);
}

interface Rule {
  /** For each node, the weights that give the integral from 0 to it. The last is the rule for the whole panel. */
  readonly running: readonly Float64Array[];
  /** The weights that give the last two coefficients. */
  readonly last: readonly Float64Array[];
}

let knownRule: Rule | undefined;

/** The rule is made when it is first needed, since most runs need none. */
function makeRule(): Rule {
  const coefficients = Array.from(NODES, (_, degree) => coefficientWeights(degree));
  const running = Array.from(NODES, (_, upTo) => {
    const areas = NODES.map((_, degree) => antiderivative(degree, angleOf(upTo)) - antiderivative(degree, Math.PI));
    return NODES.map((_, node) => areas.reduce((sum, area, degree) => sum + area * coefficients[degree][node], 0) / 2);
  });
  return { running, last: coefficients.slice(-2) };
}

function weighted(weights: Float64Array, values: Float64Array, start: number): number {
  let sum = 0;
  for (let node = 0; node < SIZE; node++) {
    sum += weights[node] * values[start + node];
  }
  return sum;
}

export type Curve = (t: number) => number;

/** Visits, from left to right, panels on which every curve is resolved. `values` has a stretch of nodes for each curve. */
function forEachPanel(
  curves: readonly Curve[],
  knots: readonly number[],
  visit: (values: Float64Array, width: number, rule: Rule) => void,
): void {
  knownRule ??= makeRule();
  const rule = knownRule;
  const values = new Float64Array(curves.length * SIZE);
  const isResolved = (from: number, width: number): boolean =>
    curves.every((curve, index) => {
      const start = index * SIZE;
      for (let node = 0; node < SIZE; node++) {
        values[start + node] = curve(from + width * NODES[node]);
      }
      const rest = Math.abs(weighted(rule.last[0], values, start)) + Math.abs(weighted(rule.last[1], values, start));
      return !(rest * width > TOLERANCE);
    });
  const cover = (from: number, to: number): void => {
    const middle = (from + to) / 2;
    if (isResolved(from, to - from)) {
      visit(values, to - from, rule);
    } else if (from < middle && middle < to) {
      cover(from, middle);
      cover(middle, to);
    }
  };
  const sorted = Float64Array.from(knots).sort();
  for (let knot = 1; knot < sorted.length; knot++) {
    if (sorted[knot] > sorted[knot - 1]) {
      cover(sorted[knot - 1], sorted[knot]);
    }
  }
}

/** The integral from the least knot to the greatest, of a curve whose area is at most about 1. */
export function integrate(curve: Curve, knots: readonly number[]): number {
  let sum = 0;
  forEachPanel([curve], knots, (values, width, { running }) => {
    sum += width * weighted(running[DEGREE], values, 0);
  });
  return sum;
}

/** Each independent variable's chance of being the highest: ∫ fᵢ Π Fⱼ, where Fⱼ is the integral of the density fⱼ. */
export function chancesOfHighest(densities: readonly Curve[], knots: readonly number[]): number[] {
  const count = densities.length;
  const chances = densities.map(() => 0);
  const before = new Float64Array(count);
  const below = new Float64Array(count * SIZE);
  forEachPanel(densities, knots, (values, width, { running }) => {
    const whole = running[DEGREE];
    for (let own = 0; own < count; own++) {
      const start = own * SIZE;
      const area = width * weighted(whole, values, start);
      for (let node = 0; node < SIZE; node++) {
        below[start + node] = before[own] + (area > NEGLIGIBLE ? width * weighted(running[node], values, start) : 0);
      }
      before[own] += area;
    }
    for (let own = 0; own < count; own++) {
      for (let node = 0; node < SIZE; node++) {
        let term = width * whole[node] * values[own * SIZE + node];
        for (let other = 0; other < count; other++) {
          term *= other === own ? 1 : below[other * SIZE + node];
        }
        chances[own] += term;
      }
    }
  });
  return chances.map((chance) => Math.min(1, Math.max(0, chance)));
}
