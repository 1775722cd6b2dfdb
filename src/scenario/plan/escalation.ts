import type { EscalationDesign } from '../../conduct/escalation/design.ts';
import type { EscalationPlan } from '../../conduct/escalation/plan.ts';
import { ESCALATION_DESIGNS } from '../../conduct/escalation/table.ts';
import type { Site } from '../../errors/site.ts';
import type { AnalysisPlan } from '../../estimate/analysis.ts';
import type { Variable } from '../../estimate/formula/plan.ts';
import { allowOnly, indexOfName, refuseKeys } from '../../keys/checks.ts';
import { namesOf } from '../../keys/variants.ts';
import type { EvaluationPlan, Step } from '../../outcomes/plan.ts';
import type { ColumnShape } from '../../trial/shape.ts';
import type { PointPlan } from '../scenario.ts';
import type { WrittenPoint } from '../schema/scenario.ts';
import { lostCensoring } from './evaluation/censoring.ts';
import { findOutcome } from './evaluation/endpoints.ts';

/** What is planned before the simulation is, since it gives the groups their sizes. */
type DesignPlan = Omit<EscalationPlan, 'steps'>;

const SIZED = 'where the design decides how many subjects each dose has';

/** Why each of these keys does not go with an escalation. */
const EXCLUDED = {
  data: 'which simulates its subjects from a model or responses',
  size: SIZED,
  looks: 'which looks at the data after every cohort',
  adapt: 'whose design is its own rule',
  optimize: SIZED,
  accrual: 'where each cohort is followed to its end before the next enters',
  randomisation: 'where the design gives each cohort its dose',
  sameSubjects: 'where each cohort has new subjects',
} satisfies Partial<Record<keyof WrittenPoint, string>>;

const MOST_DOSES = 100;

/** `top` is the scenario's root. */
export function planEscalationDesign(point: WrittenPoint, top: Site): DesignPlan | undefined {
  const written = point.escalation;
  if (!written) {
    return undefined;
  }
  for (const key of namesOf(EXCLUDED)) {
    refuseKeys(point, top, [key], `does not go with 'escalation', ${EXCLUDED[key]}`);
  }
  const site = top.at('escalation');
  const groups = top
    .at('groups')
    .entries(point.groups)
    .map(([name, own, at]) => {
      refuseKeys(own, at, ['size'], `does not go with 'escalation', ${SIZED}`);
      return { name };
    });
  if (groups.length < 2 || groups.length > MOST_DOSES) {
    site.failAtKey(`'escalation' needs 2 to ${MOST_DOSES} 'groups': one for each dose, in rising order`);
  }
  const design: EscalationDesign = ESCALATION_DESIGNS[written.design];
  allowOnly(written, site, ['design', 'outcome', 'start'], `'design: ${written.design}'`, design);
  const names = groups.map(({ name }) => name);
  const start = written.start === undefined ? 0 : indexOfName(written.start, groups, 'group', site.at('start'));
  return {
    ...design.plan(written, site, names),
    design: written.design,
    start,
    outcome: written.outcome,
    place: site.at('outcome').place,
  };
}

/** A formula drops a level that nobody has, so the groups' terms would be against another dose from trial to trial. */
function refuseGroupTerms(analyses: readonly AnalysisPlan[], top: Site, first: string): void {
  for (const { name, estimator } of analyses) {
    const parts = estimator.kind === 'formula' ? estimator.plan.fixed.flat() : [];
    if (parts.some(({ variable, full }) => !full && isGroupFactor(variable))) {
      top
        .at('analyses', name, 'formula')
        .fail(
          `the terms of 'group' are against '${first}', which an escalation that starts above it may never try: write '0 + group' first, and compare doses by 'contrasts'`,
        );
    }
  }
}

function isGroupFactor({ kind, columns }: Variable): boolean {
  return (kind === 'column' || kind === 'factor') && columns.includes('group');
}

/** The simulation is planned, and held to its limits, as if every dose had the most subjects that it can. */
export function withDoseSizes(point: WrittenPoint, { mostAtDose }: DesignPlan): WrittenPoint {
  const groups = Object.entries(point.groups ?? {}).map(([name, own]) => [name, { ...own, size: mostAtDose }]);
  return { ...point, groups: Object.fromEntries(groups) };
}

/** Completes the plan once the outcomes have theirs. `columns` are those that they add to the trial. */
export function planEscalation(
  design: DesignPlan,
  top: Site,
  { analyses, evaluation, shape }: Pick<PointPlan, 'analyses' | 'evaluation' | 'shape'>,
  columns: readonly ColumnShape[],
): EscalationPlan {
  if (design.start > 0) {
    refuseGroupTerms(analyses, top, shape.groups[0].name);
  }
  const site: Site = top.at('escalation', 'outcome');
  const index = findOutcome(design.outcome, site, columns, shape);
  const { name, role, perSubject, levels, computedFrom } = columns[index];
  if (computedFrom) {
    site.fail(lostCensoring(`'${name}'`, computedFrom));
  }
  if (role === 'timeToEvent' || levels) {
    const [kind, condition] = levels ? ['holds categories', `== '${levels.at(-1)}'`] : ['is a time to event', '<= 28'];
    site.fail(`'${name}' ${kind}, not 0 or 1: make an outcome such as {expression: ${name} ${condition}}`);
  }
  if (!perSubject) {
    site.fail(
      `'${name}' has a value in each occasion, and escalation needs one per subject: give its 'occasion' a number`,
    );
  }
  const unrecorded = evaluation.outcomes[index].due.indexOf(Infinity);
  if (unrecorded >= 0) {
    site.fail(`'${name}' is not recorded in group '${shape.groups[unrecorded].name}'`);
  }
  return { ...design, steps: stepsBehind(name, evaluation, site) };
}

function stepsBehind(name: string, { steps, outcomes }: EvaluationPlan, site: Site): Step[] {
  const needed = new Set([name]);
  const behind: Step[] = [];
  for (const step of steps.toReversed()) {
    const outcome = step.kind === 'outcome' ? outcomes[step.index] : undefined;
    if (!outcome || !needed.has(outcome.name)) {
      continue;
    }
    if ('analysis' in outcome) {
      site.fail(`'${outcome.name}' comes from an analysis, which is fitted only once the escalation has ended`);
    }
    behind.unshift(step);
    for (const read of outcome.reads) {
      needed.add(read);
    }
  }
  return behind;
}
