/** Where a power curve reaches the usual power. docs/methods/monte-carlo.md has the method. */
import { normalQuantile } from '../../numerics/distributions.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { counted, formatPercent, givenPercent, joinLabels, listOf } from '../format.ts';
import { areApart, bracket, commonFigure, intervalOf, namedInterval, type Simulated } from './monte-carlo.ts';
import { extremes, greatest } from './phrases.ts';
import { directionClause, type RateEntry } from './rates.ts';
import { eventsOf, saysVariable, sizeBetween, sizeInWords, trialSize } from './sizes.ts';
import { formatLimit, formatValue, labelOf, type Sweep, type SweepAxis, subjectsOf } from './sweep.ts';

/** The power that trials are usually sized for. */
export const USUAL_POWER = 0.8;

const MOST_PARTS = 3;
const POWER = `a power of ${givenPercent(USUAL_POWER)}`;

/** A point of a power curve. */
export interface Step {
  readonly size: number;
  readonly replicates: number;
  readonly rate: number;
  readonly lower: number;
  readonly upper: number;
}

/** Where the line between a step and the one before it has the power. The probit of power is straight in √size. */
function crossing(steps: readonly Step[], index: number, powerOf: (step: Step) => number, power: number): number {
  const pair = [steps[index - 1], steps[index]];
  const [from, to] = pair.map((step) => normalQuantile(powerOf(step)));
  const share = Number.isFinite(from) ? (normalQuantile(power) - from) / (to - from) : 1;
  const [a, b] = pair.map(({ size }) => Math.sqrt(size));
  return (a + share * (b - a)) ** 2;
}

/**
 * The size that has the power, from steps in rising order. Its limits are where the lines through the rates' limits
 * have it, which is safe however the rates are correlated. Outside the sizes tried, the value is the nearest of them,
 * and the limit is infinite.
 */
export function sizeNeeded(steps: readonly Step[], power: number): Simulated {
  const last = steps.length - 1;
  // A rate of 0% or 100% has no probit, and is moved in by half a replicate.
  const rateOf = ({ rate, replicates }: Step): number =>
    rate === 0 || rate === 1 ? (rate * replicates + 0.5) / (replicates + 1) : rate;
  const at = (index: number, powerOf: (step: Step) => number): number =>
    index < 0 || index > last ? steps[last].size : index === 0 ? steps[0].size : crossing(steps, index, powerOf, power);
  const firstPossible = steps.findIndex(({ upper }) => upper >= power);
  const hasReached = steps.findLastIndex(({ lower }) => lower < power) + 1;
  return {
    value: at(
      steps.findIndex((step) => rateOf(step) >= power),
      rateOf,
    ),
    lower: firstPossible === 0 ? -Infinity : at(firstPossible, ({ upper }) => upper),
    upper: hasReached > last ? Infinity : at(hasReached, ({ lower }) => lower),
  };
}

/** One row's power against the axis, with the other variables held. */
interface Curve {
  /** In the axis's order. */
  readonly entries: readonly RateEntry[];
  readonly steps: readonly Step[];
  /** What tells it from the other curves, such as "low, effect = 2". */
  readonly label: string;
}

function curvesAlong(axis: SweepAxis, all: readonly RateEntry[], { axes }: Sweep): Curve[] {
  const others = axes.filter((other) => other !== axis);
  const sizeOf = ({ point }: RateEntry): number => Number(axis.valueAt(point));
  const hasGroups = all.some(({ item }) => item !== all[0].item);
  const labelled = groupBy(all, ({ row, point }) => joinLabels(hasGroups && row.group, labelOf(point, others)));
  return Array.from(labelled, ([label, own]) => {
    const entries = own.toSorted((a, b) => sizeOf(a) - sizeOf(b));
    const steps = entries.map((entry) => {
      const { rate, lower, upper } = entry.row;
      return { size: sizeOf(entry), replicates: entry.point.replicates, rate, lower, upper };
    });
    return { entries, steps, label };
  });
}

const forCurve = ({ label }: Curve): string => label && ` for ${label}`;
const reaches = ({ steps }: Curve): boolean => steps.some(({ rate }) => rate >= USUAL_POWER);
/** A curve at 79% is not set against one at 80%: it falls short only if its intervals do. */
const mayReach = ({ steps }: Curve): boolean => steps.some(({ upper }) => upper >= USUAL_POWER);

/** The side on which a curve's successes lie, where it reaches the power. */
function directionAt({ entries }: Curve): string {
  return directionClause(entries.find(({ row }) => row.rate >= USUAL_POWER) ?? entries[entries.length - 1]);
}

