/** NONMEM's listing (`.lst`, `.res`), which is laid out for a line printer. Its figures are found by their order. */

import { InputError } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import { ROUNDING } from '../estimates/covariance.ts';
import { chooseStep, fortranNumber, type PrintedStep, type ProblemChoice, ROUNDING_OF_COVARIANCES } from './printed.ts';

/** The lines under one banner. */
interface Section {
  readonly offset: number;
  readonly lines: string[];
}

const TITLES = {
  estimates: 'FINAL PARAMETER ESTIMATE',
  errors: 'STANDARD ERROR OF ESTIMATE',
  covariances: 'COVARIANCE MATRIX OF ESTIMATE',
  correlations: 'CORRELATION MATRIX OF ESTIMATE',
} as const;
type SectionName = keyof typeof TITLES;

interface ListedStep {
  readonly problem: number;
  readonly offset: number;
  readonly method: string;
  objective: number;
  lastIteration?: number[];
  readonly sections: Partial<Record<SectionName, Section>>;
}

const FIGURE = /^(?:[-+]?\d\.\d+E?[-+]\d+|\.{9}|NaN|[-+]?Infinity)$/;

/** The figures of a line that holds nothing else but the printer's code. Dots stand for a fixed element, and are NaN. */
function figuresIn(line: string): number[] {
  const words = line.replace(/^\+/, '').match(/\S+/g) ?? [];
  return words.every((word) => FIGURE.test(word)) ? words.map(fortranNumber) : [];
}

