import type { Result } from '../result/result.ts';
import type { BlockTask, Compress, SeriesTask } from './replicates.ts';
import type { BootstrapTask, LikelihoodTask } from './uncertainty/work.ts';

/** The jobs that any thread can do. Each loads its own code, so that a thread loads only what it is asked for. */
const TASKS = {
  prepareSeries: async (task: SeriesTask) => (await import('./replicates.ts')).prepareSeries(task),
  runBlock: async (task: BlockTask, compress: Compress) => (await import('./replicates.ts')).runBlock(task, compress),
  forgetCompiled: async (_: null) => (await import('./compiled.ts')).forgetCompiled(),
  refitResamples: async (task: BootstrapTask) => (await import('./uncertainty/work.ts')).refitResamples(task),
  evaluateLikelihoods: async (task: LikelihoodTask) =>
    (await import('./uncertainty/work.ts')).evaluateLikelihoods(task),
  renderReport: async (result: Result) => (await import('../report/html.ts')).renderReport(result),
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;

export type Perform = <Name extends TaskName>(name: Name, input: TaskInput<Name>) => Promise<TaskOutput<Name>>;

/** Gives the function that does tasks on the calling thread. */
export function createPerformer(compress: Compress): Perform {
  return <Name extends TaskName>(name: Name, input: TaskInput<Name>) =>
    TASKS[name](input as never, compress) as Promise<TaskOutput<Name>>;
}
