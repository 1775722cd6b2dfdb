import type { Site } from '../../../errors/site.ts';
import { requireCorrelations } from '../../../formats/estimates/covariance.ts';
import type { Estimates } from '../../../formats/estimates/estimates.ts';
import type { Files } from '../../../formats/files.ts';
import { refuseKeys, refuseRepeats } from '../../../keys/checks.ts';
import type { Model, PopulationParameter } from '../../../model/ir/model.ts';
import { choleskySemidefinite } from '../../../numerics/dense.ts';
import { groupBy } from '../../../numerics/group-by.ts';
import { type Scale, scaleRange, scaleSlope, toFree } from '../../../numerics/scale.ts';
import { shown } from '../../../sim/batch.ts';
import type { Uncertainty } from '../../../sim/plan.ts';
import { convertCovariances, describesEffects } from '../../../sim/variance-blocks.ts';
import { parameterIndex, smallestSubset } from './parameter-names.ts';
import { planQuantity } from './values.ts';
import type { Written } from './written.ts';

/** Nearer zero than this many standard errors, it matters whether a draw can change sign. */
const SAFE_DISTANCE = 4;
/** With a standard error of this many times its value, one draw in three on the log scale is off by a factor of 20,000. */
const WIDEST_LOG_SPREAD = 10;
/** The two halves of a matrix that was rounded for print agree to this, as correlations. */
const ASYMMETRY = 1e-6;
/** The share of a standard error over which a partial correlation is differenced. */
const DIFFERENCE_STEP = 1e-6;

interface Known {
  readonly model: Model;
  readonly values: Float64Array;
  readonly estimates?: Estimates;
  /** The parameters under `values`, which take no uncertainty from a file. */
  readonly isGiven: ReadonlySet<number>;
  readonly randomEffects: boolean;
  readonly files: Files;
}

/** The covariance of some parameters on their own scale, and where it was written. */
interface Covariance {
  readonly parameters: readonly number[];
  readonly at: (i: number, j: number) => number;
  readonly site: Site;
}

export function planUncertainty(written: Written<'parameters'>, site: Site, known: Known): Uncertainty | undefined {
  if (written.source === undefined) {
    const why = "has no effect with the default source: add 'source: population-uncertain', or 'typical-uncertain'";
    refuseKeys(written, site, ['standardErrors', 'correlations', 'covariance', 'scales'], why);
  }
  const stated = statedCovariance(written, site, known);
  const scales = statedScales(written, site, known.model);
  if (!written.source?.endsWith('uncertain')) {
    // A scenario that switches between sources keeps its uncertainty, which must still be sound.
    if (stated) {
      correlationFactor(uncertainOnly(stated), known.model);
    }
    return undefined;
  }
  const rows = stated ? undefined : posteriorRows(known, site.at('from'));
  if (rows) {
    refuseKeys(written, site, ['scales', 'correlations'], 'has no effect, as whole posterior draws are used');
    return rows;
  }
  const covariance = sideBySide(stated, fileCovariance(known, stated?.parameters ?? [], site.at('from')));
  if (!covariance) {
    const lack = known.estimates ? "'from' has none for these parameters, so " : '';
    return site
      .at('source')
      .fail(`'${written.source}' needs uncertainty: ${lack}give 'standardErrors' or 'covariance'`);
  }
  for (const [parameter, { site: at }] of scales) {
    if (!covariance.parameters.includes(parameter)) {
      at.failAtKey(`'${known.model.parameters[parameter].name}' has no uncertainty, so it needs no scale`);
    }
  }
  return normalUncertainty(uncertainOnly(covariance), scales, known);
}

function statedCovariance(written: Written<'parameters'>, site: Site, known: Known): Covariance | undefined {
  const indexOf = (name: string, at: Site, atKey: boolean): number => {
    const index = parameterIndex(known.model, name, at, atKey);
    if (Number.isNaN(known.values[index])) {
      at.fail(`'${name}' has no value for the whole trial to be uncertain about`);
    }
    return index;
  };
  const { correlations: pairs = 'none', from } = written;
  if (typeof pairs === 'string' && pairs !== 'none') {
    site.at('correlations').fail(`'correlations' is a list, or none, but not '${pairs}'`);
  }
  // `correlations: none` may refer to the file's estimates alone, and then needs no standard errors here.
  const ofStated = pairs === 'none' && from !== undefined ? [] : ['correlations' as const];
  if (written.covariance) {
    refuseKeys(
      written,
      site,
      ['standardErrors', ...ofStated],
      "cannot stand beside 'covariance', which holds the same",
    );
    const at = site.at('covariance');
    return fromMatrix(
      written.covariance,
      at,
      written.covariance.names.map((name, i) => indexOf(name, at.at('names', i), false)),
    );
  }
  if (!written.standardErrors) {
    refuseKeys(written, site, ofStated, "needs 'standardErrors'");
    return undefined;
  }
  const errors = site.at('standardErrors').entries(written.standardErrors);
  const parameters = errors.map(([name, , at]) => indexOf(name, at, true));
  const correlations = planCorrelations(
    typeof pairs === 'string' ? [] : pairs,
    site.at('correlations'),
    parameters,
    known.model,
  );
  const at = (i: number, j: number): number =>
    errors[i][1] * errors[j][1] * (i === j ? 1 : (correlations.get(`${i} ${j}`) ?? 0));
  return { parameters, at, site: site.at(written.correlations ? 'correlations' : 'standardErrors') };
}

