import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { chardet } from 'jschardet';

/** The encodings that the detector may choose from. A byte-order mark overrules it. */
const ENCODINGS = ['ascii', 'utf-8', 'utf-16-le', 'utf-16-be', 'windows-1252'];

/**
 * The text of any file that a user gives. The detector sees every byte, since the only accent may be on the last line.
 * Node 20's own decoder will not do: it reads Windows-1252 as Latin-1, and so loses the euro sign and Š.
 */
export function decodeText(bytes: Uint8Array): string {
  const { encoding } = chardet.detect(bytes, { includeEncodings: ENCODINGS, maxBytes: bytes.length + 1 });
  // The detector spells utf-16be as Python does, with one more hyphen.
  return legacyHookDecode(bytes, encoding?.replace('-16-', '-16'));
}

/**
 * The text of a scenario or a model. Its accents are composed, as those of a data file's cells are. YAML's parser knows
 * no lone carriage return, nor the no-break spaces that text copied from a page has as indentation and after a colon.
 */
export function sourceText(bytes: Uint8Array): string {
  return decodeText(bytes)
    .normalize()
    .replace(/\r(?!\n)/g, '\n')
    .replace(/(?:^|[:,-])[ \u00a0]+/gm, (spaces) => spaces.replaceAll('\u00a0', ' '));
}
