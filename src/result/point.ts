import type { Search } from '../scenario/scenario.ts';
import { spreadOf } from './distribution.ts';
import type { Tally } from './fold.ts';
import { ignoredField, type TallyLayout } from './layout.ts';
import { optimalTimeTables } from './optimal-times.ts';
import { type Counts, countsOf, rateOf } from './rate.ts';
import { finite, type PointResult, type RecordTables, type ResultRow } from './result.ts';
import { type SubjectTables, subjectTables } from './subject-tables.ts';
import { adaptationTables } from './tally/adaptation.ts';
import { analysisTables } from './tally/analyses.ts';
import { comparisonTable, durationRows, durationShares, lookTable } from './tally/comparisons.ts';
import type { Reasons } from './tally/counts.ts';
import { decisionTable } from './tally/decisions.ts';
import { escalationTable } from './tally/escalation.ts';
import { familyTable } from './tally/families.ts';
import { enrolledCounts, groupTables, intercurrentTable, retentionTable } from './tally/subjects.ts';

export interface SearchOutcome {
  readonly search: Search;
  readonly value: number | null;
  readonly lower: number | null;
  readonly upper: number | null;
  readonly tried: readonly (Counts & { readonly value: number })[];
}

interface PointExtras {
  /** From 1. */
  readonly point: number;
  /** Each group's dropout intercept. */
  readonly intercepts?: readonly (number | null)[];
  readonly nullCheck?: { readonly layout: TallyLayout; readonly tally: Tally };
  readonly search?: SearchOutcome;
}

export function comparisonCounts(layout: TallyLayout, tally: Tally): PointResult['comparisons'] {
  return comparisonTable(layout, tally.comparisons, tally.count);
}

export function recordTables(
  layout: TallyLayout,
  tally: Tally,
  { outputs, categories, survival, intervals }: SubjectTables = subjectTables(layout, tally),
): RecordTables {
  const { groups, forecastErrors } = groupTables(layout, tally.groups, tally.count);
  return { groups, outputs, categories, survival, forecastErrors, intervals };
}

export function endpointDefinition(layout: TallyLayout, name: string): { outcome: string; summary: string } {
  const [{ outcome, statistic }] = layout.endpoints.filter((endpoint) => endpoint.name === name);
  return { outcome, summary: statistic };
}

function reasonTable(layout: TallyLayout, { analyses, comparisons }: Tally): PointResult['reasons'] {
  type Reason = ResultRow<PointResult, 'reasons'>;
  const rows = (kind: Reason['kind'], name: string, group: string | null, reasons: Reasons): Reason[] =>
    Array.from(reasons, ([reason, count]) => ({ kind, name, group, reason, count })).sort((a, b) => b.count - a.count);
  return [
    ...layout.analyses.flatMap(({ name }, index) => rows('failed', name, null, analyses[index].failed)),
    ...layout.comparisons.flatMap(({ name, group }, row) => rows('undecided', name, group, comparisons[row].undecided)),
    ...layout.analyses.flatMap(({ name }, index) => rows('boundary', name, null, analyses[index].boundary)),
  ];
}

function falsePositiveTable(nullCheck: PointExtras['nullCheck']): PointResult['falsePositives'] {
  if (!nullCheck || nullCheck.tally.count === 0) {
    return [];
  }
  const replicates = nullCheck.tally.count;
  // That two comparisons agree is no false positive.
  return comparisonCounts(nullCheck.layout, nullCheck.tally).flatMap((own, row) =>
    own.test === 'agree'
      ? []
      : {
          name: own.name,
          group: own.group,
          replicates,
          ...rateOf({ ...countsOf(own), replicates }),
          rateIgnoringFutility: finite(nullCheck.tally.comparisons[row].successesIgnoringFutility / replicates),
        },
  );
}

function searchTables(outcome: SearchOutcome | undefined): Pick<PointResult, 'search' | 'searchCurve'> {
  if (!outcome || outcome.tried.length === 0) {
    return { search: [], searchCurve: [] };
  }
  const { variable, comparison, group, rows, power } = outcome.search;
  const { value, lower, upper } = outcome;
  const searchCurve = outcome.tried
    .map((tried) => ({ value: tried.value, replicates: tried.replicates, ...rateOf(tried) }))
    .sort((a, b) => a.value - b.value);
  const best = searchCurve.reduce((best, tried) => (tried.rate > best.rate ? tried : best));
  const replicates = searchCurve.reduce((sum, tried) => sum + tried.replicates, 0);
  const found = { bestValue: best.value, bestPower: best.rate, replicates };
  return {
    search: [{ variable, value, lower, upper, comparison, group, power, ...found, ...(rows && { rows }) }],
    searchCurve,
  };
}

function durationTable(layout: TallyLayout, tally: Tally): PointResult['durations'] {
  return [
    ...durationRows(null, null, tally.end),
    ...layout.comparisons.flatMap(({ name, group }, row) => durationRows(name, group, tally.comparisons[row].end)),
  ];
}

export function pointResult(layout: TallyLayout, tally: Tally, extras: PointExtras): PointResult {
  const replicates = tally.count;
  const enrolled = enrolledCounts(layout, tally.groups, replicates);
  const subjects = subjectTables(layout, tally);
  const records = recordTables(layout, tally, subjects);
  return {
    point: extras.point,
    variables: { ...layout.variables },
    replicates,
    source: layout.simulated ? 'simulated' : 'dealt',
    redraws: tally.redraws,
    ...(layout.sameSubjects && { sameSubjects: true }),
    ...(layout.finalEvents && { finalEvents: layout.finalEvents }),
    comparisons: comparisonCounts(layout, tally),
    falsePositives: falsePositiveTable(extras.nullCheck),
    graph: [...(layout.graph ?? [])],
    families: familyTable({ layout, tally }, extras.nullCheck),
    decisions: decisionTable({ layout, tally }, extras.nullCheck),
    endpoints: tally.endpoints.map(({ name, group, values }) => ({
      name,
      group,
      ...endpointDefinition(layout, name),
      ...spreadOf(values),
      ...ignoredField(
        layout,
        layout.endpoints.find((endpoint) => endpoint.name === name),
      ),
    })),
    ...analysisTables(layout, tally.analyses, replicates),
    reasons: reasonTable(layout, tally),
    ...records,
    groups: records.groups.map((row, group) => ({
      ...row,
      open: finite((replicates - (tally.adaptation?.closed[group] ?? 0)) / replicates),
    })),
    dropout: layout.groups.map(({ name }, group) => ({
      group: name,
      rate: finite(tally.groups[group].lost / enrolled[group]),
      intercept: finite(extras.intercepts?.[group]),
      mechanism: layout.dropout?.[group] ?? null,
    })),
    intercurrent: intercurrentTable(layout, tally.groups, replicates),
    subjectOutcomes: subjects.subjectOutcomes,
    thresholds: [...(layout.thresholds ?? [])],
    retention: retentionTable(layout, tally.groups, replicates),
    looks: lookTable(layout, tally.comparisons, replicates),
    durations: durationTable(layout, tally),
    durationShares: durationShares(tally.end),
    ...(layout.adaptation && tally.adaptation && adaptationTables(layout.adaptation, tally.adaptation, replicates)),
    escalation: escalationTable(layout.escalation, tally.escalation, replicates),
    ...searchTables(extras.search),
    ...optimalTimeTables(layout),
  };
}
