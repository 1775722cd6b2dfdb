import { InputError } from '../../../errors/input-error.ts';
import type { Source } from '../../../errors/source.ts';
import { TokenStream } from '../../../model/expression/tokens.ts';
import type { Variable } from '../plan.ts';
import { readRightSide, type Special } from './right-side.ts';
import type { Expansion } from './terms.ts';
import { readArgument, readVariable } from './variable.ts';

export interface Formula {
  readonly response: Variable;
  /** There if the response is `Surv(…)`. */
  readonly survival?: { readonly status?: Variable };
  readonly fixed: Expansion;
  readonly specials: readonly Special[];
}

const MOST_CHARACTERS = 20_000;

/** Quoted text is matched too, so that the signs in it are passed over. */
const FOREIGN_SIGNS = /'[^']*'|"[^"]*"|`[^`]*`|(%[^\s%]{0,8}%)|(?<![\p{L}\p{N}_.])(\.)(?!\d)|(::)/gu;

/** Parses an R formula. What R allows and this does not is refused by name. */
export function parseFormula(source: Source): Formula {
  const tokens = new TokenStream(source);
  if (source.text.length > MOST_CHARACTERS) {
    tokens.fail('this formula is past the limit of 20,000 characters');
  }
  refuseForeignSigns(source);
  if (tokens.at('~')) {
    tokens.fail("a formula needs a response before the '~', as in y ~ group");
  }
  const left = tokens.at('Surv') && tokens.at('(', 1) ? readSurvival(tokens) : { response: readResponse(tokens) };
  tokens.expect('~');
  const { products, intercept = true, specials } = readRightSide(tokens);
  if (tokens.peek().kind !== 'end') {
    const isBar = tokens.at('|') || tokens.at('||');
    tokens.unexpected("'+'", isBar ? 'a random term goes in brackets, as in (1 | id)' : undefined);
  }
  return withVisitAsFactor({ ...left, fixed: { intercept, products }, specials });
}

/** Every variable that a formula reads, the response first. */
export function variablesOf(formula: Formula): Variable[] {
  const { response, survival } = formula;
  return [response, ...(survival?.status ? [survival.status] : []), ...predictorsOf(formula)];
}

export function predictorsOf({ fixed, specials }: Formula): Variable[] {
  const ofSpecials = specials.flatMap((special) => {
    switch (special.kind) {
      case 'offset':
        return special.variable;
      case 'strata':
        return special.variables;
      case 'random':
        return [...special.effects.products.flat(), ...special.grouping.variables];
      default:
        return [special.visit, ...special.subject.variables];
    }
  });
  return [...new Set([...fixed.products.flat(), ...ofSpecials])];
}

/** The column of an MMRM's visits is a factor in the fixed terms too; I(time) is still the number. */
function withVisitAsFactor(formula: Formula): Formula {
  const repeated = formula.specials.find((special) => special.kind === 'repeated');
  if (!repeated) {
    return formula;
  }
  const visit: Variable = { ...repeated.visit, kind: repeated.visit.kind === 'condition' ? 'condition' : 'factor' };
  const products = formula.fixed.products.map((product) =>
    product.map((variable) => (variable.label === visit.label ? visit : variable)),
  );
  const specials = formula.specials.map((special) => (special === repeated ? { ...repeated, visit } : special));
  return { ...formula, fixed: { ...formula.fixed, products }, specials };
}

/** On the left of the `~`, signs are arithmetic, and a bare name or a call is read as on the right. */
function readResponse(tokens: TokenStream): Variable {
  const isSingle = tokens.peek().kind === 'name' && tokens.at('~', lengthOfCall(tokens));
  return isSingle ? readVariable(tokens) : readArgument(tokens);
}

/** How many tokens the next name takes up, with its arguments if it has any. */
function lengthOfCall(tokens: TokenStream): number {
  if (!tokens.at('(', 1)) {
    return 1;
  }
  let length = 2;
  for (let depth = 1; depth > 0 && tokens.peek(length).kind !== 'end'; length++) {
    depth += Number(tokens.at('(', length)) - Number(tokens.at(')', length));
  }
  return length;
}

function readSurvival(tokens: TokenStream): Pick<Formula, 'response' | 'survival'> {
  tokens.next();
  tokens.next();
  const response = readArgument(tokens);
  const status = tokens.accept(',') ? readArgument(tokens) : undefined;
  if (tokens.at(',')) {
    tokens.fail('Surv(start, stop, event) is not supported: write Surv(time, status)');
  }
  tokens.expect(')');
  return { response, survival: { status } };
}

function refuseForeignSigns(source: Source): void {
  for (const { 1: operator, 2: dot, 3: namespace, index } of source.text.matchAll(FOREIGN_SIGNS)) {
    const place = source.placeAt(index);
    if (operator) {
      throw new InputError(
        `${operator} is not supported${operator === '%in%' ? ": write a/b to nest, and '||' to join conditions" : ''}`,
        place,
      );
    }
    if (dot) {
      throw new InputError("'.' for all other columns is not supported: name them", place);
    }
    if (namespace) {
      throw new InputError("leave out the package's name and the '::'", place);
    }
  }
}
