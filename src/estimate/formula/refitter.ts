import { evaluateColumns } from '../../model/expression/compile.ts';
import { type Expression, namesIn } from '../../model/expression/expression.ts';
import { allocate } from '../../numerics/slab.ts';
import { rowColumn, subjectColumn } from '../../trial/columns.ts';
import { gather, keepRows } from '../../trial/select.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { Fit, FitContext, Fitter } from '../fit.ts';
import { rowsMeeting } from '../where.ts';
import { columnsRead, type ModelFrame, selectFrame } from './design/frame.ts';
import { type FrameDesign, fitFrame, keptDesign } from './fitter.ts';
import type { FormulaPlan } from './plan.ts';

const NONE = new Float64Array(0);

/** A model frame with its design, and what says whether they suit another trial. */
interface Prepared {
  readonly frame: ModelFrame;
  readonly design: () => FrameDesign;
  /** The subject, or the row before `where`, of each of the frame's rows. */
  readonly sources: Int32Array;
  readonly omitted: Trial['omitted'];
  /** The subjects or the rows that lack a response. */
  readonly gaps: Int32Array;
}

/**
 * Fits a formula to versions of one trial that differ only in the `changing` columns, and in who is omitted. Where
 * only the response reads those columns, the rows are chosen and the design is built once. A changing column
 * of the rows must lack its values in the same rows each time.
 */
export function createRefitter(
  { formula: plan, where }: { readonly formula: FormulaPlan; readonly where?: Expression },
  changing: readonly string[],
): Fitter {
  const { response, perSubject } = plan;
  const others = [...plan.predictorColumns, ...(where ? namesIn(where).map(({ name }) => name) : [])];
  const isReusable = plan.model.kind !== 'cox' && !response.scaled && !others.some((name) => changing.includes(name));
  const replaced = columnsRead([response]).filter((name) => changing.includes(name));
  const read = (trial: Trial, name: string): Column => (perSubject ? subjectColumn : rowColumn)(trial, name);
  const mayLoseValues = perSubject || response.expression.kind !== 'name';
  const responsesOf = (trial: Trial): Float64Array => {
    const length = perSubject ? trial.subjectCount : trial.firstRow[trial.subjectCount];
    return response.expression.kind === 'name'
      ? read(trial, response.expression.name).values
      : evaluateColumns(response.expression, (name) => read(trial, name), length);
  };
  let prepared: Prepared | undefined;

  const prepare = (trial: Trial, gaps: Int32Array): Prepared => {
    const { keep, omitted } = where ? rowsMeeting(trial, where) : { keep: undefined, omitted: trial.omitted };
    const frame = selectFrame(keep ? { ...keepRows(trial, keep), omitted } : trial, plan);
    const kept = keep && frame.row && placesWhere(keep, (mark) => mark === 1);
    const own = frame.row ?? frame.subject;
    const sources = kept ? gather(kept, own) : own;
    return { frame, design: keptDesign(plan, frame), sources, omitted: trial.omitted, gaps };
  };
  return {
    fit(trial: Trial, context: FitContext): Fit {
      const responses = mayLoseValues ? responsesOf(trial) : NONE;
      if (!isReusable || !prepared || prepared.omitted !== trial.omitted || !hasGaps(responses, prepared.gaps)) {
        prepared = prepare(trial, placesWhere(responses, Number.isNaN));
        return fitFrame(plan, trial, prepared.frame, context, prepared.design);
      }
      const columns = new Map(prepared.frame.columns);
      for (const name of replaced) {
        const { values, rounding } = read(trial, name);
        columns.set(name, {
          values: valuesAt(values, prepared.sources),
          rounding: rounding && valuesAt(rounding, prepared.sources),
        });
      }
      return fitFrame(plan, trial, { ...prepared.frame, columns }, context, prepared.design);
    },
  };
}

/** As `gather`, without the cost of a new buffer. */
function valuesAt(values: Float64Array, at: Int32Array): Float64Array {
  const gathered = allocate(Float64Array, at.length);
  for (let place = 0; place < at.length; place++) {
    gathered[place] = values[at[place]];
  }
  return gathered;
}

function placesWhere(values: Float64Array | Uint8Array, isWanted: (value: number) => boolean): Int32Array {
  const places: number[] = [];
  for (let at = 0; at < values.length; at++) {
    if (isWanted(values[at])) {
      places.push(at);
    }
  }
  return Int32Array.from(places);
}

/** Whether the values are missing at just these places. */
function hasGaps(values: Float64Array, gaps: Int32Array): boolean {
  let count = 0;
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at]) && gaps[count++] !== at) {
      return false;
    }
  }
  return count === gaps.length;
}
