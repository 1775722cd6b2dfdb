import { parse } from 'pathe';
import { stringify } from 'yaml';
import { InputError } from '../errors/input-error.ts';
import { LIMITS } from '../errors/limits.ts';
import type { Site } from '../errors/site.ts';
import { siteAt } from '../errors/site-at.ts';
import { fileSource } from '../errors/source.ts';
import { type FileSystem, readLimited } from '../formats/file-system.ts';
import { isProjectFile } from '../formats/monolix/project.ts';
import { isStreamFile } from '../formats/nonmem/run.ts';
import { createFiles, type RecordingFiles } from '../formats/recording-files.ts';
import { sourceText } from '../formats/text.ts';
import { compileModel } from '../languages/languages.ts';
import { LIBRARY_PREFIX, librarySource } from '../languages/library/library.ts';
import type { Model } from '../model/ir/model.ts';
import { type Design, readDesign } from './design.ts';
import { type Valid, validate } from './document/validate.ts';
import { canonical, fromObject, type Mapping, toPlain, type Written, withKeys } from './document/written.ts';
import { parseYaml } from './document/yaml.ts';
import { evaluablePart, withoutEstimation } from './evaluate-only.ts';
import { exploredOf, planControls } from './explore/controls.ts';
import { KeptPlans } from './kept-plans.ts';
import { Names } from './labels.ts';
import { type StoredResults, storedResults } from './monolix/results.ts';
import { monolixScenario } from './monolix/scenario.ts';
import { obstacleToFit, streamScenario } from './nonmem/scenario.ts';
import { requireInformation } from './plan/design/expected.ts';
import { checkDesignKeys, createOptimiser, type WrittenPlan } from './plan/design/index.ts';
import { modelForEither } from './plan/model.ts';
import { planPoint, summaryRows } from './plan/point.ts';
import { checkSearchVariable, planSearch } from './plan/search.ts';
import type { LoadOptions, PointPlan, Scenario, Search, Variables } from './scenario.ts';
import { HEADER, SCENARIO, VARIABLE_KEYS, type WrittenHeader, type WrittenPoint } from './schema/scenario.ts';

const UNPLACED = {
  fail(reason: string): never {
    throw new InputError(reason);
  },
};

/** A stored run serves again when only these keys have changed, or else they enter its hash by another way. */
const OUTSIDE_DIGEST = ['seed', 'replicates', 'description', 'labels', 'explore'];

interface PlanOptions extends LoadOptions {
  /** The scenario's file, as it was written. */
  readonly text?: string;
  /** The objective of the NONMEM run that is evaluated. */
  readonly storedObjective?: number;
}

interface Planner {
  plan(variables: Variables): PointPlan;
  /** The point as it is written, with an error that names the variables that cause it. */
  check(variables: Variables): PointPlan;
  /** The same for a design point, whose times are also optimised and whose design must not be singular. */
  checkDesign(variables: Variables): PointPlan;
}

function createPlanner(
  root: Mapping,
  design: Design,
  files: RecordingFiles,
  { command, evaluate, storedObjective }: PlanOptions,
): Planner {
  const body = withKeys(root, (key) => !Object.hasOwn(HEADER.properties, key) && !Object.hasOwn(VARIABLE_KEYS, key));
  const context = { nullCheck: design.nullCheck !== undefined, command, files };
  const asWritten = (variables: Variables): WrittenPlan => {
    const valid = validate<WrittenPoint>(body, SCENARIO, design.lookupAt(variables));
    const planned = planPoint(valid.value, valid.site, variables, context);
    checkDesignKeys(valid, planned);
    return { valid, planned: evaluate ? withoutEstimation(planned, valid.site, storedObjective) : planned };
  };
  const optimised = createOptimiser(asWritten, design, context);
  const kept = new KeptPlans();
  const naming =
    (plan: (variables: Variables) => PointPlan) =>
    (variables: Variables): PointPlan => {
      try {
        return plan(variables);
      } catch (error) {
        if (!(error instanceof InputError) || variables === design.points[0]) {
          throw error;
        }
        // The first point was fine, so the cause lies in what differs here.
        const differing = Object.entries(variables).filter(([name, value]) => value !== design.points[0][name]);
        throw new InputError(
          `${error.reason} (with ${differing.map(([name, value]) => `${name} = ${value}`).join(', ')})`,
          error.place,
        );
      }
    };
  return {
    plan: (variables) => kept.take(variables) ?? optimised(asWritten(variables)),
    check: naming((variables) => asWritten(variables).planned),
    checkDesign: naming((variables) => {
      const written = asWritten(variables);
      const plan = optimised(written);
      requireInformation(plan, written.valid.site);
      kept.keep(variables, plan);
      return plan;
    }),
  };
}

