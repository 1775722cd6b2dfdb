import { perform, type TaskInput, type TaskName } from '../../run/tasks.ts';
import { type Reply, replyOf } from './reply.ts';

export default function work(task: { name: TaskName; input: TaskInput<TaskName> }): Promise<Reply<unknown>> {
  return replyOf(() => perform(task.name, task.input));
}
