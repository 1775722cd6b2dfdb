/** `linCmt()`: one to three compartments, whose form is told from the names that the model has, in any letter case. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { fromExponents, product, type RateConstants, returnRate } from '../../model/build/exponents.ts';
import type { GraphBuilder } from '../../model/ir/builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';

interface MicroConstants extends RateConstants {
  readonly volume: NodeId;
}

/** One way to give the model. `convert` takes the values of `names`, in their order. */
interface Parameterisation {
  readonly names: readonly string[];
  readonly peripherals: number;
  convert(g: GraphBuilder, values: readonly NodeId[]): MicroConstants;
}

export interface LinearModel extends Parameterisation {
  readonly absorption: string | undefined;
}

/** The model's names that could be `linCmt()`'s. */
class Candidates {
  readonly place: Place;
  private readonly names: readonly string[];

  constructor(names: Iterable<string>, place: Place) {
    this.names = [...names];
    this.place = place;
  }

  /** Those that match, in the order of their numbers. */
  all(pattern: string): string[] {
    const matches = new RegExp(`^(?:${pattern})$`, 'i');
    const numberIn = (name: string): number => Number(/\d*$/.exec(name)?.[0]);
    const found = this.names.filter((name) => matches.test(name)).sort((a, b) => numberIn(a) - numberIn(b));
    const twin = found.findIndex((name, at) => at > 0 && numberIn(name) === numberIn(found[at - 1]));
    return twin < 0 ? found : this.ambiguous(found.slice(twin - 1));
  }

  one(pattern: string): string | undefined {
    const found = this.all(pattern);
    return found.length > 1 ? this.ambiguous(found) : found[0];
  }

  need(pattern: string, what: string): string {
    return this.one(pattern) ?? this.fail(`needs ${what}`);
  }

  fail(reason: string): never {
    throw new InputError(`linCmt() ${reason}`, this.place);
  }

  private ambiguous([first, second]: readonly string[]): never {
    return this.fail(`cannot tell whether to take ${first} or ${second}: rename the one that it is not to read`);
  }
}

export function findLinearModel(names: Iterable<string>, place: Place): LinearModel {
  const candidates: Candidates = new Candidates(names, place);
  const found = byClearances(candidates) ?? byRateConstants(candidates) ?? byExponents(candidates);
  if (!found) {
    candidates.fail('needs a clearance cl, a rate constant kel or an exponent alpha, and the model has none');
  }
  return { ...found, absorption: candidates.one('ka') };
}

/** The central volume, and then the peripheral ones. */
function volumesOf(candidates: Candidates): string[] {
  const central = candidates.one('vc?');
  const numbered = candidates.all('v[1-4]');
  if (central ? /1/.test(`${numbered}`) : !/[12]/.test(`${numbered}`)) {
    candidates.fail(central ? `cannot have both ${central} and ${numbered[0]}` : 'needs a central volume, v or vc');
  }
  return [...(central ? [central] : []), ...numbered, ...candidates.all('v[ptd][1-3]?')];
}

function byClearances(candidates: Candidates): Parameterisation | undefined {
  const [clearance, ...numbered] = candidates.all('cl[1-4]?');
  if (!clearance) {
    return undefined;
  }
  const flows = [...numbered, ...candidates.all('(?:q|cld)[1-3]?')];
  const total = candidates.one('vss');
  const [central, ...others] = volumesOf(candidates);
  const peripheral = total ? [...others, total] : others;
  if (flows.length !== peripheral.length || flows.length > (total ? 1 : 2)) {
    const found = [clearance, central, ...flows, ...peripheral].join(', ');
    candidates.fail(`needs one clearance and one volume for each of up to three compartments, but finds ${found}`);
  }
  return {
    names: [clearance, central, ...flows, ...peripheral],
    peripherals: flows.length,
    convert: (g, [cl, volume, ...rest]) => ({
      volume,
      elimination: g.divide(cl, volume),
      exchanges: flows.map((_, at) => {
        const own = rest[flows.length + at];
        return [g.divide(rest[at], volume), g.divide(rest[at], total ? g.subtract(own, volume) : own)];
      }),
    }),
  };
}

