/** All that a scenario offers to a reader of the explorer, each with the input that it has by default. */

import type { Model, PopulationParameter } from '../../model/ir/model.ts';
import { parameterRange } from '../../sim/parameters.ts';
import type { SimulationPlan } from '../../sim/plan.ts';
import type { Design } from '../design.ts';
import { referencesIn } from '../document/substitute.ts';
import { type Mapping, scalarsIn, type Written, withKeys } from '../document/written.ts';
import type { Scenario, Search } from '../scenario.ts';
import { type Axis, readAxes } from '../sweep.ts';
import { mentionsVariables } from '../variables.ts';
import type { Choices, Control, KeyPath, Slider } from './control.ts';
import { spell } from './edit.ts';
import { around, type Limits, roundSlider, sliderOf, sliderThrough } from './sliders.ts';

export interface Candidate extends Control {
  /** `always` is for a swept or searched variable, which needs a value, and `named` for what only `explore` offers. */
  readonly offered: 'always' | 'default' | 'named';
  /** For a slider whose range is a guess, the input to fall back on if the scenario refuses its steps. */
  readonly otherwise?: Control['input'];
  /** Whether a stated range has no stated step, so that it takes whole steps if the scenario refuses others. */
  readonly mayBeWhole?: boolean;
}

export interface Explored {
  readonly root: Mapping;
  readonly design: Design;
  readonly search?: Search;
  readonly labels?: Scenario['labels'];
  /** That of the first design point. Re-randomised subjects have none. */
  readonly simulation?: SimulationPlan;
}

const DESIGN = 'The trial';
const TEXT = { kind: 'text' } as const;
const SHARE: Limits = [0, 1];

/** The numbers of a response that can move alone, in words. An ordinal response's probabilities must add up to 1. */
const RESPONSE_KEYS: Readonly<Record<string, string>> = {
  mean: 'Mean',
  sd: 'SD',
  correlation: 'Correlation between visits',
  probability: 'Probability',
  oddsRatio: 'Odds ratio',
  median: 'Median time',
  shape: 'Shape',
  cured: 'Share cured',
  hazard: 'Hazard',
  hazardRatio: 'Hazard ratio',
  rate: 'Rate',
  dispersion: 'Dispersion',
};

export function partAt(whole: Written | undefined, path: KeyPath): Written | undefined {
  return path.reduce<Written | undefined>(
    (part, step) => partsOf(part).find(([key]) => `${key}` === `${step}`)?.[1],
    whole,
  );
}

function partsOf(whole: Written | undefined): [key: string | number, part: Written][] {
  if (whole?.kind === 'map') {
    return Array.from(whole.entries, ([key, { value }]) => [key, value]);
  }
  return whole?.kind === 'list' ? [...whole.items.entries()] : [];
}

export const numberIn = (part: Written | undefined): number | undefined =>
  part?.kind === 'scalar' && typeof part.value === 'number' ? part.value : undefined;

export const textIn = (part: Written): string => (part.kind === 'scalar' ? part.source.text : spell(part));

function labelOf({ labels = {} }: Explored, name: string | number): string {
  return Object.hasOwn(labels, name) ? labels[name] : `${name}`;
}

export const choicesOf = (values: readonly Written[]): Choices => ({
  kind: 'choices',
  choices: values.map((value) => ({ label: textIn(value), value: spell(value) })),
});

