import type { Fit } from '../../estimate/fit.ts';
import type { Follower } from '../fit-monitor.ts';
import type { RunHost } from '../host.ts';
import { bootstrap } from './bootstrap.ts';
import { Drawer } from './drawer.ts';
import type { Resampled } from './resampled.ts';
import { sir } from './sir.ts';

/** `work` finishes "12 of 500 …" in the progress bar. `share` is roughly a draw's time over that of the first, cold, fits. */
const METHODS = {
  bootstrap: { work: 'bootstrap fits', share: 0.05, draw: bootstrap },
  sir: { work: 'SIR draws', share: 0.002, draw: sir },
} as const;

interface Means extends Pick<Follower, 'logDraws'> {
  readonly host: RunHost;
  readonly threads: number;
  readonly fittingMs: number;
}

/** The fits, with draws for those that ask for them and did not fail. */
export async function withUncertainty(
  fitted: Pick<Resampled, 'plan' | 'trial' | 'seed' | 'fits'>,
  { host, threads, fittingMs, logDraws }: Means,
): Promise<Fit[]> {
  const fits = [...fitted.fits];
  for (const [analysis, { name, uncertainty }] of fitted.plan.analyses.entries()) {
    if (!uncertainty || fits[analysis].status === 'failed') {
      continue;
    }
    const { work, share, draw } = METHODS[uncertainty.method];
    const drawer = new Drawer(host, threads, logDraws(name, work), uncertainty.draws, share * fittingMs);
    try {
      fits[analysis] = await draw({ ...fitted, analysis, uncertainty, drawer });
    } finally {
      await drawer.close();
    }
  }
  return fits;
}
