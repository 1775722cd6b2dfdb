/** Runs abbreviated code once, on formulas in place of numbers. */
import { InputError, type Place } from '../../../errors/input-error.ts';
import { dependsOn, readsOnly } from '../../../model/ir/dependence.ts';
import type { LeafKind, NodeId } from '../../../model/ir/graph.ts';
import type { Named, Stop } from '../../../model/ir/model.ts';
import { createSwapper } from '../../../model/ir/substitute.ts';
import { ICALL } from './reserved.ts';
import type { Stream, Surroundings } from './stream.ts';
import { allStatements, type Code, type Statement, type StatementOf, type Target } from './syntax.ts';
import { keyOf, keysIn, targetOf } from './usage.ts';
import type { Variables } from './variables.ts';

/** The kept variable that is 0 until the code rejects a subject's parameters, and then the exit's number, from 1. */
export const EXITED = 'EXIT reached';

/** How far a loop is unrolled, where its condition is not known beforehand. */
const MOST_OPEN_TURNS = 200;

/** Statements as they are run, so that each turn of a loop counts. */
const MOST_STATEMENTS = 100_000;

/** A block that NONMEM runs once for the whole data set, and not for each subject. */
interface Once {
  readonly what: string;
  /** What its values may depend on, and still be the same for every subject. */
  readonly mayRead: readonly LeafKind[];
  /** The values at which its conditions are judged. */
  readonly assumed: Readonly<Record<string, number>>;
}

const INITIALISATION: Once = { what: 'at initialisation', mayRead: [], assumed: { ICALL: 1 } };
const FIRST_SUBJECT: Once = { what: 'where NEWIND is 0', mayRead: ['parameter'], assumed: {} };

export class Lowering {
  readonly variables: Variables;
  private readonly stream: Stream;
  private readonly isContinuous: (id: NodeId) => boolean;
  private once?: Once;
  private statementsRun = 0;
  private readonly exits: Omit<Stop, 'when'>[] = [];

  constructor(stream: Stream, variables: Variables) {
    this.stream = stream;
    this.variables = variables;
    this.isContinuous = dependsOn(stream.model.g.graph, ['time', 'state']);
  }

  /**
   * In a simulation, a random variable may outlast its record, and is then a kept variable: an ETA that SIMETA has
   * replaced, and an EPS that the records of one L2 share.
   */
  prepareDraws(place: Place): void {
    const { model, items, population, purpose } = this.stream;
    const { usage, values } = this.variables;
    const { g } = model;
    const keepWhere = (array: 'ETA' | 'EPS', condition: NodeId): void => {
      for (const own of population.asVariables(array, place)) {
        values.set(own, g.select(condition, values.previous(own), own.node));
      }
    };
    if (purpose === 'fit') {
      return;
    }
    if (usage.called.has('SIMETA')) {
      keepWhere('ETA', items.later(place));
    }
    if (items.has('L2')) {
      const [last, key] = [{ name: 'the previous L2', place }, items.read('L2', place)];
      keepWhere('EPS', g.apply('and', items.later(place), g.apply('equal', values.previous(last), key)));
      values.set(last, key);
    } else if (usage.called.has('SIMEPS')) {
      keepWhere('EPS', g.zero);
    }
  }

