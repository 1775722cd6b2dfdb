import {
  addRanked,
  type Distribution,
  mergeDistributions,
  noDistribution,
  type Ranks,
  ranksOf,
  sampleBytes,
} from './distribution.ts';
import type { TallyLayout } from './layout.ts';
import { type SubjectSamples, subjectTables } from './subject-tables.ts';
import { type AdaptationTally, addAdaptation, mergeAdaptation, noAdaptation } from './tally/adaptation.ts';
import { type AnalysisTally, addFit, mergeAnalysis, noAnalysis } from './tally/analyses.ts';
import {
  addDecision,
  addEnd,
  type ComparisonTally,
  type EndTally,
  mergeComparison,
  mergeEnd,
  noComparison,
  noEnd,
} from './tally/comparisons.ts';
import { mergeCounts } from './tally/counts.ts';
import { addChoices, type ChoiceTally, noChoices } from './tally/decisions.ts';
import { addEscalation, type EscalationTally, mergeEscalation, noEscalation } from './tally/escalation.ts';
import { addEvents, noEvents } from './tally/events.ts';
import { addFamily, type FamilyTally, mergeFamily, noFamily } from './tally/families.ts';
import { addIntervals, noIntervals } from './tally/intervals.ts';
import {
  type CellFilter,
  mergeCells,
  mergeOutput,
  noOutput,
  outputAdder,
  reserveCells,
  type StoredOutput,
  settleCells,
  storedOutput,
} from './tally/outputs.ts';
import type { Replicate } from './tally/replicate.ts';
import { addSubjectOutcomes, noSubjectOutcomes } from './tally/subject-outcomes.ts';
import { type GroupTally, groupAdder, mergeGroup, noGroups } from './tally/subjects.ts';

export type { Replicate };

/** Consecutive replicates of one point, summed up as data that can be cloned. Its size does not grow with them. */
export interface Tally extends SubjectSamples {
  first: number;
  count: number;
  redraws: number;
  readonly groups: GroupTally[];
  readonly analyses: AnalysisTally[];
  readonly endpoints: { readonly name: string; readonly group: string; readonly values: Distribution }[];
  readonly comparisons: ComparisonTally[];
  readonly families: FamilyTally[];
  readonly choices: ChoiceTally;
  readonly end: EndTally;
  readonly escalation?: EscalationTally;
  readonly adaptation?: AdaptationTally;
}

/** A block's tally as the journal has it, with no room to spare. */
export interface StoredTally extends Omit<Tally, 'outputs' | 'settled'> {
  readonly outputs: StoredOutput[];
}

interface Fold {
  /** Takes the next replicate. */
  add(replicate: Replicate): void;
  readonly tally: Tally;
  /** Nothing may be added afterwards. */
  finish(): StoredTally;
  /** As `finish`, but with the subjects' tables in place of their samples, so that it can be merged with no other. */
  settle(): Tally;
}

/** An endpoint's percentiles are exact up to twice as many replicates. */
const SAMPLED_REPLICATES = 10_000;

/** The most memory that the samples of outputs may take at once. */
const MOST_SAMPLE_BYTES = 100_000_000;

function noTally(layout: TallyLayout): Tally {
  return {
    first: 0,
    count: 0,
    redraws: 0,
    groups: noGroups(layout),
    outputs: layout.outputs.map(noOutput),
    events: layout.events.map(() => noEvents(layout)),
    subjectOutcomes: noSubjectOutcomes(layout),
    intervals: noIntervals(layout),
    analyses: layout.analyses.map(noAnalysis),
    endpoints: [],
    comparisons: layout.comparisons.map(noComparison),
    families: layout.families?.map(noFamily) ?? [],
    choices: noChoices(layout),
    end: noEnd(),
    escalation: layout.escalation && noEscalation(layout.escalation),
    adaptation: layout.adaptation && noAdaptation(layout.adaptation),
  };
}

function endpointAt({ endpoints }: Tally, row: number, { name, group }: { name: string; group: string }): Distribution {
  endpoints[row] ??= { name, group, values: noDistribution(SAMPLED_REPLICATES) };
  return endpoints[row].values;
}

function addReplicateResult(tally: Tally, layout: TallyLayout, replicate: Replicate, ranks: Ranks): void {
  const { replicateResult } = replicate;
  for (const [index, analysis] of tally.analyses.entries()) {
    addFit(analysis, index, replicate, ranks);
  }
  for (const [row, endpoint] of replicateResult.endpoints.entries()) {
    addRanked(endpointAt(tally, row, endpoint), endpoint.value, ranks);
  }
  for (const [row, comparison] of tally.comparisons.entries()) {
    addDecision(comparison, row, replicateResult, ranks);
  }
  for (const [index, family] of layout.families?.entries() ?? []) {
    addFamily(tally.families[index], family, replicateResult);
  }
  if (tally.adaptation && layout.adaptation) {
    addAdaptation(tally.adaptation, layout.adaptation, replicateResult);
  }
  if (tally.escalation && replicate.escalation) {
    addEscalation(tally.escalation, replicate.escalation);
  }
  addChoices(tally.choices, replicateResult);
  if (replicateResult.end) {
    addEnd(tally.end, replicateResult.end, ranks);
  }
}

