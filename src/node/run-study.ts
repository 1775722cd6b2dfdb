import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunResult } from '../result/result.ts';
import { collect } from '../run/collect.ts';
import { type ComputeOptions, computeStudy } from '../run/compute.ts';
import type { Shard } from '../run/series.ts';
import type { Study } from '../run/study.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { publishRun } from './publish.ts';
import { NODE_HOST } from './run-host.ts';
import { type Destination, inFolder } from './store/folder.ts';
import { type FolderJournal, openJournal, refuseUnlike, thisOrigin } from './store/journal.ts';
import { WHOLE } from './store/lock.ts';

/** Adds to a journal on disk, unless that would mix the arithmetic of unlike machines. */
function computeInto(
  scenario: Scenario,
  study: Study,
  journal: FolderJournal,
  options: ComputeOptions & Pick<Destination, 'force'>,
): Promise<void> {
  const beforeComputing = options.force ? undefined : () => refuseUnlike([...journal.origins, thisOrigin(study.hash)]);
  return computeStudy(scenario, study, journal, NODE_HOST, { ...options, beforeComputing });
}

/** Computes what the folder's journal lacks, and writes the results and the report. */
export function runInFolder(
  scenario: Scenario,
  study: Study,
  options: ComputeOptions & Destination,
): Promise<RunResult> {
  return inFolder(study, WHOLE, { ...options, inputs: scenario.paths }, async ({ store, drafts, outputs }) => {
    const journal = openJournal(store, study.hash, WHOLE, drafts);
    if (!options.force) {
      refuseUnlike(journal.origins);
    }
    await computeInto(scenario, study, journal, options);
    return publishRun(study, journal, outputs);
  });
}

/** Computes one shard's share into the folder's journal. */
export function runShard(
  scenario: Scenario,
  study: Study,
  options: ComputeOptions & Destination & { readonly shard: Shard },
): Promise<void> {
  const part = `shard-${options.shard.index}-of-${options.shard.of}`;
  return inFolder(study, part, { ...options, inputs: scenario.paths }, ({ store, drafts }) =>
    computeInto(scenario, study, openJournal(store, study.hash, part, drafts), options),
  );
}

/** Gives the result alone. The journal, which keeps memory flat, is a temporary one. */
export async function runWithoutFolder(scenario: Scenario, study: Study, options: ComputeOptions): Promise<RunResult> {
  const store = mkdtempSync(join(tmpdir(), 'trialsim-'));
  try {
    const journal = openJournal(store, study.hash, WHOLE);
    await computeInto(scenario, study, journal, options);
    return collect(study, journal);
  } finally {
    rmSync(store, { recursive: true, force: true });
  }
}
