import type { RunResult } from '../../result/result.ts';
import type { Answer, Section } from '../document.ts';
import { distinct } from '../format.ts';
import { runAnswer } from './answer.ts';
import { noGoNames } from './rates.ts';
import { runSections } from './sections.ts';
import { labelOf, type Sweep, type SweepAxis, sweepOf } from './sweep.ts';

/** What the reader of a sweep's report asks to see. Axes and their levels go by their indices. */
export interface Choice {
  /** The level of each axis, or undefined for all of them. */
  readonly levels: readonly (number | undefined)[];
  readonly overlaid?: number;
}

export interface ChosenReport {
  /** The chosen levels, such as "n = 40, dose = 10". */
  readonly label: string;
  readonly points: number;
  readonly answer: Answer;
  readonly sections: readonly Section[];
}

export function levelsOf({ points }: Sweep, axis: SweepAxis): (number | string)[] {
  return distinct(points.map(axis.valueAt));
}

/** A chart that is saved, or a table that is copied, must say which points it is of. */
function titledWith(label: string, { heading, blocks }: Section): Section {
  const titled = blocks.map((block) =>
    label && 'title' in block && block.title ? { ...block, title: `${block.title}, at ${label}` } : block,
  );
  return { heading, blocks: titled };
}

/** The report of the chosen points alone. There is none if an unfinished run has not come to them. */
export function chosenReport(result: RunResult, whole: Sweep, choice: Choice): ChosenReport | undefined {
  const held = whole.axes.flatMap((axis, index) => {
    const level = choice.levels[index];
    return level === undefined ? [] : { axis, value: levelsOf(whole, axis)[level] };
  });
  const points = result.points.filter((point) => held.every(({ axis, value }) => axis.valueAt(point) === value));
  if (points.length === 0) {
    return undefined;
  }
  const part = { ...result, points };
  const sweep = { ...sweepOf(part), noGo: noGoNames(whole) };
  const overlaid = sweep.axes.find(({ title }) => title === whole.axes[choice.overlaid ?? -1]?.title);
  const label = labelOf(
    points[0],
    held.map(({ axis }) => axis),
  );
  const sections = runSections(part, { ...sweep, isChosen: true, overlaid });
  return {
    label,
    points: points.length,
    answer: runAnswer(part, sweep),
    sections: sections.map((section) => titledWith(label, section)),
  };
}