/** Plans every point that a run can come to, so that bad input shows before anything is simulated. */
function checkPoints(
  { value: { search }, site }: Valid<WrittenHeader>,
  design: Design,
  planner: Planner,
  names: Names,
): Search | undefined {
  if (search) {
    checkSearchVariable(search, site.at('search'), design.declared, [...design.swept, ...Object.keys(design.pinned)]);
  }
  let planned: Search | undefined;
  let rows = 0;
  for (const variables of design.points) {
    const plan = planner.checkDesign(variables);
    names.addPlan(plan);
    rows += summaryRows(plan);
    if (rows > LIMITS.summaryRows) {
      site.fail(
        'the result would pass the limit of a million rows of summary; ask for fewer design points or output times',
      );
    }
    if (design.nullCheck) {
      planner.check({ ...variables, ...design.nullCheck });
    }
    if (!search) {
      continue;
    }
    planned = planSearch(search, site.at('search'), plan);
    const [least, greatest] = planned.between;
    for (const value of [least, least + planned.by, greatest]) {
      planner.check({ ...variables, [search.variable]: value });
    }
  }
  return planned;
}

function checkFitsOnce(root: Mapping, { points }: Design): void {
  const [stray, ...others] = ['search', 'nullCheck', 'replicates', ...(points.length > 1 ? ['sweep'] : [])].filter(
    (key) => root.entries.has(key),
  );
  if (stray) {
    const rest = others.map((key) => `, nor does '${key}'`).join('');
    const advice = [stray, ...others].includes('sweep') ? '; pick one point with --set' : '';
    throw new InputError(
      `'fit' analyses the data once, so '${stray}' does not apply${rest}${advice}`,
      root.entries.get(stray)?.keyPlace,
    );
  }
}

function digestOf(root: Mapping, pinned: Variables, files: RecordingFiles, { evaluate }: LoadOptions): string {
  const meaning = canonical(withKeys(root, (key) => !OUTSIDE_DIGEST.includes(key)));
  const set = Object.entries(pinned).sort(([a], [b]) => (a < b ? -1 : 1));
  const hashes = files.used().map(({ sha256 }) => sha256);
  return files.fileSystem.sha256(JSON.stringify([meaning, set, hashes, ...(evaluate ? ['evaluate'] : [])]));
}

function scenarioFrom(
  root: Written,
  name: string,
  files: RecordingFiles,
  options: PlanOptions,
  stored?: Pick<StoredResults, 'likelihood'>,
): Scenario {
  if (root.kind !== 'map') {
    throw new InputError("a scenario is a map of keys, such as 'model:'; 'trialsim init' lists examples", root.place);
  }
  const design = readDesign(root, options.set ?? {});
  const header = validate<WrittenHeader>(
    withKeys(root, (key) => Object.hasOwn(HEADER.properties, key)),
    HEADER,
    design.fixedLookup,
  );
  const evaluable = options.evaluate ? evaluablePart(root) : undefined;
  const planner = createPlanner(evaluable?.root ?? root, design, files, options);
  if (options.command === 'fit' && root.entries.has('data') && !root.entries.has('groups')) {
    checkFitsOnce(root, design);
  }
  const names = new Names();
  const onAxes = design.axes.map((axis) => axis.name);
  names.add('variables', [...design.declared, ...design.swept, ...Object.keys(design.pinned)]);
  names.add('axes', onAxes);
  names.add('left out', evaluable?.leftOut ?? []);
  const search = checkPoints(header, design, planner, names);
  if (root.entries.has('explore')) {
    planControls(exploredOf(root, design, planner.plan(design.points[0]), search));
  }
  // A search plans further points as it goes.
  if (!search) {
    files.endPlanning();
  }
  // A label may be for a name that only another design point has, which a run of part of the sweep never plans.
  const isPart = Object.keys(design.pinned).length > 0 || (design.axes.length > 0 && design.points.length === 1);
  const idleLabels: string[] = [];
  const onIdleLabel = (idle: string): void => {
    idleLabels.push(`nothing at these design points is named '${idle}', so its label is not used`);
  };
  const { title = name, description, labels, timeUnit = null, seed = 1, replicates = 1 } = header.value;
  return {
    name,
    title,
    description: description?.trim(),
    labels: labels && names.labels(labels, header.site.at('labels'), isPart ? onIdleLabel : undefined),
    timeUnit,
    seed: options.seed ?? seed,
    replicates: options.replicates ?? replicates,
    axes: design.axes,
    points: design.points,
    search,
    nullCheck: design.nullCheck,
    evaluated: evaluable && {
      at: stored ? 'stored results' : 'starting values',
      leftOut: evaluable.leftOut,
      stored: stored?.likelihood,
    },
    notes: [...design.notes, ...idleLabels, ...files.remarks()],
    inputs: { scenario: toPlain(root), text: options.text, set: design.pinned, files: files.used() },
    paths: files.paths(),
    digest: digestOf(root, design.pinned, files, options),
    plan: planner.plan,
  };
}

