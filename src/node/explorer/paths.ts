/** Takes the folders of the author's machine out of the texts that go into a page. */

import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, relative } from 'pathe';

const START = String.raw`(?:file://|~?/|[A-Za-z]:[\\/]|\\\\+[\w.-]+\\)`;
/** A path in quotes may hold spaces. Any other ends at a space or a mark of YAML or a model, unless a folder goes on. */
const PATH = new RegExp(
  String.raw`(?<=["'])${START}[^"'\n]+(?=["'])|(?<![\w.)\]}/\\]|:(?=//))${START}(?:[^\s"',;(){}[\]]| (?=[\p{L}\d_-]+[\\/]))+`,
  'gu',
);

/** The folders at the root in which homes and shared drives lie, four parts or more, or the ending of a file. */
const SURELY_PATH =
  /^\/(?:home|Users|Volumes|mnt)\/|^(?:\/+[\p{L}_][^/*+^]*){4}|\.(?:[ct]sv|txt|dat|tab|xlsx?|json|ya?ml|ctl|mod|lst|ext|mlxtran|rds|xpt|pdf|docx)\.?$/iu;

/** In a model, `/a/b` may be two divisions. It is a path if it looks like one, or if this machine has the folder. */
function isPath(text: string): boolean {
  const start = /^\/+[^/]+\/[^/]+/.exec(text)?.[0];
  return text[0] !== '/' || (start !== undefined && (SURELY_PATH.test(text) || existsSync(start.replace(/^\/+/, '/'))));
}

const lastPart = (path: string): string => basename(path) || 'folder';

/** Matches a folder's path, with either kind of slash. */
function patternOf(folder: string): RegExp {
  const parts = folder.split(/[\\/]+/).map((part) => part.replace(/[$()*+.?[\]^{|}]/g, '\\$&'));
  return new RegExp(String.raw`(?<![\w.)\]])${parts.join(String.raw`[\\/]+`)}(?![\w.-])`, 'g');
}

export class PathHider {
  /** The folders that the scenario names from the root, and that are not below its own, each with its name in the page. */
  private readonly outside = new Map<string, string>();

  constructor(private readonly folder: string) {}

  /** Takes note of a path that the scenario, or a file of it, names from the root. */
  noteAbsolute(path: string): void {
    if (!this.rootOf(path)) {
      this.outside.set(dirname(path), `files${this.outside.size > 0 ? this.outside.size + 1 : ''}`);
    }
  }

  /** The folders that have another name in the page, and those names. */
  renamed(): [folder: string, name: string][] {
    return [...this.outside];
  }

  private rootOf(path: string): [folder: string, name: string] | undefined {
    const roots: [string, string][] = [[this.folder, '.'], ...this.outside];
    return roots.find(
      ([folder]) => !/^\.\.(?:\/|$)/.test(relative(folder, path)) && !isAbsolute(relative(folder, path)),
    );
  }

  /** Where a file lies in the page, from the scenario's folder. */
  inPage(path: string): string {
    const [folder, name] = this.rootOf(path) ?? [this.folder, '.'];
    return relative('/page', `/page/${name}/${relative(folder, path)}`) || '.';
  }

  /** `file` is where the text lies in the page, from which its own paths start. Other paths keep only their last part. */
  hide(text: string, file = 'scenario'): string {
    const fromFile = (path: string): string => relative(`/page/${dirname(file)}`, `/page/${this.inPage(path)}`) || '.';
    // Known folders go first, since their names may hold any character.
    const known = [this.folder, ...this.outside.keys()]
      .filter((folder) => dirname(folder) !== folder)
      .sort((a, b) => b.length - a.length)
      .reduce((hidden, folder) => {
        return hidden.replace(patternOf(folder), () => fromFile(folder));
      }, text);
    return known.replace(PATH, (path) => (isPath(path) ? lastPart(path) : path));
  }
}
