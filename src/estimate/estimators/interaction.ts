import { flag } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';

/** The keys of the estimators that can do with or without interaction. */
export const INTERACTION_KEYS = {
  interaction: flag(
    'For `laplace` and `saem`: false takes each residual SD with the random effects at 0. By default true.',
  ),
} as const;

export type WrittenInteraction = Written<typeof INTERACTION_KEYS>;

export function planInteraction(
  { interaction = true }: WrittenInteraction,
  label: string,
): { interaction: boolean; likelihood: string } {
  return { interaction, likelihood: interaction ? label : `${label} without interaction` };
}
