import { InputError } from '../../../errors/input-error.ts';
import { categoryProbabilities } from '../../../model/build/probabilities.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Categorical, Named } from '../../../model/ir/model.ts';
import { asCategories, asKeyword, asLabel, categoryIndex, type Fields } from '../syntax/fields.ts';
import type { Outcome, Pair, Probability, Statement } from '../syntax/syntax.ts';
import type { Draft } from './draft.ts';
import type { Environment } from './environment.ts';
import { assignment, refuseAmongEquations, solveEquations, stepsOf } from './equations.ts';

/** A statement such as `logit(P(y <= 2)) = …`, with the value of its right side. */
interface Stated {
  readonly statement: Probability;
  readonly node: NodeId;
}

interface Rate {
  readonly statement: Pair;
  readonly node: NodeId;
}

export function lowerProbabilities(
  draft: Draft,
  stated: readonly Stated[],
  categories: readonly string[],
  owner: Named,
): NodeId[] {
  const placed = stated.map(({ statement, node }) => ({
    ...statement,
    node,
    category: categoryIndex(statement.category, statement.variable.name, categories),
  }));
  return categoryProbabilities(draft, placed, categories, owner);
}

/** The left side of a statement, which names it among the equations of its definition. */
function leftSide(statement: Probability | Pair): string {
  if (statement.kind === 'pair') {
    return `${statement.name}(${statement.members.map(asLabel).join(', ')})`;
  }
  const show = ({ variable, relation, category }: Outcome): string => variable.name + relation + asLabel(category);
  const probability = `P(${show(statement)}${statement.given ? `|${show(statement.given)}` : ''})`;
  return statement.link === 'identity' ? probability : `${statement.link}(${probability})`;
}

function solveStatements(
  body: readonly Statement[],
  { draft, scope }: Environment,
): { stated: Stated[]; rates: Rate[] } {
  const statements = new Map<string, Probability | Pair>();
  const steps = stepsOf(body, (statement) => {
    if (statement.kind !== 'probability' && !(statement.kind === 'pair' && statement.name === 'transitionRate')) {
      return refuseAmongEquations(statement);
    }
    statements.set(leftSide(statement), statement);
    return [assignment({ name: leftSide(statement), place: statement.place }, statement.value)];
  });
  const { variables } = solveEquations(steps, draft, scope);
  const all = Array.from(statements, ([name, statement]) => ({ statement, node: variables.get(name)?.node as NodeId }));
  return {
    stated: all.filter((one): one is Stated => one.statement.kind === 'probability'),
    rates: all.filter((one): one is Rate => one.statement.kind === 'pair'),
  };
}

/** `y = {type=categorical, …}`, where `body` is all but its settings. */
export function lowerCategorical(
  observation: Named,
  fields: Fields,
  body: readonly Statement[],
  environment: Environment,
): Categorical {
  const { draft } = environment;
  const { name } = observation;
  const categories = asCategories(fields.need('categories'));
  const dependence = fields.get('dependence');
  const { stated, rates } = solveStatements(body, environment);
  if (dependence) {
    asKeyword(dependence, 'dependence', ['Markov']);
    return { type: 'categorical', categories, ...markovChain(observation, categories, stated, rates, draft) };
  }
  const chained =
    rates[0] ?? stated.find(({ statement }) => statement.given || statement.variable.name === `${name}_1`);
  if (chained) {
    throw new InputError(`${leftSide(chained.statement)} needs dependence=Markov`, chained.statement.place);
  }
  const foreign = stated.find(({ statement }) => statement.variable.name !== name);
  if (foreign) {
    throw new InputError(`expected a probability of ${name} itself`, foreign.statement.variable.place);
  }
  return {
    type: 'categorical',
    categories,
    probabilities: lowerProbabilities(draft, stated, categories, observation),
  };
}

function markovChain(
  { name, place }: Named,
  categories: readonly string[],
  stated: readonly Stated[],
  rates: readonly Rate[],
  draft: Draft,
): Pick<Categorical, 'probabilities' | 'markov'> {
  const first: Stated[] = [];
  const rows = categories.map((): Stated[] => []);
  for (const one of stated) {
    const { variable, given } = one.statement;
    if (variable.name === `${name}_1` && !given) {
      first.push(one);
    } else if (variable.name !== name || given?.variable.name !== `${name}_p` || given.relation !== '=') {
      const forms = `P(${name}=j|${name}_p=i), or P(${name}_1=j) for the first state`;
      throw new InputError(`a probability of a Markov chain is written ${forms}`, one.statement.place);
    } else if (rates.length > 0) {
      throw new InputError(
        'a Markov chain has either transition probabilities or transitionRate, not both',
        one.statement.place,
      );
    } else {
      rows[categoryIndex(given.category, name, categories)].push(one);
    }
  }
  const probabilities =
    first.length > 0
      ? lowerProbabilities(draft, first, categories, { name: `${name}_1`, place })
      : categories.map(() => draft.g.constant(1 / categories.length));
  const matrix =
    rates.length > 0
      ? rateMatrix(name, categories, rates, draft)
      : rows.map((row, from) =>
          lowerProbabilities(draft, row, categories, { name: `${name} after ${categories[from]}`, place }),
        );
  return { probabilities, markov: { continuousTime: rates.length > 0, matrix } };
}

function rateMatrix(name: string, categories: readonly string[], rates: readonly Rate[], { g }: Draft): NodeId[][] {
  const matrix = categories.map(() => categories.map(() => g.zero));
  for (const { statement, node } of rates) {
    const [from, to] = statement.members.map((member) => categoryIndex(member, name, categories));
    if (from === to) {
      throw new InputError('the rate of staying follows from the others: leave it out', statement.place);
    }
    if ((g.constantOf(node) ?? 0) < 0) {
      throw new InputError('a transition rate cannot be negative', statement.value.place);
    }
    matrix[from][to] = node;
  }
  return matrix.map((row, from) => row.with(from, g.negate(g.sum(row))));
}
