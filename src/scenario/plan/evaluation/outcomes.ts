import { InputError } from '../../../errors/input-error.ts';
import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { allowOnly, indexOfName, type NamedValue, refuseRepeats } from '../../../keys/checks.ts';
import { checkExpression } from '../../../model/expression/compile.ts';
import { namesIn } from '../../../model/expression/expression.ts';
import { parseExpression } from '../../../model/expression/parse.ts';
import { type EvaluationContext, isOutcome, isOutput, lastTimes } from '../../../outcomes/context.ts';
import type {
  DosesOutcome,
  EventOutcome,
  ExpressionOutcome,
  FirstOfOutcome,
  ForecastOutcome,
  OutcomePlan,
} from '../../../outcomes/plan.ts';
import { timeRoundingOf } from '../../../outcomes/values/records/visits.ts';
import { plannedTimes } from '../../../outcomes/values/times.ts';
import { rowColumn } from '../../../trial/columns.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import type { WrittenOutcome } from '../../schema/evaluation.ts';
import { isTimeToEvent } from './outcome-columns.ts';
import { planChange, planRecords, planWindow } from './records.ts';

/** `columns` are those of all the outcomes. One that reads others is completed by `withInputs`, once they are planned. */
export function planOutcome(
  [name, written, site]: NamedValue<WrittenOutcome>,
  columns: readonly ColumnShape[],
  context: EvaluationContext,
): OutcomePlan {
  const common = { name, fallback: planFallback(written, site), due: context.shape.groups.map(() => 0) };
  if (written.expression !== undefined) {
    return { ...common, ...planExpression(name, written, site, columns, context) };
  }
  if (written.firstOf) {
    return { ...common, ...planFirstOf(written.firstOf, written, site, columns) };
  }
  if (written.doses) {
    return { ...common, ...planDoses(written.doses, written, site, context) };
  }
  if (written.output === undefined) {
    return site.fail("an outcome needs an 'output', an 'expression', 'firstOf' or 'doses'");
  }
  if (written.analysis !== undefined) {
    return { ...common, ...planForecast(written.output, written, site, context) };
  }

  const column = findOutput(written.output, site.at('output'), context.shape);
  const { take } = written;
  checkCategories(column, written, site);
  if (take === 'timeToEvent' || take === 'eventCount' || take === 'followUp') {
    return { ...common, ...planEvent({ column, take }, written, site, context) };
  }
  if (column.role === 'event') {
    site.fail(`'${column.name}' is an event, so it needs 'take: timeToEvent', eventCount or followUp`);
  }
  if (!take && written.at === undefined) {
    site.fail(`say which value of '${column.name}' this is: 'at' a time, or what to 'take'`);
  }
  return { ...common, ...planRecords(written, site, { column, take: take ?? 'at' }, context) };
}

function planFallback(written: WrittenOutcome, site: Site): number {
  const { missing = 'exclude', take } = written;
  const at: Site = site.at('missing');
  if (missing === 'exclude') {
    return Number.NaN;
  }
  if (typeof missing === 'string' && missing !== 'last') {
    at.fail(`'missing' is exclude, last or a number, not '${missing}'`);
  }
  if (isTimeToEvent(written)) {
    at.failAtKey("'missing' has no effect on a time to event, which is censored instead");
  }
  if (typeof missing === 'number') {
    return missing;
  }
  if (written.output === undefined || written.analysis !== undefined || take === 'eventCount' || take === 'followUp') {
    const remedy = written.expression === undefined ? '' : '; put it on the outcomes that the expression reads';
    at.fail(`only an output's records can be carried forward${remedy}`);
  }
  return Number.NaN;
}

