import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { allowOnly } from '../../keys/checks.ts';
import { ModelBuilder } from '../../model/build/model-builder.ts';
import { namesIn } from '../../model/expression/expression.ts';
import { PLAIN_CONVENTIONS } from '../../model/ir/conventions.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Model, Observation } from '../../model/ir/model.ts';
import { expressionsOf, type Response } from '../../model/ir/responses.ts';
import { readJoined, type WrittenCorrelations } from './correlations.ts';
import { type Design, isLiteral, Reader, type WrittenResponse } from './reader.ts';
import { RESPONSE_TYPES } from './types.ts';
import { VOCABULARY } from './vocabulary.ts';

export interface WrittenResponses {
  readonly responses?: Readonly<Record<string, WrittenResponse>>;
  readonly responseCorrelations?: WrittenCorrelations;
}

/** The model of a scenario's `responses`. Each name that they read is a parameter, until a covariate of that name is given. */
export function compileResponses(written: WrittenResponses, top: Site, design: Design): Model {
  const site = top.at('responses');
  const list = site.entries(written.responses).map(([name, response, at]) => readResponse(name, response, at, design));
  if (list.length === 0) {
    site.fail("'responses' is empty: name at least one, as in {score: {type: continuous, mean: 0, sd: 1}}");
  }
  const builder = new ModelBuilder();
  const seen = new Set(['time']);
  for (const named of list.flatMap(expressionsOf).flatMap(namesIn)) {
    if (list.some(({ name }) => name === named.name)) {
      const reason = `'${named.name}' is a response, which no number can read: 'responseCorrelations' joins responses`;
      throw new InputError(reason, named.place);
    }
    if (named.name === 'group') {
      throw new InputError("a number cannot read 'group': give a map with a value for each group", named.place);
    }
    if (!seen.has(named.name)) {
      seen.add(named.name);
      builder.addParameter(named);
    }
  }
  const joined = readJoined(written.responseCorrelations ?? [], top.at('responseCorrelations'), list);
  return builder.finish({
    // With no doses and no states, only the start at entry matters.
    conventions: PLAIN_CONVENTIONS,
    vocabulary: VOCABULARY,
    subjectVariables: [],
    variables: [],
    stiffHint: false,
    observations: list.map((response) => observationOf(response, builder.g.constant(Number.NaN))),
    outputs: list.map(({ name }) => name),
    responses: { groups: design.groups, list, joined },
  });
}

function readResponse(name: string, written: WrittenResponse, site: Site, design: Design): Response {
  const { type } = written;
  const { takes, label, read } = RESPONSE_TYPES[type];
  allowOnly(written, site, ['type', ...takes], label);
  const readers = design.groups.map((group) => new Reader(name, written, site, design, group));
  const byGroup = readers.map(read);
  if (type === 'ordinal' && new Set(byGroup.flatMap(({ rows }) => rows.map(({ length }) => length))).size > 1) {
    site.at('probabilities').fail(`'${name}' must have the same number of categories in every group and at every time`);
  }
  // A variable may be a list at one design point and a number at another.
  const mayChange = (reader: Reader): boolean =>
    [reader.get('hazard'), reader.get('hazardRatio')].some(
      (entry) => entry && (Array.isArray(entry.value) || !isLiteral(entry)),
    );
  if (written.breaks !== undefined && !readers.some(mayChange)) {
    site.at('breaks').failAtKey("'breaks' has no effect unless 'hazard' or 'hazardRatio' is a list, one longer");
  }
  return { name, place: site.place, type, byGroup };
}

function observationOf({ name, place, type, byGroup }: Response, none: NodeId): Observation {
  if (type === 'continuous') {
    return { name, place, type, scale: { kind: byGroup[0].log ? 'log' : 'identity' }, prediction: none, sd: none };
  }
  if (type === 'event' || type === 'recurrent') {
    const maxEvents = type === 'event' ? 1 : Infinity;
    const intervalCensored = byGroup[0].assessments !== undefined;
    return { name, place, type: 'event', hazard: none, maxEvents, intervalCensored };
  }
  const length = type === 'binary' ? 2 : byGroup[0].rows[0].length - 1;
  const categories = Array.from({ length }, (_, category) => `${category}`);
  return { name, place, type: 'categorical', categories, probabilities: categories.map(() => none) };
}
