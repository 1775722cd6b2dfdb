import type { FitResult } from '../../result/result.ts';
import type { FitProgress } from '../../run/fit-monitor.ts';
import type { Study } from '../../run/study.ts';
import type { PointPlan } from '../../scenario/scenario.ts';
import { fitInFolder, fitOnThreads } from '../fit-study.ts';
import { serve } from './supervised.ts';

/** A fit of the library that can be cancelled. */
export interface FitJob {
  readonly study: Study;
  readonly plan: PointPlan;
  readonly paths: readonly string[];
  readonly threads: number;
  readonly folder?: string;
  readonly force?: boolean;
}

export type FitEvent = { readonly note: string } | { readonly progress: FitProgress };

void serve<FitJob, FitEvent, FitResult>(async (job, { tell, ...supervisor }) => {
  const { study, plan, paths, threads, folder, force } = job;
  const scenario = { ...study.scenario, paths, notes: [], plan: () => plan };
  const options = { threads, onProgress: (progress: FitProgress) => tell({ progress }) };
  if (folder === undefined) {
    return (await fitOnThreads(scenario, options)).result;
  }
  return fitInFolder(scenario, study, { ...options, ...supervisor, folder, force, onNote: (note) => tell({ note }) });
});
