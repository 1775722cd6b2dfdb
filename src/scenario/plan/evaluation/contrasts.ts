import type { Site } from '../../../errors/site.ts';
import { allowOnly, indexOfName } from '../../../keys/checks.ts';
import { compileExpression } from '../../../model/expression/compile.ts';
import { parseExpression } from '../../../model/expression/parse.ts';
import type { ContrastComparison } from '../../../outcomes/plan.ts';
import type { TrialShape } from '../../../trial/shape.ts';
import type { WrittenComparison } from '../../schema/evaluation.ts';
import { type Compared, requireMean } from './group-comparisons.ts';
import { ANY_NUMBER, planHypothesis } from './hypothesis.ts';

/** The test step of MCP-Mod. */
export function planContrasts(
  written: WrittenComparison,
  site: Site,
  endpoint: Compared,
  shape: TrialShape,
): ContrastComparison {
  allowOnly(
    written,
    site,
    ['endpoint', 'test', 'doses', 'shapes', 'alternative', 'benefit', 'alpha'],
    'multiple contrasts',
  );
  requireMean(endpoint, site, 'contrasts are of');
  if (shape.sameSubjects) {
    site.at('test').fail("contrasts are for independent groups, not 'sameSubjects'");
  }
  if (!written.doses) {
    site.fail("contrasts need each group's dose, such as doses: {placebo: 0, low: 10, high: 40}");
  }
  if (!written.shapes) {
    site.fail('contrasts need candidate shapes, such as shapes: [dose, dose / (5 + dose)]');
  }
  const dosed = site
    .at('doses')
    .entries(written.doses)
    .map(([name, dose, at]) => ({ group: indexOfName(name, shape.groups, 'group', at), dose }))
    .filter(({ group }) => shape.groups[group].size > 0);
  const doses = dosed.map(({ dose }) => dose);
  if (new Set(doses).size < 2) {
    site.at('doses').fail('contrasts need groups with at least two different doses');
  }
  return {
    kind: 'contrasts',
    endpoint: endpoint.index,
    groups: dosed.map(({ group }) => group),
    shapes: written.shapes.map((_, place) => shapeAt(doses, site.at('shapes', place))),
    hypothesis: planHypothesis(written, site, { ...ANY_NUMBER, uncertain: shape.uncertain }),
  };
}

function shapeAt(doses: readonly number[], site: Site): number[] {
  const shape = compileExpression(parseExpression(site.source()), [{ name: 'dose' }]);
  const values = doses.map((dose) => shape([dose]));
  const undefinedAt = values.findIndex((value) => !Number.isFinite(value));
  if (undefinedAt >= 0) {
    site.fail(`this shape has no finite value at dose ${doses[undefinedAt]}`);
  }
  if (new Set(values).size < 2) {
    site.fail('this shape is the same at every dose');
  }
  return values;
}
