/** A stream's population parameters, apart from the values that only describe a prior. */
import { InputError } from '../../errors/input-error.ts';
import { suggest } from '../../errors/suggest.ts';
import type { Named } from '../../model/ir/model.ts';
import { type Block, type Element, readBlocks } from './blocks.ts';
import { type Option, optionsOf, wholeNumber } from './options.ts';
import { type ControlRecord, type RecordName, recordsNamed } from './records.ts';
import { readThetas, type Theta } from './thetas.ts';

/** An inverse Wishart prior on the first blocks of a matrix. SAME blocks have no degrees of freedom of their own. */
export interface WishartValues {
  readonly modes: readonly Block[];
  readonly degrees: readonly Theta[];
}

export interface PriorValues {
  readonly record: ControlRecord;
  /** The normal prior on the first THETAs. */
  readonly means: readonly Theta[];
  readonly covariance: readonly Block[];
  readonly omega: WishartValues;
  readonly sigma: WishartValues;
}

export interface NamedBlock extends Block {
  /** A SAME block repeats the names of the block whose parameters it has. */
  readonly rows: readonly (readonly (Element & Named)[])[];
}

export interface Parameters {
  readonly thetas: readonly (Theta & Named)[];
  readonly omegas: readonly NamedBlock[];
  readonly sigmas: readonly NamedBlock[];
  readonly prior?: PriorValues;
}

const COUNTS = ['NTHETA', 'NETA', 'NEPS', 'NTHP', 'NETP', 'NEPP', 'NPEXP'];

/** These matter only when NONMEM draws from the prior, or prints it. */
const DRAWING = ['PLEV', 'ITYP', 'NSAM', 'ISS', 'ICMAX', 'CNT', 'DISPLAY'];

const PRIOR_RECORDS: readonly RecordName[] = ['THETAP', 'THETAPV', 'OMEGAP', 'OMEGAPD', 'SIGMAP', 'SIGMAPD'];

/** The names are the model's: THETA1, OMEGA(2,1) and SIGMA(1,1). */
export function readParameters(records: readonly ControlRecord[]): Parameters {
  const thetasIn = (name: RecordName): Theta[] => readThetas(recordsNamed(records, name));
  const blocksIn = (name: RecordName): Block[] => readBlocks(recordsNamed(records, name));
  const [thetas, omegas, sigmas] = [thetasIn('THETA'), blocksIn('OMEGA'), blocksIn('SIGMA')];
  const [record, second] = recordsNamed(records, 'PRIOR');
  const described = records.find(({ name }) => PRIOR_RECORDS.includes(name));
  if (described && !record) {
    throw new InputError(`$${described.name} needs $PRIOR NWPRI`, described.place);
  }
  if (second) {
    throw new InputError('a second $PRIOR is not supported', second.place);
  }
  const prior = record && {
    record,
    means: thetasIn('THETAP'),
    covariance: blocksIn('THETAPV'),
    omega: { modes: blocksIn('OMEGAP'), degrees: thetasIn('OMEGAPD') },
    sigma: { modes: blocksIn('SIGMAP'), degrees: thetasIn('SIGMAPD') },
  };
  if (prior) {
    movePriorValues(readCounts(record), { thetas, omegas, sigmas }, prior);
  }
  return {
    thetas: thetas.map((theta, at) => ({ ...theta, name: `THETA${at + 1}` })),
    omegas: named('OMEGA', omegas),
    sigmas: named('SIGMA', sigmas),
    prior,
  };
}

export function rowCount(blocks: readonly Block[]): number {
  return blocks.reduce((sum, { rows }) => sum + rows.length, 0);
}

function named(matrix: string, blocks: readonly Block[]): NamedBlock[] {
  let [first, next] = [1, 1];
  return blocks.map((block) => {
    first = block.same ? first : next;
    next += block.rows.length;
    const rows = block.rows.map((row, i) =>
      row.map((one, j) => ({ ...one, name: `${matrix}(${first + i},${first + j})` })),
    );
    return { ...block, rows };
  });
}

