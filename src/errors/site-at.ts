import { InputError, type Place } from './input-error.ts';
import type { Site } from './site.ts';

/** A site for a place outside the scenario, such as the line of a model that names a file. */
export function siteAt(place: Place): Site {
  const fail = (reason: string): never => {
    throw new InputError(reason, place);
  };
  const site: Site = {
    place,
    fail,
    failAtKey: fail,
    at: () => site,
    expandsTo: () => {},
    source: () => ({ text: '', placeAt: () => place }),
    entries: (map) => Object.entries(map ?? {}).map(([name, value]) => [name, value, site]),
  };
  return site;
}
