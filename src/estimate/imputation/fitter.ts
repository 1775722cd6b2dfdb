import type { Expression } from '../../model/expression/expression.ts';
import { branch, streamAt } from '../../numerics/random.ts';
import { rowColumn, subjectColumn } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';
import type { Fit, FitContext, Fitter } from '../fit.ts';
import { failedFit } from '../formula/fitter.ts';
import type { FormulaPlan } from '../formula/plan.ts';
import { createRefitter } from '../formula/refitter.ts';
import { Unfittable } from '../formula/unfittable.ts';
import { findCells } from './cells.ts';
import { Filler } from './fill.ts';
import { layOutVisits } from './grid.ts';
import { ImputationModel, type VisitParameters } from './model.ts';
import type { ImputationPlan } from './plan.ts';
import { poolByJackknife, poolByRubin } from './pool.ts';
import { STRATEGIES } from './strategies.ts';

/** The analysis that is applied to each completed data set. */
export interface Wrapped {
  readonly formula: FormulaPlan;
  readonly where?: Expression;
  /** The outcomes that it reads. */
  readonly reads: readonly string[];
}

export function createImputingFitter(plan: ImputationPlan, analysis: Wrapped): Fitter {
  return {
    fit(trial: Trial, context: FitContext): Fit {
      try {
        return imputeAndFit(trial, plan, analysis, context);
      } catch (error) {
        if (!(error instanceof Unfittable)) {
          throw error;
        }
        return failedFit(`in the imputation model, ${error.message}`, { subjects: 0, observations: 0, rowsLeftOut: 0 });
      }
    },
  };
}

function imputeAndFit(trial: Trial, plan: ImputationPlan, analysis: Wrapped, context: FitContext): Fit {
  const { imputations, output } = plan;
  const grid = layOutVisits(trial, plan, context.outcomes?.isDue);
  const cells = findCells(grid, plan);
  const omitted = new Uint8Array(trial.subjectCount).fill(1);
  for (const subject of cells.frame.subject) {
    omitted[subject] = 0;
  }
  // Every data set is written over the one before, in this copy of the output.
  const values = rowColumn(grid.trial, output).values.slice();
  const completed: Trial = { ...grid.trial, rows: new Map(grid.trial.rows).set(output, { values }), omitted };
  const reworking = context.outcomes?.reworking({ wanted: analysis.reads, output, start: grid.start });
  const changing = [output, ...(reworking?.names ?? [])];
  const filler = new Filler(cells, STRATEGIES[plan.strategy]);
  // The same draws serve every analysis of an output, so that two strategies or deltas differ by no chance of their own.
  const stream = branch(streamAt(context.seed, 'imputation', output), context.replicate);
  const model = new ImputationModel(plan, cells);
  const left = imputations || plan.skipsJackknife ? [] : [...omitted.keys()].filter((subject) => !omitted[subject]);
  const sets: VisitParameters[] = imputations
    ? model.draw(imputations, branch(stream, 0))
    : [model.estimates(), ...left.map((subject) => new ImputationModel(plan, cells, subject).estimates())];
  const group = subjectColumn(trial, 'group').values;

  let formula: Fit['formula'];
  const analyse = (further: number): Fit => {
    const shifts = group.map((code) => plan.delta[code] + (code === plan.reference ? 0 : further));
    const refitter = createRefitter(analysis, changing);
    const fits: Fit[] = [];
    for (const [at, parameters] of sets.entries()) {
      filler.fill(parameters, shifts, imputations ? branch(stream, at + 1) : undefined, values);
      const without = left[at - 1];
      const data = without === undefined ? completed : { ...completed, omitted: omitted.with(without, 1) };
      const fit = refitter.fit(reworking?.apply(data) ?? data, context);
      if (fit.status === 'failed') {
        return fit;
      }
      formula ??= fit.formula;
      // A fit is kept without the parts that hold its rows.
      fits.push(Object.assign(fit, { diagnose: undefined, formula: undefined }));
    }
    return imputations ? poolByRubin(fits) : poolByJackknife(fits);
  };
  const imputed = cells.frame.length - cells.observed.length;
  const { covariance } = sets[0];
  const spread = Math.sqrt(covariance[covariance.length - 1]);
  const pooled = analyse(0);
  return { ...pooled, imputation: { imputed, subjectsLeftOut: cells.lacking, spread, formula, shiftedBy: analyse } };
}