function byRateConstants(candidates: Candidates): Parameterisation | undefined {
  const elimination = candidates.one('k|kel?|k[12]0');
  if (!elimination) {
    return undefined;
  }
  const [flow] = candidates.all('q[1-3]?');
  if (flow) {
    candidates.fail(`needs a clearance cl beside ${flow}, or else k12 and k21 beside ${elimination}`);
  }
  const pairs = [
    ['k12|k23', 'k21|k32'],
    ['k13|k24', 'k31|k42'],
  ].map((pair) => pair.flatMap((pattern) => candidates.one(pattern) ?? []));
  const constants = pairs.flat();
  if (pairs.some(({ length }) => length === 1) || pairs[1].length > pairs[0].length) {
    candidates.fail(`needs k12 with k21, and then k13 with k31, but finds ${constants.join(', ')}`);
  }
  return {
    names: [elimination, volumesOf(candidates)[0], ...constants],
    peripherals: constants.length / 2,
    convert: (_, [k, volume, ...rest]) => ({
      volume,
      elimination: k,
      exchanges: [0, 2].filter((at) => at < rest.length).map((at) => [rest[at], rest[at + 1]]),
    }),
  };
}

function byExponents(candidates: Candidates): Parameterisation | undefined {
  const exponents = ['alpha', 'beta', 'gamma'].flatMap((name) => candidates.one(name) ?? []);
  if (!candidates.one('alpha')) {
    return undefined;
  }
  const ratio = candidates.one('aob');
  const back = ratio ?? candidates.one('k21|k32');
  if (back) {
    if (candidates.one('gamma')) {
      candidates.fail(`cannot take gamma with ${back}`);
    }
    return {
      names: [exponents[0], candidates.need('beta', `beta beside ${back}`), volumesOf(candidates)[0], back],
      peripherals: 1,
      convert(g, [alpha, beta, volume, last]) {
        const k21 = ratio ? returnRate(g, alpha, beta, last) : last;
        return { volume, ...fromExponents(g, [alpha, beta], [k21]) };
      },
    };
  }
  const first = candidates.one('a');
  const others = ['b', 'c']
    .slice(0, exponents.length - 1)
    .map((name) => candidates.need(name, `the coefficient ${name}`));
  return {
    names: [...exponents, first ?? volumesOf(candidates)[0], ...others],
    peripherals: others.length,
    convert(g, values) {
      const [rates, given] = [values.slice(0, exponents.length), values.slice(exponents.length)];
      const coefficients = first ? given : given.with(0, g.divide(g.one, given[0]));
      const volume = g.divide(g.one, g.sum(coefficients));
      const shares = coefficients.map((coefficient) => g.multiply(coefficient, volume));
      return { volume, ...fromExponents(g, rates, returnRates(g, rates, shares)) };
    },
  };
}

/** The rate constants back from the peripheral compartments: the roots in k of Σ shareᵢ / (rateᵢ − k). */
function returnRates(g: GraphBuilder, rates: readonly NodeId[], shares: readonly NodeId[]): NodeId[] {
  const weighted = (join: (others: NodeId[]) => NodeId): NodeId =>
    g.sum(shares.map((share, at) => g.multiply(share, join(rates.toSpliced(at, 1)))));
  const sum = weighted((others) => g.sum(others));
  if (rates.length < 3) {
    return rates.length === 1 ? [] : [sum];
  }
  const middle = g.multiply(g.constant(0.5), sum);
  const spread = g.apply(
    'sqrt',
    g.subtract(
      g.square(middle),
      weighted((others) => product(g, others)),
    ),
  );
  return [g.add(middle, spread), g.subtract(middle, spread)];
}