export function findOutput(name: string, site: Site, shape: TrialShape): ColumnShape {
  const outputs = shape.columns.filter(
    (column) => isOutput(column) || (!shape.simulated && column.role !== 'design' && !isOutcome(column)),
  );
  const column = outputs.find((candidate) => candidate.name === name);
  if (!column) {
    const isCovariate = shape.columns.some((other) => other.name === name && other.perSubject && !isOutcome(other));
    if (isCovariate) {
      site.fail(`'${name}' is no output, but one value per subject: write {expression: ${name}}`);
    }
    const names = outputs.map((output) => output.name);
    site.fail(`'${name}' is not among the ${shape.simulated ? "'outputs'" : "data's columns"}${suggest(name, names)}`);
  }
  return column;
}

/** An outcome can pick one of a subject's categories, but do no arithmetic on them. */
function checkCategories(
  { name, levels }: ColumnShape,
  { take = 'last', change, missing }: WrittenOutcome,
  site: Site,
): void {
  if (!levels || ((take === 'first' || take === 'last') && !change && typeof missing !== 'number')) {
    return;
  }
  const remedy = `take its value 'at' a time, and compare that in an expression, as in final == '${levels[0]}'`;
  site.at('output').fail(`'${name}' holds categories, not numbers: ${remedy}`);
}

function planEvent(
  { column, take }: { readonly column: ColumnShape; readonly take: EventOutcome['take'] },
  written: WrittenOutcome,
  site: Site,
  { shape, data }: EvaluationContext,
): EventOutcome & Pick<OutcomePlan, 'due'> {
  allowOnly(written, site, ['output', 'take', 'missing'], `'take: ${take}'`);
  if (shape.simulated && column.role !== 'event') {
    site
      .at('take')
      .fail(`'${column.name}' is not an event; the time until it passes a level is timeToAbove or timeToBelow`);
  }
  // Only a count may be above 1: for the others it is more likely a code, such as 2 for a death.
  const isValid = (value: number): boolean => value === 0 || value === 1 || (take === 'eventCount' && value > 1);
  const marks = data && rowColumn(data, column.name).values;
  const odd = marks?.find((value) => !isValid(value) && !Number.isNaN(value));
  if (odd !== undefined) {
    const remedy = `make such a column under 'data.define', as in ${column.name} == ${odd}`;
    site
      .at('output')
      .fail(`an event's column holds 1 at an event and 0 otherwise, but '${column.name}' has ${odd}: ${remedy}`);
  }
  const due = shape.groups.map((_, group) => (!shape.simulated || column.times?.[group]?.length ? 0 : Infinity));
  const simulatedEnd = column.intervalCensored ? 'lastVisit' : 'anyTime';
  const ends = marks ? (marks.includes(0) ? 'lastRow' : 'lastRowOfAll') : simulatedEnd;
  return { kind: 'event', output: column.name, take, ends, due };
}

function planFirstOf(
  names: readonly string[],
  written: WrittenOutcome,
  site: Site,
  outcomes: readonly ColumnShape[],
): FirstOfOutcome {
  allowOnly(written, site, ['firstOf'], "'firstOf'");
  refuseRepeats(names, site.at('firstOf'));
  for (const [place, name] of names.entries()) {
    if (outcomes.some((outcome) => outcome.name === name && outcome.role === 'timeToEvent')) {
      continue;
    }
    const at = site.at('firstOf', place);
    const times = outcomes.filter(({ role }) => role === 'timeToEvent').map((outcome) => outcome.name);
    const example = `{output: ${name}, take: timeToEvent}`;
    at.fail(
      `'firstOf' takes outcomes that are times to event, such as ${example}, and '${name}' is not one${suggest(name, times)}`,
    );
  }
  return { kind: 'firstOf', reads: names, parts: [] };
}

