import { distance } from 'fastest-levenshtein';

const MOST_LISTED = 20;
/** Names this many edits apart are not alike at all. */
const FAR = 3;

/** A name, or something that has one. */
type Choice = string | { readonly name: string };

const nameOf = (choice: Choice): string => (typeof choice === 'string' ? choice : choice.name);

/** The words of a name, parted by signs and by capitals, with each number a word of its own. */
function wordsOf(name: string): string[] {
  return (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+|\d+/gu) ?? []).map((word) => word.toLowerCase());
}

/**
 * Whether a word is a slip of the fingers for another. Short words that differ by a letter are mostly different words,
 * as rmst and rms are, so for them only a doubled letter or a swap counts.
 */
function isSlip(written: string, meant: string): boolean {
  const undoubled = (word: string): string => word.replace(/(\D)\1/g, '$1');
  const swapped = (at: number): string => meant.slice(0, at) + meant[at + 1] + meant[at] + meant.slice(at + 2);
  if (undoubled(written) === undoubled(meant) || Array.from(meant.slice(1), (_, at) => swapped(at)).includes(written)) {
    return true;
  }
  const allowed = meant.length >= 9 ? 2 : meant.length >= 4 ? 1 : 0;
  return written[0] === meant[0] && distance(written, meant) <= allowed;
}

/** Each word must be a slip for its counterpart, so that meanSurvival is not taken for medianSurvival. */
function isMisspelling(written: string, name: string): boolean {
  const [own, meant] = [wordsOf(written), wordsOf(name)];
  if (own.length !== meant.length) {
    const [joined, other] = [own.join(''), meant.join('')];
    return joined === other || (distance(joined, other) === 1 && isSlip(joined, other));
  }
  return own.length > 0 && (own.join('') === meant.join('') || own.every((word, at) => isSlip(word, meant[at])));
}

/** The names that are a few edits from a written one, nearest first, and then the others in their order. */
function byLikeness(written: string, names: readonly string[]): string[] {
  return names
    .map((name) => ({ name, edits: Math.min(FAR, distance(written.toLowerCase(), name.toLowerCase())) }))
    .sort((a, b) => a.edits - b.edits)
    .map(({ name }) => name);
}

/** The name that a written one is a misspelling of, if any. */
export function nearest(written: string, choices: Iterable<Choice>): string | undefined {
  const candidates = Array.from(choices, nameOf).filter((name) => isMisspelling(written, name));
  return byLikeness(written, candidates).at(0);
}

/** The end of a message about an unknown name: "; did you mean 'Cl'?", or else the names there are. */
export function suggest(written: string, among: Iterable<Choice>): string {
  const choices = Array.from(among, nameOf);
  const meant = nearest(written, choices);
  if (meant !== undefined) {
    return `; did you mean '${meant}'?`;
  }
  if (choices.length === 0) {
    return '';
  }
  // A list that is cut short keeps the names that are most like the written one.
  const kept = new Set((written ? byLikeness(written, choices) : choices).slice(0, MOST_LISTED));
  return `; the choices are ${choices.filter((name) => kept.has(name)).join(', ')}${choices.length > MOST_LISTED ? ', …' : ''}`;
}
