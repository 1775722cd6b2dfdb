import type { Site } from '../../errors/site.ts';
import { parseFormula, variablesOf } from '../../estimate/formula/syntax/parse.ts';
import type { Use } from '../../keys/schema.ts';
import { namesIn } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import { type Schema, schemaOfItem, schemaOfKey } from '../document/conform.ts';
import { SCENARIO, type WrittenPoint } from '../schema/scenario.ts';

/** The names in a scenario that bear on a file's columns. */
export interface NamedColumns {
  /** Names that are read, any of which may be a column. */
  readonly mentioned: Set<string>;
  /** Those of them that a formula makes a factor of. */
  readonly factors: Set<string>;
  /** Those of them that a model reads as regressors. */
  readonly regressors: Set<string>;
  /** Names that the scenario defines or gives a value, and which are therefore no other spelling of a column. */
  readonly defined: Set<string>;
}

export function columnsNamed(columns: readonly string[], regressors: readonly string[] = []): NamedColumns {
  const mentioned = new Set([...columns, ...regressors]);
  return { mentioned, factors: new Set(), regressors: new Set(regressors), defined: new Set() };
}

/** The names that the expression at this site reads. */
export function namesAt(site: Site): string[] {
  return namesIn(parseExpression(site.source())).map(({ name }) => name);
}

/** Gathers the names in some of a scenario's top-level keys, from the values that the schema marks with `usedAs`. */
export function columnsNamedIn(written: WrittenPoint, root: Site): NamedColumns {
  const named = columnsNamed([]);
  const visit = (value: unknown, schema: Schema, site: Site, use = schema.use): void => {
    if (typeof value === 'string') {
      for (const name of namesInText(value, site, use, named)) {
        named.mentioned.add(name);
      }
    } else if (Array.isArray(value)) {
      for (const [at, item] of value.entries()) {
        visit(item, schemaOfItem(schema, at), site.at(at), use);
      }
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, item] of Object.entries(value)) {
        const isUsersName = !Object.hasOwn(schema.properties ?? {}, key);
        if (isUsersName && (use === 'values' || typeof item === 'object')) {
          named.defined.add(key);
        }
        visit(item, schemaOfKey(schema, key), site.at(key));
      }
    }
  };
  visit(written, SCENARIO, root);
  return named;
}

/** The names that one text reads. Those that are regressors or factors are also noted as such in `named`. */
function namesInText(text: string, site: Site, use: Use | undefined, named: NamedColumns): string[] {
  switch (use) {
    case 'column':
      return [text];
    case 'regressor':
      named.regressors.add(text);
      return [text];
    case 'expression':
      return namesAt(site);
    case 'formula':
      return variablesOf(parseFormula(site.source())).flatMap(({ kind, label, expression, columns }) => {
        // The visits of an MMRM are a factor too, but one whose levels must be in order: theirs is the bare label.
        if (kind === 'factor' && expression.kind === 'name' && label !== expression.name) {
          named.factors.add(expression.name);
        }
        return columns;
      });
    default:
      return [];
  }
}