function planDoses(
  take: DosesOutcome['take'],
  written: WrittenOutcome,
  site: Site,
  { shape, data }: EvaluationContext,
): DosesOutcome & Pick<OutcomePlan, 'due'> {
  const isSummary = take !== 'first' && take !== 'last';
  allowOnly(
    written,
    site,
    ['doses', 'between', 'adm', 'missing', ...(isSummary ? (['partial'] as const) : [])],
    `'doses: ${take}'`,
  );
  const { adm } = written;
  const routes = new Set(data ? data.doses?.adm : shape.routes);
  if (routes.size === 0) {
    site.at('doses').failAtKey('this trial has no doses');
  }
  if (adm !== undefined && !routes.has(adm)) {
    site.at('adm').fail(`no dose has adm ${adm}; they have ${[...routes].join(', ')}`);
  }
  const between = planWindow(written, site);
  // Records that say who left are those of a simulation, whose window ended at its last visit.
  const recordedEnd = data?.leftAt ? plannedTimes(data).reduce((last, time) => Math.max(last, time || 0), 0) : Infinity;
  const ends = shape.simulated
    ? lastTimes(shape).map((last) => Math.min(last, between[1]))
    : shape.groups.map(() => Math.min(recordedEnd, between[1]));
  const stayUntil = isSummary && !written.partial && ends.every(Number.isFinite) ? ends : undefined;
  const rounding = timeRoundingOf(data);
  return {
    kind: 'doses',
    take,
    between: [between[0] - rounding, between[1] + rounding],
    adm,
    stayUntil: stayUntil?.map((time) => time - rounding),
    due: shape.simulated ? ends : ends.map(() => 0),
  };
}

function planExpression(
  name: string,
  written: WrittenOutcome,
  site: Site,
  outcomes: readonly ColumnShape[],
  { shape }: EvaluationContext,
): ExpressionOutcome {
  allowOnly(written, site, ['expression', 'missing'], 'an expression');
  const expression = parseExpression(site.at('expression').source());
  const columns = new Map(shape.columns.filter((column) => !isOutcome(column)).map((column) => [column.name, column]));
  // In an outcome that takes a column's name, that name is still the column.
  for (const column of outcomes) {
    if (column.name !== name || !columns.has(name)) {
      columns.set(column.name, column);
    }
  }
  const used = namesIn(expression).map(({ name: input, place }) => {
    const column = columns.get(input);
    if (column && !column.perSubject) {
      const remedy = isOutcome(column)
        ? 'give it the number of one occasion'
        : `make an outcome of it first, such as {output: ${input}, take: last}`;
      throw new InputError(`'${input}' has several values per subject: ${remedy}`, place);
    }
    return column;
  });
  checkExpression(
    expression,
    [...columns.values()].filter(({ perSubject }) => perSubject),
  );
  const keepsCensoring = outcomes.find((outcome) => outcome.name === name)?.keepsCensoring;
  return {
    kind: 'expression',
    keepsCensoring,
    expression,
    reads: used.flatMap((column) => (column && isOutcome(column) ? [column.name] : [])),
  };
}

function planForecast(
  output: string,
  written: WrittenOutcome,
  site: Site,
  { analyses, shape }: EvaluationContext,
): ForecastOutcome {
  // A forecast is never below a limit, but like any outcome of such an output it may state a rule.
  const limited = shape.columns.some(({ name, censored }) => name === output && censored)
    ? (['belowLimit'] as const)
    : [];
  allowOnly(written, site, ['analysis', 'output', 'at', 'change', 'baseline', 'missing', ...limited], 'a forecast');
  const analysis = indexOfName(`${written.analysis}`, analyses, 'analysis', site.at('analysis'));
  const { name, forecasts } = analyses[analysis];
  if (forecasts.length === 0) {
    site.at('analysis').fail(`'${name}' makes no forecasts; they come from an analysis with a 'method'`);
  }
  if (!forecasts.includes(output)) {
    site.at('output').fail(`'${name}' cannot forecast '${output}'${suggest(output, forecasts)}`);
  }
  if (written.at === undefined) {
    site.fail("a forecast needs the time that it is 'at'");
  }
  return { kind: 'forecast', analysis, output, at: written.at, change: planChange(written, site) };
}
