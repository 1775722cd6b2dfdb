import type { Site } from '../../../errors/site.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import { columnsNamedIn } from '../../data/named-columns.ts';
import type { WrittenPoint } from '../../schema/scenario.ts';

/** The design's columns that say nothing of a subject's treatment. */
const NEUTRAL = ['id', 'trial', 'time', 'nominalTime', 'occasion', 'period'];

/**
 * Whether an analysis could be made without knowing who is in which group. It must not read the group, a regressor or a
 * covariate that a group sets, even through an outcome or another covariate. The fit of a model reads the doses.
 */
export function isBlinded(name: string, written: WrittenPoint, root: Site, shape: TrialShape): boolean {
  const { analyses = {}, outcomes = {}, covariates = {}, groups = {}, regimens = {} } = written;
  if (analyses[name].formula === undefined) {
    return false;
  }
  const read = columnsNamedIn({ analyses: { [name]: analyses[name] } }, root).mentioned;
  for (const column of read) {
    const source = {
      outcomes: Object.hasOwn(outcomes, column) ? { [column]: outcomes[column] } : {},
      covariates: Object.hasOwn(covariates, column) ? { [column]: covariates[column] } : {},
    };
    for (const input of columnsNamedIn(source, root).mentioned) {
      read.add(input);
    }
  }
  const arms = [...Object.values(groups), ...Object.values(regimens)];
  const isSetByGroup = (column: string): boolean =>
    arms.some((arm) => Object.hasOwn(arm.covariates ?? {}, column) || 'subjects' in arm);
  return !shape.columns.some(
    ({ name: column, role }) =>
      read.has(column) &&
      (role === 'regressor' ||
        (role === 'design' && !NEUTRAL.includes(column)) ||
        (role === 'covariate' && isSetByGroup(column))),
  );
}