function planCorrelations(
  written: readonly (readonly (string | number)[])[],
  site: Site,
  parameters: readonly number[],
  model: Model,
): Map<string, number> {
  const correlations = new Map<string, number>();
  for (const [index, entry] of written.entries()) {
    const at: Site = site.at(index);
    const [i, j] = [0, 1].map((side) => {
      const position = parameters.indexOf(parameterIndex(model, `${entry[side]}`, at.at(side), false));
      return position >= 0 ? position : at.at(side).fail(`'${entry[side]}' has no standard error`);
    });
    const value = planQuantity(entry[2], at.at(2), []) as number;
    if (Math.abs(value) > 1) {
      at.at(2).fail(`a correlation is from -1 to 1, not ${value}`);
    }
    if (i === j) {
      at.fail('a correlation is between two different parameters');
    }
    if (correlations.has(`${i} ${j}`)) {
      at.fail(`the correlation of '${entry[0]}' and '${entry[1]}' is given twice`);
    }
    correlations.set(`${i} ${j}`, value).set(`${j} ${i}`, value);
  }
  return correlations;
}

function fromMatrix(
  { names, matrix }: NonNullable<Written<'parameters'>['covariance']>,
  site: Site,
  parameters: number[],
): Covariance {
  const n = names.length;
  refuseRepeats(names, site.at('names'));
  if (matrix.length !== n) {
    site.at('matrix').fail(`the matrix has ${matrix.length} rows, for ${n} names`);
  }
  for (const [i, row] of matrix.entries()) {
    if (row.length !== n) {
      site.at('matrix', i).fail(`this row has ${row.length} numbers, for ${n} names`);
    }
    if (row[i] < 0) {
      site
        .at('matrix', i, i)
        .fail(`the matrix is not positive semi-definite: the variance of '${names[i]}' is negative`);
    }
    for (let j = 0; j < i; j++) {
      const most = Math.sqrt(row[i] * matrix[j][j]);
      if (Math.abs(row[j] - matrix[j][i]) > ASYMMETRY * most) {
        site
          .at('matrix', i, j)
          .fail(
            `the matrix is not symmetric: '${names[i]}' with '${names[j]}' is ${row[j]} here, and ${matrix[j][i]} above`,
          );
      }
      if (most === 0 && row[j] !== 0) {
        site.at('matrix', i, j).fail('the matrix is not positive semi-definite: a variance of 0 allows no covariance');
      }
    }
  }
  return { parameters, at: (i, j) => matrix[i][j], site: site.at('matrix') };
}

/** The parameters that a file's names stand for, but for those that `values` overrides. */
function takenFromFile({ model, isGiven }: Known, names: readonly string[]): { parameter: number; position: number }[] {
  return model.parameters.flatMap(({ name }, parameter) =>
    names.includes(name) && !isGiven.has(parameter) ? { parameter, position: names.indexOf(name) } : [],
  );
}

/** Whether a parameter's uncertainty matters: a typical source has no use for the spread of the random effects. */
function matters({ model, randomEffects }: Known, parameter: number): boolean {
  return randomEffects || !describesEffects(model, parameter);
}

/** The joint covariance of two sets of parameters that are independent of each other. */
function sideBySide(first?: Covariance, second?: Covariance): Covariance | undefined {
  if (!first || !second) {
    return first ?? second;
  }
  const n = first.parameters.length;
  const at = (i: number, j: number): number => {
    if (i < n && j < n) {
      return first.at(i, j);
    }
    return i >= n && j >= n ? second.at(i - n, j - n) : 0;
  };
  return { parameters: [...first.parameters, ...second.parameters], at, site: first.site };
}

/** Holding an estimate fixed because it `lacks` an error would understate the uncertainty. */
function requireErrors(lacks: readonly { readonly parameter: number }[], known: Known, site: Site): void {
  const unsure = lacks.find(({ parameter }) => matters(known, parameter));
  if (unsure) {
    const { name } = known.model.parameters[unsure.parameter];
    site.fail(`'${name}' was estimated, but has no standard error: give it a value under 'values' to hold it fixed`);
  }
}

