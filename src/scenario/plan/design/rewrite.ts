/** The scenario as it would be written with other sampling times, so that every check and plan sees those. */
import type { Place } from '../../../errors/input-error.ts';
import { type Mapping, scalarAt, type Written, withKeys } from '../../document/written.ts';

const mapAt = (map: Mapping | undefined, key: string): Mapping | undefined => {
  const value = map?.entries.get(key)?.value;
  return value?.kind === 'map' ? value : undefined;
};

function withEntry(map: Mapping | undefined, key: string, value: Written): Mapping {
  const keyPlace = map?.entries.get(key)?.keyPlace ?? value.place;
  return {
    kind: 'map',
    place: map?.place ?? value.place,
    entries: new Map(map?.entries).set(key, { keyPlace, value }),
  };
}

/** Changes each group or, in a scenario without `groups`, the top. */
function inEachGroup(root: Mapping, change: (group: Mapping, index: number) => Mapping): Mapping {
  const groups = mapAt(root, 'groups');
  if (!groups) {
    return change(root, 0);
  }
  const entries = Array.from(groups.entries, ([name, { keyPlace, value }], index) => {
    const own: Mapping = value.kind === 'map' ? value : { kind: 'map', place: keyPlace, entries: new Map() };
    return [name, { keyPlace, value: change(own, index) }] as const;
  });
  return withEntry(root, 'groups', { ...groups, entries: new Map(entries) });
}

/** A group whose list is empty stays as it is. An error about the new times is shown at `place`. */
export function withTimes(root: Mapping, output: string, times: readonly (readonly number[])[], place: Place): Mapping {
  return inEachGroup(root, (group, index) => {
    if (times[index].length === 0) {
      return group;
    }
    const outputs = mapAt(group, 'outputs');
    const written = mapAt(outputs, output) ?? mapAt(mapAt(root, 'outputs'), output);
    const list = { kind: 'list', place, items: times[index].map((time) => scalarAt(time, place)) } as const;
    return withEntry(group, 'outputs', withEntry(outputs, output, withEntry(written, 'times', list)));
  });
}

/** Everyone attends every visit on time. */
export function withFullAttendance(root: Mapping): Mapping {
  const attending = (map: Mapping): Mapping => withKeys(map, (key) => key !== 'visits' && key !== 'dropout');
  return inEachGroup(attending(root), attending);
}
