/** What NM-TRAN decides about variables from the text of the code alone, before anything runs. */
import { type Expression, partsOf } from '../../../model/expression/expression.ts';
import { allStatements, type Statement, type StatementOf, type Target } from './syntax.ts';

export interface Usage {
  /** The names that some statement sets. An array is there as `P()`. */
  readonly assigned: ReadonlySet<string>;
  /** The variables that several statements set. */
  readonly reassigned: ReadonlySet<string>;
  /** The names that some condition reads, directly or through other variables. */
  readonly tested: ReadonlySet<string>;
  /** The variables that some statement sets from their own value. */
  readonly recursive: ReadonlySet<string>;
  /** The variables that are 0 where no condition sets them: those that are first set under one, from an ETA. */
  readonly cleared: ReadonlySet<string>;
  /** The subroutines that some statement calls. */
  readonly called: ReadonlySet<string>;
}

export function keyOf({ kind, name }: Target): string {
  return kind === 'call' ? `${name}()` : name;
}

export function keysIn(expression: Expression): string[] {
  return partsOf(expression).flatMap((part) => (part.kind === 'name' || part.kind === 'call' ? keyOf(part) : []));
}

/** What a statement sets, if anything. */
export function targetOf(statement: Statement): Target | undefined {
  const target = statement.kind === 'call' && statement.name === 'RANDOM' ? statement.operands[1] : undefined;
  return 'target' in statement ? statement.target : target?.kind === 'name' ? target : undefined;
}

/** Every name and array that the statements read. */
export function keysReadBy(statements: readonly Statement[]): Set<string> {
  return new Set(
    allStatements(statements).flatMap((statement) =>
      'value' in statement ? keysIn(statement.value) : 'condition' in statement ? keysIn(statement.condition) : [],
    ),
  );
}

/** NM-TRAN takes no derivatives in a block for simulation, so that nothing set there counts as random. */
function isSimulationBlock(condition: Expression): boolean {
  return partsOf(condition).some(
    (part) =>
      part.kind === 'chain' &&
      part.operators[0] === '==' &&
      part.operands.some((side) => side.kind === 'name' && side.name === 'ICALL') &&
      part.operands.some((side) => side.kind === 'number' && side.value === 4),
  );
}

/**
 * `given` lists what is random to begin with, such as `ETA()`. NM-TRAN reads the code from the top, so a variable's first
 * statement decides: if that is not random, a later one that is only redefines it, and clears nothing.
 */
export function usageOf(statements: readonly Statement[], given: readonly string[]): Usage {
  const random = new Set(given);
  const [reassigned, recursive, cleared] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const sources = new Map<string, Set<string>>();
  const assign = ({ target, value }: StatementOf<'assignment'>, isConditional: boolean, isSimulated: boolean): void => {
    const [key, read] = [keyOf(target), keysIn(value)];
    // COM(n) is a plain number, whatever it is set from.
    const isRandom = !isSimulated && key !== 'COM()' && read.some((name) => random.has(name));
    if (isRandom) {
      random.add(key);
    }
    if (isRandom && isConditional && !sources.has(key)) {
      cleared.add(key);
    }
    if (read.includes(key)) {
      recursive.add(key);
    }
    if (value.kind === 'name' && value.name === key) {
      cleared.delete(key);
    }
    if (sources.has(key)) {
      reassigned.add(key);
    }
    sources.set(
      key,
      read.reduce((all, name) => all.add(name), sources.get(key) ?? new Set<string>()),
    );
  };
  const visit = (list: readonly Statement[], isConditional: boolean, isSimulated: boolean): void => {
    for (const statement of list) {
      if (statement.kind === 'assignment') {
        assign(statement, isConditional, isSimulated);
      } else if ('body' in statement) {
        visit(statement.body, true, isSimulated || isSimulationBlock(statement.condition));
        visit(statement.kind === 'if' ? statement.otherwise : [], true, isSimulated);
      }
    }
  };
  visit(statements, false, false);
  const all = allStatements(statements);
  const tested = new Set(all.flatMap((statement) => ('condition' in statement ? keysIn(statement.condition) : [])));
  for (const name of tested) {
    for (const source of sources.get(name) ?? []) {
      tested.add(source);
    }
  }
  return {
    assigned: new Set(all.flatMap((statement) => targetOf(statement) ?? []).map(keyOf)),
    reassigned,
    tested,
    recursive,
    cleared,
    called: new Set(all.flatMap((statement) => (statement.kind === 'call' ? statement.name : []))),
  };
}
