import type { Wording } from '../../keys/wording.ts';
import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult } from '../../result/result.ts';
import { distinct, joinWith, listOf } from '../format.ts';
import { formatValue, labelOf, type SweepAxis } from '../run/sweep.ts';
import type { OfGroups, Statements } from './trial.ts';

/** A statement as it is made of one design point. It is empty where there is nothing to say. */
interface Said {
  readonly point: PointResult;
  readonly text: string;
}

/** A number, with its sign, its commas between thousands and its exponent, unless it is part of a name. */
const NUMBER = /((?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)/;
const MOST_VALUES = 8;
const MOST_VERSIONS = 12;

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
  return `{${values.length > MOST_VALUES ? `${rising[0]} to ${rising.at(-1)}` : joinWith('or', values)}}`;
}

/** A text without its numbers. */
function wordsOf(text: string): string {
  return JSON.stringify(text.split(NUMBER).filter((_, at) => at % 2 === 0));
}

/** One text for some that differ only in their numbers. Those stand in braces, followed by what they go with. */
function withBraces(said: readonly Said[], axes: readonly SweepAxis[]): string {
  const pieces = distinct(said.map(({ text }) => text)).map((text) => text.split(NUMBER));
  const text = pieces[0].map((_, at) => alternatives(pieces.map((own) => own[at]))).join('');
  return pieces.length > 1
    ? `${text}${text.includes('\n') ? '\n' : ' '}(Varies with ${listOf(settlingAxes(said, axes).map(({ title }) => title))}.)`
    : text;
}

function levelsOf(said: readonly Said[], axes: readonly SweepAxis[]): string {
  const [axis] = axes;
  const levels = distinct(
    said.map(({ point }) => (axes.length === 1 ? formatValue(axis.valueAt(point)) : labelOf(point, axes))),
  );
  const named = levels.length > MOST_VALUES ? [...levels.slice(0, MOST_VALUES - 1), 'some others'] : levels;
  return axes.length === 1 ? `${axis.title} = ${joinWith('or', named)}` : named.join('; or ');
}

/** One statement of all the design points. If its words differ, each version follows the levels at which it is true. */
function acrossPoints(said: readonly Said[], allAxes: readonly SweepAxis[]): string[] {
  if (said.every(({ text }) => text === said[0].text)) {
    return said[0]?.text ? [said[0].text] : [];
  }
  const versions = [...groupBy(said, ({ text }) => wordsOf(text)).values()];
  if (versions.length === 1) {
    return [withBraces(said, allAxes)];
  }
  const axes = settlingAxes(
    versions.flatMap((own) => own.map(({ point }) => ({ point, text: own[0].text }))),
    allAxes,
  );
  const texts = versions
    .slice(0, MOST_VERSIONS)
    .flatMap((own) => (own[0].text ? `With ${levelsOf(own, axes)}: ${withBraces(own, allAxes)}` : []));
  return versions.length > MOST_VERSIONS
    ? [...texts, 'At the other design points it differs: see the scenario.']
    : texts;
}

/** What a topic says of one design point, and the groups that have subjects there. */
export interface Account {
  readonly point: Said['point'];
  readonly groups: readonly string[];
  readonly statements: Statements;
}

function placesOf(lists: readonly (readonly unknown[])[]): number[] {
  return Array.from({ length: lists.reduce((most, { length }) => Math.max(most, length), 0) }, (_, place) => place);
}

/** A statement that is true of all the groups is made once, and the others follow the groups of which they are true. */
function acrossGroups(accounts: readonly Account[], place: number, axes: readonly SweepAxis[], say: Wording): string[] {
  const groups = distinct(accounts.flatMap((account) => account.groups));
  const made = groups.flatMap((group) => {
    const present = accounts.filter((account) => account.groups.includes(group));
    const lists = present.map(
      ({ statements: { [place]: own } }) => (own instanceof Map ? (own as OfGroups).get(group) : undefined) ?? [],
    );
    const texts = placesOf(lists).flatMap((inner) =>
      acrossPoints(
        present.map(({ point }, at) => ({ point, text: lists[at][inner] || '' })),
        axes,
      ),
    );
    return distinct(texts).map((text) => ({ group, text }));
  });
  return Array.from(
    groupBy(made, ({ text }) => text),
    ([text, own]) =>
      own.length === groups.length ? text : `${say.list(own.map(({ group }) => say.name(group)))} — ${text}`,
  );
}

/** What a topic says of all the design points together. */
export function merged(accounts: readonly Account[], axes: readonly SweepAxis[], say: Wording): string[] {
  return placesOf(accounts.map(({ statements }) => statements)).flatMap((place) => {
    const own = accounts.map(({ statements }) => statements[place]);
    const said = accounts.map(({ point }, at) => ({
      point,
      text: typeof own[at] === 'string' ? (own[at] as string) : '',
    }));
    return [
      ...acrossPoints(said, axes),
      ...(own.some((one) => one instanceof Map) ? acrossGroups(accounts, place, axes, say) : []),
    ];
  });
}
