import { InputError } from '../../../errors/input-error.ts';
import { nearest, suggest } from '../../../errors/suggest.ts';
import type { Named } from '../../../model/ir/model.ts';
import { asCategories, asKeyword, asList, asName, fieldsOf } from '../syntax/fields.ts';
import type { Assignment, Section, Statement } from '../syntax/syntax.ts';
import type { Draft } from './draft.ts';

const INPUT_LISTS = ['input', 'parameter', 'regressor'];

export interface Header {
  /** Every name in the section's lists of inputs, regressors included. */
  readonly inputs: ReadonlyMap<string, Named>;
  readonly regressors: ReadonlySet<string>;
  /** Each categorical input's categories in the order that this section declares, which is that of its coefficients. */
  readonly categories: ReadonlyMap<string, readonly string[]>;
}

/** Reads a section's inputs and their declarations. Categories go into the draft, since they hold in every section. */
export function readHeader(section: Section, draft: Draft): Header {
  const inputs = new Map<string, Named>();
  const regressors = new Set<string>();
  const declarations: Assignment[] = [];
  for (const statement of section.header.flatMap(unnestInputs)) {
    if (statement.kind === 'assignment' && INPUT_LISTS.includes(statement.name)) {
      for (const input of asList(statement.value).map(asName)) {
        if (!inputs.has(input.name)) {
          inputs.set(input.name, input);
        }
        if (statement.name === 'regressor') {
          regressors.add(input.name);
        }
      }
    } else if (statement.kind === 'assignment' && statement.value.kind === 'braces') {
      declarations.push(statement);
    } else {
      throw new InputError("this needs a block heading above it, such as 'EQUATION:'", statement.place);
    }
  }
  const categories = new Map<string, readonly string[]>();
  for (const declaration of declarations) {
    const kind = declare(declaration, inputs);
    if (kind === 'regressor') {
      regressors.add(declaration.name);
    }
    if (kind === 'categorical') {
      const listed = asCategories(fieldsOf(declaration).need('categories'));
      declareCategories(draft, declaration, listed);
      categories.set(declaration.name, listed);
    }
  }
  const [misplaced] = section.name === 'LONGITUDINAL' ? [] : regressors;
  if (misplaced) {
    throw new InputError('only [LONGITUDINAL] can read a regressor', inputs.get(misplaced)?.place);
  }
  return { inputs, regressors, categories };
}

/** Older models have `input = {parameter = {…}, regressor = {…}}`. */
function unnestInputs(statement: Statement): readonly Statement[] {
  if (statement.kind !== 'assignment' || statement.name !== 'input' || statement.value.kind !== 'braces') {
    return [statement];
  }
  const inner = statement.value.statements;
  return inner.every((list) => list.kind === 'assignment' && INPUT_LISTS.includes(list.name)) ? inner : [statement];
}

function declare(declaration: Assignment, inputs: Header['inputs']): string {
  const { name, place } = declaration;
  if (!inputs.has(name)) {
    if (nearest(name, INPUT_LISTS) === 'input' && inputs.size === 0) {
      throw new InputError(`unknown list '${name}'; did you mean 'input'?`, place);
    }
    const hint = name === 'output' ? "; it belongs under 'OUTPUT:'" : suggest(name, inputs.keys());
    throw new InputError(`'${name}' is declared, but is not in this section's 'input'${hint}`, place);
  }
  const fields = fieldsOf(declaration).only(['use', 'type', 'categories']);
  const { name: key, value } = fields.needOneOf('use', 'type');
  const kind = asKeyword(value, key, key === 'use' ? ['regressor'] : ['categorical', 'continuous']);
  if (kind !== 'categorical') {
    fields.only([key]);
  }
  return kind;
}

export function declareCategories(draft: Draft, { name, place }: Named, categories: readonly string[]): void {
  const earlier = draft.categories.get(name);
  if (!earlier) {
    draft.categories.set(name, categories);
  } else if (JSON.stringify(earlier.toSorted()) !== JSON.stringify(categories.toSorted())) {
    throw new InputError(`'${name}' must have the same categories as elsewhere: ${earlier.join(', ')}`, place);
  }
}

/** The statements under DEFINITION:. */
export function definitionsOf(section: Section): Assignment[] {
  return section.definitions.map((statement) => {
    if (statement.kind === 'assignment') {
      return statement;
    }
    throw new InputError("expected a definition, as in 'name = {…}'; equations go under EQUATION:", statement.place);
  });
}
