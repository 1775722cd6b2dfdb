import type { Wording } from '../../keys/wording.ts';
import type { ComparisonDefinition, PointResult, Result } from '../../result/result.ts';
import type { WrittenPoint } from '../../scenario/schema/scenario.ts';
import type { WrittenGroup } from '../../scenario/schema/simulation.ts';
import { shorten } from '../format.ts';

/** All that the words about one design point, or about a real trial, are made from. */
export interface DescribedTrial {
  /** The scenario, with the point's variables filled in. */
  readonly written: WrittenPoint;
  /** The groups by their names, in their order. */
  readonly groups: PointResult['groups'];
  /** The result's tables, with labels in place of names. */
  readonly tables: Pick<PointResult, 'graph' | 'rules' | 'decisions'> & {
    readonly comparisons: readonly (ComparisonDefinition & { readonly name: string; readonly group: string | null })[];
  };
  readonly files: Result['inputs']['files'];
  readonly isSimulated: boolean;
  readonly say: Wording;
}

/** Those that do not apply are false or empty, and keep their place, by which design points are compared. */
export type Sentences = readonly (string | false | null | undefined)[];

/** What is said of each group that has subjects, by its name. */
export type OfGroups = ReadonlyMap<string, Sentences>;

/** All that is said on one topic. */
export type Statements = readonly (Sentences[number] | OfGroups)[];

export type Topic = (trial: DescribedTrial) => Statements;

/** A label with its name, where expressions and formulas may speak of the thing by that name. */
export function defined(name: string, say: Wording): string {
  const label = say.name(name);
  return label.toLowerCase() === name.toLowerCase() || label.endsWith(`[${name}]`) ? label : `${label} [${name}]`;
}

/** A group's own keys, over those at the top that it takes. */
function keysOfGroup(written: WrittenPoint, name: string): WrittenGroup {
  const own = written.groups?.[name] ?? {};
  const { subjects, inclusion, treatments, stopTreatment, visits, dropout } = written;
  return {
    ...{ subjects, inclusion, treatments, stopTreatment, visits, dropout },
    ...own,
    covariates: { ...written.covariates, ...own.covariates },
    regressors: { ...written.regressors, ...own.regressors },
    outputs: { ...written.outputs, ...own.outputs },
  };
}

/** The names of the groups that have subjects. */
export function enrolling({ groups }: DescribedTrial): string[] {
  return groups.filter(({ size }) => size > 0).map(({ group }) => group);
}

export function byGroup(trial: DescribedTrial, describe: (group: WrittenGroup, name: string) => Sentences): OfGroups {
  return new Map(enrolling(trial).map((name) => [name, describe(keysOfGroup(trial.written, name), name)]));
}

/** The value that a group has, of one that may be a map by group. */
export function ofGroup<Value>(value: Value | Readonly<Record<string, Value>>, group: string): Value {
  const isMap = typeof value === 'object' && value !== null && !Array.isArray(value) && Object.hasOwn(value, group);
  return isMap ? (value as Record<string, Value>)[group] : (value as Value);
}

/** Such as "dose = 10 and rate = 2". */
export function assignments(values: Readonly<Record<string, number | string>>, say: Wording): string {
  return say.list(Object.entries(values).map(([name, value]) => `${defined(name, say)} = ${say.value(value)}`));
}

export function modelName(model: string): string {
  return model.includes('\n') ? 'the model that is written in the scenario' : `the model ${shorten(model, 200)}`;
}

/** Points to the scenario for those of the keys that were written, which the words leave out. */
export function alsoSet(written: object, keys: readonly string[], say: Wording): string | false {
  const given = keys.filter((key) => Object.hasOwn(written, key));
  return given.length > 0 && `The scenario also sets its ${say.list(given.map(say.value))}.`;
}

export function sentences(...parts: Sentences): string {
  return parts.filter(Boolean).join(' ');
}
