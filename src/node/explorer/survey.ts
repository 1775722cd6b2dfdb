import { isAbsolute } from 'pathe';
import { isSameSource, type KeptEstimates, keptEstimates } from '../../browser/explorer/parcel.ts';
import type { Site } from '../../errors/site.ts';
import type { Draws, Estimates } from '../../formats/estimates/estimates.ts';
import { type EstimatesSource, type FileSystem, shownPath } from '../../formats/file-system.ts';
import { readScenario } from '../../scenario/load.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { DISK } from '../disk.ts';
import { onlyTerms, WatchedValues } from './terms.ts';

interface Source extends EstimatesSource {
  readonly estimates: Estimates & { readonly values: WatchedValues };
  draws?: Draws;
}

/** Reads versions of a scenario from the disk, and gathers all that they need. Of estimates it keeps no file. */
export class Survey {
  /** The files that a page must hold, by their absolute paths, apart from the scenario's own. */
  readonly files = new Map<string, Uint8Array>();
  /** Those of them that hold subjects' rows, each with the first key that names it. */
  readonly data = new Map<string, Site>();
  /** The paths that are written from the root. */
  readonly absolute = new Set<string>();
  /** Every file that was read, for whatever reason. */
  readonly read = new Set<string>();
  private readonly sources: Source[] = [];
  private readonly path: string;

  constructor(private readonly file: string) {
    this.path = DISK.resolve(file);
  }

  /** Reads `text` as if the scenario's file held it. */
  load(text: string): Scenario {
    let isOfEstimates = false;
    const unkept = <Value>(read: () => Value): Value => {
      isOfEstimates = true;
      try {
        return read();
      } finally {
        isOfEstimates = false;
      }
    };
    const known = this.sources.length;
    const files = new Map<string, Uint8Array>();
    const fileSystem: FileSystem = {
      ...DISK,
      resolve: (...paths) => {
        const resolved = DISK.resolve(...paths);
        if (paths.length > 1 && isAbsolute(paths[1]) && (!isOfEstimates || text.includes(paths[1]))) {
          this.absolute.add(resolved);
        }
        return resolved;
      },
      read: (path, checkSize) => {
        const bytes = path === this.path ? new TextEncoder().encode(text) : DISK.read(path, checkSize);
        this.read.add(path);
        if (!isOfEstimates && path !== this.path && !('fault' in bytes)) {
          files.set(path, bytes);
        }
        return bytes;
      },
      checkData: (path, site) => void (isOfEstimates || this.data.has(path) || this.data.set(path, site)),
      estimates: (written, read) => {
        const source = this.sourceOf(written, () => unkept(read));
        const { readDraws } = source.estimates;
        return { ...source.estimates, readDraws: readDraws && (() => (source.draws ??= unkept(readDraws))) };
      },
    };
    const scenario = readScenario(fileSystem, this.file, { command: 'run' });
    // A model that was first read along with its estimates would otherwise be missed.
    if (this.sources.length > known) {
      return this.load(text);
    }
    // Only a load that has ended shows which of its files hold rows.
    for (const [path, bytes] of files) {
      this.files.set(path, bytes);
    }
    return scenario;
  }

  private sourceOf(written: EstimatesSource, read: () => Estimates): Source {
    const found = this.sources.find((source) => isSameSource(source, written));
    if (found) {
      return found;
    }
    const estimates = read();
    const source = { ...written, estimates: { ...estimates, values: new WatchedValues(estimates.values) } };
    this.sources.push(source);
    return source;
  }

  /** `hide` gives a path as the page's scenario spells it. */
  estimates(hide: (path: string) => string): KeptEstimates[] {
    return this.sources.map(({ from, analysis, estimates, draws }) =>
      keptEstimates({ from: hide(from), analysis }, ...onlyTerms(estimates.values.asked, estimates, draws)),
    );
  }

  refuseData(): void {
    for (const [path, site] of this.data) {
      site.fail(
        `${shownPath(DISK, path)} may hold patients' rows, which anyone who gets the page could read. ` +
          'If they may be shared, give --with-data',
      );
    }
  }
}
