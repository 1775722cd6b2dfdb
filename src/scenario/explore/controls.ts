import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { element } from '../../keys/schema.ts';
import type { Design } from '../design.ts';
import { validate } from '../document/validate.ts';
import { type Mapping, withKeys } from '../document/written.ts';
import type { PointPlan, Search } from '../scenario.ts';
import { EXPLORE } from '../schema/explore.ts';
import { type Candidate, candidateAt, candidatesOf, choicesOf, type Explored, partAt } from './candidates.ts';
import type { Choices, Control } from './control.ts';
import { sliderOf } from './sliders.ts';

interface WrittenRange {
  readonly min: number;
  readonly max: number;
  readonly by?: number;
}

const OWN_KEY = element('The controls.', { explore: EXPLORE });

/** These keys describe the run or the page, and not one design point. */
const NOT_OF_A_POINT = ['sweep', 'search', 'explore'];

function candidateNamed(name: string, site: Site, all: readonly Candidate[], explored: Explored): Candidate {
  const { root, design } = explored;
  const known = all.find((candidate) => candidate.name === name || candidate.path.join('.') === name);
  if (known && partAt(root, [...known.path, 0])?.kind === 'map' && known.path[0] === 'sweep') {
    site.failAtKey(`'${name}' is an axis of variables that move together, whose steps are its choices already`);
  }
  if (known) {
    return known;
  }
  const axis = design.axes.find(({ variables }) => variables.includes(name));
  if (axis) {
    site.failAtKey(`'${name}' moves with other variables on the axis '${axis.name}', whose steps are its choices`);
  }
  const path = name.split('.');
  if (partAt(root, path)?.kind === 'scalar' && !NOT_OF_A_POINT.includes(path[0])) {
    return candidateAt(explored, path);
  }
  const names = all.map((candidate) => candidate.name);
  return site.failAtKey(
    `'${name}' is no variable, parameter or path to a value of the scenario${suggest(name, names)}`,
  );
}

function withRange(candidate: Candidate, { min, max, by }: WrittenRange, site: Site): Candidate {
  if (max <= min) {
    site.at('max').fail(`'max' must be above 'min', which is ${min}`);
  }
  if (by !== undefined && by > max - min) {
    site.at('by').fail(`'by' is longer than the range from ${min} to ${max}`);
  }
  const value = Number(candidate.start);
  const isSwept = candidate.path[0] === 'sweep';
  if (Number.isNaN(value) && (isSwept || candidate.offered !== 'named')) {
    site.fail(`'${candidate.name}' is no plain number, so it takes a list of choices`);
  }
  // A sweep states no one value, so its control may start anywhere.
  const start = isSwept ? `${Math.min(Math.max(value, min), max)}` : candidate.start;
  return { ...candidate, start, input: sliderOf(min, max, by), otherwise: undefined, mayBeWhole: by === undefined };
}

function withChoices(candidate: Candidate, { choices }: Choices, site: Site): Candidate {
  if (new Set(choices.map(({ value }) => value)).size < Math.max(choices.length, 2)) {
    site.fail('a list of choices needs at least two, and none twice');
  }
  const own = choices.find(({ value }) => value === candidate.start || Number(value) === Number(candidate.start));
  const isSwept = candidate.path[0] === 'sweep';
  const start = own?.value ?? (isSwept ? choices[0].value : candidate.start);
  // The page opens with the scenario as it is written.
  const written = own || isSwept ? [] : [{ label: start, value: start }];
  return { ...candidate, start, input: { kind: 'choices', choices: [...written, ...choices] }, otherwise: undefined };
}

export function exploredOf(root: Mapping, design: Design, { source }: PointPlan, search?: Search): Explored {
  return { root, design, search, simulation: source.kind === 'simulated' ? source.simulation : undefined };
}

/** The controls that `explore` asks for, or else the usual ones. A swept or searched variable always has one. */
export function planControls(explored: Explored): Candidate[] {
  const all = candidatesOf(explored);
  const { root, design } = explored;
  if (!root.entries.has('explore')) {
    return all.filter(({ offered }) => offered !== 'named');
  }
  const { value, site, written } = validate<{ explore: Record<string, unknown> }>(
    withKeys(root, (key) => key === 'explore'),
    OWN_KEY,
    design.fixedLookup,
  );
  const named = site
    .at('explore')
    .entries(value.explore)
    .map(([name, control, at]) => {
      const candidate = candidateNamed(name, at, all, explored);
      const list = partAt(written, ['explore', name]);
      return list?.kind === 'list'
        ? withChoices(candidate, choicesOf(list.items), at)
        : withRange(candidate, control as WrittenRange, at);
    });
  const isNamed = ({ name }: Candidate): boolean => named.some((control) => control.name === name);
  return [...named, ...all.filter((candidate) => candidate.offered === 'always' && !isNamed(candidate))];
}

/** The controls of the simulation itself, which every page has. */
export function runControls({ seed, replicates }: { readonly seed: number; readonly replicates: number }): Control[] {
  const control = (name: string, label: string, value: number): Control => ({
    name,
    label,
    heading: 'Simulation',
    path: [name],
    start: `${value}`,
    input: { kind: 'text' },
  });
  return [control('replicates', 'Simulated trials', replicates), control('seed', 'Seed', seed)];
}
