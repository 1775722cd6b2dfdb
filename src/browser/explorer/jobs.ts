import type { RunResult } from '../../result/result.ts';
import type { BlockTask, SeriesTask } from '../../run/replicates.ts';
import type { ControlValues } from '../../scenario/explore/control.ts';
import type { Comparing } from './curve-figures.ts';
import type { Parcel } from './parcel.ts';

/** All that the page has its workers do. Each job loads its own code, so that a new worker is soon ready. */
export const JOBS = {
  open: async (parcel: Parcel) => (await import('./planning.ts')).open(parcel),
  plan: async (values: ControlValues) => (await import('./planning.ts')).plan(values),
  prepareSeries: async (task: SeriesTask) => (await import('../../run/replicates.ts')).prepareSeries(task),
  runBlock: async (task: BlockTask) =>
    (await import('../../run/replicates.ts')).runBlock(task, (bytes) => bytes.slice()),
  drawCurves: async (comparing: Comparing) => (await import('./drawing.ts')).curvesHtml(comparing),
  drawDetails: async (result: RunResult) => (await import('./drawing.ts')).detailsHtml(result),
};

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type JobOutput<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;
