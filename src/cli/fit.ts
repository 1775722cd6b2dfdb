import { defaultThreads } from '../node/threads/machine.ts';
import { checkWholeNumbers } from '../run/options.ts';
import type { StudyArguments } from './arguments.ts';
import { say } from './messages.ts';
import { findFile } from './open-scenario.ts';
import { watchCommand } from './watch.ts';

export async function fitCommand(
  written: string,
  options: StudyArguments & { readonly evaluate?: boolean },
): Promise<void> {
  checkWholeNumbers(options);
  const { threads = defaultThreads() } = options;
  const file = findFile(written);
  if (options.replicates !== undefined) {
    say('A fit is made once, so --replicates has no effect.');
  }
  await watchCommand({ ...options, command: 'fit', file, threads });
}
