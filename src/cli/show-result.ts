import { join } from 'node:path';
import { resultText } from '../node/publish.ts';
import { REPORT_FILE } from '../node/store/outputs.ts';
import { terminalSummary } from '../report/terminal.ts';
import type { Result, RunResult } from '../result/result.ts';
import { counted, print, printPieces, say } from './messages.ts';

/** The table says this too. In JSON it is one null among many numbers. */
function sayIfOutOfReach({ points }: RunResult): void {
  const missed = points.flatMap(({ search }) => search).filter(({ value }) => value === null);
  if (missed.length > 0) {
    const { variable, power, bestPower, bestValue } = missed.reduce((a, b) => (b.bestPower > a.bestPower ? b : a));
    const where = points.length > 1 ? ` at ${counted(missed.length, 'design point')}` : '';
    say(
      `No value of ${variable} reaches a power of ${power}${where}; the best found is ${bestPower.toFixed(3)}, at ${bestValue}.`,
    );
  }
}

export function showResult(result: Result, folder: string, json = false): void {
  if (json) {
    printPieces(resultText(result));
    if (result.command === 'run') {
      sayIfOutOfReach(result);
    }
  } else {
    print(terminalSummary(result));
  }
  say(`Report: ${join(folder, REPORT_FILE)}`);
}
