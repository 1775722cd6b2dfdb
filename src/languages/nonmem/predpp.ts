/** Runs $PK, $DES and $ERROR in PREDPP's order, which is that of one record of data. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { dependsOn } from '../../model/ir/dependence.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Variable } from '../../model/ir/model.ts';
import { createSwapper } from '../../model/ir/substitute.ts';
import type { Lowering } from './code/lower.ts';
import type { Stream, Surroundings } from './code/stream.ts';
import type { Code } from './code/syntax.ts';
import { keysReadBy } from './code/usage.ts';
import { Kinetics, type Values } from './kinetics.ts';
import type { Structure } from './subroutines.ts';

export interface PredppCode {
  readonly PK: Code;
  readonly DES?: Code;
  readonly ERROR: Code;
}

/** The items that an additional or lagged dose takes from its own record, where $PK is run for it. */
const DOSE_ITEMS = ['AMT', 'RATE', 'EVID', 'CMT', 'SS', 'II', 'ADDL'];

export class Predpp {
  private readonly stream: Stream;
  private readonly structure: Structure;
  private readonly lowering: Lowering;
  private readonly kinetics: Kinetics;
  private readonly lagged = new Map<NodeId, NodeId>();
  /** A_0FLG, if the code has read it. */
  private startFlag?: NodeId;

  constructor(stream: Stream, structure: Structure, lowering: Lowering) {
    this.stream = stream;
    this.structure = structure;
    this.lowering = lowering;
    this.kinetics = new Kinetics(stream, structure);
  }

  /** Gives the variables as they are at an observation. */
  run(code: PredppCode): Variable[] {
    const { kinetics, lowering, stream } = this;
    const { g } = stream.model;
    const { values } = lowering.variables;
    const { advan, title, place } = this.structure;
    // ADVAN10 takes a $DES that only serves its steady states.
    if (advan.kind === 'equations' ? !code.DES : code.DES && advan.kind !== 'saturable') {
      throw new InputError(`${title} ${code.DES ? 'takes no' : 'needs'} $DES`, code.DES?.place ?? place);
    }
    values.keepingUnless(this.runsPk(code.PK), () => lowering.run(code.PK, this.surroundings('PK')));
    this.checkCallsBetweenRecords(code.PK);
    const pk = this.snapshot();
    kinetics.setInitialAmounts(
      pk,
      createSwapper(g, (id) => (id === this.startFlag ? g.one : undefined)),
    );
    kinetics.addFlows(pk);
    if (advan.kind === 'equations') {
      lowering.run(code.DES, this.surroundings('DES'));
      kinetics.addEquations(this.snapshot());
    }
    kinetics.finish(pk);
    values.set({ name: 'F', place: code.ERROR.place }, kinetics.prediction(pk, code.ERROR.place));
    let observed: Variable[] = [];
    values.keepingUnless(this.runsError(code.ERROR), () => {
      lowering.run(code.ERROR, this.surroundings('ERROR'));
      observed = values.all();
    });
    return observed;
  }

  private snapshot(): Values {
    return new Map(this.lowering.variables.values.all().map((variable) => [variable.name, variable]));
  }

  private runsPk({ callFlag }: Code): NodeId {
    const { items, model } = this.stream;
    const { g } = model;
    if (!callFlag || callFlag.value < 0) {
      return g.one;
    }
    const isFirst = g.apply('not', items.later(callFlag.place));
    if (callFlag.value === 1) {
      return isFirst;
    }
    const time = items.read('TIME', callFlag.place);
    return g.apply('or', isFirst, g.apply('less', this.previous(time, 'TIME', callFlag.place), time));
  }

  /** In a simulation, PREDPP runs $ERROR at every record, whatever CALLFL says. */
  private runsError({ callFlag }: Code): NodeId {
    const { items, model, purpose } = this.stream;
    if (!callFlag || callFlag.value === -1 || purpose === 'simulation') {
      return model.g.one;
    }
    if (callFlag.value !== 0) {
      throw new InputError(`CALLFL=${callFlag.value} is not supported in $ERROR`, callFlag.place);
    }
    return model.g.apply('equal', items.read('EVID', callFlag.place), model.g.zero);
  }

