import { allocate } from './allocate.ts';
import { drop } from './drop.ts';
import { keep } from './keep.ts';
import { resize } from './resize.ts';
import type { Rule } from './rule.ts';
import { win } from './win.ts';

export const RULES = { keep, drop, win, resize, allocate } satisfies Record<string, Rule>;

export type RuleName = keyof typeof RULES;

/** The rule that a plan names. */
export function ruleOf(kind: string): Rule {
  return RULES[kind as RuleName];
}