/** The file's covariance of the parameters whose uncertainty the scenario does not state itself. */
function fileCovariance(known: Known, stated: readonly number[], site: Site): Covariance | undefined {
  if (!known.estimates?.covariance) {
    return undefined;
  }
  const unstated = (names: readonly string[]): ReturnType<typeof takenFromFile> =>
    takenFromFile(known, names).filter(({ parameter }) => !stated.includes(parameter));
  requireErrors(unstated(known.estimates.withoutError), known, site);
  const { names, matrix } = known.estimates.covariance;
  const cell = (i: number, j: number): number => matrix[i * names.length + j];
  const candidates = unstated(names);
  // A parameter that the source has no use for is left out, rather than refused, if its correlations are not known.
  const taken = candidates.filter(
    ({ parameter, position }) =>
      matters(known, parameter) || candidates.every((other) => !Number.isNaN(cell(position, other.position))),
  );
  requireCorrelations(
    known.estimates.covariance,
    taken.map(({ position }) => position),
    site,
  );
  const at = (i: number, j: number): number => cell(taken[i].position, taken[j].position);
  return taken.length === 0 ? undefined : { parameters: taken.map(({ parameter }) => parameter), at, site };
}

function posteriorRows(known: Known, site: Site): Uncertainty | undefined {
  if (!known.estimates?.readDraws) {
    return undefined;
  }
  const { names, count, values } = known.estimates.readDraws();
  const undrawn = known.estimates.withoutError.filter((name) => !names.includes(name));
  requireErrors(takenFromFile(known, undrawn), known, site);
  const taken = takenFromFile(known, names);
  if (taken.length === 0) {
    return undefined;
  }
  const columns = taken.map(({ position }) =>
    new Float64Array(count).map((_, row) => values[row * names.length + position]),
  );
  return { kind: 'rows', parameters: taken.map(({ parameter }) => parameter), columns, place: site.place };
}

function uncertainOnly({ parameters, at, site }: Covariance): Covariance {
  const kept = [...parameters.keys()].filter((i) => at(i, i) > 0).sort((i, j) => parameters[i] - parameters[j]);
  return { parameters: kept.map((i) => parameters[i]), at: (i, j) => at(kept[i], kept[j]), site };
}

function correlationFactor({ parameters, at, site }: Covariance, model: Model): Float64Array {
  const factorOf = (among: readonly number[]): Float64Array | undefined => {
    const matrix = Float64Array.from(among.flatMap((i) => among.map((j) => at(i, j) / Math.sqrt(at(i, i) * at(j, j)))));
    return choleskySemidefinite(matrix, among.length) < 0 ? undefined : matrix;
  };
  const factor = factorOf([...parameters.keys()]);
  if (factor) {
    return factor;
  }
  const names = smallestSubset([...parameters.keys()], (among) => !factorOf(among)).map(
    (i) => model.parameters[parameters[i]].name,
  );
  return site.fail(
    `the matrix is not positive semi-definite: ${names.join(', ')} cannot have these correlations together`,
  );
}

type StatedScales = ReadonlyMap<number, { readonly scale: Scale; readonly site: Site }>;

/** A logit or probit is between the parameter's own bounds, or else between 0 and 1. */
function scaleOfKind(kind: Scale['kind'], { scale: own }: PopulationParameter): Scale {
  return kind === 'logit' || kind === 'probit' ? { min: 0, max: 1, ...own, kind } : { kind };
}

function statedScales(written: Written<'parameters'>, site: Site, model: Model): StatedScales {
  return new Map(
    site
      .at('scales')
      .entries(written.scales)
      .map(([name, kind, at]) => {
        const parameter = parameterIndex(model, name, at);
        return [parameter, { scale: scaleOfKind(kind, model.parameters[parameter]), site: at }];
      }),
  );
}