  /**
   * With CALLFL=-2 or MTIME, PREDPP also runs $PK between the records. We do not, which is the same unless such a run
   * would leave a trace: by a dose's own items, or in a variable that is set from itself.
   */
  private checkCallsBetweenRecords(code: Code): void {
    const { items, withheld } = this.stream;
    const { usage, values } = this.lowering.variables;
    const hasModelTimes = usage.assigned.has('MTIME()');
    if (!hasModelTimes && code.callFlag?.value !== -2) {
      return;
    }
    const hasLaterDoses = items.has('ADDL') || [...usage.assigned].some((name) => name.startsWith('ALAG'));
    const read = [...keysReadBy(code.statements)].flatMap((name) => items.nameOf(name) ?? []);
    const doseItems = hasLaterDoses ? read.filter((name) => DOSE_ITEMS.includes(name)) : [];
    const { g } = this.stream.model;
    const leaves = doseItems.map((name) => g.graph[items.read(name, code.place)]);
    const readsDose = dependsOn(g.graph, (leaf) => leaves.includes(leaf));
    for (const variable of values.all()) {
      const { name, node, place } = variable;
      const own = g.graph[values.previous(variable)];
      const isKept = dependsOn(g.graph, (leaf) => leaf === own)(node);
      if (isKept && (readsDose(node) || (usage.recursive.has(name) && (hasModelTimes || hasLaterDoses)))) {
        const why = hasModelTimes ? 'MTIME' : 'CALLFL=-2';
        const reason = `${name} is kept from call to call, and ${why} runs $PK between records, which is not supported`;
        values.set(variable, withheld.add(reason, place));
      }
    }
  }

  private surroundings(record: 'PK' | 'DES' | 'ERROR'): Surroundings {
    const { kinetics, lowering, stream } = this;
    const { g } = stream.model;
    const isOwn = (name: string): boolean => lowering.variables.usage.assigned.has(name) || stream.items.has(name);
    return {
      record,
      name: (name, place) => {
        // PREDPP seeks a steady state with T running from 0, whatever the time of the dose is.
        if (name === 'T' && record === 'DES' && stream.items.has('SS')) {
          return g.subtract(g.leaf('time'), g.leaf('periodStart'));
        }
        if (name === 'T' && (record === 'DES' || (record === 'ERROR' && !isOwn(name)))) {
          return g.leaf('time');
        }
        if (name === 'TSTATE' && record === 'PK') {
          return this.previous(stream.items.read('TIME', place), 'TIME', place);
        }
        return name === 'A_0FLG' && record === 'PK' ? this.startsCompartments(place) : undefined;
      },
      element: (array, n, place) => {
        if (array === 'A') {
          const amount = kinetics.amount(n, place);
          return record === 'PK' ? this.previous(amount, `A(${n})`, place) : amount;
        }
        if (array === 'MNEXT') {
          return stream.withheld.add('MNEXT is not supported: use MPAST', place);
        }
        return array === 'MPAST' ? this.isPast(n, place) : undefined;
      },
    };
  }

  /** What a formula was when the previous record closed. */
  private previous(node: NodeId, name: string, place: Place): NodeId {
    const { model } = this.stream;
    const leaf = this.lagged.get(node) ?? model.addKept({ name: `the previous ${name}`, place });
    model.updateKept(leaf, node);
    this.lagged.set(node, leaf);
    return leaf;
  }

  private startsCompartments(place: Place): NodeId {
    const { items, model } = this.stream;
    const { g } = model;
    const resets = g.apply('lessOrEqual', g.constant(3), items.read('EVID', place));
    this.startFlag = g.apply('or', g.apply('not', items.later(place)), resets);
    return this.startFlag;
  }

  /** MPAST is a step in time, at which the kernel stops. An MTIME of 0 or less has always passed. */
  private isPast(n: number, place: Place): NodeId {
    const { g } = this.stream.model;
    const moment = this.lowering.variables.values.current(`MTIME(${n})`);
    if (moment === undefined) {
      throw new InputError(`MPAST(${n}) needs MTIME(${n}), set above it in $PK`, place);
    }
    if (dependsOn(g.graph, ['time'])(moment)) {
      return this.stream.withheld.add(`MTIME(${n}) is moved on by MPAST, which is not supported`, place);
    }
    return g.apply('or', g.apply('lessOrEqual', moment, g.zero), g.apply('less', moment, g.leaf('time')));
  }
}
