import { createRequire } from 'node:module';
import { basename, join } from 'node:path';

/**
 * The detector of encodings has stages that no option turns off. Guessing the type of file takes a table that starts
 * with BMI for a bitmap. Guessing the language, and ranking the one 8-bit encoding that it may choose, need a model of
 * a megabyte, which would add 80 ms to every command. Telling ASCII and binary files apart changes no decoded text,
 * and would take a seventh of the time of a large fit.
 */
const UNWANTED_STAGES = {
  language: 'export const fillLanguages = (data, results) => results;',
  statistical: 'export const scoreCandidates = () => [];',
  postprocess: 'export const postprocessResults = (data, results) => results;',
  ascii: 'export const detectAscii = () => null;',
  binary: 'export const isBinary = () => false;',
  magic: 'export const detectMagic = () => null;',
};

/** The plug-in for esbuild that leaves those stages out of a bundle. */
export const encodingsOnly = {
  name: 'encodings-only',
  setup({ onLoad, onResolve, initialOptions }) {
    onLoad(
      { filter: new RegExp(`jschardet.build.pipeline.(${Object.keys(UNWANTED_STAGES).join('|')})\\.js$`) },
      ({ path }) => ({
        contents: UNWANTED_STAGES[basename(path, '.js')],
      }),
    );
    if (initialOptions.platform !== 'browser') {
      return;
    }
    // The package gives browsers one finished file, with all its stages. A page must decode a file as the command does.
    onResolve({ filter: /^jschardet$/ }, () => ({
      path: join(createRequire(import.meta.url).resolve('jschardet'), '../index.js'),
    }));
    onResolve({ filter: /\/runtime\/decompress\.js$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.replace(/js$/, 'browser.js')),
    }));
  },
};
