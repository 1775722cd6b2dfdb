/** Changes to a scenario's text, made in place so that the author's comments and layout stay as they are. */

import { type Document, isMap, isScalar, isSeq, type Pair, type ParsedNode, parseDocument, type YAMLMap } from 'yaml';
import type { Written } from '../document/written.ts';
import type { Control, ControlValues, KeyPath } from './control.ts';

type Entry = Pair<ParsedNode, ParsedNode | null>;

const PLAIN_IN_FLOW = /^[\w$+(.-][\w$+*/^(). -]*$/;
const NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;

const spellKey = (key: string | number): string => (/^\w+$/.test(`${key}`) ? `${key}` : JSON.stringify(key));

/** A value as YAML on one line, with each of its scalars spelt as it was. */
export function spell(written: Written): string {
  if (written.kind === 'list') {
    return `[${written.items.map(spell).join(', ')}]`;
  }
  if (written.kind === 'map') {
    return `{${Array.from(written.entries, ([key, { value }]) => `${spellKey(key)}: ${spell(value)}`).join(', ')}}`;
  }
  const { value, quoted, source } = written;
  return typeof value === 'string' && (quoted || !PLAIN_IN_FLOW.test(value)) ? JSON.stringify(value) : source.text;
}

/** The YAML of `plain`, with `value` at the end of `path`. */
function spellWith(plain: unknown, [step, ...rest]: KeyPath, value: string): string {
  if (step === undefined) {
    return value;
  }
  const spellPart = (part: unknown, key: string | number): string =>
    `${key}` === `${step}` ? spellWith(part, rest, value) : JSON.stringify(part);
  if (Array.isArray(plain)) {
    return `[${plain.map(spellPart).join(', ')}]`;
  }
  const entries = Object.entries({ [step]: null, ...(plain as object | null) });
  return `{${entries.map(([key, part]) => `${spellKey(key)}: ${spellPart(part, key)}`).join(', ')}}`;
}

const parsed = (text: string): Document.Parsed => parseDocument(text, { merge: true, uniqueKeys: false });

const entryOf = (map: YAMLMap.Parsed, key: string | number): Entry | undefined =>
  map.items.find((pair) => isScalar(pair.key) && pair.key.source === `${key}`);

/** Where a value's own text ends. A block's range goes on over the comments and blank lines that follow it. */
function endOf(text: string, node: ParsedNode): number {
  const last = (isMap(node) || isSeq(node)) && !node.flow ? node.items.at(-1) : undefined;
  if (last) {
    return endOf(text, 'key' in last ? (last.value ?? last.key) : last);
  }
  return text.slice(0, node.range[1]).trimEnd().length;
}

const splice = (text: string, from: number, to: number, inserted: string): string =>
  text.slice(0, from) + inserted + text.slice(to);

const lineStart = (text: string, at: number): number => text.lastIndexOf('\n', at - 1) + 1;

function withEntry(text: string, map: YAMLMap.Parsed, entry: string): string {
  const [start] = map.range;
  if (map.flow) {
    return splice(text, start + 1, start + 1, map.items.length > 0 ? `${entry}, ` : entry);
  }
  const end = endOf(text, map);
  const lineEnd = end + text.slice(end).search(/\r?\n|$/);
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n';
  return splice(text, lineEnd, lineEnd, lineBreak + ' '.repeat(start - lineStart(text, start)) + entry);
}

function replaced(text: string, node: ParsedNode | null, key: ParsedNode | undefined, value: string): string {
  const end = node ? endOf(text, node) : 0;
  const isBlock = (isMap(node) || isSeq(node)) && !node.flow;
  if (key && (!node || isBlock || end <= node.range[0])) {
    const anchor = node?.anchor ? `&${node.anchor} ` : '';
    return splice(text, key.range[1], Math.max(end, key.range[1]), `: ${anchor}${value}`);
  }
  return splice(text, node?.range[0] ?? end, end, value);
}

/** What an alias or a merge key stands for is written out, so that only this one use of it changes. */
export function withValue(text: string, path: KeyPath, value: string): string {
  const document = parsed(text);
  let node = document.contents;
  let key: ParsedNode | undefined;
  for (const [depth, step] of path.entries()) {
    if (isSeq(node)) {
      [node, key] = [node.items[Number(step)], undefined];
      continue;
    }
    const plain = (): Record<string, unknown> | null => node?.toJS(document);
    if (!isMap(node)) {
      return replaced(text, node, key, spellWith(plain(), path.slice(depth), value));
    }
    const entry = entryOf(node, step);
    if (!entry) {
      return withEntry(text, node, `${spellKey(step)}: ${spellWith(plain()?.[step], path.slice(depth + 1), value)}`);
    }
    [node, key] = [entry.value, entry.key];
  }
  return replaced(text, node, key, value);
}

/** Turns a key of the scenario into a comment or, inside braces, removes it. */
function withoutKey(text: string, key: string): string {
  const root = parsed(text).contents;
  const entry = isMap(root) && entryOf(root, key);
  if (!entry) {
    return text;
  }
  const [start, end] = [entry.key.range[0], endOf(text, entry.value ?? entry.key)];
  if (root.flow) {
    return text.slice(0, start) + text.slice(end).replace(/^(?:\s|#.*)*,/, '');
  }
  return splice(text, start, end, text.slice(start, end).replace(/(?<=^|\n)/g, '# '));
}

function isOneValue(typed: string): boolean {
  const { contents, errors } = parsed(`[${typed}]`);
  return (
    errors.length === 0 && isSeq(contents) && contents.items.length === 1 && parsed(`key: ${typed}`).errors.length === 0
  );
}

/** What a reader types must not pass for several values, as `0,5` would, or spill into the keys around it. */
function asYaml({ input, start }: Control, value: string): string {
  const isFit = input.kind === 'slider' ? NUMBER.test(value) : input.kind === 'choices' || isOneValue(value);
  return isFit || value === start ? value : JSON.stringify(value);
}

/** The scenario of the one design point that the controls give: each axis has one step, and nothing is searched for. */
export function scenarioAt(text: string, controls: readonly Control[], values: ControlValues): string {
  return controls.reduce(
    (edited, control, index) => {
      const { path, start } = control;
      const value = asYaml(control, values[index]);
      if (path[0] === 'sweep' && path.length === 2) {
        return withValue(edited, path, `[${value}]`);
      }
      return values[index] === start ? edited : withValue(edited, path, value);
    },
    withoutKey(text, 'search'),
  );
}
