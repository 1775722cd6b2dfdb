import type { Progress } from '../run/compute.ts';

const REDRAW_MS = 100;
const SHORTEST_PACED_MS = 1000;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\x1b[K';

function formatDuration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  const minutes = Math.round(seconds / 60);
  if (seconds < 100) return `${seconds} s`;
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** `pace` is in replicates per millisecond, where it is known. */
function progressLine({ done, total }: Progress, pace: number | undefined): string {
  const filled = Math.floor((BAR_WIDTH * done) / Math.max(total, 1));
  const bar = '█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled);
  const left = pace && done < total ? `, ${formatDuration((total - done) / pace)} left` : '';
  return `${bar} ${done.toLocaleString('en')} of ${total.toLocaleString('en')} replicates${left}`;
}

export interface ProgressBar {
  update(progress: Progress): void;
  clear(): void;
}

/** Draws nothing unless the stream is a terminal, so that logs stay clean. */
export function createProgressBar(stream: NodeJS.WriteStream = process.stderr): ProgressBar {
  // The pace is taken from the first replicates on, since the time until then is mostly that of starting up.
  let first: { readonly time: number; readonly computed: number } | undefined;
  let drawnAt: number | undefined;
  return {
    update(progress): void {
      const now = performance.now();
      const computed = progress.done - progress.reused;
      if (computed > 0) first ??= { time: now, computed };
      const due = drawnAt === undefined || now - drawnAt >= REDRAW_MS || progress.done === progress.total;
      if (!stream.isTTY || !due) return;
      drawnAt = now;
      const pace =
        first && now - first.time >= SHORTEST_PACED_MS ? (computed - first.computed) / (now - first.time) : undefined;
      stream.write(CLEAR_LINE + progressLine(progress, pace).slice(0, (stream.columns || 80) - 1));
    },
    clear(): void {
      if (drawnAt !== undefined) stream.write(CLEAR_LINE);
      drawnAt = undefined;
    },
  };
}
