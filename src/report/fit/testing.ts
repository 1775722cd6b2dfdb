import type { FitResult, GraphRow } from '../../result/result.ts';
import { paragraph, type Section } from '../document.ts';
import { formatGiven, listOf } from '../format.ts';
import { graphBlocks } from '../graph.ts';

function succeeded({ comparisons }: FitResult, { name, group }: GraphRow): boolean {
  return comparisons.some((row) => row.name === name && row.group === group && row.success);
}

export function testingSentences(result: FitResult): string[] {
  const { graph = [] } = result;
  if (graph.length === 0) {
    return [];
  }
  const names = graph.filter((row) => succeeded(result, row)).map(({ node }) => node);
  const verdict =
    names.length === 0
      ? 'no hypothesis succeeds'
      : `${names.length} of ${graph.length} hypotheses succeed${names.length > 1 ? '' : 's'}: ${listOf(names)}`;
  return [`Under the graph, at a familywise alpha of ${formatGiven(graph[0].alpha)}, ${verdict}.`];
}

export function testingSection(result: FitResult): Section {
  const { graph = [], comparisons } = result;
  const fill = { isFilled: (row: GraphRow) => succeeded(result, row), meaning: 'succeeded' };
  const blocks = graphBlocks({ graph, comparisons, fill });
  const adjusted = paragraph("The p-values of the graph's nodes are adjusted for it. Their intervals are not.");
  return { heading: 'Multiplicity', blocks: blocks.length > 0 ? [...blocks, adjusted] : [] };
}
