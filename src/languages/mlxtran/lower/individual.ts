import { InputError } from '../../../errors/input-error.ts';
import { suggest } from '../../../errors/suggest.ts';
import { LOG_SCALE } from '../../../model/build/model-builder.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Named, RandomEffect } from '../../../model/ir/model.ts';
import { fromFreeNode, toFreeNode } from '../../../model/ir/scale.ts';
import type { Scale } from '../../../numerics/scale.ts';
import { asExpression, asLabel, asList, asName, bodyOf, Fields, fieldsOf } from '../syntax/fields.ts';
import type { Assignment, Pair, Value } from '../syntax/syntax.ts';
import type { Environment } from './environment.ts';
import { readScale } from './scales.ts';
import type { Equation } from './versions.ts';

const CENTRES = ['typical', 'reference', 'prediction', 'mean'];
const SPREADS = ['sd', 'var', 'no-variability'];
const VALUES = [...CENTRES, ...SPREADS, 'covariate', 'coefficient', 'min', 'max'];
const IDENTITY: Scale = { kind: 'identity' };

function expressionsIn(value: Value): Expression[] {
  return value.kind === 'braces' ? asList(value).flatMap(expressionsIn) : [value];
}

/** h(V) = h(typical) + Σ coefficient·covariate + Σ η. */
export function individualParameter(definition: Assignment): Equation {
  const fields = fieldsOf(definition).only(['distribution', 'transformation', 'varlevel', ...VALUES]);
  const reads = fields.all.filter(({ name }) => VALUES.includes(name)).flatMap(({ value }) => expressionsIn(value));
  const lower = (environment: Environment): { node: NodeId } => {
    const { draft } = environment;
    const { g } = draft;
    const scale = readScale(fields, environment);
    const { name: key, value } = fields.needOneOf(...CENTRES);
    const centre = environment.lower(value);
    draft.noteRole(centre, 'typical', key === 'mean' ? IDENTITY : scale);
    const shift = g.sum([...covariateEffects(fields, environment), ...randomEffects(definition, fields, environment)]);
    if (key === 'mean') {
      const typical = g.operandsOf(centre, 'log')?.[0];
      if (typical !== undefined) {
        draft.noteRole(typical, 'typical', LOG_SCALE);
      }
      return { node: fromFreeNode(g, scale, g.add(centre, shift)) };
    }
    if (shift === g.zero) {
      return { node: centre };
    }
    if (scale.kind === 'log') {
      return { node: g.multiply(centre, g.apply('exp', shift)) };
    }
    return { node: fromFreeNode(g, scale, g.add(toFreeNode(g, scale, centre), shift)) };
  };
  return { kind: 'equation', name: definition.name, place: definition.place, reads, lower };
}

function covariateEffects(fields: Fields, { draft, lookup, lower }: Environment): NodeId[] {
  fields.requireWith('covariate', 'coefficient');
  fields.requireWith('coefficient', 'covariate');
  const written = fields.get('coefficient');
  if (!written) {
    return [];
  }
  const covariates = asList(fields.need('covariate')).map(asName);
  let coefficients = asList(written);
  if (covariates.length === 1 && coefficients.length > 1) {
    coefficients = [written];
  }
  if (coefficients.length !== covariates.length) {
    throw new InputError(
      `expected ${covariates.length} coefficients, one for each covariate, not ${coefficients.length}`,
      written.place,
    );
  }
  return covariates.map((covariate, position) => {
    const values = asList(coefficients[position]).map(lower);
    for (const value of values) {
      draft.noteRole(value, 'coefficient', IDENTITY);
    }
    const binding = lookup(covariate.name);
    const slope = binding?.levels ? undefined : lower({ kind: 'name', ...covariate });
    if (values.length !== (binding?.levels?.length ?? 1)) {
      const wanted = binding?.levels
        ? `one coefficient for each of its categories (${binding.levels.join(', ')}), with 0 for the reference`
        : 'one coefficient, unless it is declared with {type=categorical, categories={…}}';
      throw new InputError(`'${covariate.name}' takes ${wanted}`, coefficients[position].place);
    }
    if (slope !== undefined) {
      return draft.g.multiply(values[0], slope);
    }
    return draft.g.choose(binding?.node as NodeId, values);
  });
}

function readLevel(value: Value): RandomEffect['level'] {
  const level = asExpression(value);
  const factors =
    level.kind === 'chain' && level.operators.every((operator) => operator === '*') ? level.operands : [level];
  const [first] = factors;
  if (first.kind !== 'name' || first.name.toLowerCase() !== 'id' || factors.some(({ kind }) => kind !== 'name')) {
    throw new InputError("a level of variability is 'id' or 'id*occ'", level.place);
  }
  if (factors.length > 2) {
    throw new InputError(
      "occasions nested in occasions are not supported: the levels are 'id' and 'id*occ'",
      level.place,
    );
  }
  return factors.length === 1 ? 'id' : 'occasion';
}

function randomEffects({ name, place }: Named, fields: Fields, { draft, lower }: Environment): NodeId[] {
  const { g } = draft;
  const spread = fields.needOneOf(...SPREADS);
  fields.oneOf('no-variability', 'varlevel');
  if (spread.name === 'no-variability') {
    return [];
  }
  const written = fields.get('varlevel');
  const levels = written ? asList(written).map(readLevel) : ['id' as const];
  if (new Set(levels).size < levels.length) {
    throw new InputError("each of 'id' and 'id*occ' can be listed once", written?.place);
  }
  const spreads = asList(spread.value);
  if (spreads.length !== levels.length) {
    throw new InputError(
      `'${spread.name}' needs one value for each level in 'varlevel', which has ${levels.length}`,
      spread.value.place,
    );
  }
  return levels.map((level, position) => {
    const value = lower(spreads[position]);
    if ((g.constantOf(value) ?? 0) < 0) {
      throw new InputError(`'${spread.name}' cannot be negative`, spreads[position].place);
    }
    draft.noteRole(value, spread.name === 'sd' ? 'sd' : 'variance', LOG_SCALE);
    return draft.addEffect({ name, place, level, sd: spread.name === 'sd' ? value : g.apply('sqrt', value) });
  });
}

/** `correlation = {level=id, r(V, Cl)=value, …}`. */
export function lowerCorrelations(definition: Assignment, { draft, lower }: Environment): void {
  const body = bodyOf(definition);
  const settings = body.filter(({ kind }) => kind !== 'pair');
  const written = new Fields(settings, "'correlation'", definition.place).only(['level']).get('level');
  const level = written ? readLevel(written) : 'id';
  const indices = new Map(
    draft.effects.flatMap((effect, index) => (effect.level === level ? [[effect.name, index]] : [])),
  );
  const indexOf = (member: Expression): number => {
    const name = asLabel(member);
    const index = indices.get(name);
    if (index !== undefined) {
      return index;
    }
    const reason = `'${name}' has no random effect at the level ${level === 'id' ? 'id' : 'id*occ'}`;
    throw new InputError(reason + suggest(name, indices.keys()), member.place);
  };
  for (const { name, members, value: formula, place } of body.filter((item): item is Pair => item.kind === 'pair')) {
    if (name !== 'r') {
      throw new InputError('a correlation is written r(a, b) = value', place);
    }
    const effects = [indexOf(members[0]), indexOf(members[1])] as const;
    draft.addCorrelation({ effects, value: lower(formula), place }, formula.place);
  }
}
