import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import type { PointPlan, Search } from '../scenario.ts';
import type { WrittenHeader } from '../schema/scenario.ts';

type WrittenSearch = NonNullable<WrittenHeader['search']>;

export function checkSearchVariable(
  { variable, between }: WrittenSearch,
  site: Site,
  declared: readonly string[],
  fixed: readonly string[],
): void {
  if (fixed.includes(variable)) {
    site.at('variable').fail(`'${variable}' is swept or set, so it cannot be searched for too`);
  }
  if (!declared.includes(variable)) {
    site.at('variable').fail(`'${variable}' is not declared under 'variables'${suggest(variable, declared)}`);
  }
  const [least, greatest] = between;
  if (!(least < greatest && Number.isFinite(greatest - least))) {
    site.at('between').fail('give two finite values, the least first');
  }
}

export function planSearch(
  written: WrittenSearch,
  site: Site,
  { evaluation, escalation, analyses }: PointPlan,
): Search {
  if (escalation) {
    site.failAtKey("'search' does not go with 'escalation': to compare sizes or designs, sweep over them");
  }
  const { variable, between, by = 1, comparison, power } = written;
  const names = evaluation.comparisons.map(({ name }) => name);
  const planned =
    evaluation.comparisons.find(({ name }) => name === comparison) ??
    site.at('comparison').fail(`there is no comparison '${comparison}'${suggest(comparison, names)}`);
  const { rows } = planned;
  const groups = rows.filter((group) => group !== null);
  if (written.group === undefined && rows.length > 1) {
    site.fail(`'${comparison}' has a row for each of ${groups.join(', ')}; say which 'group' is to reach the power`);
  }
  if (written.group !== undefined && !groups.includes(written.group)) {
    site
      .at('group')
      .fail(`'${comparison}' has no row for the group '${written.group}'${suggest(written.group, groups)}`);
  }
  if (by > between[1] - between[0]) {
    site.at('by').fail(`a step of ${by} is wider than the range; give a smaller 'by'`);
  }
  const expected = planned.kind === 'term' && analyses[planned.analysis].outline.expected && { expected: true };
  const group = written.group ?? rows[0];
  return { variable, between: [between[0], between[1]], by, comparison, group, power, ...expected };
}
