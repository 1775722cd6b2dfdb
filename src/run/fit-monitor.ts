import type { Fit, Fitter } from '../estimate/fit.ts';
import type { Monitor, Position } from '../estimate/monitor.ts';
import { type AnalysisRows, analysisRows } from '../result/fit-result.ts';
import { finite } from '../result/result.ts';
import type { DrawLog } from './uncertainty/drawer.ts';

/** How far a fit has come. */
export interface FitProgress {
  readonly analysis: string;
  /** Over all the analysis's searches, those before an interruption included. It is 0 as the analysis begins. */
  readonly iteration: number;
  /** The −2 log L of this iteration. Null where the method computes none, as SAEM and sampling do. */
  readonly objective: number | null;
  /** What SAEM is doing between its iterations, such as `sampling the likelihood, subject 3 of 18`. */
  readonly task?: string;
  /** How many of the bootstrap's fits, or of SIR's evaluations, are made. `task` says which. */
  readonly draws?: { readonly done: number; readonly total: number };
  /** Since this call or command began to fit. */
  readonly seconds: number;
}

interface AnalysisState {
  /** Counts the analysis's fits, of which looks and restarts make several. */
  readonly attempt: number;
  iteration: number;
  best?: Position;
  rows?: AnalysisRows;
  /** The results of the bootstrap's fits, or of SIR's evaluations, so far. */
  drawn?: unknown[];
}

/**
 * What a fit goes on from. A fit is deterministic, so its stages and search paths come in the same order every time, and each
 * is keyed by its place in that order, within the stage that holds it.
 */
export interface Checkpoint {
  /** What each finished stage gave. */
  readonly stages: Map<string, unknown>;
  /** The last point of each search path of the unfinished stages. */
  readonly paths: Map<string, Float64Array>;
  readonly analyses: Map<string, AnalysisState>;
}

export interface Following {
  readonly earlier?: Checkpoint;
  save?(checkpoint: Checkpoint): void;
  onProgress?(progress: FitProgress): void;
}

/** The most work that an interruption loses, besides the step under way. */
const SAVE_EVERY_MS = 250;

/** Keys the stages and search paths of one fit, and replays those that the checkpoint has. */
function createMonitor(
  root: string,
  { stages, paths }: Checkpoint,
  onStep: (position?: Position) => void,
  onStage: () => void,
): Omit<Monitor, 'announce'> {
  let scope = { path: root, count: 0 };
  const nextKey = (name: string): string => `${scope.path}/${scope.count++} ${name}`;
  return {
    beginPath(start, active) {
      const key = nextKey(`${active} from ${start}`);
      return {
        from: paths.get(key)?.slice() ?? start,
        step(values, nll): void {
          const position = { values: values.slice(), nll, active };
          paths.set(key, position.values);
          onStep(position);
        },
      };
    },
    stage<Value>(name: string, work: () => Value): Value {
      const [key, outer] = [nextKey(name), scope];
      if (stages.has(key)) {
        return structuredClone(stages.get(key)) as Value;
      }
      scope = { path: key, count: 0 };
      const value = work();
      scope = outer;
      for (const parts of [stages, paths]) {
        for (const part of parts.keys()) {
          if (part.startsWith(`${key}/`)) {
            parts.delete(part);
          }
        }
      }
      stages.set(key, structuredClone(value));
      onStage();
      return value;
    },
    iterate: () => onStep(),
  };
}

/** Has the work of a real trial's analyses report its progress, keep a checkpoint, and go on from an earlier one. */
export interface Follower {
  follow(analysis: string, fitter: Fitter): Fitter;
  /** For an analysis that has been fitted. */
  logDraws(analysis: string, task: string): DrawLog;
}

export function followFits({ earlier, save, onProgress }: Following): Follower {
  const checkpoint = earlier ?? { stages: new Map(), paths: new Map(), analyses: new Map<string, AnalysisState>() };
  const began = performance.now();
  let savedAt = -Infinity;
  const seconds = (): number => (performance.now() - began) / 1000;
  const logDraws = (analysis: string, task: string): DrawLog => {
    const state = checkpoint.analyses.get(analysis) as AnalysisState;
    state.drawn ??= [];
    return {
      made: state.drawn,
      advance(done, total): void {
        if (done === total || performance.now() - savedAt >= SAVE_EVERY_MS) {
          save?.(checkpoint);
          savedAt = performance.now();
        }
        const { iteration } = state;
        onProgress?.({ analysis, iteration, objective: null, seconds: seconds(), task, draws: { done, total } });
      },
    };
  };
  const follow = (analysis: string, fitter: Fitter): Fitter => {
    let attempts = 0;
    return {
      fit(trial, context): Fit {
        const attempt = attempts++;
        const known = checkpoint.analyses.get(analysis);
        // An earlier attempt that is only replayed must not take the place of a later one.
        const state: AnalysisState =
          known?.attempt === attempt ? known : { attempt, iteration: known?.iteration ?? 0, rows: known?.rows };
        if (attempt >= (known?.attempt ?? 0)) {
          checkpoint.analyses.set(analysis, state);
        }
        const report = (nll: number, task?: string): void => {
          onProgress?.({
            analysis,
            iteration: state.iteration,
            objective: finite(2 * nll),
            seconds: seconds(),
            ...(task && { task }),
          });
        };
        const monitor = (fitAt: (position?: Position) => Fit): Monitor => {
          const saveNow = (): void => {
            state.rows = analysisRows(analysis, fitAt(state.best));
            save?.(checkpoint);
            savedAt = performance.now();
          };
          const saveIfDue = (): void => void (performance.now() - savedAt >= SAVE_EVERY_MS && saveNow());
          const onStep = (position?: Position): void => {
            state.iteration++;
            // The first estimates are kept at once.
            if (position && !state.best) {
              savedAt = -Infinity;
            }
            // A step without an NLL is SAEM's, which only ever follows the search whose estimates it improves.
            if (position && !(position.nll > (state.best?.nll ?? Infinity))) {
              state.best = position;
            }
            saveIfDue();
            try {
              report(position?.nll ?? Number.NaN);
            } catch (error) {
              saveNow();
              throw error;
            }
          };
          return {
            ...createMonitor(JSON.stringify([analysis, attempt]), checkpoint, onStep, saveIfDue),
            announce: (task, done, total) => report(Number.NaN, `${task}, subject ${done + 1} of ${total}`),
          };
        };
        report(state.best?.nll ?? Number.NaN);
        const fit = fitter.fit(trial, { ...context, monitor });
        state.rows = analysisRows(analysis, fit);
        if (state.iteration > 0) {
          save?.(checkpoint);
        }
        return fit;
      },
    };
  };
  return { follow, logDraws };
}