function axisCandidate({ name, variables, steps }: Axis, explored: Explored): Candidate {
  const { root } = explored;
  const shared = {
    name,
    label: labelOf(explored, name),
    heading: DESIGN,
    path: ['sweep', name],
    offered: 'always',
  } as const;
  const first = partAt(root, ['sweep', name, 0]);
  if (first?.kind === 'map') {
    const textsOf = (variable: string): string[] => steps.map((step) => textIn(step.get(variable) as Written));
    const telling = variables.find((variable) => new Set(textsOf(variable)).size === steps.length);
    const choices = steps.map((step, at) => ({
      label: telling ? textsOf(telling)[at] : variables.map((each) => `${each} = ${textsOf(each)[at]}`).join(', '),
      value: `{${Array.from(step, ([variable, value]) => `${variable}: ${spell(value)}`).join(', ')}}`,
    }));
    const label = telling && shared.label === name ? labelOf(explored, telling) : shared.label;
    return { ...shared, label, start: choices[0].value, input: { kind: 'choices', choices } };
  }
  const values = steps.map((step) => step.get(name) as Written);
  const listed = choicesOf(values);
  const numbers = values.flatMap((value) => numberIn(value) ?? []);
  if (numbers.length < values.length) {
    return { ...shared, start: listed.choices[0].value, input: listed };
  }
  const middle = numbers[Math.floor(numbers.length / 2)];
  const input = numbers.length > 1 ? sliderThrough(numbers) : roundSlider(around(middle));
  return { ...shared, start: `${middle}`, input, otherwise: listed };
}

function variableCandidates(explored: Explored): Candidate[] {
  const { root, design, search } = explored;
  const sweep = partAt(root, ['sweep']);
  const axes = sweep?.kind === 'map' ? readAxes(sweep, design.fixedLookup, new Map()) : [];
  // The controls take the place of these keys, so a variable that only they read would move nothing.
  const lasting = withKeys(root, (key) => !['sweep', 'search', 'explore'].includes(key));
  const used = new Set([...scalarsIn(lasting)].flatMap(referencesIn));
  const declared = design.declared
    .filter((name) => !design.swept.includes(name))
    .map((name): Candidate => {
      const path = ['variables', name];
      const candidate = candidateAt(explored, path, name);
      if (name === search?.variable) {
        return { ...candidate, input: sliderOf(...search.between, search.by), otherwise: undefined, offered: 'always' };
      }
      return { ...candidate, offered: used.has(name) ? candidate.offered : 'named' };
    });
  return [...axes.map((axis) => axisCandidate(axis, explored)), ...declared];
}

/** The candidate for any value that the scenario states. One that is made of variables follows them. */
export function candidateAt(explored: Explored, path: KeyPath, name = path.join('.')): Candidate {
  const part = partAt(explored.root, path) as Written;
  const offered = mentionsVariables(part) ? 'named' : 'default';
  const shared = { name, label: labelOf(explored, name), heading: DESIGN, path, start: spell(part), offered } as const;
  const value = numberIn(part);
  if (value !== undefined && Number.isFinite(value)) {
    return { ...shared, start: `${value}`, input: roundSlider(around(value)), otherwise: TEXT };
  }
  if (part.kind === 'scalar' && typeof part.value === 'boolean') {
    const choices = [true, false].map((flag) => ({ label: flag ? 'yes' : 'no', value: `${flag}` }));
    return { ...shared, start: `${part.value}`, input: { kind: 'choices', choices } };
  }
  return { ...shared, input: TEXT };
}

/** The paths of the plain numbers that fit a pattern, in which `*` is any key or position, or that lie below it. */
function numbersAt(whole: Written | undefined, pattern: KeyPath, path: KeyPath = []): [KeyPath, number][] {
  const value = numberIn(whole);
  if (value !== undefined) {
    return path.length >= pattern.length ? [[path, value]] : [];
  }
  const wanted = pattern[path.length] ?? '*';
  return partsOf(whole)
    .filter(([key]) => wanted === '*' || key === wanted)
    .flatMap(([key, part]) => numbersAt(part, pattern, [...path, key]));
}

function stated(explored: Explored, path: KeyPath, label: string, input: Slider, heading = DESIGN): Candidate {
  return { ...candidateAt(explored, path), label, heading, input, otherwise: undefined };
}

