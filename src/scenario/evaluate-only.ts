import { InputError } from '../errors/input-error.ts';
import type { Site } from '../errors/site.ts';
import { type Mapping, withKeys } from './document/written.ts';
import type { PointPlan } from './scenario.ts';

function mapAt({ entries }: Mapping, key: string): Mapping | undefined {
  const value = entries.get(key)?.value;
  return value?.kind === 'map' ? value : undefined;
}

/**
 * The part of a scenario that means something without estimation, and the names of what is left out of it. A formula
 * has no starting values, and a test of values that were not estimated has no level.
 */
export function evaluablePart(root: Mapping): { root: Mapping; leftOut: string[] } {
  const written = root.entries.get('analyses');
  const analyses = mapAt(root, 'analyses');
  const has = (name: string, key: string): boolean => Boolean(analyses && mapAt(analyses, name)?.entries.has(key));
  const isFormula = (name: string): boolean => has(name, 'formula');
  const kept = analyses && withKeys(analyses, (name) => !isFormula(name));
  if (!written || !analyses || !kept?.entries.size) {
    throw new InputError(
      "--evaluate needs an analysis with a 'method': a formula has no starting values to be evaluated at",
      written?.keyPlace ?? root.place,
    );
  }
  const { entries } = withKeys(root, (key) => key !== 'comparisons' && key !== 'decisions' && key !== 'testing');
  return {
    root: { ...root, entries: new Map(entries).set('analyses', { ...written, value: kept }) },
    leftOut: [
      ...[...analyses.entries.keys()].filter(isFormula),
      ...[...kept.entries.keys()].flatMap((name) => (has(name, 'uncertainty') ? `the uncertainty of ${name}` : [])),
      ...['comparisons', 'decisions'].flatMap((key) => [...(mapAt(root, key)?.entries.keys() ?? [])]),
    ],
  };
}

/** The same plan, with every analysis held at its starting values. */
export function withoutEstimation(point: PointPlan, site: Site, storedObjective?: number): PointPlan {
  const analyses = point.analyses.map((analysis) => {
    const { name, estimator } = analysis;
    if (estimator.kind !== 'method') {
      return analysis;
    }
    const { parameters, model } = estimator.plan;
    const unknown = parameters.slice(0, model.parameters.length).filter(({ initial }) => Number.isNaN(initial));
    if (unknown.length > 0) {
      const names = unknown.map((parameter) => parameter.name).join(', ');
      site.at('analyses', name).failAtKey(`--evaluate estimates nothing, so 'initial' must give a value for ${names}`);
    }
    return {
      ...analysis,
      uncertainty: undefined,
      estimator: { ...estimator, plan: { ...estimator.plan, evaluateOnly: true, storedObjective } },
    };
  });
  return { ...point, analyses };
}
