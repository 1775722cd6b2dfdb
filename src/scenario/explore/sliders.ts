import { firstWhere } from '../../numerics/binary-search.ts';
import { lastStepOf, valueAtStep } from '../range.ts';
import type { Slider } from './control.ts';

const STEPS = 50;

export type Limits = readonly [low: number, high: number];

/** The greatest of 1, 2 or 5 times a power of ten that makes at least so many steps. */
function roundStep(width: number): number {
  const most = width / STEPS;
  const exponent = Math.floor(Math.log10(most));
  return [5, 2, 1].map((digit) => Number(`${digit}e${exponent}`)).find((step) => step <= most) ?? most;
}

export const sliderOf = (min: number, max: number, by = roundStep(max - min)): Slider => ({
  kind: 'slider',
  min,
  max,
  by,
});

/** A slider in round steps that reaches at least from `low` to `high`, as far as the limits allow. */
export function roundSlider([low, high]: Limits, [least, most]: Limits = [-Infinity, Infinity], step = 0): Slider {
  const by = Math.max(step, roundStep(Math.min(high, most) - Math.max(low, least)));
  const at = (steps: number): number => valueAtStep({ from: 0, by }, steps);
  const [from, to] = [Math.floor(low / by + 1e-9), Math.ceil(high / by - 1e-9)];
  return sliderOf(at(Math.max(from, Math.ceil(least / by - 1e-9))), at(Math.min(to, Math.floor(most / by + 1e-9))), by);
}

/** A slider from the least of some values to the greatest, in steps that land on each of them if any round ones do. */
export function sliderThrough(values: readonly number[]): Slider {
  const range: Limits = [Math.min(...values), Math.max(...values)];
  const round = roundSlider(range);
  const finer = [round.by, Number(round.by.toExponential().replace(/^\d/, '1'))];
  const by = finer.find((step) => values.every((value) => Math.abs(value / step - Math.round(value / step)) < 1e-9));
  return by ? sliderOf(...range, by) : round;
}

/** With nothing else known of a value, a reader may want none of it, or twice as much. */
export function around(value: number): Limits {
  return value === 0 ? [-1, 1] : [Math.min(0, 2 * value), Math.max(0, 2 * value)];
}

/**
 * Narrows a slider to what the scenario accepts: to whole steps if it needs them, and then at either end. There is no
 * slider if the values next to `start` are refused.
 */
export function narrowed(slider: Slider, start: number, accepts: (value: number) => boolean): Slider | undefined {
  const moves = ({ by }: Slider): boolean => [1, -1].some((step) => accepts(valueAtStep({ from: start, by }, step)));
  const whole = roundSlider([slider.min, slider.max], undefined, 1);
  const moving = (slider.by < 1 ? [slider, whole] : [slider]).find(moves);
  if (!moving) {
    return undefined;
  }
  const { min, max, by } = moving;
  const at = (step: number): number => valueAtStep({ from: min, by }, step);
  const [own, last] = [Math.round((start - min) / by), lastStepOf({ from: min, to: max, by })];
  const first = accepts(min) ? 0 : firstWhere(1, own, (step) => accepts(at(step)));
  const end = accepts(max) ? last : firstWhere(own + 1, last, (step) => !accepts(at(step))) - 1;
  return sliderOf(at(first), at(end), by);
}
