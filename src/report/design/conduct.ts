import type { EscalationDesign } from '../../conduct/escalation/design.ts';
import { ESCALATION_DESIGNS } from '../../conduct/escalation/table.ts';
import type { Wording } from '../../keys/wording.ts';
import { groupBy } from '../../numerics/group-by.ts';
import type { WrittenLooks } from '../../scenario/schema/evaluation.ts';
import { counted, formatCount } from '../format.ts';
import { type DescribedTrial, type Statements, sentences } from './trial.ts';

function describeLook(look: NonNullable<WrittenLooks['each']>[number], say: Wording): string {
  const { events = {}, subjects, time, atLatest } = look;
  const conditions = [
    ...Object.entries(events).map(([outcome, count]) => `${say.name(outcome)} has ${counted(count, 'event')}`),
    subjects !== undefined && `${counted(subjects, 'subject')} have finished`,
    time !== undefined && `the calendar has reached ${say.time(time)}`,
  ].filter((condition) => condition !== false);
  return `when ${say.list(conditions)}${atLatest === undefined ? '' : `, or at ${say.time(atLatest)} at the latest`}`;
}

export function describeLooks({ written: { looks, adapt }, say }: DescribedTrial): Statements {
  if (!looks) {
    return [];
  }
  const { by, at = [], output, outcome, each, stopWith } = looks;
  const count = (each ?? at).length;
  const counts = say.list(at.map(formatCount));
  const events = output ?? outcome;
  const when = {
    events: `after ${counts} events${events ? ` of ${say.name(events)}` : ''}`,
    subjects: `when ${counts} subjects have finished`,
    time: `${say.times(at)} from the start of the trial`,
  };
  const looked = count === 1 ? 'One analysis' : `${count} looks, of which the last is the final analysis`;
  return [
    by && !each ? `${looked}: ${when[by]}.` : `${looked}.`,
    ...(each ?? []).map((look, index) => `Look ${index + 1} comes ${describeLook(look, say)}.`),
    adapt &&
      (by === 'subjects' || each?.some(({ subjects }) => subjects)) &&
      'If a group closes, a look waits for the same share of the open groups’ subjects.',
    stopWith &&
      `The trial ends once ${say.list(stopWith.map(say.name))} ${stopWith.length > 1 ? 'have all' : 'has'} stopped.`,
  ];
}

export function describeGraph({ tables: { graph = [] }, say }: DescribedTrial): Statements {
  return [
    graph.length > 0 &&
      `A graph shares an alpha of ${say.value(graph[0].alpha)} among ${counted(graph.length, 'hypothesis', 'hypotheses')}.`,
    ...graph.map(({ node, weight, passesTo, shares }) => {
      const passed = passesTo.map((other, at) => `${say.percent(Number(shares[at].toPrecision(6)))} to ${other}`);
      const start = weight > 0 ? `${say.percent(Number(weight.toPrecision(6)))} of it` : 'none of it';
      return `${node} starts with ${start}${passed.length > 0 ? `, and on success passes ${say.list(passed)}` : ''}.`;
    }),
  ];
}

export function describeRules({ tables: { rules = [] } }: DescribedTrial): Statements {
  return rules.map(({ looks, description }) => `After look${/\D/.test(looks) ? 's' : ''} ${looks}: ${description}.`);
}

export function describeDecisions({ tables: { decisions = [] } }: DescribedTrial): Statements {
  return Array.from(
    groupBy(decisions, ({ name }) => name),
    ([name, rows]) =>
      `${name}: ${rows.flatMap(({ choice, when }) => (when ? `${choice} if ${when}` : [])).join('; ')}.`,
  );
}

export function describeEscalation({ written: { escalation }, groups, say }: DescribedTrial): Statements {
  if (!escalation) {
    return [];
  }
  const { design, outcome, start = groups[0].group } = escalation;
  const chosen: EscalationDesign = ESCALATION_DESIGNS[design];
  return [
    sentences(
      `The design is ${chosen.label}, starting at ${say.name(start)}, with ${say.name(outcome)} as the toxicity.`,
      chosen.describe(escalation, say),
    ),
  ];
}