/** The text between the stars of a banner, which may be none. */
function bannerIn(line: string): string | undefined {
  return /^(?:#OBJ[TV]:)?\*{14}/.test(line) ? line.replace(/^#OBJ[TV]:|\*/g, '').trim() : undefined;
}

const ENDS_SECTION = /^[01]?\s*(?:#[A-Z]{4}:|PROBLEM NO\.|MONITORING OF SEARCH|SIMULATION STEP|Elapsed )/;

function stepsIn({ text }: Source): ListedStep[] {
  const steps: ListedStep[] = [];
  let problem = 1;
  let section: Section | undefined;
  let iteration: number[] | undefined;
  let continuesIteration = false;
  let awaitsObjective = false;
  const begin = (offset: number, method = ''): ListedStep =>
    steps[steps.push({ problem, offset, method, objective: Number.NaN, sections: {} }) - 1];
  /** Before version 7 no line marks the start of a step. */
  const unfinished = (offset: number): ListedStep => {
    const step = steps.at(-1);
    return step && !step.sections.estimates && step.problem === problem ? step : begin(offset);
  };
  for (const { 0: line, index: offset } of text.matchAll(/\S[^\r\n]*/g)) {
    const banner = bannerIn(line);
    if (banner === undefined) {
      if (ENDS_SECTION.test(line)) {
        section = undefined;
        problem = Number(/^[01]?\s*PROBLEM NO\.:\s*(\d+)/.exec(line)?.[1] ?? problem);
      }
      if (line.startsWith('#METH:')) {
        begin(offset, line.slice('#METH:'.length).trim());
        iteration = undefined;
      } else if (line.startsWith('NPARAMETR:')) {
        iteration = figuresIn(line.slice('NPARAMETR:'.length));
        continuesIteration = true;
      } else if (continuesIteration) {
        const figures = figuresIn(line);
        continuesIteration = figures.length > 0;
        for (const figure of figures) {
          iteration?.push(figure);
        }
      }
      section?.lines.push(line);
    } else if (awaitsObjective && !Number.isNaN(fortranNumber(banner))) {
      unfinished(offset).objective = fortranNumber(banner);
      awaitsObjective = false;
    } else if (banner !== '') {
      awaitsObjective = /VALUE OF (?:OBJECTIVE|LIKELIHOOD) FUNCTION/.test(banner);
      const name = (Object.keys(TITLES) as SectionName[]).find((key) => banner.startsWith(TITLES[key]));
      const step = name === 'estimates' ? unfinished(offset) : steps.at(-1);
      section = name && { offset, lines: [] };
      if (name && step) {
        step.sections[name] = section;
        step.lastIteration ??= iteration;
      }
    }
  }
  return steps;
}

type Group = 'THETA' | 'OMEGA' | 'SIGMA';

/** The figures under THETA, OMEGA and SIGMA. The matrices of SDs and correlations that follow those are passed over. */
function groupsIn({ lines }: Section): Record<Group, number[]> {
  const groups: Record<Group, number[]> = { THETA: [], OMEGA: [], SIGMA: [] };
  let figures: number[] = [];
  for (const line of lines) {
    const [, group, kind] = /^[01]?\s*(THETA|OMEGA|SIGMA) - (\w+)/.exec(line) ?? [];
    if (group) {
      figures = kind === 'CORR' ? [] : groups[group as Group];
    }
    for (const figure of figuresIn(line)) {
      figures.push(figure);
    }
  }
  return groups;
}

/** The rows of a triangle with so many elements. It is a fraction if there is no such triangle. */
const sideOf = (elements: number): number => (Math.sqrt(8 * elements + 1) - 1) / 2;

/** A matrix's elements are printed by rows of the lower triangle, but head the covariances by its columns. */
function namesOf(groups: Record<Group, number[]>, by: 'rows' | 'columns'): string[] {
  const triangle = (group: Group): string[] => {
    const side = Array.from({ length: sideOf(groups[group].length) }, (_, at) => at + 1);
    return side.flatMap((i) =>
      by === 'rows'
        ? side.slice(0, i).map((j) => `${group}(${i},${j})`)
        : side.slice(i - 1).map((j) => `${group}(${j},${i})`),
    );
  };
  return [...groups.THETA.map((_, at) => `THETA${at + 1}`), ...triangle('OMEGA'), ...triangle('SIGMA')];
}

/** `TH 1` is THETA1, and `OM0102` is OMEGA(2,1). */
function sparseName(label: string): string {
  const digits = label.slice(2).trim();
  if (label.startsWith('TH')) {
    return `THETA${Number(digits)}`;
  }
  const pair = [digits.slice(0, digits.length / 2), digits.slice(digits.length / 2)].map(Number);
  return `${label.startsWith('OM') ? 'OMEGA' : 'SIGMA'}(${Math.max(...pair)},${Math.min(...pair)})`;
}

type Matrix = (a: string, b: string) => number;

/** A whole triangle or, for a large matrix, pairs of names with the elements that are not 0. Nothing, if it is cut short. */
function matrixIn(section: Section | undefined, names: readonly string[]): Matrix | undefined {
  const lines = section?.lines ?? [];
  const figures = lines.flatMap(figuresIn);
  const pairs = lines.flatMap((line) => [
    ...line.matchAll(/((?:TH ?|OM|SG)\d{1,8}) {0,4}\| {0,4}((?:TH ?|OM|SG)\d{1,8})/g),
  ]);
  if (pairs.length > 0 && pairs.length === figures.length) {
    const cells = new Map(pairs.map(([, a, b], at) => [`${sparseName(a)} ${sparseName(b)}`, figures[at]]));
    return (a, b) =>
      cells.get(`${a} ${b}`) ??
      cells.get(`${b} ${a}`) ??
      (cells.has(`${a} ${a}`) && cells.has(`${b} ${b}`) ? 0 : Number.NaN);
  }
  if (sideOf(figures.length) !== names.length) {
    return undefined;
  }
  const positions = new Map(names.map((name, at) => [name, at]));
  return (a, b) => {
    const [i, j] = [Number(positions.get(a)), Number(positions.get(b))];
    const row = Math.max(i, j);
    return figures[(row * (row + 1)) / 2 + Math.min(i, j)];
  };
}

function uncertaintyOf(
  { sections }: ListedStep,
  groups: Record<Group, number[]>,
): Pick<PrintedStep, 'errors' | 'correlation' | 'rounding'> {
  const names = namesOf(groups, 'rows');
  const headings = namesOf(groups, 'columns');
  const [covariances, correlations] = [
    matrixIn(sections.covariances, headings),
    matrixIn(sections.correlations, headings),
  ];
  const printed = sections.errors ? Object.values(groupsIn(sections.errors)).flat() : [];
  const errorOf = (name: string, at: number): number => {
    if (covariances) {
      return Math.sqrt(covariances(name, name));
    }
    return printed.length === names.length ? printed[at] : Number.NaN;
  };
  const errors = new Map(names.map((name, at) => [name, errorOf(name, at)] as const).filter(([, error]) => error > 0));
  const fromCovariances: Matrix = (a, b) => Number(covariances?.(a, b)) / Number(errors.get(a)) / Number(errors.get(b));
  return correlations
    ? { errors, correlation: correlations, rounding: ROUNDING }
    : { errors, correlation: fromCovariances, rounding: ROUNDING_OF_COVARIANCES };
}

/** The results of a listing's last estimation. */
export function readListing(source: Source, choice: ProblemChoice): PrintedStep {
  const step = chooseStep(stepsIn(source), choice);
  const section = step?.sections.estimates;
  if (!step || !section) {
    const which = step ? 'the last estimation in this listing' : 'this listing';
    const reason = `${which} has no '${TITLES.estimates}': the run did not reach final estimates`;
    throw new InputError(reason, source.placeAt(step?.offset ?? 0));
  }
  const groups = groupsIn(section);
  const figures = Object.values(groups).flat();
  const isWhole = [groups.OMEGA, groups.SIGMA].every(({ length }) => Number.isInteger(sideOf(length)));
  if (figures.length === 0 || !isWhole || groups.THETA.some(Number.isNaN)) {
    throw new InputError('these final estimates are cut short, or are not all numbers', source.placeAt(section.offset));
  }
  const { objective, method, lastIteration } = step;
  // Old versions print dots between blocks.
  const values = new Map(namesOf(groups, 'rows').map((name, at) => [name, figures[at] || 0]));
  const recordCount = Number(/NO\. OF DATA RECS IN DATA SET: *(\d+)/.exec(source.text)?.[1]) || undefined;
  return { values, digits: 3, lastIteration, ...uncertaintyOf(step, groups), objective, method, recordCount };
}
