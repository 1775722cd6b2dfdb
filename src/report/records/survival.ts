import { groupBy } from '../../numerics/group-by.ts';
import { SURVIVAL_STEPS } from '../../result/thin.ts';
import { RATE_DOMAIN } from '../chart/plot.ts';
import { type Figure, figure } from '../document.ts';
import { timeTitle } from '../format.ts';
import { type RecordViews, rowsOf } from './views.ts';

export function survivalFigures(records: RecordViews): Figure[] {
  const curves = [...groupBy(rowsOf(records, 'survival'), ({ name }) => name)];
  return curves.flatMap(([name, rows]) => {
    // A few long survivors would otherwise squeeze the curves against the axis.
    const end =
      rows.reduce((latest, { time, survival }) => (survival > 0.01 ? Math.max(latest, time) : latest), 0) || Infinity;
    const data = rows
      .filter(({ time }) => time <= end)
      .map((row) => ({ panel: row.view, series: row.group, x: row.time, y: row.survival }));
    // Steps drawn through only some of a curve's events would lie above it.
    const thinned = [...groupBy(rows, ({ view, group }) => `${view}\n${group}`).values()].some(
      ({ length }) => length > SURVIVAL_STEPS.simulated,
    );
    const pooled = !records.profiles && 'Subjects are pooled over the replicates.';
    return figure(`Kaplan-Meier curves of ${name}`, [pooled, records.note], {
      x: { title: timeTitle(records.timeUnit), zero: true },
      y: { title: 'Share without an event', format: 'percent', domain: RATE_DOMAIN },
      series: records.groups,
      layers: [{ mark: pooled && thinned ? 'line' : 'step', data }],
    });
  });
}
