import type { Place } from '../errors/input-error.ts';
import type { Source } from '../errors/source.ts';
import type { Model } from '../model/ir/model.ts';

/** Finds the text of another file that a model names at `place`. */
export type Include = (written: string, place: Place) => Source;

export interface CompileOptions {
  /** Code may do one thing in a fit, which is the default, and another in a simulation. */
  readonly purpose?: 'fit' | 'simulation';
  /** Without it, the text can name no other file. */
  readonly include?: Include;
}

/** A modelling language: its text goes in, and the one neutral model comes out. */
export interface Language {
  /** Whether a text bears the language's marks. Damaged text should still pass, so that it gets that language's errors. */
  recognises(text: string): boolean;
  /** Whether its models give their parameters values. */
  readonly givesValues?: boolean;
  /** Whatever is wrong with the text is an InputError with its place. */
  compile(source: Source, options: CompileOptions): Model;
  /** For a language whose files may hold more than a model: the model alone, of a text that compiles, in its place. */
  modelPart?(text: string): string;
}
