import { InputError, type Place } from '../../../errors/input-error.ts';
import { type Expression, namesIn } from '../../../model/expression/expression.ts';
import type { Binding } from '../../../model/expression/lower.ts';
import type { GraphBuilder } from '../../../model/ir/builder.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Named } from '../../../model/ir/model.ts';
import type { Conditional } from '../syntax/syntax.ts';
import type { Environment } from './environment.ts';

/** One way to give a name a value: an assignment, or a definition such as a distribution. */
export interface Equation extends Named {
  readonly kind: 'equation';
  /** Every expression that `lower` will ask for. */
  readonly reads: readonly Expression[];
  lower(environment: Environment): Binding;
}

export type Step = Equation | Conditional<Step>;

/** The value that a name has at one point of the text. */
export interface Version {
  readonly name: string;
  readonly place: Place;
  /** By name, the earlier version that it reads, or undefined for a name that is set later or elsewhere. */
  readonly reads: ReadonlyMap<string, Version | undefined>;
  lower(environment: Environment): Binding;
}

/** The value that one branch gives a name, and the test under which it does. An `else` has no test. */
interface Alternative {
  readonly test: Version | undefined;
  readonly value: Version;
}

/** Whether an equation is a copy of the one before it, which published models have and which does no harm. */
function repeats(equation: Equation, earlier: Step | undefined): boolean {
  const formula = ({ reads }: Equation): string =>
    JSON.stringify(reads, (key, value) => (key === 'place' ? undefined : value));
  return earlier?.kind === 'equation' && formula(earlier) === formula(equation);
}

/** Turns steps that may set a name several times, under conditions, into versions that each have one formula. */
export class Versions {
  readonly all: Version[] = [];
  /** After `addSteps`, each name's last version. */
  readonly current = new Map<string, Version>();
  private readonly unread = new Set<Version>();

  constructor(
    private readonly g: GraphBuilder,
    private readonly prepare: (expression: Expression) => Expression,
  ) {}

  /** Adds a version for each assignment and each `if`. Gives the version that each name had before these steps set it. */
  addSteps(steps: readonly Step[]): Map<string, Version | undefined> {
    const before = new Map<string, Version | undefined>();
    const lastSteps = new Map<string, Step>();
    for (const step of steps) {
      for (const version of step.kind === 'if' ? this.merge(step) : [this.fromEquation(step)]) {
        const { name, place } = version;
        const previous = this.current.get(name);
        const overwritesUnread = step.kind !== 'if' && previous && this.unread.has(previous);
        if (!before.has(name)) {
          before.set(name, previous);
        } else if (overwritesUnread && !repeats(step, lastSteps.get(name))) {
          throw new InputError(
            `'${name}' is already set at line ${previous.place.line}, and that value is never used`,
            place,
          );
        }
        this.current.set(name, version);
        lastSteps.set(name, step);
      }
    }
    return before;
  }

  private add(version: Version): Version {
    for (const earlier of version.reads.values()) {
      if (earlier) {
        this.unread.delete(earlier);
      }
    }
    this.unread.add(version);
    this.all.push(version);
    return version;
  }

  private fromEquation({ name, place, reads, lower }: Omit<Equation, 'kind'>): Version {
    const names = reads.flatMap((expression) => namesIn(this.prepare(expression)));
    return this.add({
      name,
      place,
      lower,
      reads: new Map(names.map((read) => [read.name, this.current.get(read.name)])),
    });
  }

  /** A version that is a formula of other versions. An absent one among the `parts` counts as 0. */
  private combine(named: Named, parts: (Version | undefined)[], formula: (...nodes: NodeId[]) => NodeId): Version {
    const reads = new Map(parts.flatMap((part, position) => (part ? [[`${position}`, part] as const] : [])));
    const lower = ({ lookup }: Environment): Binding => ({
      node: formula(...parts.map((_, position) => lookup(`${position}`)?.node ?? this.g.zero)),
    });
    return this.add({ name: named.name, place: named.place, reads, lower });
  }

  /** One version for each name that any branch sets. */
  private merge({ branches, place }: Conditional<Step>): Version[] {
    const g = this.g;
    const condition = { name: 'a condition', place };
    const alternatives = new Map<string, Alternative[]>();
    let anyEarlier: Version | undefined;
    for (const [position, { condition: written, body }] of branches.entries()) {
      const test =
        written &&
        this.fromEquation({ ...condition, reads: [written], lower: (scope) => ({ node: scope.lower(written) }) });
      const taken = this.combine(condition, [anyEarlier, test], (earlier, holds) =>
        g.apply('and', g.apply('not', earlier), test ? holds : g.one),
      );
      for (const [name, previous] of this.addSteps(body)) {
        const list = alternatives.get(name) ?? [];
        // Where every earlier branch sets the name too, their tests come first and need not be repeated.
        list.push({ test: list.length === position ? test : taken, value: this.current.get(name) as Version });
        alternatives.set(name, list);
        if (previous) {
          this.current.set(name, previous);
        } else {
          this.current.delete(name);
        }
      }
      anyEarlier = this.combine(condition, [anyEarlier, test], (earlier, holds) => g.apply('or', earlier, holds));
    }
    return Array.from(alternatives, ([name, list]) => this.select(list, this.current.get(name)));
  }

  private select(alternatives: readonly Alternative[], fallback: Version | undefined): Version {
    let version = fallback;
    for (const { test, value } of alternatives.toReversed()) {
      version = test ? this.combine(value, [test, value, version], (a, b, c) => this.g.select(a, b, c)) : value;
    }
    return version as Version;
  }
}
