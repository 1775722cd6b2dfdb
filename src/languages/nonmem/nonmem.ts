/** Lowers a NONMEM control stream to the model. docs/nonmem.md has the rules. */
import { InputError, type Place } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import { ModelBuilder } from '../../model/build/model-builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Model, Variable } from '../../model/ir/model.ts';
import { splitStages } from '../../model/stages.ts';
import type { CompileOptions, Language } from '../language.ts';
import { type Abbreviations, readAbbreviations, withSwaps } from './abbreviations.ts';
import { EXITED, Lowering } from './code/lower.ts';
import type { Stream } from './code/stream.ts';
import { type Code, parseCode } from './code/syntax.ts';
import { keysReadBy, usageOf } from './code/usage.ts';
import { Variables } from './code/variables.ts';
import { Withheld } from './code/withheld.ts';
import { CONVENTIONS, VOCABULARY } from './conventions.ts';
import { readSteps } from './estimation.ts';
import { readInput } from './input.ts';
import { Items } from './items.ts';
import { lowerMixture } from './mixture.ts';
import { observedInFit, observedInSimulation } from './observation.ts';
import { type Parameters, readParameters } from './parameters.ts';
import { isSingleSubject, Population } from './population.ts';
import { Predpp } from './predpp.ts';
import { penaltyOf } from './prior.ts';
import {
  CODE_RECORDS,
  type ControlRecord,
  isControlStream,
  type RecordName,
  readRecords,
  recordsNamed,
  streamPart,
} from './records.ts';
import { readSimulation } from './simulation.ts';
import { readStructure, type Structure } from './subroutines.ts';

export const NONMEM: Language = { recognises: isControlStream, givesValues: true, compile, modelPart: streamPart };

type Codes = Partial<Record<RecordName, Code>>;

function compile(source: Source, { purpose = 'fit' }: CompileOptions): Model {
  const records = readRecords(source);
  const structure = readStructure(records);
  const parameters = readParameters(records);
  const abbreviations = readAbbreviations(records);
  addSymbols(abbreviations, parameters, structure);
  const codes = readCodes(records, abbreviations);
  const place = placeOfY(codes, structure, source.placeAt(0));
  const step = readSteps(records).at(-1);

  const model = new ModelBuilder();
  const withheld = new Withheld(model.g);
  const input = readInput(records);
  const items = new Items(model, input, structure !== undefined);
  const population = new Population(model, parameters, isSingleSubject(records));
  let undrawn: NodeId | undefined;
  const dv = (at: Place): NodeId => {
    undrawn ??= withheld.add('DV is not known here in a simulation, since it is yet to be drawn', at);
    return purpose === 'fit' ? items.read('DV', at) : undrawn;
  };
  const stream: Stream = {
    model,
    purpose,
    items,
    population,
    abbreviations,
    withheld,
    dv,
    simulation: readSimulation(records),
  };
  stream.mixture = codes.MIX && lowerMixture(codes.MIX, stream);

  const { lowering, variables } = runCodes(codes, structure, stream, place);
  const { values } = lowering.variables;
  const ending = { variables, updates: values.updates(), place, scores: step?.scores };
  const { observation, asOutput, asKept } = (purpose === 'fit' ? observedInFit : observedInSimulation)(stream, ending);
  values.finish(asKept);

  const { prior } = parameters;
  const hasPenalty = prior && purpose === 'fit' && step?.usesPrior !== false;
  const isDrawn = 'type' in observation;
  const amounts = model.compartments.states.map(({ name, place }, at) => ({
    name,
    place,
    node: model.compartments.amount(at),
  }));
  const exited = variables.find(({ name }) => name === EXITED);
  const lowered = model.finish({
    conventions: CONVENTIONS,
    vocabulary: VOCABULARY,
    penalty: hasPenalty ? penaltyOf(model.g, parameters, prior, population) : undefined,
    records: { columns: input.map(({ names, dropped }) => ({ names, dropped })) },
    subjectVariables: [],
    variables: [
      ...variables
        .filter((one) => isOutput(one) && !items.isItself(one))
        .map((one) => ({ ...one, node: asOutput(one.node) })),
      ...amounts,
    ],
    admNames: structure?.compartments.map(({ name }) => name),
    defaultAdm: structure?.defaultDose,
    stiffHint: structure?.advan.kind === 'equations' && structure.advan.stiff,
    observations: isDrawn ? [{ name: 'Y', place, ...observation }] : [],
    outputs: isDrawn ? ['Y'] : [],
    stops: exited && lowering.stops(asOutput(exited.node)),
    unavailable: isDrawn ? [] : [{ name: 'Y', ...observation }],
  });
  return splitStages(withheld.removeFrom(lowered));
}

