import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult } from '../../result/result.ts';
import { evenlySpaced } from '../../result/thin.ts';
import { distinct, formatCount, joinLabels } from '../format.ts';
import { courseExamples, type Examples, labelOf, type Sweep, type SweepAxis } from './sweep.ts';

/** There are this many pens. */
const MOST_LEVELS = 21;

/** One group's records at several design points, as those of one point whose groups are the levels of the axis. */
function levelsAsGroups(group: string, line: readonly PointResult[], axis: SweepAxis): PointResult {
  const joined = <Row extends { group: string }>(rowsOf: (point: PointResult) => readonly Row[] | undefined): Row[] =>
    line.flatMap((point) =>
      (rowsOf(point) ?? []).filter((row) => row.group === group).map((row) => ({ ...row, group: axis.labelAt(point) })),
    );
  return {
    ...line[0],
    groups: joined(({ groups }) => groups),
    outputs: joined(({ outputs }) => outputs),
    categories: joined(({ categories }) => categories),
    survival: joined(({ survival }) => survival),
    forecastErrors: joined(({ forecastErrors }) => forecastErrors),
    intervals: joined(({ intervals }) => intervals),
    retention: joined(({ retention }) => retention),
    thresholds: line.flatMap(({ thresholds = [] }) => thresholds),
  };
}

/** A view for each group at some values of the other variables, in which the levels of `axis` are the `series`. */
export function overlayOf(sweep: Sweep, axis: SweepAxis): Examples & { readonly series: string[] } {
  const others = sweep.axes.filter((other) => other !== axis);
  const lines = groupBy(sweep.points, (point) => labelOf(point, others));
  const series = evenlySpaced(distinct(sweep.points.map(axis.labelAt)), MOST_LEVELS);
  const examples = courseExamples({ ...sweep, axes: others, points: [...lines.values()].map(([first]) => first) });
  const views = examples.views.flatMap(({ label, point }) => {
    const line = (lines.get(labelOf(point, others)) ?? []).filter((own) => series.includes(axis.labelAt(own)));
    const groups = distinct(line.flatMap(({ groups }) => groups.map(({ group }) => group)));
    return groups.map((group) => ({
      label: joinLabels(groups.length > 1 && group, label),
      point: levelsAsGroups(group, line, axis),
    }));
  });
  const notes = [
    series.length < axis.levels &&
      `Shown for ${series.length} of the ${formatCount(axis.levels)} values of ${axis.title}.`,
    examples.note && 'Shown for some values of the other variables.',
  ];
  return { views, series, note: notes.filter(Boolean).join(' ') || false };
}
