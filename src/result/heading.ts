import type { Scenario } from '../scenario/scenario.ts';
import type { Result } from './result.ts';
import type { ADDED_TO_HEADING, HEADING } from './schema/shared.ts';

export type ScenarioHeading = Pick<
  Scenario,
  'name' | 'title' | 'description' | 'labels' | 'timeUnit' | 'seed' | 'inputs' | 'digest'
>;

export function headingOf(
  scenario: ScenarioHeading,
  version: string,
): Pick<Result, keyof typeof HEADING | keyof typeof ADDED_TO_HEADING> {
  const { name, title, description, labels, timeUnit, seed, inputs, digest } = scenario;
  const files = inputs.files.map(({ name, sha256, text }) => ({ name, sha256, text: text ?? null }));
  return {
    format: 1,
    version,
    name,
    title,
    ...(description && { description }),
    ...(labels && { labels: { ...labels } }),
    timeUnit,
    seed,
    inputs: {
      digest,
      scenario: inputs.scenario,
      ...(inputs.text && { text: inputs.text }),
      set: { ...inputs.set },
      files,
    },
  };
}
