export interface LibraryEntry {
  readonly name: string;
  /** One line, for a listing. */
  readonly description: string;
  /** The Mlxtran that follows the description. */
  readonly body: string;
}
