import { instantiate } from '../../ir/emit.ts';
import { At } from '../code/layout.ts';
import type { SubjectJob } from '../kernel.ts';
import { Action, type Timeline } from '../timeline.ts';
import { setKnot } from './regressors.ts';
import type { SubjectState } from './subject-state.ts';

/**
 * Applies the job's items from `cursor` on, for as long as they are records, boluses that arrive at once, or what
 * passes between rows without moving a coefficient. Returns the position of the first item that it leaves to the event loop.
 */
export type FastPath = (job: SubjectJob<Timeline>, cursor: number) => number;

/**
 * Most of a timeline is such items, and without an ODE solver each costs less than the event loop's own tests. So
 * algebraic and closed-form models get a loop of their own over one frame, into which V8 can inline their programs.
 */
export function compileFastPath(subject: SubjectState): FastPath | undefined {
  const { system, frame } = subject;
  const { closedForm, channels, equations, rows } = system;
  const onlyDecays = closedForm && !closedForm.hasSource && !equations.hasSwitches && system.hazards.length === 0;
  if (system.evolves && !onlyDecays) {
    return undefined;
  }
  const boluses = [...system.administrations].flatMap(([adm, { routes }]) =>
    routes.length > 0 && routes.every(({ bolus }) => bolus) && !system.readsDoses ? { adm, routes } : [],
  );
  const knots = equations.slots.regressors;
  const giving = ({ adm, routes }: (typeof boluses)[number], position: number): string => {
    const added = routes.map((_, route) => `bolus${position}_${route}(frame)`).join(' + ');
    return `if (dose.adm === ${adm} && Number.isFinite(${added})) continue;`;
  };
  const changingRegressor = `
    if (item.action === ${Action.passiveRegressor}) {
      setKnot(frame, knots[item.index], item.value, item.slope, item.time);
      continue;
    }`;
  const closingRow = `
    if (item.action === ${Action.closeRow}) {
      if (item.index >= 0 && doseFactors !== undefined && doseFactors[item.index] === 0) break;
      if (update(frame) + readDraws(frame, job, item.offset) === 0) continue;
      given.subject.invalidateCoefficients();
      return cursor + 1;
    }`;
  const advance = `
    const span = item.time - frame[${At.time}];
    if (span > 0) {
      if (span !== frame[${At.transitionSpan}]) {
        frame[${At.transitionSpan}] = frame[${At.span}] = span;
        if (!findTransition(frame)) {
          frame[${At.transitionSpan}] = NaN;
          break;
        }
      }
      decay(frame);
    }`;
  const source = `
    const frame = given.frame, findTransition = given.closedForm?.findTransition, decay = given.closedForm?.decay;
    ${channels.map((_, channel) => `const write${channel} = given.channels[${channel}];`).join('\n')}
    ${boluses.flatMap(({ routes }, position) => routes.map((_, route) => `const bolus${position}_${route} = given.boluses[${position}].routes[${route}].bolus;`)).join('\n')}
    const knots = given.knots, setKnot = given.setKnot, update = given.rows?.update, readDraws = given.rows?.readDraws;
    return (job, cursor) => {
      const { timeline: { items, doses }, out, outAt, doseFactors } = job;
      for (; cursor < items.length; cursor++) {
        const item = items[cursor];
        if (item.action > ${Action.dose}) break;
        ${closedForm ? advance : ''}
        frame[${At.time}] = item.time;
        if (item.action === ${Action.dose}) {
          const dose = doses[item.index];
          if (dose.duration !== 0) break;
          frame[${At.doseAmount}] = doseFactors === undefined ? dose.amount : dose.amount * doseFactors[item.index];
          ${boluses.map(giving).join('\n')}
          break;
        }
        ${knots.length > 0 ? changingRegressor : ''}
        ${rows ? closingRow : ''}
        const at = outAt + item.offset * ${system.width};
        frame[${At.observed}] = item.value;
        switch (item.channel) {
          ${channels.map((_, channel) => `case ${channel}: write${channel}(frame, out, at); break;`).join('\n')}
        }
      }
      return cursor;
    };`;
  return instantiate(source, { given: { frame, closedForm, channels, boluses, knots, setKnot, rows, subject } });
}
