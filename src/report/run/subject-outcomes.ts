import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult } from '../../result/result.ts';
import { BOX_CAPTION, boxLayers } from '../boxes.ts';
import { type Figure, figure, type Section } from '../document.ts';
import { distinct, formatInterval, formatNumber, formatPercent, joinLabels, listOf } from '../format.ts';
import { type Column, numberColumn, textColumn } from '../table.ts';
import { thresholdLayer } from '../thresholds.ts';
import { groupsOf } from './subjects.ts';
import { courseExamples, type Examples, type Sweep } from './sweep.ts';
import { sweptTable } from './tables.ts';

type Row = NonNullable<PointResult['subjectOutcomes']>[number];

const SAMPLE_NOTE =
  'The mean is of all subjects. Percentiles and shares are of a sample of at least 1,000, where there are more.';

const COLUMNS: Column<Row>[] = [
  textColumn('Outcome', ({ name }) => name),
  textColumn('Group', ({ group }) => group),
  numberColumn('Mean', ({ mean }) => formatNumber(mean)),
  numberColumn('Median', ({ p50 }) => formatNumber(p50), SAMPLE_NOTE),
  numberColumn('5th to 95th percentile', ({ p5, p95 }) => formatInterval(p5, p95)),
  numberColumn("Share within the reference's 5th to 95th", ({ group, reference, withinReference }) =>
    group === reference ? 'reference' : formatPercent(withinReference),
  ),
];

/** A condition is 0 or 1, and its share is an endpoint's to show. */
function measuredRows({ subjectOutcomes = [] }: PointResult): Row[] {
  const isCondition = ({ p5, p25, p50, p75, p95 }: Row): boolean =>
    [p5, p25, p50, p75, p95].every((value) => value === 0 || value === 1);
  return [...groupBy(subjectOutcomes, ({ name }) => name).values()].filter((own) => !own.every(isCondition)).flat();
}

function spreadFigure(names: readonly string[], { views, note }: Examples, groups: string[]): Figure[] {
  const isAlone = names.length === 1;
  const panels = names.flatMap((name) =>
    views.map(({ label, point }) => ({
      panel: joinLabels(!isAlone && name, label),
      rows: (point.subjectOutcomes ?? []).filter((row) => row.name === name),
      thresholds: (point.thresholds ?? []).filter(({ kind, of }) => kind === 'outcome' && of === name),
    })),
  );
  const boxes = panels.flatMap(({ panel, rows }) =>
    rows.map((row) => ({ ...row, at: { panel, y: row.group, series: row.group } })),
  );
  const references = boxes.filter(({ group, reference }) => group === reference);
  return figure(
    `Subjects' own ${isAlone ? `values of ${names[0]}` : 'outcomes'}, by group`,
    ['Subjects are pooled over the replicates.', BOX_CAPTION, note],
    {
      x: isAlone ? { title: names[0] } : { title: "A subject's value", free: true },
      y: { title: '' },
      series: groups,
      noLegend: true,
      columns: views.length % 3 === 0 ? 3 : 2,
      layers: [
        {
          mark: 'shade',
          data: references.map(({ at: { panel }, p5, p95 }) => ({ panel, x: p5, x2: p95 })),
          label: `5th to 95th percentile of ${listOf(distinct(references.map(({ group }) => group)))}`,
        },
        thresholdLayer(
          panels.flatMap(({ panel, thresholds }) => thresholds.map((row) => ({ ...row, panel }))),
          ({ panel, value }) => [{ panel, x: value }],
        ),
        ...boxLayers(boxes),
      ],
    },
  );
}

export function subjectOutcomeSection(sweep: Sweep): Section {
  const examples = courseExamples(sweep);
  const names = distinct(examples.views.flatMap(({ point }) => measuredRows(point).map(({ name }) => name)));
  // An outcome's design points can be compared only on an axis that they share.
  const charts = examples.views.length > 1 ? names.map((name) => [name]) : [names];
  return {
    heading: "Subjects' outcomes",
    blocks: [
      ...charts.flatMap((own) => spreadFigure(own, examples, groupsOf(sweep))),
      ...sweptTable(sweep, measuredRows, COLUMNS, { title: "Subjects' outcomes, pooled over the replicates" }),
    ],
  };
}
