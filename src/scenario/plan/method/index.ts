import type { Site } from '../../../errors/site.ts';
import { ESTIMATORS, type EstimatorName, estimatorNamed } from '../../../estimate/estimators/table.ts';
import type { AnalysisOutline } from '../../../estimate/fit.ts';
import { checkData } from '../../../estimate/nonlinear/check-data.ts';
import { forecastNodes } from '../../../estimate/nonlinear/individual/forecast.ts';
import { isNormal } from '../../../estimate/nonlinear/likelihood/structure.ts';
import type { DataBinding, MethodPlan } from '../../../estimate/nonlinear/plan.ts';
import { requireCorrelations } from '../../../formats/estimates/covariance.ts';
import type { Files } from '../../../formats/files.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import { keysOf, listed, namesOf } from '../../../keys/variants.ts';
import { withoutInteraction } from '../../../model/interaction.ts';
import type { Model } from '../../../model/ir/model.ts';
import type { Tolerances } from '../../../model/kernel/kernel.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { Trial } from '../../../trial/trial.ts';
import { readEstimates } from '../../estimates/index.ts';
import type { WrittenMethod } from '../../schema/method.ts';
import { hideTreatment, treatmentCovariate, withMixture } from './averaging.ts';
import { bindColumns, bindModel, columnNamed, planReadings, withObservedCompartments } from './binding.ts';
import { planCheck } from './check.ts';
import { planCovariateSearch } from './covariate-search.ts';
import { type DrugEffect, drugEffects, requireEffect } from './drug-model.ts';
import { planHistory } from './history.ts';
import { namesStated, parameterNamed, planParameters, readStatements } from './parameters.ts';

export interface MethodContext {
  readonly name: string;
  readonly shape: TrialShape;
  readonly model: Model;
  /** Whether it is the scenario's model, and so the one that `shape.parameters` are of. */
  readonly ownModel: boolean;
  /** The file's trial, if there is `data`. */
  readonly trial: Trial | undefined;
  /** Whether many trials are fitted, simulated or re-randomised, and not the file's own. */
  readonly isRun: boolean;
  readonly tolerances: Tolerances;
  readonly files: Files;
}

export function planMethod(
  written: WrittenMethod,
  site: Site,
  context: MethodContext,
): { plan: MethodPlan; outline: AnalysisOutline; effects: DrugEffect[] } {
  const { shape, trial, tolerances, files } = context;
  const { method = 'focei', averageOver } = written;
  const estimator = estimatorNamed(method);
  refuseClashes(method, written, site);
  const statements = readStatements(written, site, files);
  const readings = planReadings(written.regressors, site.at('regressors'), context.model, shape);
  const bound = bindModel(
    // A history may observe other compartments, and is read only once the model is bound.
    written.history ? context.model : withObservedCompartments(context.model, shape, readings),
    shape,
    readings,
    new Set([...namesStated(statements), ...(estimator.parametersNamed?.(written) ?? [])]),
  );
  const averageSite = site.at('averageOver');
  const treatment =
    averageOver === undefined ? undefined : treatmentCovariate(averageOver, averageSite, bound, shape, trial);
  const model = treatment === undefined ? bound : withMixture(bound, treatment, averageSite);
  const own = planParameters(model, statements, shape, context.ownModel);
  if (treatment !== undefined) {
    requireEffect(model, treatment, own, averageSite);
  }
  const binding = bindColumns(
    model,
    shape,
    readings,
    site.at('method'),
    shape.simulated ? 'the simulated trial' : 'the data',
  );
  const { levels } = shape;
  const past =
    written.history &&
    planHistory(written.history, site.at('history'), { model, parameters: own, readings, levels, files });
  const changes = (name: string | undefined): boolean =>
    [shape, past?.shape ?? shape].some((one) => columnNamed(one, name)?.perSubject === false);
  const {
    approximation,
    options,
    interaction = true,
    likelihood = estimator.label,
  } = estimator.plan(written, site, {
    model,
    parameters: own,
    binding,
    notNormal: notNormal(model, binding, shape) ?? (past && notNormal(model, past.history.binding, past.shape)),
    parameterNamed: (name, fail) => parameterNamed(model, name, fail),
    hasInitial: (name) => statements.initial.has(name),
    hasTruth: (name) =>
      context.ownModel ? Object.hasOwn(shape.parameters, name) && !shape.differing?.includes(name) : undefined,
    readEarlierFit(source, at) {
      const { values, covariance } = readEstimates(source.file, source, at, files);
      return {
        values,
        covariance,
        requireCorrelations: (rows) => covariance && requireCorrelations(covariance, rows, at.at('file')),
      };
    },
  });
  const plan: MethodPlan = {
    method,
    options,
    approximation,
    model: interaction ? model : withoutInteraction(model),
    parameters: [...own, ...(past?.history.weight ? past.copies : [])],
    binding: treatment === undefined ? binding : hideTreatment(binding, treatment),
    occasionCovariates: binding.covariates.flatMap((name, covariate) =>
      changes(name) && !model.covariates[covariate].atFirstObservation ? covariate : [],
    ),
    levels,
    tolerances,
    starts: written.starts ?? 1,
    history: past?.history,
    averaging: treatment === undefined ? undefined : { mix: bound.parameters.length, arm: bound.covariates.length },
    covariateSearch:
      written.covariateSearch && planCovariateSearch(written.covariateSearch, site.at('covariateSearch'), model, own),
    check: written.check && planCheck(written.check, site.at('check'), { model, binding }, context),
  };
  refuseImpossible(plan, site);
  // The rows that `where` leaves out need not fit the model, so those data are checked when they are fitted.
  checkData(plan, 'where' in written ? undefined : trial);
  const outline = outlineOf(plan, likelihood, context);
  const effects = treatment !== undefined && outline.averaged ? drugEffects(model, treatment, own, averageSite) : [];
  return { plan, outline, effects };
}

