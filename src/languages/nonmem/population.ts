/** THETA, OMEGA and SIGMA as the model's parameters, and ETA and EPS as its random effects and residual errors. */
import { InputError, type Place } from '../../errors/input-error.ts';
import type { ModelBuilder } from '../../model/build/model-builder.ts';
import { addEffects, addErrors, addVarianceBlock } from '../../model/build/variances.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Variable, VarianceBlock } from '../../model/ir/model.ts';
import { readSteps } from './estimation.ts';
import type { NamedBlock, Parameters } from './parameters.ts';
import { CODE_RECORDS, type CodeRecord, type ControlRecord, recordsNamed } from './records.ts';
import { readSimulation } from './simulation.ts';

type Triangle = readonly (readonly NodeId[])[];

/** OMEGA or SIGMA: the parameters of each block, and the random variable of each row. */
export interface Matrix {
  readonly blocks: readonly Triangle[];
  readonly variables: readonly NodeId[];
}

/**
 * Whether the data are of one subject, so that ETA is the residual error. That is so if nothing in the stream speaks of
 * a second level of randomness, or needs a population.
 */
export function isSingleSubject(records: readonly ControlRecord[]): boolean {
  const mentions = (pattern: RegExp, among = CODE_RECORDS): boolean =>
    records.some(({ name, body }) => among.includes(name) && pattern.test(body.text));
  const eta = /\bETA\s*\(/i;
  return !(
    recordsNamed(records, 'SIGMA').length > 0 ||
    mentions(/\bEPS\s*\(|\bF_FLAG\b|\bMIXNUM\b/i) ||
    mentions(eta, ['PK']) ||
    (mentions(eta) && mentions(/\bERR\s*\(/i)) ||
    readSteps(records).some(({ scores, method }) => scores !== undefined || method !== 'ZERO') ||
    readSimulation(records).setsDv
  );
}

export class Population {
  /** To NONMEM the numbers of a prior are further THETAs, which code can read. */
  readonly thetas: readonly NodeId[];
  readonly omega: Matrix;
  readonly sigma: Matrix;
  private readonly model: ModelBuilder;
  private readonly isSingle: boolean;

  constructor(model: ModelBuilder, { thetas, omegas, sigmas, prior }: Parameters, isSingle: boolean) {
    this.model = model;
    this.isSingle = isSingle;
    const ofPrior = prior ? [...prior.means, ...prior.omega.degrees, ...prior.sigma.degrees] : [];
    this.thetas = [
      ...thetas.map(({ name, place, symbol, label, ...stated }) =>
        model.addParameter({ name, place }, { ...stated, label: label ?? symbol }),
      ),
      ...ofPrior.map(({ value = Number.NaN }) => model.g.constant(value)),
    ];
    this.omega = this.addMatrix(omegas, 'ETA', isSingle ? 'errors' : 'effects');
    this.sigma = this.addMatrix(sigmas, 'EPS', 'errors');
  }

  /** Undefined for an array that is not one of these. */
  element(array: string, row: number, column: number, record: CodeRecord, place: Place): NodeId | undefined {
    const name = this.meaningOf(array);
    const matrix = this.matrixOf(name);
    const home = { THETA: 'THETA', ETA: 'OMEGA', OMEGA: 'OMEGA', EPS: 'SIGMA', SIGMA: 'SIGMA' }[name];
    if (home === undefined) {
      return undefined;
    }
    const all = name === 'THETA' ? this.thetas : matrix.variables;
    const missing = [row, column].find((subscript) => all[subscript - 1] === undefined);
    if (missing !== undefined) {
      const has = all.length === 0 ? `the stream has no $${home}` : `$${home} goes up to ${all.length}`;
      throw new InputError(`there is no ${array}(${missing}): ${has}`, place);
    }
    const isError = name === 'EPS' || (name === 'ETA' && this.isSingle);
    if ((isError && record !== 'ERROR' && record !== 'PRED') || (name === 'ETA' && record === 'MIX')) {
      throw new InputError(`$${record} cannot read ${array}(${row})`, place);
    }
    return name === home && name !== 'THETA' ? this.entry(matrix, row - 1, column - 1) : all[row - 1];
  }

  /** The name of the variable that holds a random variable, where a simulation draws it again or keeps it. */
  drawnName(array: string, row: number): string {
    return `${this.meaningOf(array)}(${row}) as drawn`;
  }

  /** The ETAs or the EPSs, under those names. */
  asVariables(array: 'ETA' | 'EPS', place: Place, nodes = this.matrixOf(array).variables): Variable[] {
    return nodes.map((node, at) => ({ name: this.drawnName(array, at + 1), place, node }));
  }

  /** The same, drawn anew on the record. */
  redraw(array: 'ETA' | 'EPS', place: Place): Variable[] {
    const draw = (block: Triangle): NodeId[] =>
      addErrors(
        this.model,
        block,
        block.map(() => ({ name: array, place })),
      );
    return this.asVariables(array, place, this.matrixOf(array).blocks.flatMap(draw));
  }

  private matrixOf(array: string): Matrix {
    return array === 'ETA' || array === 'OMEGA' ? this.omega : this.sigma;
  }

  private meaningOf(array: string): string {
    return array === 'ERR' ? (this.isSingle ? 'ETA' : 'EPS') : array;
  }

  private entry({ blocks }: Matrix, row: number, column: number): NodeId {
    let [high, low] = [Math.max(row, column), Math.min(row, column)];
    for (const block of blocks) {
      if (high < block.length) {
        return block[high][low] ?? this.model.g.zero;
      }
      [high, low] = [high - block.length, low - block.length];
    }
    return this.model.g.zero;
  }

  private addMatrix(stated: readonly NamedBlock[], array: string, of: VarianceBlock['of']): Matrix {
    const { model } = this;
    const blocks: Triangle[] = [];
    const variables: NodeId[] = [];
    for (const { rows, same, place } of stated) {
      const block = same ? blocks[blocks.length - 1] : addVarianceBlock(model, of, rows);
      const names = rows.map((_, at) => ({ name: `${array}(${variables.length + at + 1})`, place }));
      blocks.push(block);
      variables.push(...(of === 'effects' ? addEffects(model, block, names, 'id') : addErrors(model, block, names)));
    }
    return { blocks, variables };
  }
}
