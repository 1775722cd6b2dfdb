import type { Variant } from '../../keys/variants.ts';
import type { Wording } from '../../keys/wording.ts';
import { type GroupResponse, type Response, type ResponseNumber, sumFault } from '../../model/ir/responses.ts';
import { readTimeCorrelation } from './correlations.ts';
import { type Entry, itemsOf, type Reader } from './reader.ts';
import {
  describeBinary,
  describeContinuous,
  describeEvent,
  describeOrdinal,
  describeRecurrent,
  type ResponseOfGroup,
} from './words.ts';

interface ResponseType extends Variant {
  /** The keys that it takes, besides `type`. */
  readonly takes: readonly string[];
  read(reader: Reader): GroupResponse;
  /** Its distribution in one group, in the words of a report. */
  describe(response: ResponseOfGroup, say: Wording): string;
}

/** A response that is recorded at visits. `readRows` gives the numbers of each time. */
function atVisits(reader: Reader, readRows: (times: number[]) => ResponseNumber[][]): GroupResponse {
  const times = reader.times('times') ?? [0];
  return { times, rows: readRows(times), correlation: readTimeCorrelation(reader, times.length) };
}

function readContinuous(reader: Reader): GroupResponse {
  const scale = reader.get('scale');
  const chosen = String(scale?.value ?? 'identity').toLowerCase();
  if (chosen !== 'log' && chosen !== 'identity') {
    scale?.site.fail(`'scale' is identity or log, not '${scale.value}'`);
  }
  const response = atVisits(reader, (times) => {
    const [means, sds] = [reader.atTimes('mean', times), reader.atTimes('sd', times)];
    return means.map((mean, time) => [mean, sds[time]]);
  });
  return { ...response, log: chosen === 'log' };
}

function readOrdinal(reader: Reader, times: number[]): ResponseNumber[][] {
  const readList = (entry: Entry): ResponseNumber[] => {
    const items = itemsOf(entry) ?? [];
    if (items.length < 2 || items.some(itemsOf)) {
      entry.site.fail(
        "'probabilities' is a list with one for each of two or more categories, or such a list for each time",
      );
    }
    const numbers = items.map((item) => reader.number('probabilities', item, times));
    const sum = numbers.reduce((total, { value }) => total + (typeof value === 'number' ? value : Number.NaN), 0);
    const fault = sumFault(reader.name, sum);
    return fault ? entry.site.fail(fault) : numbers;
  };
  const entry = reader.require('probabilities');
  const lists = itemsOf(entry)?.some(itemsOf)
    ? reader.each(entry, 'probabilities', times.length, 'time', readList)
    : new Array<ResponseNumber[]>(times.length).fill(readList(entry));
  return reader.atTimes('oddsRatio', times, 1).map((ratio, time) => [ratio, ...lists[time]]);
}

function readEvent(reader: Reader): GroupResponse {
  const { name, site, written } = reader;
  if (written.median === undefined && written.hazard === undefined) {
    site.fail(`'${name}' needs 'median' or 'hazard'`);
  }
  if (written.median !== undefined && written.hazard !== undefined) {
    site.at('hazard').failAtKey("'hazard' cannot stand beside 'median', which sets it");
  }
  if (written.shape !== undefined && written.median === undefined) {
    site.at('shape').failAtKey("'shape' needs 'median' in place of 'hazard'");
  }
  const breaks = reader.times('breaks') ?? [];
  if (breaks[0] <= 0) {
    reader.require('breaks').site.fail("an event is followed from 0, so its 'breaks' must come after 0");
  }
  // With the median as the unit of time, the cumulative hazard is log 2 × time^shape.
  const hazards = reader.inPieces('hazard', breaks.length + 1, Math.LN2);
  const ratios = reader.inPieces('hazardRatio', breaks.length + 1, 1);
  const row = [reader.single('median', 1), reader.single('shape', 1), reader.single('cured', 0)];
  return {
    rows: [[...row, ...hazards.flatMap((hazard, piece) => [hazard, ratios[piece]])]],
    breaks,
    assessments: reader.times('times'),
    until: reader.get('until')?.value as number | undefined,
    terminal: reader.get('terminal')?.value as boolean | undefined,
  };
}

export const RESPONSE_TYPES: Readonly<Record<Response['type'], ResponseType>> = {
  continuous: {
    label: 'a continuous response',
    describe: describeContinuous,
    takes: ['times', 'correlation', 'mean', 'sd', 'scale'],
    read: readContinuous,
  },
  binary: {
    label: 'a binary response',
    describe: describeBinary,
    takes: ['times', 'correlation', 'probability'],
    read: (reader) => atVisits(reader, (times) => reader.atTimes('probability', times).map((number) => [number])),
  },
  ordinal: {
    label: 'an ordinal response',
    describe: describeOrdinal,
    takes: ['times', 'correlation', 'probabilities', 'oddsRatio'],
    read: (reader) => atVisits(reader, (times) => readOrdinal(reader, times)),
  },
  event: {
    label: 'an event',
    describe: describeEvent,
    takes: ['median', 'shape', 'hazard', 'hazardRatio', 'breaks', 'cured', 'times', 'until', 'terminal'],
    read: readEvent,
  },
  recurrent: {
    label: 'a recurrent event',
    describe: describeRecurrent,
    takes: ['rate', 'dispersion', 'until'],
    read: (reader) => ({
      rows: [[reader.single('rate'), reader.single('dispersion', 0)]],
      until: reader.get('until')?.value as number | undefined,
    }),
  },
};
