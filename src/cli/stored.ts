import { mergeShards, rebuildReport } from '../node/stored.ts';
import { refuseIfFruitless } from '../run/failure.ts';
import { say } from './messages.ts';
import { showResult } from './show-result.ts';

export async function reportCommand(folder: string, { json }: { readonly json?: boolean }): Promise<void> {
  showResult(await rebuildReport({ folder, onNote: say }), folder, json);
}

export async function mergeCommand(
  folder: string,
  { json, force }: { readonly json?: boolean; readonly force?: boolean },
): Promise<void> {
  const result = await mergeShards({ folder, force, onNote: say });
  showResult(result, folder, json);
  refuseIfFruitless(result);
}
