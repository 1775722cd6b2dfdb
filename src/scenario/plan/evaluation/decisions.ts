import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { allowOnly, indexOfName } from '../../../keys/checks.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { DecisionPlan } from '../../../outcomes/decision-plan.ts';
import type { EvaluationPlan } from '../../../outcomes/plan.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { WrittenDecision } from '../../schema/decisions.ts';

type Known = Pick<EvaluationPlan, 'endpoints' | 'comparisons' | 'adapt'> & Pick<TrialShape, 'groups'>;
type Files = EvaluationContext['files'];
type Rule = Omit<DecisionPlan, 'name'>;

const NONE = 'none';

export function planDecisions(
  written: Readonly<Record<string, WrittenDecision>> | undefined,
  site: Site,
  known: Known,
  files: Files,
): DecisionPlan[] {
  return site.entries(written).map(([name, decision, at]) => {
    if (!decision.cases && decision.choose === undefined) {
      at.fail(
        "a decision needs 'cases', which are labels with their comparisons, or an endpoint to 'choose' a group by",
      );
    }
    return { name, ...(decision.cases ? planCases(decision, at, known, files) : planChoice(decision, at, known)) };
  });
}

/** The rows of all the comparisons, in the order of a replicate's result. */
function rowsOf({ comparisons }: Known): { name: string; group: string | null }[] {
  return comparisons.flatMap(({ name, rows }) => rows.map((group) => ({ name, group })));
}

function findRow(wanted: string, site: Site, known: Known): number {
  const rows = rowsOf(known);
  const whole = known.comparisons.find(({ name }) => name === wanted);
  if (whole && whole.rows.length > 1) {
    site.fail(
      `'${wanted}' has a row for each of ${whole.rows.length} groups, and a case needs one: ` +
        `write '${wanted}.${whole.rows[0]}', or give the comparison 'overGroups: any' or all`,
    );
  }
  const names = rows.map(({ name, group }) => (whole || group === null ? name : `${name}.${group}`));
  if (!names.includes(wanted)) {
    const choices = wanted.includes('.') ? names : known.comparisons;
    site.fail(`unknown comparison '${wanted}'${suggest(wanted, choices) || '; there is none in this scenario'}`);
  }
  return names.indexOf(wanted);
}

/** The row's group, if a rule can close it for a poor result and the row would succeed on just such a result. */
function closedWhenPoor(row: number, known: Known): string | undefined {
  const { name, group } = rowsOf(known)[row];
  const own = known.comparisons.find((comparison) => comparison.name === name);
  if (own?.kind !== 'groups' || group === null) {
    return undefined;
  }
  const isOpposed = known.adapt?.rules.some(({ comparison, closes = [] }) => {
    const read = comparison === undefined ? undefined : known.comparisons[comparison];
    return (
      read?.kind === 'groups' &&
      read.endpoint === own.endpoint &&
      closes.some((closed) => known.groups[closed].name === group) &&
      ['less', 'greater'].every((side) => [read, own].some(({ hypothesis }) => hypothesis.alternative === side))
    );
  });
  return isOpposed ? group : undefined;
}

function planCases(written: WrittenDecision, site: Site, known: Known, files: Files): Rule {
  allowOnly(written, site, ['cases', 'otherwise'], "a decision by 'cases'");
  const cases = site.at('cases').entries(written.cases);
  if (cases.length === 0) {
    site.at('cases').fail("'cases' needs a label and its comparison, as in {go: worthwhile}");
  }
  const rows = cases.map(([, comparison, at]) => findRow(comparison, at, known));
  cases.forEach(([label, comparison, at], place) => {
    const first = rows.indexOf(rows[place]);
    if (first < place) {
      at.fail(`'${label}' could never be decided: where '${comparison}' succeeds, '${cases[first][0]}' comes first`);
    }
  });
  const { otherwise = NONE } = written;
  let fallback = 'no case succeeds';
  for (const [place, [label, comparison]] of cases.entries()) {
    const group = label === otherwise ? undefined : closedWhenPoor(rows[place], known);
    if (group !== undefined) {
      fallback = `no case succeeds, as when a rule closes ${group}`;
      files.remark(
        `A trial in which a rule closes '${group}' decides '${otherwise}', not '${label}': a closed group succeeds in no comparison, not even '${comparison}'. To count it as '${label}', make that the 'otherwise', and give the other labels their cases.`,
      );
    }
  }
  const choices = cases.map(([label, comparison], place) => {
    const own = `${comparison} succeeds${place > 0 ? ' and no earlier case does' : ''}`;
    return { label, when: label === otherwise ? `${own}, or no case succeeds` : own };
  });
  if (!choices.some(({ label }) => label === otherwise)) {
    choices.push({ label: otherwise, when: fallback });
  }
  return {
    choices,
    candidates: rows.map((row, choice) => ({ choice, row })),
    otherwise: choices.findIndex(({ label }) => label === otherwise),
  };
}

function planChoice(written: WrittenDecision, site: Site, known: Known): Rule {
  allowOnly(written, site, ['choose', 'best', 'among'], "a decision to 'choose' a group, which without one is 'none'");
  const { choose = '', best, among } = written;
  const { groups } = known;
  const endpoint = indexOfName(choose, known.endpoints, 'endpoint', site.at('choose'));
  if (!best) {
    site.fail(`say which value of '${choose}' is the best: 'best: highest' or 'best: lowest'`);
  }
  if (groups.some(({ name }) => name === NONE)) {
    site
      .at('choose')
      .fail(`'${NONE}' is the decision where no group is chosen, so give the group '${NONE}' another name`);
  }
  const rows = groups.map(({ name }) => rowsOf(known).findIndex((row) => row.name === among && row.group === name));
  if (among !== undefined) {
    indexOfName(among, known.comparisons, 'comparison', site.at('among'));
    if (rows.every((row) => row < 0)) {
      site
        .at('among')
        .fail(
          `'${among}' has no row for each group, so it cannot say which may be chosen; join it by 'all' to one that has`,
        );
    }
  }
  const isCandidate = (group: number): boolean => among === undefined || rows[group] >= 0;
  const admitted = among === undefined ? '' : ` of the groups for which ${among} succeeds`;
  return {
    choices: [
      ...groups.map(({ name }, group) => ({
        label: name,
        when: isCandidate(group) ? `its ${choose} is the ${best}${admitted}` : '',
      })),
      {
        label: NONE,
        when: among === undefined ? `no group has a value of ${choose}` : `${among} leaves no group to choose`,
      },
    ],
    candidates: [...groups.keys()]
      .filter(isCandidate)
      .map((choice) => ({ choice, row: among === undefined ? undefined : rows[choice] })),
    otherwise: groups.length,
    best: { endpoint, sign: best === 'highest' ? 1 : -1 },
  };
}
