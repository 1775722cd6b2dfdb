import type { Source } from '../../errors/source.ts';

const TAG = /^[ \t\uFEFF]*<[A-Z_]+>/m;

/** The text after the first match of `start`, up to the next match of `end`. */
export function between(source: Source, start: RegExp, end: RegExp): Source | undefined {
  const heading = start.exec(source.text);
  if (!heading) {
    return undefined;
  }
  const from = heading.index + heading[0].length;
  const rest = source.text.slice(from);
  return { text: rest.slice(0, end.exec(rest)?.index), placeAt: (offset) => source.placeAt(from + offset) };
}

/** What stands under a tag such as `<MODEL>`, if the text is a Monolix project that has one. */
export function projectPart(project: Source, tag: string): Source | undefined {
  return between(project, new RegExp(`^[ \\t\\uFEFF]*<${tag}>`, 'm'), TAG);
}
