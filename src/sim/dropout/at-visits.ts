import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { number, text } from '../../keys/schema.ts';
import type { Variant, Written } from '../../keys/variants.ts';
import { clauses, type Wording } from '../../keys/wording.ts';
import { outputLevels } from '../outputs.ts';
import { calibrateIntercept } from './calibration.ts';
import type { DropoutContext, DropoutModel } from './dropout-model.ts';
import { createRisks, leaveAtVisits, type VisitDropout, writeRisks } from './risks.ts';

const KEYS = {
  output: text('The output at whose visits they leave. Without it, MCAR is an exponential leaving time.'),
  previous: number('The log odds of leaving per unit of the previous value.'),
  current: number('The log odds of leaving per unit of the current value.'),
  intercept: number('The log odds of leaving at a visit when the values are 0.'),
  rate: number('The expected share lost by the last visit, or by `per`.', { minimum: 0, exclusiveMaximum: 1 }),
} as const;

export type WrittenAtVisits = Written<typeof KEYS>;

/** The logistic model of leaving at a visit, of which the three mechanisms are cases. */
export const atVisits = {
  keys: KEYS,
  describe(this: Variant, written: WrittenAtVisits, say, isShared) {
    return describeAtVisits(this.label, written, say, isShared);
  },
  intercept(dropout, plan, groups, seed): number | null {
    const { target } = dropout;
    if ('intercept' in target) {
      return target.intercept;
    }
    return target.rate === 0 || groups.length === 0
      ? null
      : calibrateIntercept(plan, groups, dropout, target.rate, seed);
  },
  createDraw(dropout, batch, intercept) {
    const risks = createRisks(batch, dropout, batch.capacity);
    return (stream) => {
      writeRisks(batch, dropout, risks, 0);
      leaveAtVisits(batch, stream, risks, intercept ?? -Infinity);
    };
  },
} satisfies Partial<DropoutModel<VisitDropout>>;

/** `how` is the mechanism's label. */
export function describeAtVisits(how: string, written: WrittenAtVisits, say: Wording, isShared: boolean): string {
  const { output = '', previous, current, intercept = 0, rate } = written;
  const slopes = clauses(
    !!previous && `by ${say.value(previous)} for each unit of its previous value`,
    !!current && `by ${say.value(current)} for each unit of the unseen value`,
  );
  return [
    `Subjects leave at the visits of ${say.name(output)} after the first, ${how}`,
    rate === undefined
      ? `The log odds of leaving at a visit have an intercept of ${say.value(intercept)}`
      : `${say.percent(rate)} are expected to be lost by the last visit${isShared ? ', over the groups together' : ''}`,
    slopes && `The log odds of leaving change ${slopes}`,
  ]
    .filter(Boolean)
    .join('. ');
}

export const mar = {
  ...atVisits,
  label: 'at random, given the previous value',
  plan(written: WrittenAtVisits, site, context): VisitDropout {
    refuseCoefficient(written, site, 'current', 'MAR');
    if (written.previous === undefined) {
      site.fail("MAR needs 'previous', the log odds per unit of the previous value");
    }
    return planAtVisits(written, site, context, 'MAR');
  },
} satisfies DropoutModel<VisitDropout>;

export const mnar = {
  ...atVisits,
  label: 'not at random, on the value that is then never seen',
  plan(written: WrittenAtVisits, site, context): VisitDropout {
    if (written.current === undefined) {
      site.fail("MNAR needs 'current', the log odds per unit of the unseen value");
    }
    return planAtVisits(written, site, context, 'MNAR');
  },
} satisfies DropoutModel<VisitDropout>;

/** A coefficient of 0 is let through, so that one sweep can go over the mechanisms. */
export function refuseCoefficient(
  written: WrittenAtVisits,
  site: Site,
  key: 'previous' | 'current',
  mechanism: string,
): void {
  if (written[key]) {
    site.at(key).failAtKey(`${mechanism} does not depend on '${key}': that is ${key === 'previous' ? 'MAR' : 'MNAR'}`);
  }
}

export function planAtVisits(
  written: WrittenAtVisits,
  site: Site,
  context: DropoutContext,
  mechanism: string,
): VisitDropout {
  const { previous = 0, current = 0, intercept, rate } = written;
  const name = written.output ?? site.fail(`${mechanism} needs 'output', the one whose values make subjects leave`);
  if (rate !== undefined && intercept !== undefined) {
    site.at('intercept').failAtKey("'intercept' cannot stand beside 'rate', which sets it");
  }
  const target = rate !== undefined ? { rate } : { intercept: intercept ?? site.fail("give 'rate' or 'intercept'") };
  const output = findOutput(name, site.at('output'), context);
  if ((previous !== 0 || current !== 0) && outputLevels(context, output)) {
    site.at('output').fail(`'${name}' holds categories that are not numbers, so dropout cannot depend on it`);
  }
  return { output, previous, current, target, place: site.place };
}

function findOutput(name: string, site: Site, { model, outputs, groups }: DropoutContext): number {
  const output = outputs.findIndex((candidate) => candidate.name === name);
  if (model.observations.some((observation) => observation.name === name && observation.type === 'event')) {
    site.fail(`'${name}' is an event, and has no visits: MCAR without 'output' censors events`);
  }
  if (output < 0) {
    site.fail(`'${name}' is not among the outputs${suggest(name, outputs)}`);
  }
  for (const group of groups) {
    const visits = group.series.find((series) => series.output === output)?.visits.length ?? 0;
    if (visits === 0) {
      site.fail(`group '${group.name}' does not record '${name}'`);
    }
    if (visits === 1) {
      site.fail(`everyone attends the first visit of '${name}', and group '${group.name}' has no later one`);
    }
  }
  return output;
}
