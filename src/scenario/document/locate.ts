import { InputError, type Place } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Site } from '../../errors/site.ts';
import type { Source } from '../../errors/source.ts';
import type { Written } from './written.ts';

class WrittenSite implements Site {
  readonly place: Place;

  constructor(
    private readonly written: Written | undefined,
    private readonly keyPlace: Place,
    /** The count of planned times, which all the sites of one design point share. */
    private readonly made: { times: number } = { times: 0 },
  ) {
    // A map's own place is its first key, which would point at the wrong name.
    this.place = written && written.kind !== 'map' ? written.place : keyPlace;
  }

  at(...path: (string | number)[]): Site {
    return path.reduce<WrittenSite>((site, step) => site.child(step), this);
  }

  private child(step: string | number): WrittenSite {
    const entry = this.written?.kind === 'map' ? this.written.entries.get(String(step)) : undefined;
    if (entry) {
      return new WrittenSite(entry.value, entry.keyPlace, this.made);
    }
    const item = this.written?.kind === 'list' ? this.written.items[Number(step)] : undefined;
    return new WrittenSite(item, item?.place ?? this.place, this.made);
  }

  fail(reason: string): never {
    throw new InputError(reason, this.place);
  }

  failAtKey(reason: string): never {
    throw new InputError(reason, this.keyPlace);
  }

  expandsTo(count: number): void {
    this.made.times += count;
    if (this.made.times <= LIMITS.plannedTimes) {
      return;
    }
    this.fail(
      `this is past the limit of ${LIMITS.plannedTimes.toLocaleString('en')} planned times, over all groups together`,
    );
  }

  source(): Source {
    return this.written?.kind === 'scalar' ? this.written.source : this.fail('expected text here');
  }

  entries<Value>(map: Readonly<Record<string, Value>> | undefined): [name: string, value: Value, site: Site][] {
    if (!map) {
      return [];
    }
    const inOrder = this.written?.kind === 'map' ? this.written.entries.keys() : [];
    const names = [...new Set([...inOrder, ...Object.keys(map)])].filter((name) => Object.hasOwn(map, name));
    return names.map((name) => [name, map[name], this.child(name)]);
  }
}

export function siteOf(written: Written): Site {
  return new WrittenSite(written, written.place);
}
