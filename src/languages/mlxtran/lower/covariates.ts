import { InputError } from '../../../errors/input-error.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import { asCategories, asKeyword, asList, asName, bodyOf, categoryIndex, Fields, fieldsOf } from '../syntax/fields.ts';
import type { Assignment, Probability } from '../syntax/syntax.ts';
import { lowerProbabilities } from './categorical.ts';
import type { Draft } from './draft.ts';
import { declareCategories } from './header.ts';
import type { Equation } from './versions.ts';

/** `t = {transform=DRUG, categories={A={a, b}, B=c}, reference=A}`. */
export function regroupedCovariate(definition: Assignment, draft: Draft): Equation {
  const { name, place } = definition;
  const fields = fieldsOf(definition).only(['transform', 'categories', 'reference']);
  const source = asName(fields.need('transform'));
  const groups = fieldsOf({ ...fields.needOneOf('categories'), name: `the categories of ${name}` }).all;
  const levels = groups.map((group) => group.name);
  const reference = fields.get('reference');
  // The coefficients say which category is the reference, by giving it 0.
  if (reference) {
    categoryIndex(reference, name, levels);
  }
  declareCategories(draft, definition, levels);
  const expression = { kind: 'name', ...source } as const;
  const lower: Equation['lower'] = (environment) => {
    const { node, levels: original } = environment.lookup(source.name) ?? { node: environment.lower(expression) };
    if (!original) {
      throw new InputError(`'${source.name}' is not categorical: transform it under EQUATION:`, source.place);
    }
    const targets = new Map<number, NodeId>();
    for (const [position, { value }] of groups.entries()) {
      for (const member of asList(value)) {
        const index = categoryIndex(member, source.name, original);
        if (targets.has(index)) {
          throw new InputError(`'${original[index]}' is in two categories of ${name}`, member.place);
        }
        targets.set(index, draft.g.constant(position));
      }
    }
    const left = original.find((_, index) => !targets.has(index));
    if (left !== undefined) {
      throw new InputError(`'${left}' of ${source.name} is in no category of ${name}`, place);
    }
    return {
      node: draft.g.choose(
        node,
        original.map((_, index) => targets.get(index) as NodeId),
      ),
      levels,
    };
  };
  return { kind: 'equation', name, place, reads: [expression], lower };
}

/** `lcat = {type=categorical, categories={1, 2}, P(lcat=1)=p1}`. */
export function latentCovariate(definition: Assignment, draft: Draft): Equation {
  const { name, place } = definition;
  const body = bodyOf(definition);
  const statements = body.filter((statement): statement is Probability => statement.kind === 'probability');
  const settings = body.filter(({ kind }) => kind !== 'probability');
  const fields = new Fields(settings, `the definition of ${name}`, place).only(['type', 'categories']);
  asKeyword(fields.need('type'), 'type of covariate', ['categorical']);
  const levels = asCategories(fields.need('categories'));
  declareCategories(draft, definition, levels);
  const foreign = statements.find(({ variable, given }) => variable.name !== name || given);
  if (foreign) {
    throw new InputError(`expected a probability of ${name} itself, as in P(${name}=${levels[0]})`, foreign.place);
  }
  const lower: Equation['lower'] = (environment) => {
    const stated = statements.map((statement) => ({ statement, node: environment.lower(statement.value) }));
    const probabilities = lowerProbabilities(draft, stated, levels, definition);
    return { node: draft.addCovariate({ name, place, categories: levels, probabilities }), levels };
  };
  return { kind: 'equation', name, place, reads: statements.map(({ value }) => value), lower };
}
