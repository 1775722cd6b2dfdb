import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult } from '../../result/result.ts';
import { distinct, listOf } from '../format.ts';
import { labelOf, type SweepAxis } from '../run/sweep.ts';

/** A statement as it is made of one design point. It is empty where there is nothing to say. */
export interface Said {
  readonly point: PointResult;
  readonly text: string;
}

/** A number, with its sign, its commas between thousands and its exponent, unless it is part of a name. */
const NUMBER = /((?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)/;
const MOST_VALUES = 8;
const MOST_VERSIONS = 12;
const ALTERNATIVES = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** Points that share this key have the same level on each of the axes. */
function keyOf(point: PointResult, axes: readonly SweepAxis[]): string {
  return JSON.stringify(axes.map((axis) => axis.valueAt(point)));
}

/** Axes whose levels settle the text, none of which can be spared. */
function settlingAxes(said: readonly Said[], axes: readonly SweepAxis[]): readonly SweepAxis[] {
  const settle = (some: readonly SweepAxis[]): boolean =>
    [...groupBy(said, ({ point }) => keyOf(point, some)).values()].every((own) =>
      own.every(({ text }) => text === own[0].text),
    );
  return axes.reduce((kept, axis) => {
    const without = kept.filter((other) => other !== axis);
    return settle(without) ? without : kept;
  }, axes);
}

function alternatives(numbers: readonly string[]): string {
  const values = distinct(numbers);
  if (values.length === 1) {
    return values[0];
  }
  const rising = values.toSorted((a, b) => Number(a.replaceAll(',', '')) - Number(b.replaceAll(',', '')));
  return `{${values.length > MOST_VALUES ? `${rising[0]} to ${rising.at(-1)}` : ALTERNATIVES.format(values)}}`;
}

/**
 * One statement of all the design points. If only its numbers differ, they stand in braces, followed by what they go
 * with. Otherwise each version follows the levels at which it is true.
 */
export function acrossPoints(said: readonly Said[], allAxes: readonly SweepAxis[]): string[] {
  const texts = distinct(said.map(({ text }) => text));
  if (texts.length === 1) {
    return texts;
  }
  const axes = settlingAxes(said, allAxes);
  const titles = listOf(axes.map(({ title }) => title));
  const pieces = texts.map((text) => text.split(NUMBER));
  const [first] = pieces;
  const isAlike = (own: readonly string[]): boolean =>
    own.length === first.length && own.every((piece, at) => at % 2 === 1 || piece === first[at]);
  if (pieces.every(isAlike)) {
    return [`${first.map((_, at) => alternatives(pieces.map((own) => own[at]))).join('')} (Varies with ${titles}.)`];
  }
  const versions = [...groupBy(said, ({ text }) => text)].flatMap(([text, own]) => {
    const levels = distinct(own.map(({ point }) => labelOf(point, axes)));
    const named = levels.length > MOST_VALUES ? [...levels.slice(0, MOST_VALUES - 1), 'others'] : levels;
    return text ? `With ${named.join('; or ')}: ${text}` : [];
  });
  return versions.length > MOST_VERSIONS
    ? [versions[0], `At the other values of ${titles} it differs: see the scenario.`]
    : versions;
}
