import { replyOf } from '../../run/reply.ts';
import { JOBS, type JobName } from './jobs.ts';

/** Answers one job after another. Every job gets a reply, so that the page never waits in vain. */
export function serve(): void {
  let last = Promise.resolve();
  addEventListener('message', ({ data }: MessageEvent<{ name: JobName; input: never }>) => {
    last = last
      .then(() => replyOf<unknown>(() => JOBS[data.name](data.input)))
      .then((reply) => postMessage(reply))
      .catch((error: Error) => postMessage({ kind: 'run', reason: `internal error: ${error.message}` }));
  });
}