/** The delta method carries the covariance to the scales on which the parameters are drawn. */
function normalUncertainty(covariance: Covariance, stated: StatedScales, known: Known): Uncertainty {
  const { model, values, estimates, isGiven } = known;
  const { parameters, at, site } = covariance;
  const n = parameters.length;
  const factor = correlationFactor(covariance, model);
  const partials = parameters.filter((index) => model.parameters[index].role === 'covariance' && !stated.has(index));
  const partialRows = partialFactorRows(covariance, factor, partials, known);
  const doubts: Doubt[] = [];
  const scales = parameters.map((index, i): Scale => {
    if (partials.includes(index)) {
      factor.set(partialRows[partials.indexOf(index)], i * n);
      return { kind: 'fisher' };
    }
    const parameter = model.parameters[index];
    const value = values[index];
    const error = Math.sqrt(at(i, i));
    const ofFit = isGiven.has(index) ? undefined : estimates?.scales?.get(parameter.name);
    // A fit searches between a model's own bounds on the parameter's own scale, which is no choice of a scale to draw on.
    const stored = ofFit?.kind === 'identity' && parameter.bounds ? undefined : ofFit;
    const scale = stated.get(index)?.scale ?? (stored ? scaleOfKind(stored.kind, parameter) : parameter.scale);
    if (!Number.isFinite(toFree(scale, value))) {
      const [low, high] = scaleRange(scale);
      const range = high === Infinity ? `above ${low}` : `strictly between ${low} and ${high}`;
      (stated.get(index)?.site ?? site).fail(
        `'${parameter.name}' is ${value}, but to be drawn on the ${scale.kind} scale it must be ${range}`,
      );
    }
    const isChosen = stated.has(index) || stored?.isDefault === false;
    if (!isChosen && matters(known, index)) {
      doubts.push(...doubtsOfScale(known, { ...parameter, scale }, value, error));
    }
    for (let j = 0; j <= i; j++) {
      factor[i * n + j] *= error / scaleSlope(scale, value);
    }
    return scale;
  });
  refuseDoubts(doubts, site);
  return { kind: 'normal', parameters, scales, partials, factor, place: site.place };
}

/** For each of the `partials`, the change of its Fisher's z along each column of the factor of the correlations. */
function partialFactorRows(
  { parameters, at, site }: Covariance,
  factor: Float64Array,
  partials: readonly number[],
  { model, values }: Known,
): number[][] {
  const n = parameters.length;
  const movedAlong = (column: number, step: number): number[] => {
    const moved = values.slice();
    for (const [i, parameter] of parameters.entries()) {
      moved[parameter] += step * Math.sqrt(at(i, i)) * factor[i * n + column];
    }
    convertCovariances(model, partials, moved, 'partial');
    return partials.map((parameter) => Math.atanh(moved[parameter]));
  };
  const ends = parameters.map((_, column) =>
    [DIFFERENCE_STEP, -DIFFERENCE_STEP].map((step) => movedAlong(column, step)),
  );
  return partials.map((parameter, k) => {
    const row = ends.map(([up, down]) => (up[k] - down[k]) / (2 * DIFFERENCE_STEP));
    if (!row.every(Number.isFinite)) {
      const { name } = model.parameters[parameter];
      site.fail(
        `'${name}' cannot be drawn, as its matrix is singular: give it a value under 'values' to hold it fixed`,
      );
    }
    return row;
  });
}

/** A parameter whose scale must be stated. */
interface Doubt {
  readonly name: string;
  readonly figures: string;
  readonly question: 'sign' | 'spread';
  readonly isPositive: boolean;
}

function adviceFor(doubts: readonly Doubt[]): string {
  const figures = doubts.map((doubt) => doubt.figures).join(', and ');
  const key = (kind: string): string => `'scales: {${doubts.map(({ name }) => `${name}: ${kind}`).join(', ')}}'`;
  if (doubts[0].question === 'spread') {
    return `${figures}, so draws on the log scale would spread over orders of magnitude: confirm that with ${key('log')}, or choose 'identity'`;
  }
  const otherwise = doubts.some(({ isPositive }) => isPositive) ? ", or 'log' to keep it positive" : '';
  return `${figures}, so say whether ${doubts.length > 1 ? 'each' : 'it'} can change sign: ${key('identity')} if so${otherwise}`;
}

/** All are named in one message, so that one edit settles them. */
function refuseDoubts(doubts: readonly Doubt[], site: Site): void {
  if (doubts.length > 0) {
    site.fail([...groupBy(doubts, ({ question }) => question).values()].map(adviceFor).join('. Also, '));
  }
}

/** Doubts a scale that is only a guess, where a wrong one would mislead. */
function doubtsOfScale(
  { model, files }: Known,
  { name, role, scale, bounds, value: own }: PopulationParameter,
  value: number,
  error: number,
): Doubt[] {
  const figures = `'${name}' is ${shown(value)} with a standard error of ${shown(error)}`;
  // A model that gives a parameter its value also gives it bounds, if it has any, and they give the scale.
  const isGuess = own === undefined && bounds === undefined;
  const isDirect = role === 'direct' && isGuess && model.inputs.some((input) => input.name === name);
  if (isDirect && scale.kind === 'identity' && Math.abs(value) < SAFE_DISTANCE * error) {
    return [{ name, figures, question: 'sign', isPositive: value > 0 }];
  }
  if (scale.kind !== 'log' || error <= value) {
    return [];
  }
  if (isGuess || error > WIDEST_LOG_SPREAD * value) {
    return [{ name, figures, question: 'spread', isPositive: true }];
  }
  files.remark(
    `${figures}, so its draws on the log scale spread over orders of magnitude; 'scales' chooses another scale, and 'values' holds it fixed.`,
  );
  return [];
}
