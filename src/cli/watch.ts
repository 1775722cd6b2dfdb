import { constants } from 'node:os';
import { type Claim, hasJournal } from '../node/store/folder.ts';
import { supervise } from '../node/threads/supervisor.ts';
import type { CommandEvent, CommandJob } from './command-worker.ts';
import { counted, reportError, say } from './messages.ts';
import { createFitDisplay, createProgressBar } from './progress.ts';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Does a run or a fit, and shows its progress. On a signal it tidies up, and then dies of that signal, as shells expect. */
export async function watchCommand(job: CommandJob): Promise<void> {
  const [bar, fitDisplay] = [createProgressBar(), createFitDisplay()];
  const clear = (): void => {
    bar.clear();
    fitDisplay.clear();
  };
  let done = 0;
  let parting = 'Stopped.';
  function onEvent(event: CommandEvent): void {
    if ('fit' in event) {
      fitDisplay.update(event.fit);
    } else if ('replicates' in event) {
      done = event.replicates.done;
      bar.update(event.replicates);
    } else {
      clear();
      process[event.stream].write(event.text);
    }
  }
  async function onStopped(claim: Claim): Promise<void> {
    // A run can be stopped before it has counted what its journal holds.
    const replicates = done > 0 ? counted(done, 'replicate') : 'the replicates so far';
    const kept =
      job.command === 'run'
        ? hasJournal(claim) && replicates
        : (await import('../node/checkpoint.ts')).publishStoppedFit(claim) && 'the fit so far';
    if (kept) {
      parting = `Stopped, with ${kept} kept in ${claim.folder}. The same command carries on.`;
    }
  }

  const interruption = new AbortController();
  const { signal } = interruption;
  const interrupt = (name: NodeJS.Signals): void => interruption.abort(name);
  // Under `timeout` one signal arrives twice, and the second must not cut the tidying short.
  for (const name of SIGNALS) {
    process.on(name, interrupt);
  }
  try {
    await supervise('command.cjs', job, { signal, onEvent, onStopped });
  } catch (error) {
    clear();
    if (error !== signal.reason) {
      reportError(error);
    }
  }
  clear();
  if (signal.aborted) {
    say(parting);
  }
  for (const name of SIGNALS) {
    process.off(name, interrupt);
  }
  if (signal.aborted) {
    // The first process of a container cannot kill itself, and ends with the status that a shell would give.
    process.exitCode = 128 + constants.signals[signal.reason as NodeJS.Signals];
    process.kill(process.pid, signal.reason);
  }
}
