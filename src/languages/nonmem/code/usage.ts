/** What NM-TRAN decides about variables from the text of the code alone, before anything runs. */
import { type Expression, partsOf } from '../../../model/expression/expression.ts';
import { allStatements, type Statement, type Target } from './syntax.ts';

export interface Usage {
  /** The names that some statement sets. An array is there as `P()`. */
  readonly assigned: ReadonlySet<string>;
  /** The variables that some statement sets from their own value. */
  readonly recursive: ReadonlySet<string>;
  /** The variables that are 0 where no condition sets them: those that depend on an ETA and have no other statement. */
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

/** `random` lists what is random to begin with, such as `ETA()`. */
export function usageOf(statements: readonly Statement[], random: readonly string[]): Usage {
  const [recursive, unconditional] = [new Set<string>(), new Set<string>()];
  const readers = new Map<string, string[]>();
  const visit = (list: readonly Statement[], isConditional: boolean, isSimulated: boolean): void => {
    for (const statement of list) {
      if (statement.kind === 'assignment') {
        const key = keyOf(statement.target);
        const read = keysIn(statement.value);
        if (read.includes(key)) {
          recursive.add(key);
        }
        if (!isConditional) {
          unconditional.add(key);
        }
        for (const name of isSimulated ? [] : read) {
          (readers.get(name) ?? readers.set(name, []).get(name))?.push(key);
        }
      } else if ('body' in statement) {
        visit(statement.body, true, isSimulated || isSimulationBlock(statement.condition));
        visit(statement.kind === 'if' ? statement.otherwise : [], true, isSimulated);
      }
    }
  };
  visit(statements, false, false);
  const reached = new Set(random);
  for (const name of reached) {
    // COM(n) is a plain number, whatever it is set from.
    for (const reader of name === 'COM()' ? [] : (readers.get(name) ?? [])) {
      reached.add(reader);
    }
  }
  const all = allStatements(statements);
  return {
    assigned: new Set(all.flatMap((statement) => targetOf(statement) ?? []).map(keyOf)),
    recursive,
    cleared: new Set([...reached].filter((name) => !recursive.has(name) && !unconditional.has(name))),
    called: new Set(all.flatMap((statement) => (statement.kind === 'call' ? statement.name : []))),
  };
}