function designCandidates(explored: Explored): Candidate[] {
  const { root } = explored;
  const shared = (pattern: KeyPath): [KeyPath, number][] =>
    [pattern, ['groups', '*', ...pattern]].flatMap((each) => numbersAt(root, each));
  const inGroup = (path: KeyPath): string => (path[0] === 'groups' ? ` in ${labelOf(explored, path[1])}` : '');
  // A group of one stands for a whole arm's summary, and an empty one is switched off.
  const sizes = shared(['size'])
    .filter(([, size]) => size > 1)
    .map(([path, size]) =>
      stated(
        explored,
        path,
        `Subjects${inGroup(path) || ' in each group'}`,
        sliderOf(Math.ceil(size / 4), 3 * size, 1),
      ),
    );
  const doses = shared(['treatments', '*', 'amount']).map(([path, amount]) => {
    const place = partAt(root, [...path.slice(0, -2), 1]) ? ` ${Number(path.at(-2)) + 1}` : '';
    return stated(explored, path, `Dose${place}${inGroup(path)}`, roundSlider([0, 3 * amount || 1]));
  });
  return [...sizes, ...doses];
}

function responseSlider(key: string, value: number, sd: number): Slider {
  if (key === 'mean') {
    return roundSlider(sd > 0 ? [value - sd, value + sd] : around(value));
  }
  if (key === 'correlation') {
    return sliderOf(Math.min(0, value), Math.max(0.99, value), 0.01);
  }
  if (key === 'probability' || key === 'cured') {
    return sliderOf(...SHARE, 0.01);
  }
  return roundSlider(value > 0 ? [value / 4, 2 * value] : SHARE);
}

function responseCandidates(explored: Explored): Candidate[] {
  const { root, simulation } = explored;
  const { list = [], groups = [] } = simulation?.model.responses ?? {};
  const unit = partAt(root, ['timeUnit']);
  return list.flatMap(({ name, byGroup }) => {
    const sds = numbersAt(root, ['responses', name, 'sd']).map(([, sd]) => sd);
    return Object.entries(RESPONSE_KEYS).flatMap(([key, words]) =>
      numbersAt(root, ['responses', name, key]).flatMap(([path, value]) => {
        const group = path.slice(3).find((step) => groups.includes(step as string));
        const position = path.at(-1);
        // The elements of a correlation matrix cannot move alone.
        if (key === 'correlation' && typeof position === 'number') {
          return [];
        }
        const { times } = byGroup[Math.max(0, groups.indexOf(group as string))];
        const when =
          typeof position === 'number' &&
          (times
            ? `at ${unit ? `${times[position]} ${textIn(unit)}` : `time ${times[position]}`}`
            : `period ${position + 1}`);
        const label = [words, group && labelOf(explored, group), when].filter(Boolean).join(', ');
        return stated(explored, path, label, responseSlider(key, value, Math.max(0, ...sds)), labelOf(explored, name));
      }),
    );
  });
}

const isSpread = ({ role }: PopulationParameter): boolean =>
  ['sd', 'variance', 'covariance', 'correlation', 'error'].includes(role);

/** The parameters that are logarithms or logits, as `lcl` is in `exp(lcl + eta.cl)`: each is a term of the argument. */
function logarithmsIn({ graph, inputs }: Model): Set<number> {
  const found = new Set<number>();
  const terms = new Set(graph.flatMap((node) => (node.op === 'exp' || node.op === 'invlogit' ? node.operands : [])));
  for (const id of terms) {
    const node = graph[id];
    if (node.op === 'add' || node.op === 'subtract' || node.op === 'negate') {
      for (const operand of node.operands) {
        terms.add(operand);
      }
    } else if (node.op === 'leaf' && node.kind === 'input') {
      terms.add(inputs[node.index].node);
    } else if (node.op === 'leaf' && node.kind === 'parameter') {
      found.add(node.index);
    }
  }
  return found;
}

/** A typical value goes from a fifth to three times, whether the model states it or its logarithm. */
const RATIOS = [1 / 5, 3];

