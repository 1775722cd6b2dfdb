import { branch, type Stream, uniformAt } from '../../numerics/random.ts';
import { takeSubjects } from '../../trial/select.ts';
import { COPY, type Trial } from '../../trial/trial.ts';
import type { AnalysisPlan } from '../analysis.ts';
import type { Fit, Term } from '../fit.ts';
import type { FormulaPlan, Grouping, Variable } from '../formula/plan.ts';
import { hasMatchedSets, type Unit } from './units.ts';

/** As many units of each stratum as it has, drawn with replacement. */
export function resampledTrial(
  trial: Trial,
  strata: readonly (readonly Unit[])[],
  stream: Stream,
  draw: number,
): Trial {
  const own = branch(stream, draw);
  const [taken, copies]: number[][] = [[], []];
  for (const [stratum, units] of strata.entries()) {
    const counts = new Int32Array(units.length);
    for (let turn = 0; turn < units.length; turn++) {
      counts[Math.floor(uniformAt(own, turn, stratum) * units.length)]++;
    }
    for (const [at, unit] of units.entries()) {
      for (let copy = 0; copy < counts[at]; copy++) {
        for (const subject of unit) {
          taken.push(subject);
          copies.push(copy);
        }
      }
    }
  }
  const resampled = takeSubjects(trial, Int32Array.from(taken));
  return { ...resampled, subjects: new Map(resampled.subjects).set(COPY, { values: Float64Array.from(copies) }) };
}

/** A unit that is drawn twice counts as two, each with random effects, or a matched set's stratum, of its own. */
function tellingCopiesApart<Plan extends FormulaPlan>(plan: Plan, isMatched = false): Plan {
  const { model, columns, predictorColumns, response } = plan;
  const expression = { kind: 'name', name: COPY, place: response.expression.place } as const;
  const copy: Variable = { label: COPY, expression, columns: [COPY], kind: 'column' };
  const apart = ({ label, variables }: Grouping): Grouping => ({ label, variables: [...variables, copy] });
  return {
    ...plan,
    columns: [...columns, COPY],
    predictorColumns: [...predictorColumns, COPY],
    model: {
      ...model,
      ...('random' in model && { random: model.random.map((term) => ({ ...term, grouping: apart(term.grouping) })) }),
      ...('subject' in model && { subject: apart(model.subject) }),
      ...('strata' in model && isMatched && { strata: [...model.strata, copy] }),
    },
  };
}

/** An analysis as it is made on a resampled trial. A refit starts from the estimates, so it needs no further starts. */
export function forResamples(analysis: AnalysisPlan, { formula }: Fit): AnalysisPlan {
  const { kind, plan } = analysis.estimator;
  if (kind !== 'formula') {
    return { ...analysis, estimator: { kind, plan: { ...plan, starts: 1 } } };
  }
  const { impute } = analysis;
  return {
    ...analysis,
    estimator: { kind, plan: tellingCopiesApart(plan, formula && hasMatchedSets(formula)) },
    impute: impute && { ...impute, formula: tellingCopiesApart(impute.formula), skipsJackknife: true },
  };
}

/** A refit's estimates of the original fit's terms, or why it gives none. */
export function refittedTerms(refit: Fit, original: readonly Term[]): Float64Array | string {
  if (refit.status === 'failed') {
    return refit.reason ?? 'it did not converge';
  }
  const terms = original.map(({ name }) => refit.terms.find((term) => term.name === name));
  // Without one of a factor's levels, the others' terms may be differences from another reference.
  const isLost = (term: Term | undefined, at: number): boolean =>
    !term || (term.mark === 'aliased' && original[at].mark !== 'aliased');
  return terms.some(isLost)
    ? 'the subjects who were drawn lack a level or a term of the fit'
    : Float64Array.from(terms, (term) => Number(term?.estimate));
}
