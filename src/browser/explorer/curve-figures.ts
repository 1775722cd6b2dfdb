import type { CurvePoint, TypicalCurve } from '../../conduct/typical-curves.ts';
import { type Axis, type Datum, RATE_DOMAIN } from '../../report/chart/plot.ts';
import { type Figure, figure } from '../../report/document.ts';
import { formatCount, timeTitle } from '../../report/format.ts';
import { labelsIn } from '../../report/labelled.ts';
import type { Scenario } from '../../scenario/scenario.ts';

/** The typical subjects at one state of the controls. */
export interface Typical extends Pick<Scenario, 'timeUnit' | 'labels'> {
  readonly groups: readonly string[];
  readonly curves: readonly TypicalCurve[];
  /** Why there are no curves, if the typical subject cannot be simulated. */
  readonly fault?: string;
}

export interface Comparing {
  readonly now: Typical;
  readonly pinned?: Typical;
}

/** Beyond this many visits in a group, their dots would hide the line. */
const MOST_DOTS = 30;

function axisOf({ kind, category }: TypicalCurve, label: string): Axis {
  switch (kind) {
    case 'value':
      return { title: label };
    case 'mean':
      return { title: `Mean of ${label}` };
    case 'share':
      return {
        title: `Share with ${category === '1' ? label : `${label} = ${category}`}`,
        format: 'percent',
        domain: RATE_DOMAIN,
      };
    case 'eventFree':
      return { title: 'Share without the event', format: 'percent', domain: RATE_DOMAIN };
    case 'events':
      return { title: 'Mean number of events so far', zero: true };
  }
}

/** A figure for each output, with the pinned state's curves dashed behind the present ones. */
export function curveFigures({ now, pinned }: Comparing): Figure[] {
  const named = labelsIn(now);
  const series = [...new Set([...now.groups, ...(pinned?.groups ?? [])])].map(named);
  return now.curves.flatMap((curve) => {
    const label = named(curve.output);
    const before =
      pinned?.curves.find(({ output, kind }) => output === curve.output && kind === curve.kind)?.line ?? [];
    const axis = axisOf(curve, label);
    const averaged = curve.subjects !== undefined && `From ${formatCount(curve.subjects)} such subjects in each group.`;
    if (curve.line.every(({ time }) => time === curve.line[0].time)) {
      const inRow = ({ group, value }: CurvePoint): Datum => ({ series: named(group), y: named(group), x: value });
      return figure(label, [averaged], {
        x: axis,
        y: { title: '' },
        series,
        noLegend: true,
        layers: [
          { mark: 'ring', label: 'Pinned', data: before.map(inRow) },
          { mark: 'dot', data: curve.line.map(inRow) },
        ],
      });
    }
    const at = ({ group, time, value }: CurvePoint): Datum => ({ series: named(group), x: time, y: value });
    const visits = curve.visits.length <= MOST_DOTS * now.groups.length ? curve.visits : [];
    return figure(label, [visits.length > 0 && 'Dots are the planned visits.', averaged], {
      x: { title: timeTitle(now.timeUnit) },
      y: axis,
      series,
      layers: [
        { mark: 'dashedLine', label: 'Pinned', data: before.map(at) },
        { mark: 'line', data: curve.line.map(at) },
        { mark: 'dot', data: visits.map(at) },
      ],
    });
  });
}
