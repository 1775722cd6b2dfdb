import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { type Reply, replyOf } from '../../run/reply.ts';
import type { Claim } from '../store/folder.ts';

/** What a job's thread sends to its supervisor. */
export type Message<Event, Output> =
  | { readonly kind: 'event'; readonly event: Event }
  | { readonly kind: 'claim'; readonly claim: Claim }
  | { readonly kind: 'reply'; readonly reply: Reply<Output> };

/** The supervisor, as its job sees it. */
export interface Supervisor<Event> {
  onClaim(claim: Claim): void;
  tell(event: Event): void;
}

/** Does the job that `supervise` gave this thread. */
export async function serve<Job, Event, Output>(
  work: (job: Job, supervisor: Supervisor<Event>) => Promise<Output>,
): Promise<void> {
  const port = parentPort as MessagePort;
  const job: Job = workerData;
  const send = (message: Message<Event, Output>): void => port.postMessage(message);
  const supervisor: Supervisor<Event> = {
    onClaim: (claim) => send({ kind: 'claim', claim }),
    tell: (event) => send({ kind: 'event', event }),
  };
  send({ kind: 'reply', reply: await replyOf(() => work(job, supervisor)) });
}
