/** A position in one of the user's files. Lines and columns count from 1. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export function formatPlace({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}

/** Something the user gave is wrong. The command prints the message, without a stack, and exits with status 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly reason: string;
  readonly place: Place | undefined;

  constructor(reason: string, place?: Place) {
    super(place ? `${formatPlace(place)}: ${reason}` : reason);
    this.reason = reason;
    this.place = place;
  }
}