/** The trial at a value of the axis that lies among the curve's. */
function trialAt(value: number, { entries, steps }: Curve, sweep: Sweep): string {
  const index = steps.findIndex(({ size }) => size >= value);
  const [before, after] = index > 0 ? [index - 1, index] : [0, 0];
  const [from, to] = [before, after].map((at) => trialSize(entries[at].point, sweep));
  const share = index > 0 ? (value - steps[before].size) / (steps[after].size - steps[before].size) : 0;
  return sizeInWords(sizeBetween(from, to, share));
}

/** A size that has been tried only as a whole number is rounded up, and its interval outwards. */
function rounded({ value, lower, upper }: Simulated, { steps }: Curve): Simulated {
  if (!steps.every(({ size }) => Number.isInteger(size))) {
    const [short, from, to] = [value, lower, upper].map((figure) => Number(figure.toPrecision(3)));
    return { value: Math.min(short, steps[steps.length - 1].size), lower: from, upper: to };
  }
  const up = (figure: number): number => Math.ceil(figure - 1e-9);
  return { value: up(value), lower: lower === upper ? up(lower) : Math.floor(lower + 1e-9), upper: up(upper) };
}

function neededClause(needed: Simulated, curve: Curve, axis: SweepAxis, sweep: Sweep, several = false): string {
  const { value, lower, upper } = needed;
  const [{ size: smallest, rate }] = curve.steps;
  const isBound = rate >= USUAL_POWER && value === smallest;
  const error =
    upper === Infinity
      ? `Monte Carlo error allows ${lower === -Infinity ? 'sizes outside those tried' : `from ${formatLimit(lower)} to more than was tried`}`
      : lower === -Infinity
        ? upper > value && `Monte Carlo error allows up to ${formatLimit(upper)}`
        : several
          ? `the 95% Monte Carlo intervals span ${intervalOf(needed, formatLimit)}`
          : namedInterval(needed, formatLimit);
  const isBeyond = !several && !reaches(curve);
  const how = isBound ? 'the least tried' : isBeyond ? 'the most tried' : 'interpolated';
  const trial = trialAt(value, curve, sweep);
  const at = joinLabels(!saysVariable(trial, axis.title, value) && `${axis.title} = ${formatValue(value)}`, how);
  const amount = isBound && upper <= value ? 'at most' : isBeyond ? 'probably over' : 'about';
  return `${amount} ${trial}${bracket(at, error, directionAt(curve))}`;
}

function shortfallSentence(short: readonly Curve[], name: string, isAll: boolean, sweep: Sweep): string {
  const ends = short.map(({ entries }) => entries[entries.length - 1]);
  const { row, point } = greatest(ends, (entry) => entry.row.upper);
  const which = isAll
    ? ''
    : ` for ${short.length > MOST_PARTS ? `the other ${short.length} cases` : listOf(short.map(({ label }) => label))}`;
  const largest = `the largest, ${sizeInWords(trialSize(point, sweep))}`;
  const there =
    short.length > 1
      ? `it is at most ${formatPercent(row.upper)}, allowing for Monte Carlo error`
      : `it is ${formatPercent(row.rate)}${bracket(namedInterval(row, formatPercent))}`;
  const verdict = row.upper >= USUAL_POWER ? 'clearly gives' : 'gives';
  return `No size tried ${verdict} ${name} ${POWER}${which}: at ${largest}, ${there}.`;
}

function sizeSentences(curves: readonly Curve[], axis: SweepAxis, sweep: Sweep): string[] {
  const { name } = curves[0].entries[0].row;
  const isFound = curves.some(reaches) ? mayReach : reaches;
  const found = curves.filter(isFound).map((curve) => ({ curve, ...sizeNeeded(curve.steps, USUAL_POWER) }));
  const short = curves.filter((curve) => !isFound(curve));
  const shortfall = short.length > 0 ? [shortfallSentence(short, name, found.length === 0, sweep)] : [];
  if (found.length === 0) {
    return shortfall;
  }
  const lead = `For ${POWER}, ${name} needs`;
  const part = ({ curve, ...needed }: (typeof found)[number]): string =>
    neededClause(rounded(needed, curve), curve, axis, sweep);
  if (found.length === 1) {
    return [`${lead}${found[0].curve.label && `, for ${found[0].curve.label},`} ${part(found[0])}.`, ...shortfall];
  }
  if (!areApart(found.map(({ curve, ...needed }) => rounded(needed, curve)))) {
    const { curve } = greatest(found, ({ value }) => value);
    const named = listOf(found.map((own) => `(${own.curve.label})`));
    const cases = found.length > MOST_PARTS ? `the ${found.length} cases` : named;
    // The size is not that of the cases which fall short, and a headline must say so by itself.
    const which = short.length > 0 ? `, in ${found.length} of the ${curves.length} cases,` : '';
    const common = neededClause(rounded(commonFigure(found), curve), curve, axis, sweep, true);
    return [`${lead}${which} ${common}.`, `Monte Carlo error hides any difference between ${cases}.`, ...shortfall];
  }
  const shown = found.length > MOST_PARTS ? extremes(found, ({ value }) => value) : found;
  const parts = shown.map((own) => `${forCurve(own.curve)}, ${part(own)}`);
  const between = shown.length < found.length ? ` These are the ends of ${found.length} cases.` : '';
  return [`${lead}:${parts.join(';')}.${between}`, ...shortfall];
}

