import { groupBy } from '../../numerics/group-by.ts';
import type { FitResult } from '../../result/result.ts';
import { paragraph, type Section } from '../document.ts';
import { ruleSentence } from '../run/decisions.ts';

export function decidedSentences({ decisions = [] }: FitResult): string[] {
  return decisions
    .filter(({ share }) => share === 1)
    .map(({ name, choice, when }) => `The decision on ${name} is ${choice}: ${when}.`);
}

export function decisionSection({ decisions = [] }: FitResult): Section {
  const rules = [...groupBy(decisions, ({ name }) => name).values()].map(ruleSentence);
  return { heading: 'Rules for the decisions', blocks: rules.map(paragraph) };
}
