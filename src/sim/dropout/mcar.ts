import type { Site } from '../../errors/site.ts';
import { refuseKeys } from '../../keys/checks.ts';
import { type Stream, uniformAt } from '../../numerics/random.ts';
import type { Batch } from '../batch.ts';
import { checkRate, hazardOf, PER } from '../hazard.ts';
import { lastTime } from '../plan.ts';
import { atVisits, describeAtVisits, planAtVisits, refuseCoefficient, type WrittenAtVisits } from './at-visits.ts';
import type { DropoutModel } from './dropout-model.ts';
import type { VisitDropout } from './risks.ts';

/** Leaving at the visits of an output, or else at an exponential time, to the share `rate` by `per` or the last output time. */
type McarOptions = VisitDropout | Exponential;

export interface Exponential {
  readonly rate: number;
  readonly per?: number;
}

export const mcar = {
  label: 'completely at random',
  keys: { ...atVisits.keys, per: PER },
  plan(written: WrittenAtVisits & { readonly per?: number }, site: Site, context): McarOptions {
    refuseCoefficient(written, site, 'previous', 'MCAR');
    refuseCoefficient(written, site, 'current', 'MCAR');
    if (written.output !== undefined) {
      refuseKeys(written, site, ['per'], "is for an exponential leaving time, which has no 'output'");
      return planAtVisits(written, site, context, 'MCAR');
    }
    if (written.intercept !== undefined) {
      site
        .at('intercept')
        .failAtKey("'intercept' needs 'output', at whose visits subjects leave; or give 'rate' alone");
    }
    const rate = written.rate ?? site.fail("give 'rate', the share lost by the last output time");
    for (const group of context.groups) {
      checkRate(written.per, site, group);
    }
    return { rate, per: written.per };
  },
  describe(written: WrittenAtVisits & { readonly per?: number }, say, isShared): string {
    const { output, rate = 0, per } = written;
    return output === undefined
      ? `Subjects leave ${this.label}, at a constant hazard that takes ${say.percent(rate)} by ${per ? say.time(per) : 'the end of their planned follow-up'}`
      : describeAtVisits(this.label, written, say, isShared);
  },
  intercept: (options, ...rest) => ('rate' in options ? null : atVisits.intercept(options, ...rest)),
  createDraw: (options, batch, intercept) =>
    'rate' in options
      ? (stream) => leaveByHazard(batch, stream, options)
      : atVisits.createDraw(options, batch, intercept),
} satisfies DropoutModel<McarOptions>;

function leaveByHazard(batch: Batch, stream: Stream, { rate, per }: Exponential): void {
  const { group, count, candidates, leftAt, endedAt } = batch;
  const hazard = hazardOf(rate, per, group);
  const staying = per === undefined || rate === 0 ? 1 - rate : Math.exp(-hazard * lastTime(group));
  for (let lane = 0; lane < count; lane++) {
    const uniform = uniformAt(stream, candidates[lane], 0);
    const time = uniform > staying ? -Math.log(uniform) / hazard : Infinity;
    leftAt[lane] = time < endedAt[lane] ? time : Infinity;
  }
}
