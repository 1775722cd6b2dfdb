import type { FileSystem } from '../formats/file-system.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { BUILD, VERSION } from './version.ts';

const HASH_DIGITS = 10;

/** What a results folder knows of its run: enough to turn the journal into results without the scenario's files. */
export interface Study {
  readonly format: 1;
  readonly version: string;
  readonly command: 'run' | 'fit';
  /** The hash covers all that can change a replicate. The number of replicates cannot, and is left out. */
  readonly hash: string;
  readonly records: boolean;
  /** The number of shards into which the run was last split. */
  readonly shards?: number;
  /** The names of the run's own inputs that lie in its folder, for `merge` to leave alone. */
  readonly reads?: readonly string[];
  readonly scenario: Omit<Scenario, 'plan' | 'notes' | 'paths'>;
}

export function studyOf(
  { plan: _plan, notes: _notes, paths: _paths, ...scenario }: Scenario,
  command: Study['command'],
  { records = false, shards }: { readonly records?: boolean; readonly shards?: number },
  sha256: FileSystem['sha256'],
): Study {
  const hash = sha256(JSON.stringify([command, scenario.digest, scenario.seed, BUILD])).slice(0, HASH_DIGITS);
  return { format: 1, version: VERSION, command, hash, records, shards, scenario };
}
