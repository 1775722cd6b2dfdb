/** How a fit compares with the NONMEM run that it repeats. */

import type { FitResult, ResultRow } from '../../result/result.ts';
import type { Answer } from '../document.ts';
import { counted, formatNumber } from '../format.ts';

type FitRow = ResultRow<FitResult, 'fits'>;

interface ImportAnswer extends Answer {
  /** Whether the run's figures come out again, if any could be compared. It leads the whole answer. */
  readonly verdict?: string;
}

/** Solvers' tolerances and a Hessian by differences move NONMEM's objective by up to this, and three digits add to it. */
const SAME_OBJECTIVE = { exact: 0.5, rounded: 0.75 };
/** A table has five digits, and a listing's estimates have three. */
const SAME_PREDICTION = { exact: 0.002, rounded: 0.03 };

/** What these methods print is a mean over their draws, and no marginal likelihood. */
const NOT_MARGINAL = /Stochastic Approximation|Bayesian Analysis/i;
/** These print a likelihood, but by another approximation than ours, or with Monte Carlo error. */
const APPROXIMATE = /Sampling|Two Stage/i;

const figure = (objective: number): string => objective.toFixed(3);

function objectiveSentence({ objective, storedObjective: stored, storedMethod = '' }: FitRow): string[] {
  if (typeof objective !== 'number') {
    return [];
  }
  const ours = `The objective is ${figure(objective)}`;
  if (stored === undefined) {
    return [`${ours}.`];
  }
  if (NOT_MARGINAL.test(storedMethod)) {
    return [
      `${ours}. NONMEM's ${figure(stored)}, by ${storedMethod}, is no marginal likelihood, and cannot be compared.`,
    ];
  }
  const gap = figure(Math.abs(objective - stored));
  const side = Number(gap) === 0 ? 'they are equal' : `ours is ${gap} ${objective < stored ? 'lower' : 'higher'}`;
  return [
    `${ours}, and NONMEM's own is ${figure(stored)}${APPROXIMATE.test(storedMethod) ? `, by ${storedMethod}` : ''}: ${side}.`,
  ];
}

function predictionSentence({ predictionsCompared = 0, predictionGap, storedTable }: FitRow): string {
  return predictionGap === undefined
    ? 'No table of the run has PRED for every record, so the predictions were not compared.'
    : `On ${counted(predictionsCompared, 'observation')}, PRED is within ${formatNumber(100 * predictionGap, 2)}% of that in ${storedTable}.`;
}

/** Whether the run's own figures come out again at its estimates. */
function proof(fit: FitRow): ImportAnswer {
  const { objective, storedObjective, storedMethod = '', storedRounded, predictionGap, predictionGapRow } = fit;
  const best = fit.objectiveAtBestModes;
  const digits = storedRounded ? 'rounded' : 'exact';
  const isComparable =
    typeof objective === 'number' &&
    storedObjective !== undefined &&
    !NOT_MARGINAL.test(storedMethod) &&
    !APPROXIMATE.test(storedMethod);
  const faults = [
    ...(isComparable && Math.abs(objective - storedObjective) > SAME_OBJECTIVE[digits]
      ? ['the objective differs']
      : []),
    ...(Number(predictionGap) > SAME_PREDICTION[digits] ? [`PRED differs, most on record ${predictionGapRow}`] : []),
  ];
  const isProved = faults.length === 0 && (isComparable || predictionGap !== undefined);
  return {
    verdict: isProved
      ? 'The import reproduces the NONMEM run.'
      : faults.length > 0
        ? 'The import does not reproduce the NONMEM run.'
        : undefined,
    sentences: [
      predictionSentence(fit),
      ...(storedRounded
        ? ['The listing has the estimates to three digits only, which moves these figures a little.']
        : []),
      ...(best === undefined
        ? []
        : [
            `That objective follows each subject's mode from 0, as NONMEM does. Some have a better one, which gives ${figure(best)}.`,
          ]),
    ],
    cautions:
      faults.length > 0
        ? [
            `Against the run's own results, ${faults.join(', and ')}. See that the stream and the data are those that gave these results before you rely on it.`,
          ]
        : [],
  };
}

/** It is empty for any fit but that of a control stream. */
export function importAnswer({ differences, evaluated, fits: [fit] }: FitResult): ImportAnswer {
  if (!differences || !fit) {
    return { sentences: [], cautions: [] };
  }
  const hasResults = fit.storedRounded !== undefined;
  const proved = evaluated && hasResults ? proof(fit) : { sentences: [], cautions: [] };
  const unproved = evaluated && !hasResults ? ['There are no results of the run to compare with.'] : [];
  return { ...proved, sentences: [...objectiveSentence(fit), ...proved.sentences, ...unproved, ...differences] };
}