function parameterSlider(parameter: PopulationParameter, value: number, isLogarithm: boolean): Slider {
  const limits = parameterRange(parameter);
  const [least, most] = RATIOS;
  if (parameter.role === 'correlation' || parameter.role === 'probability') {
    return roundSlider(limits, limits);
  }
  if (isLogarithm && !isSpread(parameter) && parameter.role !== 'coefficient') {
    return roundSlider([value + Math.log(least), value + Math.log(most)], limits);
  }
  const isRatio = parameter.role === 'typical' && limits[0] === 0 && value > 0;
  return roundSlider(isRatio ? [least * value, most * value] : around(value), limits);
}

/** Whether a control changes the model, or the estimates that it is given, and with them the parameters' own values. */
function isSourceMoved({ root, design: { points } }: Explored): boolean {
  const sources = [['model'], ...['from', 'analysis', 'names'].map((key) => ['parameters', key])];
  const mentioned = sources.flatMap((path) => partAt(root, path) ?? []).flatMap((part) => [...scalarsIn(part)]);
  const isSwept = (name: string): boolean => points.some((point) => point[name] !== points[0][name]);
  return mentioned.flatMap(referencesIn).some((name) => isSwept(name) || partAt(root, ['explore', name]));
}

function parameterCandidates(explored: Explored, taken: readonly string[]): Candidate[] {
  const { root, simulation } = explored;
  if (!simulation) {
    return [];
  }
  const { model, parameters, groups } = simulation;
  const isRead = partAt(root, ['parameters', 'from']) !== undefined;
  const [logarithms, isMoved] = [logarithmsIn(model), isSourceMoved(explored)];
  // Under `values: $set` there is no map to write a value into.
  const isInVariable = [['parameters'], ['parameters', 'values']].some((path) => {
    const part = partAt(root, path);
    return part?.kind === 'scalar' && mentionsVariables(part);
  });
  return model.parameters.flatMap((parameter, index) => {
    const { name } = parameter;
    const sliderAt = (value: number): Slider => parameterSlider(parameter, value, logarithms.has(index));
    const heading = isSpread(parameter) ? 'Variability' : 'Model parameters';
    const given = labelOf(explored, name);
    const label = given === name && parameter.label ? `${parameter.label} (${name})` : given;
    const inGroups = numbersAt(root, ['groups', '*', 'parameters', 'values', name]).map(([path, value]) =>
      stated(explored, path, `${label} in ${labelOf(explored, path[1])}`, sliderAt(value), heading),
    );
    if (isInVariable || groups.every((group) => group.parameters.some((own) => own.index === index))) {
      return inGroups;
    }
    const path = ['parameters', 'values', name];
    const written = partAt(root, path);
    const value = parameters.values[index];
    const losesUncertainty = isRead && !written && parameters.uncertainty?.parameters.includes(index);
    const notes = [
      isMoved && !written && 'Until you move it, it follows the other controls, whatever this box shows.',
      losesUncertainty && 'Uncertain until you move it; then it is taken as known.',
    ];
    const candidate: Candidate = {
      name: taken.includes(name) ? path.join('.') : name,
      label,
      heading,
      note: notes.filter(Boolean).join(' ') || undefined,
      path,
      start: `${value}`,
      input: sliderAt(value),
      offered: (written ? mentionsVariables(written) : isMoved) ? 'named' : 'default',
    };
    return Number.isNaN(value) ? inGroups : [candidate, ...inGroups];
  });
}

export function candidatesOf(explored: Explored): Candidate[] {
  const { root, design } = explored;
  const all = [
    ...variableCandidates(explored),
    ...designCandidates(explored),
    ...responseCandidates(explored),
    ...parameterCandidates(explored, [...design.declared, ...design.swept]),
  ];
  // An alias follows its anchor, so only the first use of a value has a control.
  const parts = all.map(({ path }) => partAt(root, path));
  return all.map((candidate, at) =>
    candidate.offered === 'default' && parts[at] && parts.indexOf(parts[at]) < at
      ? { ...candidate, offered: 'named' }
      : candidate,
  );
}
