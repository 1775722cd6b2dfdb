import type { Place } from '../../../errors/input-error.ts';
import type { Token, TokenStream } from '../../../model/expression/tokens.ts';
import type { Grouping, RepeatedMeasures, Variable, VisitStructure } from '../plan.ts';
import { type Expansion, type Product, productLabel, withoutRepeats } from './terms.ts';
import { readArgument, readVariable } from './variable.ts';

/** What stands in a sum but gives no column of the design. */
export type Special = { readonly place: Place } & (
  | { readonly kind: 'offset'; readonly variable: Variable }
  | { readonly kind: 'strata'; readonly variables: readonly Variable[] }
  | { readonly kind: 'random'; readonly effects: Expansion; readonly grouping: Grouping }
  | ({ readonly kind: 'repeated' } & RepeatedMeasures)
);

export interface Sum {
  readonly products: readonly Product[];
  /** Whether the last 0 or 1 that was written asks for an intercept. */
  readonly intercept?: boolean;
  readonly specials: readonly Special[];
}

/** The tokens, and the variables in the order in which one design first names them. */
interface Reader {
  readonly tokens: TokenStream;
  readonly variables: Variable[];
}

const MOST_TERMS = 500;
const STRUCTURES: readonly string[] = ['us', 'ar1', 'cs'] satisfies VisitStructure[];
const EMPTY: Sum = { products: [], specials: [] };

/** Reads what follows the `~`, with R's precedence: `^`, then `:`, then `*` and `/`, then `+` and `-`. */
export function readRightSide(tokens: TokenStream): Sum {
  return readSum({ tokens, variables: [] });
}

function readSum(reader: Reader): Sum {
  const { tokens } = reader;
  let sum = tokens.at('-') || tokens.at('+') ? EMPTY : readCrossing(reader);
  while (tokens.at('+') || tokens.at('-')) {
    const sign = tokens.next();
    const negated = sign.text === '-' || tokens.accept('-');
    const right = readCrossing(reader);
    sum = negated ? subtract(sum, right, tokens, sign) : add(sum, right, tokens);
  }
  return sum;
}

function add(left: Sum, right: Sum, tokens: TokenStream): Sum {
  const products = withoutRepeats([...left.products, ...right.products]);
  const specials = [...left.specials, ...right.specials];
  checkCount(products.length + specials.length, tokens);
  return { products, specials, intercept: right.intercept ?? left.intercept };
}

function subtract(left: Sum, right: Sum, tokens: TokenStream, sign: Token): Sum {
  if (right.specials.length > 0) {
    tokens.fail('only a fixed term can be taken away', sign);
  }
  const removed = new Set(right.products.map(productLabel));
  return {
    products: left.products.filter((product) => !removed.has(productLabel(product))),
    specials: left.specials,
    intercept: right.intercept === undefined ? left.intercept : !right.intercept,
  };
}

function readCrossing(reader: Reader): Sum {
  const { tokens } = reader;
  let sum = readInteraction(reader);
  while (tokens.at('*') || tokens.at('/')) {
    const sign = tokens.next();
    const left = productsOf(sum, tokens, sign);
    const next = readInteraction(reader);
    const right = productsOf(next, tokens, sign);
    const more =
      sign.text === '*' ? [...right, ...interact(left, right, reader)] : interact([left.flat()], right, reader);
    sum = { products: withoutRepeats([...left, ...more]), specials: [...sum.specials, ...next.specials] };
  }
  return sum;
}

function readInteraction(reader: Reader): Sum {
  const { tokens } = reader;
  let sum = readPower(reader);
  while (tokens.at(':')) {
    const sign = tokens.next();
    const left = productsOf(sum, tokens, sign);
    const next = readPower(reader);
    const products = interact(left, productsOf(next, tokens, sign), reader);
    sum = { products, specials: [...sum.specials, ...next.specials] };
  }
  return sum;
}

function readPower(reader: Reader): Sum {
  const { tokens } = reader;
  const sum = readOperand(reader);
  if (!tokens.at('^')) {
    return sum;
  }
  const sign = tokens.next();
  const base = productsOf(sum, tokens, sign);
  const power = Number(tokens.peek().text);
  // R would quietly read x^2 as x.
  if (base.length === 1) {
    tokens.fail(`in a formula '^' crosses terms; for a power, write I(${productLabel(base[0])}^2)`, sign);
  }
  if (!Number.isInteger(power) || power < 2) {
    tokens.unexpected('a whole number above 1');
  }
  tokens.next();
  let products = base;
  for (let order = 1; order < Math.min(power, base.length); order++) {
    products = interact(base, products, reader);
  }
  return { products, specials: sum.specials };
}

function productsOf({ products, specials, intercept }: Sum, tokens: TokenStream, sign: Token): readonly Product[] {
  const added = specials.find((special) => special.kind !== 'strata' || special.variables.length > 1);
  if (added) {
    const what = {
      offset: 'an offset',
      strata: 'strata() of several columns',
      random: 'a random term',
      repeated: 'a covariance structure',
    };
    tokens.fail(`${what[added.kind]} can only be added, with '+'`, sign);
  }
  if (intercept !== undefined) {
    tokens.fail('0 and 1 can only be added or taken away; put arithmetic in I()', sign);
  }
  return products;
}

function interact(left: readonly Product[], right: readonly Product[], { tokens, variables }: Reader): Product[] {
  const products = withoutRepeats(
    left.flatMap((a) => right.map((b) => variables.filter((variable) => a.includes(variable) || b.includes(variable)))),
  );
  checkCount(products.length, tokens);
  return products;
}

