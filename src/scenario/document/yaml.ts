import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  parseDocument,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { InputError, type Place } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Source } from '../../errors/source.ts';
import { checkNesting, extentOf, type Mapping, scalarAt, type Written } from './written.ts';

const ADVICE: Readonly<Record<string, string>> = {
  BLOCK_AS_IMPLICIT_KEY: "check the indentation, and put a value that holds ': ' in quotes",
  TAB_AS_INDENT: 'indent with spaces',
  MULTIPLE_DOCS: "remove the '---' line",
  TAG_RESOLVE_FAILED: "put a value that starts with '!' in quotes",
};

/** The marks of a list's item and of a map's value. */
const STARTS_VALUE = new Set([',', '-', ':', '[']);

/** Where each character of a scalar's value stands in the file, past its quotes, escapes, folding and indentation. */
function alignedSource(node: Scalar.Parsed, text: string, file: Source): Source {
  let offsets: Int32Array | undefined;
  const align = (): Int32Array => {
    const [start, end] = node.range;
    const aligned = new Int32Array(text.length + 1);
    const isBlock = node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED';
    let at = isBlock ? file.text.indexOf('\n', start) + 1 : start + (node.type === 'PLAIN' ? 0 : 1);
    for (let index = 0; index < text.length; index++) {
      const isSpace = text[index] <= ' ';
      if (!isSpace) {
        while (at < end && file.text[at] !== text[index]) {
          at++;
        }
      }
      aligned[index] = isSpace ? at : at++;
    }
    aligned[text.length] = at;
    return aligned;
  };
  return {
    text,
    placeAt(offset: number): Place {
      offsets ??= align();
      return file.placeAt(offsets[Math.min(offset, text.length)]);
    },
  };
}

/** `{f: max(a, b)}` and `{a: 0,5}` are two entries to YAML, the second without a value. */
function checkNotSplit(map: YAMLMap.Parsed, file: Source): void {
  const split = map.flow && map.items.find(({ value }, at) => value === null && at > 0);
  if (split) {
    throw new InputError(
      `'${String(split.key)}' has no value. Inside { } a comma starts a new entry: put a value that holds a comma in quotes, write decimals with a point, and leave a space after each colon`,
      file.placeAt(split.key.range[0]),
    );
  }
}

function toWritten(root: ParsedNode, file: Source): Written {
  const anchors = new Map<string, Written>();
  let size = 0;

  const convertMap = (node: YAMLMap.Parsed, place: Place, depth: number): Mapping => {
    checkNotSplit(node, file);
    const entries = new Map<string, { keyPlace: Place; value: Written }>();
    const own = new Set<string>();
    for (const pair of node.items) {
      const keyPlace = file.placeAt(pair.key.range[0]);
      if (!isScalar(pair.key)) {
        throw new InputError('a key must be a name', keyPlace);
      }
      const key = pair.key.source;
      if (own.has(key)) {
        throw new InputError(`'${key}' is given twice`, keyPlace);
      }
      own.add(key);
      const value = pair.value ? convert(pair.value, depth + 1) : scalarAt(null, keyPlace);
      if (key !== '<<') {
        entries.set(key, { keyPlace, value });
      } else if (value.kind !== 'map') {
        throw new InputError("'<<' takes the alias of one map", keyPlace);
      } else {
        for (const [name, entry] of value.entries) {
          if (!own.has(name)) {
            entries.set(name, entry);
          }
        }
      }
    }
    return { kind: 'map', place, entries };
  };

  const convert = (node: ParsedNode, depth: number): Written => {
    const place = file.placeAt(node.range[0]);
    checkNesting(depth, place);
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) {
        throw new InputError(`no anchor '&${node.source}' stands above this alias`, place);
      }
      const extent = extentOf(anchor);
      checkNesting(depth + extent.depth, place);
      size += extent.size;
      if (size > LIMITS.textBytes) {
        throw new InputError('aliases make this scenario pass the limit of 10 MB', place);
      }
      return anchor;
    }
    size++;
    let written: Written;
    if (isMap(node)) {
      written = convertMap(node, place, depth);
    } else if (isSeq(node)) {
      written = { kind: 'list', place, items: node.items.map((item) => convert(item, depth + 1)) };
    } else {
      size += node.source.length;
      const value = node.value as number | string | boolean | null;
      const source = alignedSource(node, node.source, file);
      written = { kind: 'scalar', place, value, source, quoted: node.type !== 'PLAIN' };
    }
    if (node.anchor) {
      anchors.set(node.anchor, written);
    }
    return written;
  };

  return convert(root, 0);
}

/** Checks the limits on tokens, since the parser is slow to run out of stack on brackets and takes 1 kB a value. */
function checkTokens(file: Source): void {
  let depth = 0;
  let offset = 0;
  let values = 0;
  for (const token of new Lexer().lex(file.text)) {
    if ((token === '[' || token === '{') && ++depth > LIMITS.nesting) {
      checkNesting(depth, file.placeAt(offset));
    }
    if (token === ']' || token === '}') {
      depth--;
    }
    if (STARTS_VALUE.has(token) && ++values > LIMITS.writtenValues) {
      throw new InputError(
        'this is past the limit of a million values; a range takes fewer than a list',
        file.placeAt(offset),
      );
    }
    if (file.text.startsWith(token, offset)) {
      offset += token.length;
    }
  }
}

export function parseYaml(file: Source): Written {
  checkTokens(file);
  // Repeated keys are found while converting: the library's own check takes quadratic time.
  const document = parseDocument(file.text, { prettyErrors: false, uniqueKeys: false, resolveKnownTags: false });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const place = file.placeAt(fault.pos[0]);
    if (fault.code === 'RESOURCE_EXHAUSTION') {
      checkNesting(Number.POSITIVE_INFINITY, place);
    }
    const cause = fault.code === 'MULTIPLE_DOCS' ? 'a file holds one scenario' : fault.message;
    throw new InputError(`not valid YAML: ${cause}${fault.code in ADVICE ? `; ${ADVICE[fault.code]}` : ''}`, place);
  }
  if (!document.contents) {
    throw new InputError('there is nothing here', file.placeAt(0));
  }
  return toWritten(document.contents, file);
}
