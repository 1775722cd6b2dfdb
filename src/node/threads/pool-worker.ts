import { type Reply, replyOf } from '../../run/reply.ts';
import type { TaskInput, TaskName } from '../../run/tasks.ts';
import { NODE_HOST } from '../run-host.ts';

export default function work(task: { name: TaskName; input: TaskInput<TaskName> }): Promise<Reply<unknown>> {
  return replyOf(() => NODE_HOST.perform(task.name, task.input));
}
