import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { ComparisonPlan } from '../../../outcomes/plan.ts';
import type { WrittenPoint } from '../../schema/scenario.ts';

/** The two groups that a term compares. */
export interface TermGroups {
  readonly group: number;
  readonly reference: number;
}

/** Each group's level of `group`, and of every covariate that a group sets. One that varies within the group has none. */
function levelsByFactor(written: WrittenPoint, { shape }: EvaluationContext): Map<string, (string | undefined)[]> {
  const names = shape.groups.map(({ name }) => name);
  const settings = names.map(
    (name) => new Map(Object.entries({ ...written.covariates, ...written.groups?.[name]?.covariates })),
  );
  const levels = new Map<string, (string | undefined)[]>([['group', names]]);
  for (const covariate of Object.values(written.groups ?? {}).flatMap((own) => Object.keys(own?.covariates ?? {}))) {
    const values = settings.map((own) => own.get(covariate));
    levels.set(
      covariate,
      values.map((value) => (typeof value === 'number' ? `${value}` : undefined)),
    );
  }
  return levels;
}

/** For a term that names one group, such as `grouphigh:time` or `factor(dose)40`, or a contrast of two groups. */
export function groupsOfTerm(
  comparison: ComparisonPlan,
  written: WrittenPoint,
  context: EvaluationContext,
): TermGroups | undefined {
  if (comparison.kind !== 'term') {
    return undefined;
  }
  const { name, terms } = context.analyses[comparison.analysis];
  const contrast = new Map(Object.entries(written.analyses?.[name].contrasts ?? {})).get(comparison.term);
  for (const [factor, levels] of levelsByFactor(written, context)) {
    const isIn = (term: string, level: string | undefined): boolean =>
      term.split(':').some((part) => part === `${factor}${level}` || part === `factor(${factor})${level}`);
    const isOwn = contrast?.factor === factor;
    const named = [...levels.keys()].filter((group) =>
      isOwn ? levels[group] === `${contrast.level}` : isIn(comparison.term, levels[group]),
    );
    if (named.length === 1 && !levels.includes(undefined)) {
      const reference = isOwn
        ? levels.indexOf(`${contrast.reference}`)
        : levels.findIndex((level) => !terms.some((term) => isIn(term, level)));
      return { group: named[0], reference: Math.max(0, reference) };
    }
  }
  return undefined;
}