function checkCount(terms: number, tokens: TokenStream): void {
  if (terms > MOST_TERMS) {
    tokens.fail(`this formula is past the limit of ${MOST_TERMS} terms`);
  }
}

function readOperand(reader: Reader): Sum {
  const { tokens, variables } = reader;
  const token = tokens.peek();
  if (token.kind === 'number') {
    const value = Number(tokens.next().text);
    if (value !== 0 && value !== 1) {
      tokens.fail('the only numbers of a formula are 0 and 1; put arithmetic in I()', token);
    }
    return { ...EMPTY, intercept: value === 1 };
  }
  if (tokens.at('(')) {
    return tokens.nested(() => readBracket(reader));
  }
  if (token.kind !== 'name') {
    tokens.unexpected('a term');
  }
  const special = tokens.at('(', 1) && readSpecialCall(tokens);
  if (special && special.kind !== 'strata') {
    return { ...EMPTY, specials: [special] };
  }
  const read = special ? stratumFactor(special.variables) : readVariable(tokens);
  const known = variables.find(({ label }) => label === read.label);
  if (!known) {
    checkCount(variables.push(read), tokens);
  }
  return { products: [[known ?? read]], specials: special ? [special] : [] };
}

/** Strata are a factor too, so that other terms can differ between them. They have no coefficients of their own. */
function stratumFactor(variables: readonly Variable[]): Variable {
  const [first] = variables;
  const label = `strata(${variables.map((variable) => variable.label).join(', ')})`;
  return { ...first, label, kind: first.kind === 'condition' ? 'condition' : 'factor', levelPrefix: `${first.label}=` };
}

function readBracket(reader: Reader): Sum {
  const { tokens } = reader;
  const isRandom = holdsBar(tokens);
  const place = tokens.placeOf(tokens.next());
  const inside = isRandom ? readRightSide(tokens) : readSum(reader);
  if (!isRandom) {
    tokens.expect(')', "'+' or ')'");
    return inside;
  }
  if (inside.specials.length > 0) {
    tokens.fail("only plain terms can stand before a '|'");
  }
  const uncorrelated = tokens.accept('||');
  if (!uncorrelated) {
    tokens.expect('|', "'+' or '|'");
  }
  const effects = { intercept: inside.intercept ?? true, products: inside.products };
  if (!effects.intercept && effects.products.length === 0) {
    tokens.fail('this random term has no effects');
  }
  const specials = readGroupings(tokens).flatMap((grouping) =>
    (uncorrelated ? oneByOne(effects) : [effects]).map(
      (effects): Special => ({ kind: 'random', effects, grouping, place }),
    ),
  );
  tokens.expect(')', "':', '/' or ')'");
  return { ...EMPTY, specials };
}

/** Whether the bracket that opens next has a bar of its own. */
function holdsBar(tokens: TokenStream): boolean {
  for (let ahead = 1, depth = 1; depth > 0 && tokens.peek(ahead).kind !== 'end'; ahead++) {
    if (depth === 1 && (tokens.at('|', ahead) || tokens.at('||', ahead))) {
      return true;
    }
    depth += Number(tokens.at('(', ahead)) - Number(tokens.at(')', ahead));
  }
  return false;
}

function oneByOne({ intercept, products }: Expansion): Expansion[] {
  const slopes = products
    .toSorted((a, b) => a.length - b.length)
    .map((product) => ({ intercept: false, products: [product] }));
  return intercept ? [{ intercept, products: [] }, ...slopes] : slopes;
}

/** `a/b` is `b:a` and `a`, as lme4 names them. */
function readGroupings(tokens: TokenStream): Grouping[] {
  const groupings = [readGrouping(tokens, [])];
  while (tokens.accept('/')) {
    checkCount(groupings.unshift(readGrouping(tokens, groupings[0].variables)), tokens);
  }
  return groupings;
}

function readGrouping(tokens: TokenStream, within: readonly Variable[]): Grouping {
  const own = [readVariable(tokens)];
  while (tokens.accept(':')) {
    own.push(readVariable(tokens));
  }
  const variables = [...own, ...within];
  return { label: productLabel(variables), variables };
}

function readSpecialCall(tokens: TokenStream): Special | undefined {
  const name = tokens.peek().text;
  if (name !== 'offset' && name !== 'strata' && !STRUCTURES.includes(name)) {
    return undefined;
  }
  const place = tokens.placeOf(tokens.next());
  tokens.next();
  let special: Special;
  if (name === 'offset') {
    special = { kind: name, variable: readArgument(tokens), place };
  } else if (name === 'strata') {
    const variables = [readArgument(tokens)];
    while (tokens.accept(',')) {
      variables.push(readArgument(tokens));
    }
    special = { kind: name, variables, place };
  } else {
    const example = `as in ${name}(visit | id)`;
    if (tokens.peek().kind !== 'name') {
      tokens.unexpected(`the column of the visits, ${example}`);
    }
    const visit = readVariable(tokens);
    tokens.expect('|', `'|', ${example}`);
    const subject = readGrouping(tokens, []);
    if (tokens.at('/')) {
      tokens.fail(`a separate covariance matrix for each group is not supported; write it ${example}`);
    }
    special = { kind: 'repeated', structure: name as VisitStructure, visit, subject, place };
  }
  tokens.expect(')');
  return special;
}