/** Power has no known shape in a dose or an effect, so the answer is the values tried on each side of the crossing. */
function valueSentences(curves: readonly Curve[], axis: SweepAxis): string[] {
  const found = curves.filter(mayReach).map((curve) => {
    const { steps } = curve;
    const clear = steps.find(({ lower }) => lower >= USUAL_POWER);
    const fall = clear && steps.find(({ size, upper }) => size > clear.size && upper < USUAL_POWER);
    const lower = steps[steps.findIndex(({ upper }) => upper >= USUAL_POWER) - 1]?.size ?? -Infinity;
    const value = steps.find(({ rate }) => rate >= USUAL_POWER)?.size ?? lower;
    return { curve, fall, value, lower, upper: clear?.size ?? Infinity };
  });
  const where = (span: Simulated): string =>
    Number.isFinite(span.lower) && Number.isFinite(span.upper)
      ? `between ${formatLimit(span.lower)} and ${formatLimit(span.upper)}`
      : intervalOf(span, formatLimit) || 'anywhere';
  const part = ({ curve, fall, ...span }: (typeof found)[number]): string => {
    const isLikely = span.upper === Infinity && reaches(curve);
    const details = bracket(
      directionAt(curve),
      isLikely && `${formatLimit(span.value)} reaches it, but only within Monte Carlo error`,
      fall ? `it falls short again at ${formatLimit(fall.size)}` : '',
    );
    return `${where(span)}${forCurve(curve)}${details}`;
  };
  const lead = `The least value of ${axis.title} that gives ${curves[0].entries[0].row.name} ${POWER} lies`;
  const missed = curves.length - found.length;
  const rest = missed > 0 ? [`In ${counted(missed, 'other case')}, no value tried reaches that power.`] : [];
  if (found.length <= MOST_PARTS) {
    return [...found.map((own, index) => `${index === 0 ? lead : 'It lies'} ${part(own)}.`), ...rest];
  }
  const ends = [greatest(found, ({ upper }) => -upper), greatest(found, ({ lower }) => lower)];
  return ends[0].upper <= ends[1].lower
    ? [`${lead}, at the ends of ${found.length} cases, ${listOf(ends.map(part))}.`, ...rest]
    : [`${lead} ${where(commonFigure(found))} in ${found.length} cases.`, ...rest];
}

/** An agreement, a no-go or a false claim has no power to reach. */
function hasPower([{ row, withoutEffect }]: readonly RateEntry[]): boolean {
  return row.test !== 'agree' && !row.spurious && withoutEffect === undefined;
}

/** The axis of a dose or an effect, along which power rises from below a half and reaches the usual power. */
function valueAxisOf(entries: readonly RateEntry[], sweep: Sweep): SweepAxis | undefined {
  const axis = sweep.axes.find(({ curve, sizes }) => curve && !sizes && hasPower(entries));
  const curves = axis ? curvesAlong(axis, entries, sweep) : [];
  const rises = curves.every(({ steps: [first] }) => first.size >= 0 && first.rate < 0.5);
  return rises && curves.some(reaches) ? axis : undefined;
}

/** The axis along which the trial grows, if a comparison can be sized on it. */
export function sizeAxisOf(entries: readonly RateEntry[], sweep: Sweep): SweepAxis | undefined {
  const numeric = sweep.axes.filter((axis) => axis.numeric && hasPower(entries));
  const grows = (axis: SweepAxis, measure: (entry: RateEntry) => number): boolean =>
    curvesAlong(axis, entries, sweep).every(
      ({ entries: own, steps }) => steps[0].size >= 0 && measure(own[own.length - 1]) > measure(own[0]),
    );
  // Where the last look waits for events, they make the power, and the subjects only the wait.
  const size =
    numeric.find((axis) => grows(axis, ({ point }) => eventsOf(point, sweep) ?? 0)) ??
    numeric.find((axis) => axis.sizes && grows(axis, ({ point }) => subjectsOf(point)));
  // Two sizes beside a range of effects ask what each size can detect.
  return size?.curve || !valueAxisOf(entries, sweep) ? size : undefined;
}

/** The size, or else the dose or effect, at which a comparison has the usual power. */
export function neededSentences(entries: readonly RateEntry[], sweep: Sweep): string[] {
  const size = sizeAxisOf(entries, sweep);
  if (size) {
    return sizeSentences(curvesAlong(size, entries, sweep), size, sweep);
  }
  const axis = valueAxisOf(entries, sweep);
  return axis ? valueSentences(curvesAlong(axis, entries, sweep), axis) : [];
}
