import { readScenario, readScenarioObject } from '../scenario/load.ts';
import type { LoadOptions, Scenario } from '../scenario/scenario.ts';
import { DISK } from './disk.ts';

/** Reads and checks a scenario file on disk, or a Monolix project as the scenario that refits it. */
export async function loadScenario(file: string, options: LoadOptions): Promise<Scenario> {
  return readScenario(DISK, file, options);
}

/** As `loadScenario`, for a scenario that a program made. Its paths start from `folder`. */
export async function scenarioFromObject(scenario: unknown, folder: string, options: LoadOptions): Promise<Scenario> {
  return readScenarioObject(DISK, scenario, folder, options);
}
