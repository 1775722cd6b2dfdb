import { InputError, type Place } from '../errors/input-error.ts';
import { LIMITS } from '../errors/limits.ts';
import { fileSource } from '../errors/source.ts';
import { suggest } from '../errors/suggest.ts';
import { mean } from '../numerics/summaries.ts';
import { type Lookup, referencesIn } from './document/substitute.ts';
import { type Mapping, scalarAt, scalarsIn, type Written } from './document/written.ts';
import { parseYaml } from './document/yaml.ts';
import type { Scenario, Variables } from './scenario.ts';
import { combinations, readAxes, sweptNames } from './sweep.ts';
import {
  createLookup,
  type Definitions,
  definitionsIn,
  evaluate,
  mentionsVariables,
  ValueLabels,
} from './variables.ts';

/** A scenario's variables, and the design points that its sweep makes of them. */
export interface Design extends Pick<Scenario, 'axes' | 'points' | 'nullCheck' | 'notes'> {
  readonly declared: readonly string[];
  readonly swept: readonly string[];
  readonly pinned: Variables;
  /** Looks up variables for the keys that must have one value in the whole run. */
  readonly fixedLookup: Lookup;
  lookupAt(variables: Variables): Lookup;
}

function mapUnder({ entries, place }: Mapping, key: string): Mapping {
  const value = entries.get(key)?.value;
  if (value?.kind === 'map') {
    return value;
  }
  if (!value || (value.kind === 'scalar' && value.value === null)) {
    return { kind: 'map', place, entries: new Map() };
  }
  throw new InputError(`'${key}' must be a map, as in {name: value}`, value.place);
}

function readPinned(set: Variables, known: readonly string[]): Definitions {
  return new Map(
    Object.entries(set).map(([name, value]): [string, Written] => {
      if (!known.includes(name)) {
        throw new InputError(`cannot set '${name}': the scenario has no such variable${suggest(name, known)}`);
      }
      const file = `--set ${name}`;
      return [
        name,
        typeof value === 'string' ? parseYaml(fileSource(file, value)) : scalarAt(value, { file, line: 1, column: 1 }),
      ];
    }),
  );
}

/** Text that `--set` reads as it stands: a word that YAML gives no meaning, or the JSON of a list or a map. */
const NEEDS_NO_QUOTES = /^(?!(true|false|null)$)[a-z][\w./-]*$|^[[{].*[\]}]$/i;

/** What to give `--set` for it to pin these values again. Bare, the text "1/2" would be read as a number. */
export function asTyped(pinned: Variables): Variables {
  const typed = (text: string): string =>
    (NEEDS_NO_QUOTES.test(text) ? text : JSON.stringify(text)).replaceAll('$', () => '$$');
  return Object.fromEntries(
    Object.entries(pinned).map(([name, value]) => [name, typeof value === 'string' ? typed(value) : value]),
  );
}

function checkPointsFit(axes: readonly (readonly Variables[])[], shared: Variables, place: Place): void {
  const sizeOf = (variables: Variables): number => JSON.stringify(variables).length;
  const perPoint = axes.reduce((sum, steps) => sum + mean(steps.map(sizeOf)), sizeOf(shared));
  if (axes.reduce((total, { length }) => total * length, perPoint) <= LIMITS.pointVariableBytes) {
    return;
  }
  const limit = `${LIMITS.pointVariableBytes / 1e6} MB`;
  throw new InputError(`the variables of all these design points together are past the limit of ${limit}`, place);
}

export function readDesign(root: Mapping, set: Variables): Design {
  const declared = definitionsIn(mapUnder(root, 'variables'));
  const sweep = mapUnder(root, 'sweep');
  const swept = sweptNames(sweep);
  const used = new Set([...scalarsIn(root)].flatMap(referencesIn));
  const pinnedAsWritten = readPinned(set, [...new Set([...declared.keys(), ...swept, ...used])]);
  const definitions = new Map([...declared, ...pinnedAsWritten]);
  const fixedLookup = createLookup(
    new Map(),
    definitions,
    swept.filter((name) => !pinnedAsWritten.has(name)),
  );
  const valuesOf = (names: Iterable<string>): Definitions =>
    new Map(Array.from(names, (name) => [name, fixedLookup(name, root.place)]));
  const pinned = valuesOf(pinnedAsWritten.keys());
  const axes = readAxes(sweep, fixedLookup, pinned);

  const labels = new ValueLabels();
  const labelled = (values: Definitions): Variables =>
    Object.fromEntries(Array.from(values, ([name, value]) => [name, labels.label(name, value)]));
  // A variable that is made of others is no part of a point: it follows them, wherever a search takes them.
  const plain = [...definitions].filter(([name, value]) => !swept.includes(name) && !mentionsVariables(value));
  const steps = axes.map((axis) => axis.steps.map(labelled));
  const shared = labelled(valuesOf(plain.map(([name]) => name)));
  checkPointsFit(steps, shared, sweep.place);
  const points = combinations(steps, shared);

  const nullValues = Array.from(
    mapUnder(root, 'nullCheck').entries,
    ([name, { keyPlace, value }]): [string, Written] => {
      if (!used.has(name)) {
        throw new InputError(`the scenario uses no variable '${name}'${suggest(name, used)}`, keyPlace);
      }
      return [name, evaluate(value, fixedLookup)];
    },
  );
  const idle = [
    ...declared.keys(),
    ...axes.flatMap(({ variables }) => (variables.some((name) => used.has(name)) ? [] : variables)),
  ];
  return {
    axes: axes.map(({ name, variables }) => ({ name, variables })),
    points,
    nullCheck: nullValues.length > 0 ? labelled(new Map(nullValues)) : undefined,
    notes: idle
      .filter((name) => !used.has(name))
      .map((name) => `nothing uses the variable '${name}'; write $${name} where it belongs`),
    declared: [...declared.keys()],
    swept,
    pinned: labelled(pinned),
    fixedLookup,
    lookupAt: (variables) => createLookup(labels.definitions(variables, root.place), definitions),
  };
}