/** The names that we give to variables of our own have a space, so that no code can spell them. */
function isOutput({ name }: Variable): boolean {
  return !/^(?:Y|DV|A_0\(.*|.* .*)$/.test(name);
}

/** From NONMEM 7.5, the names of parameters and compartments serve as subscripts. */
function addSymbols(
  { subscripts }: Abbreviations,
  { thetas, omegas, sigmas }: Parameters,
  structure?: Structure,
): void {
  const symbolsOf = (blocks: Parameters['omegas']): (string | undefined)[] =>
    blocks.flatMap(({ rows, symbols }) => rows.map((_, at) => symbols[at]));
  const lists = [
    [['THETA'], thetas.map(({ symbol }) => symbol)],
    [['ETA'], symbolsOf(omegas)],
    [['EPS', 'ERR'], symbolsOf(sigmas)],
    [['A', 'A_0', 'DADT'], structure?.compartments.map(({ name }) => name) ?? []],
  ] as const;
  for (const [arrays, symbols] of lists) {
    for (const [at, symbol] of symbols.entries()) {
      for (const key of arrays.map((array) => `${array}(${symbol})`).filter((one) => symbol && !subscripts.has(one))) {
        subscripts.set(key, [at + 1]);
      }
    }
  }
}

function readCodes(records: readonly ControlRecord[], { swaps }: Abbreviations): Codes {
  const codes: Codes = {};
  for (const name of CODE_RECORDS) {
    const parts = recordsNamed(records, name);
    if (parts.length > 0) {
      codes[name] = parseCode(
        parts.map(({ body }) => withSwaps(body, swaps)),
        parts[0].place,
      );
    }
  }
  return codes;
}

/** The place of the record that sets Y. A stream must have either $PRED, or all that PREDPP needs. */
function placeOfY({ PRED, PK, DES, ERROR }: Codes, structure: Structure | undefined, start: Place): Place {
  const ofPredpp = structure ?? PK ?? DES ?? ERROR;
  if (PRED && ofPredpp) {
    throw new InputError('a stream with $PRED takes no ADVAN, $PK, $DES or $ERROR', ofPredpp.place);
  }
  if (!ofPredpp && !PRED) {
    throw new InputError('the stream has no model: it needs $PRED, or $SUBROUTINES with $PK and $ERROR', start);
  }
  const missing = ofPredpp && (structure ? (PK ? !ERROR && '$ERROR' : '$PK') : 'an ADVAN in $SUBROUTINES');
  if (missing) {
    throw new InputError(`a stream without $PRED needs ${missing}`, ofPredpp.place);
  }
  return ((PRED ?? ERROR) as Code).place;
}

function runCodes(
  codes: Codes,
  structure: Structure | undefined,
  stream: Stream,
  place: Place,
): { lowering: Lowering; variables: Variable[] } {
  const { INFN, PRED, PK, DES, ERROR } = codes;
  const statements = [INFN, PRED, PK, DES, ERROR].flatMap((code) => code?.statements ?? []);
  const random = ['ETA()', 'EPS()', 'ERR()', ...(keysReadBy(PK?.statements ?? []).has('ETA()') ? ['F', 'A()'] : [])];
  const lowering = new Lowering(stream, new Variables(stream, usageOf(statements, random)));
  lowering.prepareDraws(place);
  lowering.run(INFN, { record: 'INFN' });
  lowering.run(PRED, { record: 'PRED' });
  const variables =
    structure && PK && ERROR
      ? new Predpp(stream, structure, lowering).run({ PK, DES, ERROR })
      : lowering.variables.values.all();
  lowering.variables.checkElements();
  return { lowering, variables };
}