  run(code: Code | undefined, surroundings: Surroundings): void {
    const { variables, stream } = this;
    const statements = code?.statements ?? [];
    const targets = targetsIn(statements);
    variables.surroundings = surroundings;
    // A data item that the code sets starts from the record's own value.
    for (const { name: written, place } of targets) {
      const name = stream.items.nameOf(written);
      if (name !== undefined && variables.values.current(name) === undefined) {
        variables.values.set({ name, place }, variables.item({ name, place }));
      }
    }
    const own = new Set(surroundings.record === 'DES' ? targets.map(keyOf) : []);
    variables.forgetful = (named) => (own.has(named.name.replace(/\(.*/, '()')) ? this.fromLastStep(named) : undefined);
    if (code && surroundings.record === 'INFN') {
      this.runOnce(INITIALISATION, this.firstRow(code.place), statements);
    } else {
      this.runAll(statements);
    }
  }

  private runAll(statements: readonly Statement[]): void {
    for (const statement of statements) {
      this.count(statement.place);
      this.runOne(statement);
    }
  }

  private count(place: Place): void {
    if (++this.statementsRun > MOST_STATEMENTS || this.stream.model.g.graph.length > 5 * MOST_STATEMENTS) {
      throw new InputError(
        `the code is past the limit of ${MOST_STATEMENTS} statements, with its loops unrolled`,
        place,
      );
    }
  }

  private runOne(statement: Statement): void {
    const { variables, stream } = this;
    const { place } = statement;
    switch (statement.kind) {
      case 'assignment':
        this.assign(statement.target, variables.lower(statement.value, this.once?.assumed));
        break;
      case 'derivative': {
        const reason = `verbatim Fortran cannot be run, and it sets ${statement.target.name}`;
        variables.assign(statement.target, stream.withheld.add(reason, place));
        break;
      }
      case 'if':
        this.runIf(statement);
        break;
      case 'while':
        this.runLoop(statement, 0);
        break;
      case 'call':
        this.runCall(statement);
        break;
      case 'exit':
        this.exit('this EXIT was reached', place);
        break;
      case 'return':
        throw new InputError('RETURN is not supported: put the statements that it skips under ELSE', place);
    }
  }

  /** Subjects are solved apart, so each repeats what NONMEM does once. That is the same only for a lasting constant. */
  private assign(target: Target, value: NodeId): void {
    const { once, variables, stream } = this;
    const isAlike =
      !once ||
      (readsOnly(stream.model.g.graph, [value], once.mayRead) && !variables.usage.recursive.has(keyOf(target)));
    const reason = `${target.name} is set ${once?.what} and carried from subject to subject, which is not supported`;
    variables.assign(target, isAlike ? value : stream.withheld.add(reason, target.place));
  }

  private runOnce(once: Once, condition: NodeId, statements: readonly Statement[]): void {
    const outer = this.once;
    this.once = outer ?? once;
    this.variables.values.branch(condition, () => this.runAll(statements));
    this.once = outer;
  }

  private firstRow(place: Place): NodeId {
    return this.stream.model.g.apply('not', this.stream.items.later(place));
  }

  private runIf({ condition: written, body, otherwise, place }: StatementOf<'if'>): void {
    const { variables, stream } = this;
    const { g } = stream.model;
    const keys = keysIn(written);
    const at = (assumed: Record<string, number> = {}): NodeId =>
      variables.lower(written, { ...this.once?.assumed, ...assumed });
    let condition = at();
    if (
      keys.includes('ICALL') &&
      !this.once &&
      Object.values(ICALL).every((value) => at({ ICALL: value }) === g.zero)
    ) {
      const initial = g.apply('or', at({ ICALL: 0 }), at({ ICALL: 1 }));
      if (initial !== g.zero) {
        this.runOnce(INITIALISATION, g.apply('and', initial, this.firstRow(place)), body);
      }
    } else if (keys.includes('NEWIND')) {
      const [ofData, ofSubject, later] = [0, 1, 2].map((value) => at({ NEWIND: value }));
      if (ofData !== g.zero && ofSubject === g.zero && otherwise.length === 0) {
        this.runOnce(FIRST_SUBJECT, g.apply('and', ofData, this.firstRow(place)), body);
        condition = g.apply('and', later, stream.items.later(place));
      } else {
        condition = this.byRow(ofSubject, later, place);
      }
    }
    if (variables.surroundings.record === 'DES' && this.isContinuous(condition)) {
      this.forgetBetweenSteps([...body, ...otherwise]);
    }
    variables.values.branch(
      condition,
      () => this.runAll(body),
      () => this.runAll(otherwise),
    );
  }

  /** The condition that is `first` on a subject's first record, and `later` on the others. */
  private byRow(first: NodeId, later: NodeId, place: Place): NodeId {
    const { g } = this.stream.model;
    const isFirst = this.firstRow(place);
    return first === later
      ? first
      : g.apply('or', g.apply('and', isFirst, first), g.apply('and', g.apply('not', isFirst), later));
  }

  /**
   * Where a condition on T or an amount leaves a variable of $DES alone, it holds what the solver's last step left. A
   * series of conditions may well cover every case that occurs, so its gap is NaN, unless a test could hide that.
   */
  private forgetBetweenSteps(statements: readonly Statement[]): void {
    const { values, usage } = this.variables;
    const { g } = this.stream.model;
    for (const target of targetsIn(statements).filter(
      ({ kind, name }) => kind === 'name' && !usage.cleared.has(name),
    )) {
      const { name } = target;
      const isSeries = usage.reassigned.has(name) && !usage.recursive.has(name) && !usage.tested.has(name);
      const previous = values.previous(target);
      const gap = (): NodeId => (isSeries ? g.constant(Number.NaN) : this.fromLastStep(target));
      values.set(target, createSwapper(g, (id) => (id === previous ? gap() : undefined))(values.read(target)));
    }
  }

  private exit(reason: string, place: Place): void {
    const number = this.exits.findIndex((one) => one.place === place) + 1 || this.exits.push({ reason, place });
    this.variables.values.set({ name: EXITED, place }, this.stream.model.g.constant(number));
  }

  /** One for each way out of the code, given the last value of `EXITED`. */
  stops(exited: NodeId): Stop[] {
    const { g } = this.stream.model;
    return this.exits.map((exit, at) => ({ ...exit, when: g.apply('equal', exited, g.constant(at + 1)) }));
  }

  private fromLastStep({ name, place }: Named): NodeId {
    const reason = `$DES takes ${name} from its own last call, which depends on the solver's steps: set it at every call`;
    return this.stream.withheld.add(reason, place);
  }

  /** Each further turn is inside the branch of the one before, so that a counter stays a constant. */
  private runLoop(loop: StatementOf<'while'>, openTurns: number): void {
    const { variables, stream } = this;
    const { g } = stream.model;
    const test = (): NodeId => variables.lower(loop.condition, this.once?.assumed);
    let condition = test();
    for (; g.constantOf(condition); condition = test()) {
      this.count(loop.place);
      this.runAll(loop.body);
    }
    variables.values.branch(g.constantOf(condition) === undefined ? condition : g.zero, () => {
      this.count(loop.place);
      if (openTurns === MOST_OPEN_TURNS) {
        this.exit(`this DO WHILE did not end within its limit of ${MOST_OPEN_TURNS} turns`, loop.place);
      } else {
        this.runAll(loop.body);
        this.runLoop(loop, openTurns + 1);
      }
    });
  }

  private runCall(call: StatementOf<'call'>): void {
    const { variables, stream } = this;
    const { name, operands, place } = call;
    if (!['RANDOM', 'SIMETA', 'SIMEPS'].includes(name)) {
      throw new InputError(`CALL ${name} is not supported: code can call RANDOM, SIMETA and SIMEPS`, place);
    }
    if (stream.purpose === 'fit' || !['PRED', 'PK', 'ERROR'].includes(variables.surroundings.record)) {
      throw new InputError(`CALL ${name} needs a block IF (ICALL.EQ.4) in $PRED, $PK or $ERROR`, place);
    }
    if (name !== 'RANDOM') {
      for (const redrawn of stream.population.redraw(name === 'SIMETA' ? 'ETA' : 'EPS', place)) {
        variables.values.set(redrawn, redrawn.node);
      }
      return;
    }
    const [source, target] = [operands[0], targetOf(call)];
    if (operands.length !== 2 || source.kind !== 'number' || !target) {
      throw new InputError('a random number is drawn as in CALL RANDOM(2,R)', place);
    }
    this.assign(target, stream.model.addDraw(target, stream.simulation.distributionOf(source.value, source.place)));
  }
}

function targetsIn(statements: readonly Statement[]): Target[] {
  return allStatements(statements).flatMap((statement) => targetOf(statement) ?? []);
}
