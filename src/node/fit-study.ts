import { InputError } from '../errors/input-error.ts';
import { CsvChunks } from '../result/csv-chunks.ts';
import type { FitResult } from '../result/result.ts';
import { fitScenario, realTrial } from '../run/fit.ts';
import type { Following } from '../run/fit-monitor.ts';
import { recordColumns, recordWriter } from '../run/records.ts';
import type { Study } from '../run/study.ts';
import type { PointPlan, Scenario } from '../scenario/scenario.ts';
import { readCheckpoint, removeCheckpoint, writeCheckpoint } from './checkpoint.ts';
import { publishResult, streamRecords } from './publish.ts';
import { NODE_HOST } from './run-host.ts';
import { type Destination, inFolder } from './store/folder.ts';
import { openJournal } from './store/journal.ts';
import { WHOLE } from './store/lock.ts';
import type { Outputs } from './store/outputs.ts';
import { createLikelihoodPool } from './threads/likelihood-pool.ts';

interface FitOptions extends Following {
  readonly threads: number;
}

/** Fits with a pool of so many threads, which lasts as long as the fit. */
export async function fitOnThreads(
  scenario: Scenario,
  { threads, ...following }: FitOptions,
): ReturnType<typeof fitScenario> {
  const threadPool = threads > 1 ? createLikelihoodPool(threads) : undefined;
  try {
    return await fitScenario(scenario, { ...following, threadPool, host: NODE_HOST, threads });
  } finally {
    await threadPool?.close();
  }
}

function publishRecords(plan: PointPlan, outputs: Outputs): void {
  const columns = recordColumns(plan);
  const file = streamRecords(outputs, columns);
  const chunks = new CsvChunks(file.add);
  recordWriter({ plan, columns, point: 1 }, chunks)(realTrial(plan), 1);
  chunks.flush();
  file.finish();
}

/** Goes on from the checkpoint of an interrupted fit, if the folder has one, and writes the results and the report. */
export function fitInFolder(scenario: Scenario, study: Study, options: FitOptions & Destination): Promise<FitResult> {
  return inFolder(study, WHOLE, { ...options, inputs: scenario.paths }, async ({ store, drafts, outputs }) => {
    const earlier = readCheckpoint(openJournal(store, study.hash, WHOLE));
    if (earlier) {
      options.onNote?.('Going on from the estimates of an interrupted fit.');
    }
    const save: Following['save'] = (checkpoint) => writeCheckpoint(store, drafts, study.hash, checkpoint);
    const { result, files } = await fitOnThreads(scenario, { ...options, earlier, save }).catch((error) => {
      // Bad input must leave nothing in the way of the corrected fit.
      if (error instanceof InputError) {
        removeCheckpoint(store, drafts);
      }
      throw error;
    });
    for (const { name, text } of files) {
      outputs.write(name, [text]);
    }
    if (study.records) {
      publishRecords(scenario.plan(scenario.points[0]), outputs);
    }
    await publishResult(result, outputs);
    removeCheckpoint(store, drafts);
    return result;
  });
}
