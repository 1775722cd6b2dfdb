/** Valid input that could not be carried through, such as a solution that blows up. Exit status 1, no stack. */
export class RunError extends Error {
  override readonly name = 'RunError';
}
