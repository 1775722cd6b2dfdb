import type { ModelTerm, Variable } from '../plan.ts';

/** Variables multiplied together, in the order in which the formula first names them. */
export type Product = readonly Variable[];

/** A right-hand side, multiplied out. */
export interface Expansion {
  readonly intercept: boolean;
  readonly products: readonly Product[];
}

export function productLabel(product: Product): string {
  return product.map(({ label }) => label).join(':');
}

export function withoutRepeats(products: readonly Product[]): Product[] {
  return [...new Map(products.map((product) => [productLabel(product), product])).values()];
}

/**
 * The terms in R's order, with R's coding (Chambers and Hastie, Statistical Models in S): a factor drops
 * its first level if an earlier term spans the rest of its product. Without an intercept, the first factor keeps all.
 */
export function codeTerms({ intercept, products }: Expansion, isFactor: (variable: Variable) => boolean): ModelTerm[] {
  const sorted = products.toSorted((a, b) => a.length - b.length);
  let constantSpanned = intercept;
  const terms = sorted.map((product, position) =>
    product.map((variable) => {
      const rest = product.filter((other) => other !== variable);
      const spans = (earlier: Product, at: number): boolean => at < position && rest.every((v) => earlier.includes(v));
      const standsForConstant = !constantSpanned && isFactor(variable);
      constantSpanned ||= standsForConstant;
      return { variable, full: standsForConstant || (rest.length > 0 && !sorted.some(spans)) };
    }),
  );
  return intercept ? [[], ...terms] : terms;
}

/** The names of a term's columns, its first variable changing fastest. `levelsOf` gives nothing for a number. */
export function columnNames(
  term: ModelTerm,
  levelsOf: (variable: Variable) => readonly string[] | undefined,
): string[] {
  if (term.length === 0) {
    return ['(Intercept)'];
  }
  return term
    .map(({ variable, full }) =>
      (levelsOf(variable)?.slice(full ? 0 : 1) ?? ['']).map(
        (level) => variable.label + (variable.levelPrefix ?? '') + level,
      ),
    )
    .reduce((names, parts) => parts.flatMap((part) => names.map((name) => `${name}:${part}`)));
}
