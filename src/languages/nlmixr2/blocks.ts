/** Finds `ini({…})` and `model({…})` in a file of R. The rest of it is notes, of which only quotes and comments are read. */
import { InputError } from '../../errors/input-error.ts';
import { fileSource, type Source } from '../../errors/source.ts';

/** A comment, a raw string, or anything in quotes. One that is not closed runs to the end. */
const NOT_CODE =
  /#[^\r\n]*|\b[rR](["'])(-*)[([{][\s\S]*?(?:[)\]}]\2\1|$)|"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'[^'\\]*(?:\\[\s\S][^'\\]*)*'?|`[^`]*`?/g;

/** A line that ends in one of these goes on. */
const OPEN_ENDED = '+-*/^<>=~&|,!';
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '{': '}', '[': ']' };

interface Block extends Source {
  /** Where the whole call starts and ends in the file. */
  readonly call: readonly [from: number, to: number];
}

export interface Blocks {
  readonly ini: Block | undefined;
  readonly model: Block;
}

/** Each block is the text between its braces, with no comments, and with a `;` for each line break that ends a statement. */
export function readBlocks(source: Source): Blocks {
  const code = source.text.replace(NOT_CODE, (text: string, _quote, _dashes, at: number) => {
    if (text[0] === '#') {
      return ' '.repeat(text.length);
    }
    const isRaw = /^r/i.test(text);
    if (!isRaw && (text.length < 2 || text.at(-1) !== text[0])) {
      throw new InputError('this quote is never closed', source.placeAt(at));
    }
    return `"${'_'.repeat(text.length - 2)}"`;
  });
  const [ini, model] = ['ini', 'model'].map((name) => findBlock(name, code, source));
  if (!model) {
    throw new InputError('the function has no model({…}) block', source.placeAt(0));
  }
  return { ini, model };
}

/** The two calls, each at its line and column. The script around them may hold anything, such as a table of patients. */
export function blocksAlone(text: string): string {
  const { ini, model } = readBlocks(fileSource('', text));
  const calls = [model.call, ...(ini ? [ini.call] : [])].sort(([a], [b]) => a - b);
  const pieces = calls.map(([from, to], at) => {
    const lines = text.slice(calls[at - 1]?.[1] ?? 0, from).split('\n');
    return '\n'.repeat(lines.length - 1) + ' '.repeat(lines[lines.length - 1].length) + text.slice(from, to);
  });
  return pieces.join('');
}

function findBlock(name: string, code: string, source: Source): Block | undefined {
  const [first, second] = code.matchAll(new RegExp(`(?<![\\w.$@])${name}\\s*\\(\\s*(\\{?)`, 'g'));
  const piped = [first, second].find((call) => call && !call[1]);
  if (piped) {
    const reason = `${name}() without braces changes a model in R, which is not run here: save the function that results`;
    throw new InputError(reason, source.placeAt(piped.index));
  }
  if (second) {
    throw new InputError(`this is a second ${name}({…}): a file holds one model`, source.placeAt(second.index));
  }
  if (!first) {
    return undefined;
  }
  const start = first.index + first[0].length;
  const text = statementsFrom(start, code, source);
  const brace = start + text.length;
  const end = Math.max(brace, code.indexOf(')', brace)) + 1;
  return { text, placeAt: (offset) => source.placeAt(start + offset), call: [first.index, end] };
}

function statementsFrom(start: number, code: string, source: Source): string {
  const open = [start - 1];
  const characters: string[] = [];
  let last = ';';
  for (let at = start; at < code.length; at++) {
    let character = code[at];
    const inner = open[open.length - 1];
    if (character === '"') {
      const end = code.indexOf('"', at + 1);
      characters.push(plainText(source.text.slice(at, end + 1)));
      at = end;
      last = character;
      continue;
    }
    if (character in CLOSERS) {
      open.push(at);
    } else if (')}]'.includes(character)) {
      if (character !== CLOSERS[code[inner]]) {
        const { line, column } = source.placeAt(inner);
        const reason = `'${character}' cannot close the '${code[inner]}' at line ${line}, column ${column}`;
        throw new InputError(reason, source.placeAt(at));
      }
      if (open.pop() === start - 1) {
        return characters.join('');
      }
    } else if (character === '\n' || character === '\r') {
      character = code[inner] === '{' && !OPEN_ENDED.includes(last) ? ';' : ' ';
    }
    last = /\s/.test(character) ? last : character;
    characters.push(character);
  }
  const inner = open[open.length - 1];
  throw new InputError(`this '${code[inner]}' is never closed`, source.placeAt(inner));
}

/** A quoted text of the same length, on one line and with no escapes. Backticks, which quote a name, stay. */
function plainText(quoted: string): string {
  const inside = quoted.slice(1, -1).replace(/[\\\r\n]/g, ' ');
  return quoted[0] === '`' ? `\`${inside}\`` : `"${inside.replaceAll('"', "'")}"`;
}
