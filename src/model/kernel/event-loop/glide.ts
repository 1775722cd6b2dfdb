import { instantiate } from '../../ir/emit.ts';
import { At } from '../code/layout.ts';
import type { System } from '../system/system.ts';
import { Action } from '../timeline.ts';

/** What a glide reads and moves of a run. */
interface Position {
  readonly job: unknown;
  cursor: number;
  transitionSpan: number;
}

/** Does the entries from the cursor on, for as long as they are records or boluses that arrive at once. */
export type Glide = (position: Position) => void;

/**
 * Most of a timeline is such entries, and without a solver each costs less than the walker's own tests. So algebraic
 * and closed-form models get a loop of their own over one frame, into which V8 can inline their programs.
 */
export function compileGlide(system: System, frame: Float64Array): Glide | undefined {
  const { closedForm, channels, equations } = system;

  if (system.evolves && (!closedForm || closedForm.hasSource || equations.hasSwitches || system.hazards.length > 0)) {
    return undefined;
  }
  const boluses = [...system.administrations].flatMap(([adm, { routes }]) =>
    routes[0]?.bolus && !system.readsDoses ? { adm, bolus: routes[0].bolus } : [],
  );
  const advance = `
    const span = entry.time - frame[${At.time}];
    if (span > 0) {
      if (span !== known) {
        known = frame[${At.span}] = span;
        findTransition(frame);
        if (frame[${At.result}] < 0) {
          known = NaN;
          break;
        }
      }
      decay(frame);
    }`;
  const source = `
    const frame = given.frame, findTransition = given.closedForm?.findTransition, decay = given.closedForm?.decay;
    ${channels.map((_, channel) => `const write${channel} = given.channels[${channel}];`).join('\n')}
    ${boluses.map((_, route) => `const bolus${route} = given.boluses[${route}].bolus;`).join('\n')}
    return (position) => {
      const { timeline: { entries, doses }, out, outAt, doseFactors } = position.job;
      let cursor = position.cursor, known = position.transitionSpan;
      for (; cursor < entries.length; cursor++) {
        const entry = entries[cursor];
        if (entry.action > ${Action.dose}) break;
        ${closedForm ? advance : ''}
        frame[${At.time}] = entry.time;
        if (entry.action === ${Action.dose}) {
          const dose = doses[entry.index];
          if (dose.duration !== 0) break;
          frame[${At.doseAmount}] = doseFactors === undefined ? dose.amount : dose.amount * doseFactors[entry.index];
          ${boluses.map(({ adm }, route) => `if (dose.adm === ${adm}) bolus${route}(frame); else`).join('\n')} break;
          if (!Number.isFinite(frame[${system.dose.amount.at}])) break;
        } else {
          const at = outAt + entry.offset * ${system.width};
          frame[${At.observed}] = entry.value;
          switch (entry.channel) {
            ${channels.map((_, channel) => `case ${channel}: write${channel}(frame, out, at); break;`).join('\n')}
          }
        }
      }
      position.cursor = cursor;
      position.transitionSpan = known;
    };`;
  return instantiate(source, { given: { frame, closedForm, channels, boluses } });
}