function mergeEach<Part, Later>(parts: Part[], later: Later[], merge: (part: Part, later: Later) => void): void {
  for (const [index, part] of parts.entries()) {
    merge(part, later[index]);
  }
}

function mergeTallies(tally: Tally, later: StoredTally, isMerged?: CellFilter): void {
  if (tally.count === 0) {
    tally.first = later.first;
  }
  tally.count += later.count;
  tally.redraws += later.redraws;
  mergeEach(tally.groups, later.groups, mergeGroup);
  mergeEach(tally.outputs, later.outputs, (output, own) => mergeOutput(output, own, isMerged));
  mergeEach(tally.events.flat(), later.events.flat(), mergeDistributions);
  mergeEach(tally.subjectOutcomes, later.subjectOutcomes, (cells, own) => mergeEach(cells, own, mergeDistributions));
  mergeEach(tally.intervals, later.intervals, (cells, own) => mergeEach(cells, own, mergeDistributions));
  mergeEach(tally.analyses, later.analyses, mergeAnalysis);
  mergeEach(tally.comparisons, later.comparisons, mergeComparison);
  mergeEach(tally.families, later.families, mergeFamily);
  mergeEach(tally.choices, later.choices, mergeCounts);
  mergeEnd(tally.end, later.end);
  if (tally.adaptation && later.adaptation) {
    mergeAdaptation(tally.adaptation, later.adaptation);
  }
  if (tally.escalation && later.escalation) {
    mergeEscalation(tally.escalation, later.escalation);
  }
  for (const [row, endpoint] of later.endpoints.entries()) {
    mergeDistributions(endpointAt(tally, row, endpoint), endpoint.values);
  }
}

/**
 * Merges the blocks of a series, which `blocks` gives in order, afresh at each call. The last bits of the
 * sums depend on where blocks begin. Where the samples of all output times would outgrow memory, it goes through
 * the blocks several times, for some of those times each.
 */
export function mergeBlocks(
  layout: TallyLayout,
  replicates: number,
  blocks: (pass: number) => Iterable<StoredTally>,
  mostBytes = MOST_SAMPLE_BYTES,
): Tally {
  const counts = layout.groups.map(({ size }) => replicates * size);
  const bytes = layout.outputs
    .flatMap(({ times }) => times.map(({ length }, group) => length * sampleBytes(counts[group])))
    .reduce((sum, count) => sum + count, 0);
  const passes = Math.max(1, Math.ceil(bytes / mostBytes));
  const tally = noTally(layout);
  for (let pass = 0; pass < passes; pass++) {
    const isOwn = (cell: number): boolean => cell % passes === pass;
    for (const [index, output] of layout.outputs.entries()) {
      reserveCells(tally.outputs[index], output, counts, isOwn);
    }
    for (const block of blocks(pass)) {
      if (pass === 0) {
        mergeTallies(tally, block, isOwn);
      } else {
        mergeEach(tally.outputs, block.outputs, (output, later) => mergeCells(output, later, isOwn));
      }
    }
    if (passes > 1) {
      for (const output of tally.outputs) {
        settleCells(output, isOwn);
      }
    }
  }
  return tally;
}

function copyOf(layout: TallyLayout, tally: StoredTally): Tally {
  const copy = noTally(layout);
  mergeTallies(copy, tally);
  return copy;
}

/** Going on from `earlier`, the first part of a block, gives the same bits as folding the block in one go. */
export function createFold(layout: TallyLayout, earlier?: StoredTally): Fold {
  const tally = earlier ? copyOf(layout, earlier) : noTally(layout);
  const addGroups = groupAdder(layout, tally.groups);
  const outputAdders = layout.outputs.map((output, index) => outputAdder(output, tally.outputs[index]));
  const copyWithout = (emptied: Partial<TallyLayout>): Tally => ({
    ...copyOf({ ...layout, ...emptied }, tally),
    // The groups count leavers by the outputs' visits, which the copy lacks.
    groups: tally.groups,
  });
  return {
    add(replicate: Replicate): void {
      const { index, replicateResult } = replicate;
      if (tally.count++ === 0) {
        tally.first = index;
      }
      tally.redraws += replicate.redraws;
      const ranks = ranksOf(index, tally.first);
      addGroups(replicate);
      for (const addOutput of outputAdders) {
        addOutput(replicateResult.trial, ranks);
      }
      for (const [event, own] of layout.events.entries()) {
        addEvents(tally.events[event], own, replicate, ranks);
      }
      addSubjectOutcomes(tally.subjectOutcomes, layout, replicate, ranks);
      addIntervals(tally.intervals, layout, replicate, ranks);
      addReplicateResult(tally, layout, replicate, ranks);
    },
    tally,
    finish: () => ({ ...copyWithout({ outputs: [] }), outputs: tally.outputs.map(storedOutput) }),
    settle: () => ({
      ...copyWithout({ outputs: [], events: [], subjectOutcomes: [], intervals: undefined }),
      settled: subjectTables(layout, tally),
    }),
  };
}
