import { once } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { Result } from '../../result/result.ts';
import { type Reply, replyOf } from '../../run/reply.ts';
import { OWN_THREAD_RENDERER, type Renderer, rendererVia } from '../renderer.ts';
import type { Claim } from '../store/folder.ts';

/** What a job's thread sends to its supervisor. Only `render` is answered. */
export type Message<Event, Output> =
  | { readonly kind: 'event'; readonly event: Event }
  | { readonly kind: 'claim'; readonly claim: Claim }
  | { readonly kind: 'render'; readonly result: Result }
  | { readonly kind: 'reply'; readonly reply: Reply<Output> };

/** The supervisor, as its job sees it. */
export interface Supervisor<Event> {
  readonly renderer: Renderer;
  onClaim(claim: Claim): void;
  tell(event: Event): void;
}

/** Does the job that `supervise` gave this thread. */
export async function serve<Job, Event, Output>(
  work: (job: Job, supervisor: Supervisor<Event>) => Promise<Output>,
): Promise<void> {
  const port = parentPort as MessagePort;
  const { job, renders }: { job: Job; renders: boolean } = workerData;
  const send = (message: Message<Event, Output>): void => port.postMessage(message);
  const renderThere: Renderer['render'] = async (result) => {
    send({ kind: 'render', result });
    return (await once(port, 'message'))[0];
  };
  const supervisor: Supervisor<Event> = {
    renderer: renders ? rendererVia(renderThere) : OWN_THREAD_RENDERER,
    onClaim: (claim) => send({ kind: 'claim', claim }),
    tell: (event) => send({ kind: 'event', event }),
  };
  send({ kind: 'reply', reply: await replyOf(() => work(job, supervisor)) });
}
