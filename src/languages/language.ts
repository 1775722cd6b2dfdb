import type { Place } from '../errors/input-error.ts';
import type { Source } from '../errors/source.ts';
import type { Model } from '../model/ir/model.ts';

/** Finds the text of another file that a model names at `place`. */
export type Include = (written: string, place: Place) => Source;

/** A modelling language: its text goes in, and the one neutral model comes out. */
export interface Language {
  /** Whether a text bears the language's marks. Damaged text should still pass, so that it gets that language's errors. */
  recognises(text: string): boolean;
  /** Whatever is wrong with the text is an InputError with its place. Without `include`, it can name no other file. */
  compile(source: Source, include?: Include): Model;
}
