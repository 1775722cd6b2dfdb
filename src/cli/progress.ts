import type { Progress } from '../run/compute.ts';

const REDRAW_MS = 100;
/** Until then, the pace is mostly that of starting up. */
const SETTLING_MS = 1000;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\x1b[K';

function formatDuration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  const minutes = Math.round(seconds / 60);
  if (seconds < 100) return `${seconds} s`;
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function progressLine({ done, reused, total }: Progress, elapsedMs: number): string {
  const filled = Math.floor((BAR_WIDTH * done) / Math.max(total, 1));
  const bar = '█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled);
  const counts = `${done.toLocaleString('en')} of ${total.toLocaleString('en')} replicates`;
  const paced = done > reused && done < total && elapsedMs >= SETTLING_MS;
  return `${bar} ${counts}${paced ? `, ${formatDuration((elapsedMs * (total - done)) / (done - reused))} left` : ''}`;
}

export interface ProgressBar {
  update(progress: Progress): void;
  clear(): void;
}

/** Draws nothing unless the stream is a terminal, so that logs stay clean. */
export function createProgressBar(stream: NodeJS.WriteStream = process.stderr): ProgressBar {
  const began = performance.now();
  let drawnAt: number | undefined;
  return {
    update(progress): void {
      const now = performance.now();
      const due = drawnAt === undefined || now - drawnAt >= REDRAW_MS || progress.done === progress.total;
      if (!stream.isTTY || !due) return;
      drawnAt = now;
      stream.write(CLEAR_LINE + progressLine(progress, now - began).slice(0, (stream.columns || 80) - 1));
    },
    clear(): void {
      if (drawnAt !== undefined) stream.write(CLEAR_LINE);
      drawnAt = undefined;
    },
  };
}
