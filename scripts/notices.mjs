// Gathers the licence notices of all that a bundle holds.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(?:licen[cs]e|notice|copying)/i;
/** A block comment that begins a line, or a run of line comments. */
const COMMENT = /^[ \t]*\/\*[\s\S]*?\*\/|(?:^[ \t]*\/\/.*\n)+/gm;

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** The folder in which Node would find a package's dependency: inside the package, or else in a node_modules above it. */
function dependencyFolder(folder, name) {
  const above = Array.from(folder.matchAll(/node_modules\//g), ({ index }) => folder.slice(0, index)).reverse();
  return [`${folder}/`, ...above].map((parent) => `${parent}node_modules/${name}`).find(existsSync);
}

function noticeFiles(folder) {
  const names = readdirSync(folder).filter((name) => NOTICE_FILE.test(name));
  return names.map((name) => readFileSync(join(folder, name), 'utf8'));
}

/** Some packages give their licence only in a comment, and others credit borrowed code there. */
function copyrightComments(file) {
  const comments = readFileSync(file, 'utf8').match(COMMENT) ?? [];
  return comments.filter((comment) => /copyright/i.test(comment));
}

/** The notices for a bundle of the files `inputs`, as Markdown. It throws if a bundled package has no notice. */
export function noticesFor(inputs) {
  const bundled = new Map();
  for (const file of inputs) {
    const folder = file.match(PACKAGE_FOLDER)?.[0];
    if (folder && existsSync(file)) {
      bundled.set(folder, [...(bundled.get(folder) ?? []), file]);
    }
  }
  const namesByText = new Map();
  const folders = new Set(bundled.keys());
  for (const folder of folders) {
    const { name, dependencies = {} } = manifestOf(folder);
    // Each of @stdlib's files opens with the same header, which its LICENSE and NOTICE files cover.
    const isStdlib = name.startsWith('@stdlib/');
    const comments = isStdlib ? [] : (bundled.get(folder) ?? []).flatMap(copyrightComments);
    const texts = [...noticeFiles(folder), ...comments];
    if (texts.length === 0 && bundled.has(folder)) {
      throw new Error(`${name} is bundled, but has no licence notice`);
    }
    for (const text of texts.map((each) => each.trim())) {
      namesByText.set(text, (namesByText.get(text) ?? new Set()).add(name));
    }
    // A package that is published as one file, as ml-matrix is, holds its dependencies where the bundler cannot see them.
    for (const dependency of isStdlib ? [] : Object.keys(dependencies)) {
      folders.add(dependencyFolder(folder, dependency) ?? folder);
    }
  }
  const sections = Array.from(namesByText, ([text, names]) => `## ${[...names].join(', ')}\n\n~~~~\n${text}\n~~~~\n`);
  return ['# The packages in this bundle, and those that they depend on\n', ...sections].join('\n');
}
