import { replyOf } from '../../run/reply.ts';
import { JOBS, type JobName } from './jobs.ts';

/** Answers one job after another. Every job gets a reply, so that the page never waits in vain. */
export function serve(): void {
  addEventListener('message', ({ data }: MessageEvent<{ name: JobName; input: never }>) => {
    replyOf(async () => JOBS[data.name](data.input))
      .then((reply) => postMessage(reply))
      .catch((error: Error) => postMessage({ kind: 'run', reason: `internal error: ${error.message}` }));
  });
}
