import { At } from '../code/layout.ts';
import type { Dose } from '../kernel.ts';
import type { Knot } from '../system/slots.ts';
import { noteJump } from './jumps.ts';
import type { SubjectState } from './subject-state.ts';

export function setKnot(frame: Float64Array, knot: Knot, value: number, slope: number, time: number): void {
  frame[knot.value.at] = value;
  frame[knot.slope.at] = slope;
  frame[knot.time.at] = slope === 0 ? 0 : time;
}

export function regressorsNow({ frame, system }: SubjectState): number[] {
  return system.equations.slots.regressors.map(
    ({ value, slope, time }) => frame[value.at] + frame[slope.at] * (frame[At.time] - frame[time.at]),
  );
}

/** Does something with a dose's own regressors in place of their courses, away from the dose's own item. */
export function withOwnRegressors<Result>(
  subject: SubjectState,
  { regressors }: Pick<Dose, 'regressors'>,
  factor: number,
  act: () => Result,
): Result {
  const { frame, system } = subject;
  const knots = system.equations.slots.regressors;
  const isInForce = ({ value, slope }: Knot, index: number): boolean =>
    Number.isNaN(regressors?.[index]) ||
    (regressors?.[index] === frame[value.at] && frame[slope.at] === 0 && factor === 1);
  if (!regressors || system.scope.regressors.every((index) => isInForce(knots[index], index))) {
    return act();
  }
  const held = knots.map(({ value, slope, time }) => [frame[value.at], frame[slope.at], frame[time.at]] as const);
  for (const [index, knot] of knots.entries()) {
    const own = regressors[index] ?? Number.NaN;
    if (!Number.isNaN(own)) {
      setKnot(frame, knot, own > 0 && system.scope.doseSizes.includes(index) ? own * factor : own, 0, 0);
    }
  }
  subject.invalidateCoefficients();
  const result = act();
  for (const [index, knot] of knots.entries()) {
    setKnot(frame, knot, ...held[index]);
  }
  subject.invalidateCoefficients();
  noteJump(subject);
  return result;
}
