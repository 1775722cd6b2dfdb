import type { Site } from '../errors/site.ts';
import { suggest } from '../errors/suggest.ts';
import { refuseRepeats } from '../keys/checks.ts';
import { list, usedAs } from '../keys/schema.ts';
import { rowColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';
import { type EvaluationContext, isOutcome } from './context.ts';

export const IGNORE_AFTER = usedAs('column', {
  ...list('Intercurrent events, or in data their 0/1 columns. The records after them are taken as missing.', {
    type: 'string',
  }),
});

/** Checks that the names are those of intercurrent events, or of a file's columns that can stand for them. To tell only `whether` a subject had one, a column may be the same on all their rows. */
export function planEventColumns(
  names: readonly string[],
  site: Site,
  { shape, data, files }: Pick<EvaluationContext, 'shape' | 'data' | 'files'>,
  tells: 'when' | 'whether' = 'when',
): readonly string[] {
  refuseRepeats(names, site);
  const possible = shape.columns.filter((column) =>
    data ? column.role !== 'design' && !isOutcome(column) : column.intercurrent,
  );
  for (const [place, name] of names.entries()) {
    const at: Site = site.at(place);
    const column = possible.find((candidate) => candidate.name === name);
    if (!column) {
      const among = data ? "the data's columns" : "the events under 'intercurrent'";
      at.fail(`'${name}' is not among ${among}${suggest(name, possible)}`);
    }
    if (!data) {
      continue;
    }
    const marks = rowColumn(data, name).values;
    const odd = column.levels
      ? `'${column.levels.at(-1)}'`
      : marks.find((mark) => mark !== 0 && mark !== 1 && !Number.isNaN(mark));
    if (odd !== undefined) {
      at.fail(
        `'${name}' must be 1 on the rows after the event and 0 on the others, but it has ${odd}: ` +
          `make such a column under 'data.define', as in ${name} == ${odd}`,
      );
    }
    if (tells === 'whether') {
      continue;
    }
    if (column.perSubject && marks.includes(1) && marksOf(data, marks).every((own) => own[0] === 1)) {
      files.remark(
        `'${name}' is 1 from a subject's first row on, or never, so those who have it lose every record. ` +
          'To keep the records before the event, it must be 0 until then.',
      );
    }
    if (marksOf(data, marks).some((own) => own.lastIndexOf(0) > own.indexOf(1))) {
      files.remark(`'${name}' goes back from 1 to 0 within a subject: only the rows with a 1 are taken as missing.`);
    }
  }
  return names;
}

/** The marks of each subject who has a 1. */
function marksOf({ subjectCount, firstRow }: Trial, marks: Float64Array): Float64Array[] {
  return Array.from({ length: subjectCount }, (_, subject) =>
    marks.subarray(firstRow[subject], firstRow[subject + 1]),
  ).filter((own) => own.includes(1));
}
