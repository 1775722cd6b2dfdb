import { InputError } from '../errors/input-error.ts';
import { LIMITS } from '../errors/limits.ts';
import { element, RANGE_KEYS } from '../keys/schema.ts';
import type { Lookup } from './document/substitute.ts';
import { substitute } from './document/substitute.ts';
import { validate } from './document/validate.ts';
import { canonical, type List, type Mapping, scalarAt, toPlain, type Written } from './document/written.ts';
import { expandNumbers, type Range } from './range.ts';
import { checkVariableName, type Definitions, definitionsIn, evaluate } from './variables.ts';

/** One axis of a sweep: at each of its steps, the values of the variables that move together. */
export interface Axis {
  readonly name: string;
  readonly variables: readonly string[];
  readonly steps: readonly Definitions[];
}

const RANGE = element('A range.', RANGE_KEYS, ['from', 'to', 'by']);
const POINT_LIMIT = { most: LIMITS.designPoints, of: 'design points' };

const isListOfMaps = (written: Written): written is List => written.kind === 'list' && written.items[0]?.kind === 'map';

/** The names that a sweep sets, which are needed before its values can be worked out. */
export function sweptNames(sweep: Mapping): string[] {
  const names: string[] = [];
  for (const [axis, { keyPlace, value }] of sweep.entries) {
    for (const name of isListOfMaps(value) ? (value.items[0] as Mapping).entries.keys() : [axis]) {
      if (names.includes(name)) {
        throw new InputError(`two axes of the sweep set '${name}'`, keyPlace);
      }
      checkVariableName(name, keyPlace);
      names.push(name);
    }
  }
  return names;
}

function stepsTogether(axis: string, list: List, lookup: Lookup): Definitions[] {
  const names = [...(list.items[0] as Mapping).entries.keys()];
  return list.items.map((item) => {
    if (item.kind !== 'map' || item.entries.size !== names.length || !names.every((name) => item.entries.has(name))) {
      throw new InputError(`every step of '${axis}' must set the same variables: ${names.join(', ')}`, item.place);
    }
    return new Map(Array.from(definitionsIn(item), ([name, value]) => [name, evaluate(value, lookup)]));
  });
}

function valuesAlone(axis: string, written: Written, lookup: Lookup): readonly Written[] {
  if (written.kind === 'map') {
    const { value, site } = validate<Range>(written, RANGE, lookup);
    return expandNumbers(value, site, POINT_LIMIT).map((number) => scalarAt(number, written.place));
  }
  const list = written.kind === 'scalar' ? substitute(written, lookup) : written;
  if (list.kind !== 'list' || list.items.length === 0) {
    throw new InputError(
      `the axis '${axis}' must be a list of values, a list of maps or {from, to, by}`,
      written.place,
    );
  }
  return list.items.map((item) => evaluate(item, lookup));
}

const keyOf = (step: Definitions): string =>
  JSON.stringify([...step].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, value]) => canonical(value)));

/** A pinned value picks the steps that have it, since their other values go with it. A new one replaces it in each. */
function pin(steps: readonly Definitions[], name: string, value: Written): Definitions[] {
  const wanted = JSON.stringify(toPlain(value));
  const matching = steps.filter((step) => JSON.stringify(toPlain(step.get(name) ?? value)) === wanted);
  if (matching.length > 0) {
    return matching;
  }
  const replaced = steps.map((step) => new Map([...step, [name, value]]));
  return [...new Map(replaced.map((step) => [keyOf(step), step])).values()];
}

export function readAxes(sweep: Mapping, lookup: Lookup, pinned: Definitions): Axis[] {
  let pointCount = 1;
  return Array.from(sweep.entries, ([name, { keyPlace, value }]) => {
    let steps = isListOfMaps(value)
      ? stepsTogether(name, value, lookup)
      : valuesAlone(name, value, lookup).map((item): Definitions => new Map([[name, item]]));
    if (new Set(steps.map(keyOf)).size < steps.length) {
      throw new InputError(`the axis '${name}' repeats a step`, keyPlace);
    }
    const variables = [...steps[0].keys()];
    for (const [variable, pinnedValue] of pinned) {
      if (variables.includes(variable)) {
        steps = pin(steps, variable, pinnedValue);
      }
    }
    pointCount *= steps.length;
    if (pointCount > LIMITS.designPoints) {
      throw new InputError(
        `this sweep is past the limit of ${POINT_LIMIT.most.toLocaleString('en')} design points`,
        keyPlace,
      );
    }
    return { name, variables, steps };
  });
}

/** Every combination of the axes' steps, the first axis slowest. */
export function combinations<Step extends object>(axes: readonly (readonly Step[])[], base: Step): Step[] {
  return axes.reduce<Step[]>(
    (points, steps) => points.flatMap((point) => steps.map((step) => ({ ...point, ...step }))),
    [base],
  );
}
