/** Model functions of nlmixr2 and rxode2, by those programs' rules. No R is run. The manual's page is docs/nlmixr2.md. */
import { InputError } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import { ModelBuilder } from '../../model/build/model-builder.ts';
import type { Conventions, Vocabulary } from '../../model/ir/conventions.ts';
import { dependsOn, leavesOf } from '../../model/ir/dependence.ts';
import type { Model } from '../../model/ir/model.ts';
import { splitStages } from '../../model/stages.ts';
import type { CompileOptions, Language } from '../language.ts';
import { blocksAlone, readBlocks } from './blocks.ts';
import { Code } from './code.ts';
import { type Endpoint, lowerEndpoint } from './endpoints.ts';
import { lowerIni } from './ini.ts';
import { isVariable, survey } from './survey.ts';
import { parseBlock } from './syntax.ts';

export const NLMIXR2: Language = {
  givesValues: true,
  recognises: (text) => /^[^#;$\r\n]*\b(?:ini|model) *\(\s*\{/m.test(text) && !/^[ \t]*\[LONGITUDINAL\]/m.test(text),
  compile,
  modelPart: blocksAlone,
};

const CONVENTIONS: Conventions = {
  start: 'zero',
  regressorsFrom: 'intervalStart',
  doseReadAt: 'entry',
  sameTime: 'dosesFirst',
  rateKeeps: 'rate',
  durationKeeps: 'duration',
  steadyStateReplaces: 'all',
};

const VOCABULARY: Vocabulary = {
  startTime: 'time 0',
  route: 'compartment',
  fraction: 'f()',
  duration: 'dur()',
  modelRate: 'rate({name})',
  modelDuration: 'dur({name})',
  transitRate: 'the transit rate',
  transitTime: 'the mean transit time',
  maxEvents: 'the most events',
  intervalLength: "the interval's length",
  occasionLevel: "'| occ'",
  howToAdd: {
    regressor: "list it under 'regressors'",
    observation: "add an endpoint to model(), such as 'cp ~ add(add.sd)'",
    route: 'it needs a d/dt() or linCmt()',
  },
};

function compile(source: Source, { purpose }: CompileOptions): Model {
  const simulating = purpose === 'simulation';
  const blocks = readBlocks(source);
  const model = new ModelBuilder();
  const declared = lowerIni(blocks.ini ? parseBlock(blocks.ini) : [], model);
  const found = survey(parseBlock(blocks.model), declared.keys());
  const code = new Code(model, found, declared, simulating);
  code.run(found.steps);
  const names = observationNames(found.endpoints);
  const context = { model, declared, simulating, lower: code.lower };
  const lowered = found.endpoints.map((endpoint, at) => lowerEndpoint(endpoint, names[at], context));
  const observations = lowered.filter((observation) => observation !== undefined);
  const reason = 'this endpoint cannot be simulated: ll() states a likelihood, from which nothing can be drawn';
  const unavailable = found.endpoints.flatMap(({ place }, at) =>
    lowered[at] ? [] : { name: names[at], place, reason },
  );
  const variables = code.finish();
  if (variables.length + observations.length === 0) {
    throw new InputError('model() sets nothing', blocks.model.placeAt(0));
  }
  const taken = variables.find(({ name }) => names.includes(name));
  if (taken) {
    throw new InputError(`${taken.name} is the name of an endpoint's observation: rename the variable`, taken.place);
  }
  const finished = model.finish({
    conventions: CONVENTIONS,
    vocabulary: VOCABULARY,
    subjectVariables: [],
    variables,
    observations,
    outputs: observations.map(({ name }) => name),
    admNames: found.compartments.map(({ name }) => name),
    records: { endpoints: found.endpoints.filter((_, at) => lowered[at]).map(({ label }) => label) },
    unavailable,
    stiffHint: false,
  });
  refuseSolverMemory(finished);
  return splitStages(finished);
}

/** `cp.obs` for the endpoint of `cp`. Where one variable has several, the later ones go by the names after `|`. */
function observationNames(endpoints: readonly Endpoint[]): string[] {
  const [names, labels] = [new Set<string>(), new Set<string>()];
  return endpoints.map(({ name, label, place }) => {
    const own = names.has(name) ? label : name;
    if (labels.has(label) || names.has(own)) {
      throw new InputError(`there are two endpoints named ${label}: give each its own name after '|'`, place);
    }
    names.add(own);
    labels.add(label);
    return `${own}.obs`;
  });
}

/** In rxode2, such a variable holds whatever the solver's last trial step left in it, which has no meaning. */
function refuseSolverMemory({ graph, states, kept }: Model): void {
  const moves = dependsOn(graph, ['time', 'state']);
  const derivatives = states.map(({ derivative }) => derivative);
  for (const { name, place, update } of leavesOf(graph, derivatives).flatMap(({ kind, index }) =>
    kind === 'kept' ? kept[index] : [],
  )) {
    if (moves(update) && isVariable(name)) {
      const reason = `d/dt() reads ${name}, which has no value where its conditions fail: add an 'else', or set it above the 'if'`;
      throw new InputError(reason, place);
    }
  }
}
