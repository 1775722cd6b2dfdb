import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { refuseKeys } from '../../keys/checks.ts';
import { TESTING_FAMILY } from '../../outcomes/comparisons/testing.ts';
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

export function planSearch(written: WrittenSearch, site: Site, plan: PointPlan): Search {
  if (plan.escalation) {
    site.failAtKey("'search' does not go with 'escalation': to compare sizes or designs, sweep over them");
  }
  const { variable, between, by = 1, comparison, power } = written;
  const isGraph = plan.evaluation.testing !== undefined && comparison === TESTING_FAMILY;
  const aim = isGraph ? aimAtGraph(written, site) : aimAtComparison(written, site, plan);
  if (by > between[1] - between[0]) {
    site.at('by').fail(`a step of ${by} is wider than the range; give a smaller 'by'`);
  }
  return { variable, between: [between[0], between[1]], by, comparison, power, ...aim };
}

type Aim = Pick<Search, 'group' | 'rows' | 'expected'>;

function aimAtGraph(written: WrittenSearch, site: Site): Aim {
  refuseKeys(
    written,
    site,
    ['group'],
    "has no meaning for the whole graph: for one node, name the node's 'comparison'",
  );
  const rows = written.rows ?? site.fail("say which of the graph's nodes must succeed: 'rows: any' or 'rows: all'");
  return { group: null, rows };
}

function aimAtComparison(written: WrittenSearch, site: Site, { evaluation, analyses }: PointPlan): Aim {
  const { comparison } = written;
  const names = [...evaluation.comparisons.map(({ name }) => name), ...(evaluation.testing ? [TESTING_FAMILY] : [])];
  const planned =
    evaluation.comparisons.find(({ name }) => name === comparison) ??
    site.at('comparison').fail(`there is no comparison '${comparison}'${suggest(comparison, names)}`);
  const { rows } = planned;
  if (written.rows) {
    refuseKeys(written, site, ['group'], "cannot stand beside 'rows', which is about all the groups");
    if (rows.length < 2) {
      site.at('rows').failAtKey(`'rows' has no effect, since '${comparison}' has only one`);
    }
    return { group: null, rows: written.rows };
  }
  const groups = rows.filter((group) => group !== null);
  if (written.group === undefined && rows.length > 1) {
    site.fail(
      `'${comparison}' has a row for each of ${groups.join(', ')}; say which 'group' is to reach the power, or write 'rows: any' or all`,
    );
  }
  if (written.group !== undefined && !groups.includes(written.group)) {
    site
      .at('group')
      .fail(`'${comparison}' has no row for the group '${written.group}'${suggest(written.group, groups)}`);
  }
  const expected = planned.kind === 'term' && analyses[planned.analysis].outline.expected && { expected: true };
  return { group: written.group ?? rows[0], ...expected };
}