/** Reads and checks a scenario file, or a Monolix project or control stream as the scenario that refits it. */
export function readScenario(fileSystem: FileSystem, file: string, options: LoadOptions): Scenario {
  const path = fileSystem.resolve(file);
  const { name } = parse(path);
  const files = createFiles(fileSystem, fileSystem.resolve(path, '..'), [path]);
  const bytes = readLimited(fileSystem, path, LIMITS.textBytes, UNPLACED);
  const site: Site = siteAt({ file: files.shown(path), line: 1, column: 1 });
  if (isStreamFile(path, files)) {
    if (options.command === 'run') {
      site.fail(
        "'run' needs a scenario that names this control stream as its 'model'; 'trialsim fit' takes the stream itself",
      );
    }
    const { root, run, evaluate, atStoredResults } = streamScenario(path, files, site, options);
    const planOptions = { ...options, evaluate, storedObjective: run.results?.objective };
    const scenario = scenarioFrom(root, name, files, planOptions, atStoredResults ? {} : undefined);
    return { ...scenario, run };
  }
  if (isProjectFile(path)) {
    const stored = options.evaluate ? storedResults(path, site, files) : undefined;
    return scenarioFrom(monolixScenario(path, files, site, { stored: stored?.values }), name, files, options, stored);
  }
  const text = sourceText(bytes);
  const written = parseYaml(fileSource(file, text));
  return scenarioFrom(written, name, files, { ...options, text: text.replaceAll('\r\n', '\n') });
}

/** The scenario that refits a Monolix project or a control stream, as the text of a file in the working folder. */
export function projectScenarioText(fileSystem: FileSystem, file: string): string {
  const path = fileSystem.resolve(file);
  const files = createFiles(fileSystem, fileSystem.resolve(path, '..'));
  const site = siteAt({ file: files.shown(path), line: 1, column: 1 });
  const here = { folder: '.' };
  const isStream = isStreamFile(path, files);
  return stringify(
    toPlain(isStream ? streamScenario(path, files, site, here).root : monolixScenario(path, files, site, here)),
  );
}

/** As `readScenario`, for a scenario that a program made. Its paths start from `folder`. */
export function readScenarioObject(
  fileSystem: FileSystem,
  scenario: unknown,
  folder: string,
  options: LoadOptions,
): Scenario {
  return scenarioFrom(
    fromObject(scenario, 'scenario'),
    'scenario',
    createFiles(fileSystem, fileSystem.resolve(folder)),
    options,
  );
}

/** What keeps a control stream from being a run that can be fitted, short of what its data hold. */
export function whyNoRun(fileSystem: FileSystem, file: string): string | undefined {
  return obstacleToFit(fileSystem.resolve(file), createFiles(fileSystem, '.'), siteAt({ file, line: 1, column: 1 }));
}

/** A model by itself: a file, a Monolix project or `lib:NAME`. */
export function readModel(fileSystem: FileSystem, fileOrName: string): Model {
  const place = { file: fileOrName, line: 1, column: 1 };
  if (fileOrName.startsWith(LIBRARY_PREFIX)) {
    return compileModel(librarySource(fileOrName, place));
  }
  return modelForEither(fileSystem.resolve(fileOrName), siteAt(place), createFiles(fileSystem, '.'));
}
