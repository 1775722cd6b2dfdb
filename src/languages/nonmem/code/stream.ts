import type { Place } from '../../../errors/input-error.ts';
import type { ModelBuilder } from '../../../model/build/model-builder.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Abbreviations } from '../abbreviations.ts';
import type { Items } from '../items.ts';
import type { Population } from '../population.ts';
import type { CodeRecord } from '../records.ts';
import type { Simulation } from '../simulation.ts';
import type { Withheld } from './withheld.ts';

/** What all the code of one stream shares, while it is lowered for one purpose. */
export interface Stream {
  readonly model: ModelBuilder;
  readonly purpose: 'fit' | 'simulation';
  readonly items: Items;
  readonly population: Population;
  readonly abbreviations: Abbreviations;
  readonly simulation: Simulation;
  readonly withheld: Withheld;
  /** What DV reads until code sets it. In a simulation it stands for an observation that is yet to be drawn. */
  dv(place: Place): NodeId;
  /** From $MIX: the subject's class, from 0, and each class's probability. */
  mixture?: { readonly index: NodeId; readonly probabilities: readonly NodeId[] };
}

/** What one record of code may read, beyond what any may. Each gives undefined for a name that is not its own. */
export interface Surroundings {
  readonly record: CodeRecord;
  name?(name: string, place: Place): NodeId | undefined;
  element?(array: string, subscript: number, place: Place): NodeId | undefined;
}
