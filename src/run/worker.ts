import { InputError, type Place } from '../errors/input-error.ts';
import { RunError } from '../errors/run-error.ts';
import { perform, type TaskInput, type TaskName } from './tasks.ts';

/** An error loses its class and its fields between threads, so ours travel as data. */
export type Reply<Output> =
  | { readonly kind: 'done'; readonly output: Output }
  | { readonly kind: 'input'; readonly reason: string; readonly place?: Place }
  | { readonly kind: 'run'; readonly reason: string };

export default async function work(task: { name: TaskName; input: TaskInput<TaskName> }): Promise<Reply<unknown>> {
  try {
    return { kind: 'done', output: await perform(task.name, task.input) };
  } catch (error) {
    if (error instanceof InputError) return { kind: 'input', reason: error.reason, place: error.place };
    if (error instanceof RunError) return { kind: 'run', reason: error.message };
    throw error;
  }
}
