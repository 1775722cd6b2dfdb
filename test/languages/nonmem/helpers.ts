import { expect } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { compileModel } from '../../../src/languages/languages.ts';
import { compileNodes } from '../../../src/model/ir/emit.ts';
import type { Model } from '../../../src/model/ir/model.ts';

export const compileStream = (text: string, purpose: 'fit' | 'simulation' = 'fit') =>
  compileModel(fileSource('run.ctl', `$PROBLEM test\n${text}\n`), { purpose });

export const VALUES = '$THETA 2 3 5\n$OMEGA 1 1\n$SIGMA 4';

export const pred = (code: string, purpose?: 'fit' | 'simulation', rest = VALUES) =>
  compileStream(`$INPUT ID TIME DV X OCC\n$PRED\nY = EPS(1)\n${code}\n${rest}`, purpose);

/**
 * Gives a function that works out formulas on one record after another, and keeps the kept variables between them.
 * A record names its items, effects and amounts, and lists its `draws`. Parameters have the stream's values.
 */
export function player(model: Model) {
  let kept = model.kept.map(() => 0);
  let later = 0;
  return (nodes: readonly number[], record = {}): number[] => {
    const given = { NEWIND2: later, ...record };
    const lists = {
      parameter: model.parameters,
      covariate: model.covariates,
      effect: model.effects,
      state: model.states,
    };
    const read = ({ kind, index }): number => {
      if (kind === 'input') {
        return evaluate([model.inputs[index].node])[0];
      }
      const own = lists[kind]?.[index];
      const stated = { kept: kept[index], draw: record.draws?.[index], time: record.TIME }[kind];
      return stated ?? given[own?.name] ?? own?.value ?? own?.item?.fallback ?? 0;
    };
    const evaluate = (roots: readonly number[]): number[] => {
      const [values, out] = [[] as number[], new Float64Array(roots.length)];
      compileNodes(model.graph, roots, (leaf) => values.push(read(leaf)) - 1)(values, out);
      return [...out];
    };
    const results = evaluate(nodes);
    [kept, later] = [evaluate(model.kept.map(({ update }) => update)), 1];
    return results;
  };
}

/** A variable's value on each of a subject's records. */
export function valuesOf(model: Model, name: string, records: object[] = [{}]): number[] {
  const variable = [...model.variables, ...model.subjectVariables].find((one) => one.name === name);
  if (!variable) {
    throw new Error(`no variable ${name}`);
  }
  const play = player(model);
  return records.map((record) => play([variable.node], record)[0]);
}

export const near = (values: number[]) => values.map((value) => expect.closeTo(value, 10));