function readCounts(record: ControlRecord): Map<string, Option> {
  const options = optionsOf(record, (name) => COUNTS.includes(name));
  for (const { name, value, place } of options) {
    if (name === 'TNPRI') {
      throw new InputError("$PRIOR TNPRI is not supported: it takes the prior from NONMEM's binary file", place);
    }
    if (name[0] === '(' || (name === 'NWPRI' && value !== undefined)) {
      throw new InputError('a condition on $PRIOR is not supported', place);
    }
    if (![...COUNTS, ...DRAWING, 'NWPRI'].includes(name)) {
      throw new InputError(`unknown option '${name.slice(0, 40)}' of $PRIOR${suggest(name, COUNTS)}`, place);
    }
  }
  if (!options.some(({ name }) => name === 'NWPRI')) {
    throw new InputError('$PRIOR needs NWPRI', record.place);
  }
  const counts = new Map(options.filter(({ name }) => COUNTS.includes(name)).map((option) => [option.name, option]));
  const experiments = counts.get('NPEXP');
  if (experiments && wholeNumber(experiments) > 1) {
    throw new InputError('a prior from several experiments (NPEXP above 1) is not supported', experiments.place);
  }
  return counts;
}

/** In the old notation, the prior's values follow the model's own in $THETA, $OMEGA and $SIGMA. This moves them over. */
function movePriorValues(
  counts: ReadonlyMap<string, Option>,
  own: { thetas: Theta[]; omegas: Block[]; sigmas: Block[] },
  prior: {
    record: ControlRecord;
    means: Theta[];
    covariance: Block[];
    omega: { modes: Block[]; degrees: Theta[] };
    sigma: { modes: Block[]; degrees: Theta[] };
  },
): void {
  const count = (name: string): number | undefined => counts.get(name) && wholeNumber(counts.get(name) as Option);
  const mismatch = (name: string): never => {
    const { place } = counts.get(name) ?? prior.record;
    throw new InputError(`${name} of $PRIOR does not agree with the values that the stream gives`, place);
  };
  /** Takes the blocks that have the number of rows that the option states. */
  const takeBlocks = (blocks: Block[], name: string, wanted = count(name) ?? 0): Block[] => {
    const end = Array.from({ length: blocks.length + 1 }, (_, at) => rowCount(blocks.slice(0, at))).indexOf(wanted);
    return end < 0 ? mismatch(name) : blocks.splice(0, end);
  };
  const takeThetas = (thetas: Theta[], name: string, wanted: number): Theta[] =>
    wanted > thetas.length ? mismatch(name) : thetas.splice(0, wanted);

  const [thetas, omegas, sigmas] = [own.thetas.splice(0), own.omegas.splice(0), own.sigmas.splice(0)];
  own.thetas.push(...takeThetas(thetas, 'NTHETA', count('NTHETA') ?? thetas.length));
  own.omegas.push(...takeBlocks(omegas, 'NETA', count('NETA') ?? rowCount(omegas)));
  own.sigmas.push(...takeBlocks(sigmas, 'NEPS', count('NEPS') || rowCount(sigmas)));

  thetas.push(...prior.means);
  prior.means = takeThetas(thetas, 'NTHP', count('NTHP') ?? prior.means.length);
  omegas.push(...prior.covariance);
  prior.covariance = takeBlocks(omegas, 'NTHP', prior.means.length);
  for (const [wishart, blocks, name] of [
    [prior.omega, omegas, 'NETP'],
    [prior.sigma, sigmas, 'NEPP'],
  ] as const) {
    blocks.push(...wishart.modes);
    wishart.modes = takeBlocks(blocks, name, count(name) ?? rowCount(wishart.modes));
    thetas.push(...wishart.degrees);
    wishart.degrees = takeThetas(thetas, name, wishart.modes.filter(({ same }) => !same).length);
  }
  const surplus = thetas[0] ?? omegas[0] ?? sigmas[0];
  if (surplus) {
    throw new InputError(
      'this value is neither a parameter nor part of the prior, by the counts of $PRIOR',
      surplus.place,
    );
  }
}
