import type { Scenario } from '../scenario/scenario.ts';
import type { Result } from './result.ts';
import type { HEADING } from './schema/shared.ts';

export type ScenarioHeading = Pick<Scenario, 'name' | 'title' | 'timeUnit' | 'seed' | 'inputs' | 'digest'>;

export function headingOf(scenario: ScenarioHeading, version: string): Pick<Result, keyof typeof HEADING> {
  const { name, title, timeUnit, seed, inputs, digest } = scenario;
  const files = inputs.files.map(({ name, sha256, text }) => ({ name, sha256, text: text ?? null }));
  return {
    format: 1,
    version,
    name,
    title,
    timeUnit,
    seed,
    inputs: { digest, scenario: inputs.scenario, set: { ...inputs.set }, files },
  };
}
