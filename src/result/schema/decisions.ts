import { figure, number, table, text, textOrNull } from './parts.ts';

export const DECISIONS = table('One row per decision and label.', {
  name: text('The decision.'),
  choice: text('The label, or the group.'),
  share: number('The share of replicates that decide so. In a fit, it is 1 for what is decided and else 0.'),
  lower: figure("The lower limit of the share's 95% Wilson interval."),
  upper: figure("The upper limit of the share's 95% Wilson interval."),
  nullShare: figure('With a null check, the share that decide so when there is no effect.'),
  when: textOrNull('When it is decided, in words; null for a group that cannot be chosen.'),
});
