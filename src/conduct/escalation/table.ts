import { blrm } from './blrm.ts';
import { boin } from './boin.ts';
import { crm } from './crm.ts';
import type { EscalationDesign } from './design.ts';
import { threePlusThree } from './three-plus-three.ts';

export const ESCALATION_DESIGNS = { '3+3': threePlusThree, boin, crm, blrm } satisfies Record<string, EscalationDesign>;

export type EscalationDesignName = keyof typeof ESCALATION_DESIGNS;
