import { InputError } from '../../../errors/input-error.ts';
import type { Source } from '../../../errors/source.ts';
import { suggest } from '../../../errors/suggest.ts';
import { TokenStream } from '../../../model/expression/tokens.ts';
import { atHeading, DIALECT, readName, readStatements } from './statements.ts';
import type { Section, SectionName, Statement } from './syntax.ts';

const SECTIONS: readonly SectionName[] = ['COVARIATE', 'INDIVIDUAL', 'LONGITUDINAL'];

type Part = Exclude<keyof Section, 'name'>;

const BLOCKS = new Map<string, Part>([
  ['INPUT', 'header'],
  ['PK', 'equations'],
  ['EQUATION', 'equations'],
  ['DEFINITION', 'definitions'],
  ['OBSERVATION', 'definitions'],
  ['OUTPUT', 'outputs'],
]);

const SECTION_START = `\\[(?:${SECTIONS.join('|')}|POPULATION)\\]`;
const BLOCK_START = `(?:${[...BLOCKS.keys()].join('|')})[ \\t]*:|input[ \\t]*=[ \\t]*(?:\\{|\\w+[ \\t]*(?:;|$))`;
const NEXT_SECTION = new RegExp(`^[ \\t]*${SECTION_START}`, 'gm');
const NEXT_HEADING = new RegExp(`^[ \\t]*(?:${SECTION_START}|${BLOCK_START})`, 'gm');

/**
 * Parses a model into one piece for each run of statements under a heading. Blocks before any section belong to
 * [LONGITUDINAL], as in older models.
 */
export function parseSections(source: Source): Section[] {
  const tokens = new TokenStream(source, DIALECT);
  const pieces: Section[] = [];
  let name: SectionName = 'LONGITUDINAL';
  while (tokens.peek().kind !== 'end') {
    let part: Part = 'header';
    if (tokens.at('[')) {
      name = readSectionName(tokens);
    } else if (atHeading(tokens) && tokens.at('DESCRIPTION')) {
      // Above the first section, even a line that starts with "PK:" is prose.
      const isPreface = pieces.length === 0 && source.text.search(NEXT_SECTION) >= 0;
      tokens.skipText(tokens.peek(1), isPreface ? NEXT_SECTION : NEXT_HEADING);
      continue;
    } else if (atHeading(tokens)) {
      part = readBlockName(tokens);
    }
    const none: Statement[] = [];
    pieces.push({
      name,
      header: none,
      equations: none,
      definitions: none,
      outputs: none,
      [part]: readStatements(tokens),
    });
  }
  return pieces;
}

/** All that the pieces say under one section. */
export function mergeSection(pieces: readonly Section[], name: SectionName): Section {
  const own = pieces.filter((piece) => piece.name === name);
  const gather = (part: Part): Statement[] => own.flatMap((piece) => piece[part]);
  return {
    name,
    header: gather('header'),
    equations: gather('equations'),
    definitions: gather('definitions'),
    outputs: gather('outputs'),
  };
}

function readSectionName(tokens: TokenStream): SectionName {
  tokens.expect('[');
  const { name, place } = readName(tokens, "a section's name");
  if (name === 'POPULATION') {
    const advice = "give the uncertainty of population parameters under the scenario's 'parameters'";
    throw new InputError(`a [POPULATION] section is not supported: ${advice}`, place);
  }
  const section = SECTIONS.find((known) => known === name);
  if (!section) {
    throw new InputError(`unknown section [${name}]${suggest(name, SECTIONS)}`, place);
  }
  tokens.expect(']');
  return section;
}

function readBlockName(tokens: TokenStream): Part {
  const { name, place } = readName(tokens);
  const part = BLOCKS.get(name);
  if (!part) {
    throw new InputError(`unknown block '${name}'${suggest(name, [...BLOCKS.keys(), 'DESCRIPTION'])}`, place);
  }
  tokens.expect(':');
  return part;
}
