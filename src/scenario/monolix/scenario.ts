import { InputError, type Place } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import type { Source } from '../../errors/source.ts';
import { suggest } from '../../errors/suggest.ts';
import type { Files } from '../../formats/files.ts';
import { readContent } from '../../formats/monolix/content.ts';
import { projectFields } from '../../formats/monolix/project.ts';
import { asExpression, asKeyword, fieldsOf, literalOf } from '../../languages/mlxtran/syntax/fields.ts';
import type { Model } from '../../model/ir/model.ts';
import { fromObject, type Written } from '../document/written.ts';
import { pathFrom } from '../imported.ts';
import { modelInFile } from '../plan/model.ts';
import { monolixData } from './data.ts';

interface ScenarioOptions {
  /** Estimates that take the place of the project's starting values. */
  readonly stored?: ReadonlyMap<string, number>;
  /** Where the scenario's paths start from. By default, the project's folder. */
  readonly folder?: string;
}

/** The scenario that refits a Monolix project by SAEM. */
export function monolixScenario(
  path: string,
  files: Files,
  site: Site,
  { stored, folder = files.fileSystem.resolve(path, '..') }: ScenarioOptions = {},
): Written {
  const pathTo = (file: string): string => pathFrom(folder, file, files);
  const project = files.text(path, site);
  const model = modelInFile(path, site, files);
  const data = monolixData(readContent(project, model), model, files);
  const scenario = {
    model: pathTo(path),
    data: { ...data, file: pathTo(files.resolve(data.file, path)) },
    analyses: { refit: { method: 'saem', ...startingValues(project, model, stored) } },
  };
  return fromObject(scenario, '', originsIn(project));
}

/** The part of the project from which each key of the scenario was made, for errors to point at. */
function originsIn(project: Source): (path: string) => Place {
  const parameters = projectFields(project, 'PARAMETER');
  const data = projectFields(project, 'DATAFILE', 'FILEINFO').need('file').place;
  return (path) => {
    const [, key, , , parameter] = path.split('.');
    if (key === 'analyses') {
      return parameters.oneOf(parameter)?.place ?? parameters.place;
    }
    return key === 'data' ? data : project.placeAt(0);
  };
}

function startingValues(
  project: Source,
  model: Model,
  stored?: ReadonlyMap<string, number>,
): Record<'initial' | 'fixed', Record<string, number>> {
  const names = model.parameters.map(({ name }) => name);
  const initial = new Map<string, number>();
  const fixed = new Map<string, number>();
  const parameters = projectFields(project, 'PARAMETER');
  for (const parameter of parameters.all) {
    const { name, place } = parameter;
    const fields = fieldsOf(parameter).only(['value', 'method']);
    const value = literalOf(asExpression(fields.need('value')));
    if (value === undefined) {
      throw new InputError('expected a number', fields.need('value').place);
    }
    const written = fields.get('method');
    const method = written ? asKeyword(written, 'method', ['MLE', 'FIXED', 'MAP']) : 'MLE';
    if (method === 'MAP') {
      throw new InputError(
        "method=MAP is not supported: write a scenario with 'method: bayes' and 'priors'",
        written?.place,
      );
    }
    // Monolix lists an error model's exponent as fixed even where the model has none.
    if (names.includes(name)) {
      (method === 'FIXED' ? fixed : initial).set(name, stored?.get(name) ?? value);
    } else if (method !== 'FIXED') {
      throw new InputError(`the model has no parameter '${name}'${suggest(name, names)}`, place);
    }
  }
  const lacking = [...initial.keys()].find((name) => stored && !stored.has(name));
  const stray = [...(stored?.keys() ?? [])].find((name) => !parameters.oneOf(name));
  if (lacking ?? stray) {
    const fault = lacking ? `they have no '${lacking}'` : `the project has no '${stray}'`;
    throw new InputError(
      `the stored results are of another model, since ${fault}; move them away to evaluate the starting values`,
      parameters.place,
    );
  }
  return { initial: Object.fromEntries(initial), fixed: Object.fromEntries(fixed) };
}
