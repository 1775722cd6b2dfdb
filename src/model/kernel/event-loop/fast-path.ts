import { instantiate } from '../../ir/emit.ts';
import { At } from '../code/layout.ts';
import type { SubjectJob } from '../kernel.ts';
import type { System } from '../system/system.ts';
import { Action, type Timeline } from '../timeline.ts';

/**
 * Applies the job's items from `cursor` on, for as long as they are records or boluses that arrive at once. Returns the
 * position of the first item that it leaves to the event loop.
 */
export type FastPath = (job: SubjectJob<Timeline>, cursor: number) => number;

/**
 * Most of a timeline is such items, and without an ODE solver each costs less than the event loop's own tests. So
 * algebraic and closed-form models get a loop of their own over one frame, into which V8 can inline their programs.
 */
export function compileFastPath(system: System, frame: Float64Array): FastPath | undefined {
  const { closedForm, channels, equations } = system;
  const onlyDecays = closedForm && !closedForm.hasSource && !equations.hasSwitches && system.hazards.length === 0;
  if (system.evolves && !onlyDecays) {
    return undefined;
  }
  const boluses = [...system.administrations].flatMap(([adm, { routes }]) =>
    routes[0]?.bolus && !system.readsDoses ? { adm, bolus: routes[0].bolus } : [],
  );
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
    ${boluses.map((_, route) => `const bolus${route} = given.boluses[${route}].bolus;`).join('\n')}
    return ({ timeline: { items, doses }, out, outAt, doseFactors }, cursor) => {
      for (; cursor < items.length; cursor++) {
        const item = items[cursor];
        if (item.action > ${Action.dose}) break;
        ${closedForm ? advance : ''}
        frame[${At.time}] = item.time;
        if (item.action === ${Action.dose}) {
          const dose = doses[item.index];
          if (dose.duration !== 0) break;
          frame[${At.doseAmount}] = doseFactors === undefined ? dose.amount : dose.amount * doseFactors[item.index];
          ${boluses.map(({ adm }, route) => `if (dose.adm === ${adm} && Number.isFinite(bolus${route}(frame))) continue;`).join('\n')}
          break;
        }
        const at = outAt + item.offset * ${system.width};
        frame[${At.observed}] = item.value;
        switch (item.channel) {
          ${channels.map((_, channel) => `case ${channel}: write${channel}(frame, out, at); break;`).join('\n')}
        }
      }
      return cursor;
    };`;
  return instantiate(source, { given: { frame, closedForm, channels, boluses } });
}
