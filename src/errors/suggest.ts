import { distance } from 'fastest-levenshtein';

const MOST_LISTED = 12;

/** A name, or something that has one. */
type Choice = string | { readonly name: string };

const nameOf = (choice: Choice): string => (typeof choice === 'string' ? choice : choice.name);

/** The name most like a misspelt one, if any is close enough to be what was meant. */
export function nearest(written: string, choices: Iterable<Choice>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(written.length / 3)) + 1;
  for (const name of Array.from(choices, nameOf)) {
    const edits = distance(written.toLowerCase(), name.toLowerCase());
    if (edits < least && edits < Math.max(written.length, name.length)) {
      [best, least] = [name, edits];
    }
  }
  return best;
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
  return `; the choices are ${choices.slice(0, MOST_LISTED).join(', ')}${choices.length > MOST_LISTED ? ', …' : ''}`;
}
