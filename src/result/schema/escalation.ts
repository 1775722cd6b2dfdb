import { figure, number, table, text, textOrNull } from './parts.ts';

export const ESCALATION_TABLE = table('With `escalation`, one row per dose, and a last one for no dose selected.', {
  group: textOrNull('The dose, or null for none.'),
  selected: number('The share of replicates that select it.'),
  lower: number("The lower limit of that share's 95% Wilson interval."),
  upper: number("The upper limit of that share's 95% Wilson interval."),
  meanSubjects: figure('The mean number of subjects who enter at the dose.'),
  meanEvaluable: figure('The mean number of them who have the outcome. The others are replaced.'),
  meanToxicities: figure('The mean number of them with a toxicity.'),
  toxicityRate: figure('The share with a toxicity, of those with the outcome in all replicates together.'),
  design: text('The design.'),
  outcome: text('The outcome that is 1 for a toxicity.'),
  targetFrom: figure('The least rate of toxicity that the design aims for, if it states one.'),
  targetTo: figure('The greatest, which is the same for a design with a `target`.'),
});