function notNormal({ observations }: Model, binding: DataBinding, shape: TrialShape): string | undefined {
  return observations.find((observation, at) => {
    const column = columnNamed(shape, binding.observations[at]);
    return column && (column.censored || !isNormal(observation));
  })?.name;
}

function refuseClashes(method: EstimatorName, written: WrittenMethod, site: Site): void {
  const { keys = {}, refuses = [] } = estimatorNamed(method);
  const stray = Object.keys(keysOf(ESTIMATORS)).find(
    (key) => written[key as keyof WrittenMethod] !== undefined && !(key in keys),
  );
  if (stray) {
    const owners = namesOf(ESTIMATORS).filter((name) => stray in (estimatorNamed(name).keys ?? {}));
    site.at(stray).failAtKey(`'${stray}' is for method: ${listed(owners, 'or')}`);
  }
  const clash = refuses.find((key) => key in written);
  if (clash) {
    const others = namesOf(ESTIMATORS).filter((name) => !estimatorNamed(name).refuses?.includes(clash));
    site.at(clash).failAtKey(`'${clash}' cannot go with method: ${method}; use ${listed(others, 'or')}`);
  }
  if (written.averageOver !== undefined) {
    const why = "cannot go with 'averageOver', whose test is of one model in one trial";
    refuseKeys(written, site, ['history', 'covariateSearch'], why);
  }
}

function refuseImpossible({ model, binding, history, levels }: MethodPlan, site: Site): void {
  const isLatent = (at: number, { covariates } = binding): boolean => covariates[at] === undefined;
  const latent = model.covariates.find(({ probabilities }, at) => probabilities && isLatent(at));
  if (latent && levels.id === 'trial' && model.effects.length > 0) {
    site
      .at('method')
      .fail(
        `a mixture over '${latent.name}' needs each subject to have their own random effects, and under levels: {id: trial} they share them`,
      );
  }
  const halfSeen = history && model.covariates.find((_, at) => isLatent(at) !== isLatent(at, history.binding));
  if (halfSeen) {
    site
      .at('history')
      .fail(`the class '${halfSeen.name}' must be a column of both the trial and the history, or of neither`);
  }
}

function outlineOf(plan: MethodPlan, likelihood: string, { name, shape }: MethodContext): AnalysisOutline {
  const { method, model, parameters, binding, history, averaging } = plan;
  const weighting = history?.weight
    ? ` and a ${history.conditional ? 'conditional ' : ''}history at weight ${history.weight}`
    : '';
  return {
    name,
    reads: [...binding.covariates, ...binding.regressors].flatMap((column) =>
      column && columnNamed(shape, column)?.role === 'outcome' ? column : [],
    ),
    terms: parameters.map((parameter) => parameter.name),
    fixed: parameters.filter(({ fixed }) => fixed).map((parameter) => parameter.name),
    likelihood: likelihood + weighting,
    restricted: false,
    bayesian: estimatorNamed(method).bayesian ?? false,
    expected: estimatorNamed(method).expected,
    averaged: averaging !== undefined && !parameters[averaging.mix].fixed,
    forecasts: [...forecastNodes(model).keys()],
  };
}
