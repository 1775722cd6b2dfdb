import { join } from 'node:path';
import { RunError } from '../errors/run-error.ts';
import { terminalSummary } from '../report/terminal.ts';
import type { Result } from '../result/result.ts';
import { failuresOf } from '../run/failure.ts';
import { REPORT_FILE, resultText } from '../run/publish.ts';
import { print, say } from './messages.ts';

export function showResult(result: Result, folder: string, json = false): void {
  if (json) for (const piece of resultText(result)) process.stdout.write(piece);
  else print(terminalSummary(result));
  say(`Report: ${join(folder, REPORT_FILE)}`);
}

/** The result stays written and shown, since it is what tells the user what went wrong. */
export function failIfFruitless(result: Result): void {
  const failures = failuresOf(result);
  if (failures.length > 0) throw new RunError(failures.join('\n'));
}
