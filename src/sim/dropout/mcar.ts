import type { Site } from '../../errors/site.ts';
import { type Stream, uniformAt } from '../../numerics/random.ts';
import type { Batch } from '../batch.ts';
import { lastTime } from '../plan.ts';
import { atVisits, planAtVisits, refuseCoefficient, type WrittenAtVisits } from './at-visits.ts';
import type { DropoutModel } from './dropout-model.ts';
import type { VisitDropout } from './risks.ts';

/** Leaving at the visits of an output, or else at an exponential time, to the share `rate` by the last output time. */
type McarOptions = VisitDropout | { readonly rate: number };

export const mcar = {
  label: 'completely at random',
  keys: atVisits.keys,
  plan(written: WrittenAtVisits, site: Site, context): McarOptions {
    refuseCoefficient(written, site, 'previous', 'MCAR');
    refuseCoefficient(written, site, 'current', 'MCAR');
    if (written.output !== undefined) {
      return planAtVisits(written, site, context, 'MCAR');
    }
    if (written.intercept !== undefined) {
      site
        .at('intercept')
        .failAtKey("'intercept' needs 'output', at whose visits subjects leave; or give 'rate' alone");
    }
    const timeless = context.groups.find((group) => lastTime(group) <= 0);
    if (timeless) {
      site.fail(`group '${timeless.name}' has no output after time 0, so nobody can leave it`);
    }
    return { rate: written.rate ?? site.fail("give 'rate', the share lost by the last output time") };
  },
  intercept: (options, ...rest) => ('rate' in options ? null : atVisits.intercept(options, ...rest)),
  createDraw: (options, batch, intercept) =>
    'rate' in options
      ? (stream) => leaveByHazard(batch, stream, options.rate)
      : atVisits.createDraw(options, batch, intercept),
} satisfies DropoutModel<McarOptions>;

function leaveByHazard({ group, count, candidates, leftAt, endedAt }: Batch, stream: Stream, rate: number): void {
  const hazard = -Math.log1p(-rate) / lastTime(group);
  for (let lane = 0; lane < count; lane++) {
    const uniform = uniformAt(stream, candidates[lane], 0);
    const time = uniform > 1 - rate ? -Math.log(uniform) / hazard : Infinity;
    leftAt[lane] = time < endedAt[lane] ? time : Infinity;
  }
}
