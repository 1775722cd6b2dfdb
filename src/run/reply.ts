import { InputError, type Place } from '../errors/input-error.ts';
import { RunError } from '../errors/run-error.ts';

/** An error loses its class and its fields between threads, so ours travel as data. */
export type Reply<Output> =
  | { readonly kind: 'done'; readonly output: Output }
  | { readonly kind: 'input'; readonly reason: string; readonly place?: Place }
  | { readonly kind: 'run'; readonly reason: string };

export async function replyOf<Output>(work: () => Promise<Output>): Promise<Reply<Output>> {
  try {
    return { kind: 'done', output: await work() };
  } catch (error) {
    if (error instanceof InputError) {
      return { kind: 'input', reason: error.reason, place: error.place };
    }
    if (error instanceof RunError) {
      return { kind: 'run', reason: error.message };
    }
    throw error;
  }
}

export function outputOf<Output>(reply: Reply<Output>): Output {
  if (reply.kind === 'done') {
    return reply.output;
  }
  throw reply.kind === 'input' ? new InputError(reply.reason, reply.place) : new RunError(reply.reason);
}
