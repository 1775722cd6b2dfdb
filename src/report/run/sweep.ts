import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult, RunResult } from '../../result/result.ts';
import { evenlySpaced } from '../../result/thin.ts';
import { distinct, formatCount, formatGiven, joinLabels } from '../format.ts';

export interface SweepAxis {
  /** The variable that tells its levels apart, or else all that do so together. */
  readonly title: string;
  readonly numeric: boolean;
  /** Whether a line through its levels is a fair picture, which takes more than two of them. */
  readonly curve: boolean;
  /** Whether it moves the groups' sizes, which leaves the course of their outputs alone. */
  readonly sizes: boolean;
  readonly levels: number;
  valueAt(point: PointResult): number | string;
  /** The axis's level at a point, with each of its variables named, such as "n = 40". */
  labelAt(point: PointResult): string;
}

/** The keys of the scenario that say what its sizes mean, where format 1 does not. Any value may be a variable. */
interface WrittenSizes {
  readonly sameSubjects?: unknown;
  readonly regimens?: unknown;
  readonly looks?: { readonly by?: unknown; readonly at?: unknown };
}

export interface Sweep {
  readonly scenario: WrittenSizes;
  readonly points: readonly PointResult[];
  /** The axes along which the design points differ. */
  readonly axes: readonly SweepAxis[];
  /** The values of the null check, such as "effect = 0"; empty without one. */
  readonly nullLabel: string;
  /** Whether a file's subjects were re-randomised. */
  readonly rerandomised: boolean;
  /** Whether a reader chose these points in the page, and so wants more of them drawn. */
  readonly isChosen?: boolean;
  /** The comparisons that say when to give up, as all the points show, where these are only some. */
  readonly noGo?: ReadonlySet<string>;
  /** The axis whose levels the reader wants in one panel. */
  readonly overlaid?: SweepAxis;
}

const MOST_EXAMPLES = 6;
const MOST_COURSES = 9;
const MOST_CHOSEN = 12;
const FEW_EXAMPLES = 3;

/** Text is left whole, since labels that were cut alike would join their design points in one series. */
export function formatValue(value: number | string): string {
  return typeof value === 'number' ? formatGiven(value) : value.replace(/\s+/g, ' ').trim();
}

/** A limit of an interval of a variable's values, which is empty where there is none. */
export function formatLimit(limit: number | null | undefined): string {
  return typeof limit === 'number' ? formatGiven(limit) : '';
}

export function subjectsOf({ groups }: { readonly groups: readonly { readonly size: number }[] }): number {
  return groups.reduce((sum, { size }) => sum + size, 0);
}

/** A design point's label, such as "n = 40, weeks = 12". It is empty without a sweep. */
export function labelOf(point: PointResult, axes: readonly SweepAxis[]): string {
  return joinLabels(...axes.map((axis) => axis.labelAt(point)));
}

function axisOf({ variables }: RunResult['axes'][number], points: readonly PointResult[]): SweepAxis {
  const levelsOf = (names: readonly string[]): number =>
    distinct(points.map((point) => JSON.stringify(names.map((variable) => point.variables[variable])))).length;
  const levels = levelsOf(variables);
  const telling = variables.find((variable) => levelsOf([variable]) === levels);
  const shown = telling === undefined ? variables.filter((variable) => levelsOf([variable]) > 1) : [telling];
  const numeric = telling !== undefined && points.every((point) => typeof point.variables[telling] === 'number');
  const valueAt = (point: PointResult): number | string =>
    numeric ? (point.variables[telling] as number) : shown.map((variable) => point.variables[variable]).join('/');
  const labelAt = (point: PointResult): string =>
    joinLabels(
      ...shown.map(
        (variable) => `${variable} = ${formatValue(numeric ? valueAt(point) : `${point.variables[variable]}`)}`,
      ),
    );
  const sizesOf = ({ groups }: PointResult): string => groups.map(({ size }) => size).join();
  // Sizes that vary at one value of this axis are moved by another, unless they also vary with the others held.
  const held = groupBy(points, (point) =>
    JSON.stringify(Object.entries(point.variables).filter(([key]) => !variables.includes(key))),
  );
  const sizes = variables.length === 1 && [...held.values()].some((line) => distinct(line.map(sizesOf)).length > 1);
  return { title: shown.join('/'), numeric, curve: numeric && levels > 2, sizes, levels, valueAt, labelAt };
}

export function sweepOf({ axes, points, nullCheck, inputs }: RunResult): Sweep {
  return {
    scenario: (inputs.scenario ?? {}) as WrittenSizes,
    points,
    axes: axes.map((axis) => axisOf(axis, points)).filter(({ levels }) => levels > 1),
    nullLabel: joinLabels(
      ...Object.entries(nullCheck ?? {}).map(([name, value]) => `${name} = ${formatValue(`${value}`)}`),
    ),
    rerandomised: points.some(({ source }) => source === 'dealt'),
  };
}

export interface Examples {
  readonly views: readonly { readonly label: string; readonly point: PointResult }[];
  /** A sentence that says which design points these are, if they are not all. */
  readonly note: string | false;
}

/**
 * The middle point, and the ends of as many axes through it as fit. Each differs from the middle in one variable, so
 * that the reader sees what that variable does, which a diagonal would not show.
 */
function aroundMiddle({ points, axes }: Sweep, most: number): PointResult[] {
  const middle = axes.reduce((rest, axis) => {
    const levels = [...groupBy(rest, axis.valueAt).values()];
    return levels[Math.floor(levels.length / 2)];
  }, points)[0];
  const shown = new Set<PointResult>();
  for (const axis of axes.toSorted((a, b) => b.levels - a.levels)) {
    const line = points.filter((point) =>
      axes.every((other) => other === axis || other.valueAt(point) === other.valueAt(middle)),
    );
    const ends = evenlySpaced(line, 2);
    const added = most < FEW_EXAMPLES ? ends : [middle, ...ends];
    if (new Set([...shown, ...added]).size <= most) {
      for (const point of added) {
        shown.add(point);
      }
    }
  }
  return shown.size > 0 ? points.filter((point) => shown.has(point)) : [middle];
}

/** The points at which details are drawn: all of a few, and else some that stand for the rest. */
export function examplesOf(sweep: Sweep, usually = MOST_EXAMPLES): Examples {
  const { points, axes, isChosen } = sweep;
  const most = isChosen ? MOST_CHOSEN : usually;
  const shown = points.length <= most ? points : aroundMiddle(sweep, most);
  return {
    views: shown.map((point) => ({ label: labelOf(point, axes), point })),
    note:
      shown.length < points.length && `Shown for ${shown.length} of the ${formatCount(points.length)} design points.`,
  };
}

/** Examples of what happens to subjects, for which the largest of the sizes is enough. */
export function courseExamples(sweep: Sweep): Examples {
  const axes = sweep.axes.filter(({ sizes }) => !sizes);
  const points = [...groupBy(sweep.points, (point) => labelOf(point, axes)).values()].map((own) =>
    own.reduce((largest, point) => (subjectsOf(point) > subjectsOf(largest) ? point : largest)),
  );
  const { views } = examplesOf({ ...sweep, points, axes }, MOST_COURSES);
  const note =
    views.length < points.length &&
    `Shown for ${views.length} of the ${formatCount(sweep.points.length)} design points.`;
  return { views, note };
}
