import { createEvaluator } from '../conduct/evaluator.ts';
import { InputError } from '../errors/input-error.ts';
import { createFitter } from '../estimate/analysis.ts';
import { readCheckpoint, removeCheckpoint, writeCheckpoint } from '../node/checkpoint.ts';
import { publishResult, streamRecords } from '../node/publish.ts';
import type { Renderer } from '../node/renderer.ts';
import { type Destination, inFolder } from '../node/store/folder.ts';
import { openJournal } from '../node/store/journal.ts';
import { WHOLE } from '../node/store/lock.ts';
import type { Outputs } from '../node/store/outputs.ts';
import { createCrew } from '../node/threads/likelihood-pool.ts';
import { VERSION } from '../node/version.ts';
import { fitResult } from '../result/fit-result.ts';
import type { FitResult } from '../result/result.ts';
import type { PointPlan, Scenario } from '../scenario/scenario.ts';
import type { Trial } from '../trial/trial.ts';
import { type Following, followFits } from './fit-monitor.ts';
import { predictiveCheck } from './predictive-check.ts';
import { recordColumns, recordLines } from './records.ts';
import type { Study } from './study.ts';

export interface FitOptions extends Following {
  readonly threads: number;
}

function realTrial({ source }: PointPlan): Trial {
  if (source.kind !== 'data') {
    throw new Error('a fit needs real data');
  }
  return source.trial;
}

/** Analyses the scenario's real trial once, by the code that analyses a replicate. */
export async function fitScenario(
  scenario: Scenario,
  { threads, ...following }: FitOptions,
): Promise<ReturnType<typeof fitResult>> {
  const plan = scenario.plan(scenario.points[0]);
  const follow = followFits(following);
  const fitters = plan.analyses.map((analysis) => follow(analysis.name, createFitter(analysis)));
  const evaluator = createEvaluator(plan.evaluation, fitters, { intervals: true });
  const { seed } = scenario;
  const crew = threads > 1 ? createCrew(threads) : undefined;
  try {
    const replicateResult = evaluator.evaluate(realTrial(plan), { seed, replicate: 0, crew });
    const diagnostics = replicateResult.fits.map((fit) => ({
      ...fit.diagnose?.(),
      predictiveCheck: predictiveCheck(fit, seed),
    }));
    return fitResult(scenario, { version: VERSION, plan, replicateResult, diagnostics });
  } finally {
    await crew?.dismiss();
  }
}

function publishRecords(plan: PointPlan, outputs: Outputs): void {
  const columns = recordColumns(plan);
  const file = streamRecords(outputs, columns);
  for (const lines of recordLines(realTrial(plan), { plan, columns, point: 1, replicate: 1 })) {
    file.add(lines);
  }
  file.finish();
}

/** Goes on from the checkpoint of an interrupted fit, if the folder has one, and writes the results and the report. */
export function fitInFolder(
  scenario: Scenario,
  study: Study,
  options: FitOptions & Destination & { readonly renderer: Renderer },
): Promise<FitResult> {
  return inFolder(study, WHOLE, { ...options, inputs: scenario.paths }, async ({ store, drafts, outputs }) => {
    const earlier = readCheckpoint(openJournal(store, study.hash, WHOLE));
    if (earlier) {
      options.onNote?.('Going on from the estimates of an interrupted fit.');
    }
    const save: Following['save'] = (checkpoint) => writeCheckpoint(store, drafts, study.hash, checkpoint);
    const { result, files } = await fitScenario(scenario, { ...options, earlier, save }).catch((error) => {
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
    await publishResult(result, outputs, options.renderer);
    removeCheckpoint(store, drafts);
    return result;
  });
}
