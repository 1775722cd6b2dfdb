import { printable } from '../report/escape.ts';
import type { Progress } from '../run/compute.ts';
import type { FitProgress } from '../run/fit-monitor.ts';

const REDRAW_MS = 100;
const SHORTEST_PACED_MS = 1000;
/** A fit's log has a line after `first` milliseconds, and then whenever a tenth more time has passed, within these bounds. */
const LOG_PAUSE = { first: 2000, shortest: 3000, longest: 60_000 };
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\x1b[K';

function formatDuration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  const minutes = Math.round(seconds / 60);
  if (seconds < 100) {
    return `${seconds} s`;
  }
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function barOf(done: number, total: number): string {
  const filled = Math.floor((BAR_WIDTH * done) / Math.max(total, 1));
  const bar = '█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled);
  return `${bar} ${done.toLocaleString('en')} of ${total.toLocaleString('en')}`;
}

/** `pace` is in replicates per millisecond, where it is known. */
function progressLine({ done, total }: Progress, pace: number | undefined): string {
  const left = pace && done < total ? `, ${formatDuration((total - done) / pace)} left` : '';
  return `${barOf(done, total)} replicates${left}`;
}

function redraw(stream: NodeJS.WriteStream, line: string): void {
  stream.write(CLEAR_LINE + line.slice(0, (stream.columns || 80) - 1));
}

export interface Display<Shown> {
  update(progress: Shown): void;
  clear(): void;
}

/** Draws nothing unless the stream is a terminal, so that logs stay clean. */
export function createProgressBar(stream: NodeJS.WriteStream = process.stderr): Display<Progress> {
  // The pace is taken from the first replicates on, since the time until then is mostly that of starting up.
  let first: { readonly time: number; readonly computed: number } | undefined;
  let drawnAt: number | undefined;
  return {
    update(progress): void {
      const now = performance.now();
      const computed = progress.done - progress.reused;
      if (computed > 0) {
        first ??= { time: now, computed };
      }
      const due = drawnAt === undefined || now - drawnAt >= REDRAW_MS || progress.done === progress.total;
      if (!stream.isTTY || !due) {
        return;
      }
      drawnAt = now;
      const pace =
        first && now - first.time >= SHORTEST_PACED_MS ? (computed - first.computed) / (now - first.time) : undefined;
      redraw(stream, progressLine(progress, pace));
    },
    clear(): void {
      if (drawnAt !== undefined) {
        stream.write(CLEAR_LINE);
      }
      drawnAt = undefined;
    },
  };
}

function fitLine({ analysis, iteration, objective, task, draws }: FitProgress, milliseconds: number): string {
  const work = task ?? (iteration > 0 ? `iteration ${iteration.toLocaleString('en')}` : 'starting');
  const parts = [
    draws ? `${barOf(draws.done, draws.total)} ${work}` : work,
    ...(objective === null ? [] : [`objective (-2 log L) ${objective.toFixed(3)}`]),
    formatDuration(milliseconds),
  ];
  return `${printable(analysis)}: ${parts.join(', ')}`;
}

/** Redraws one line on a terminal, and writes ever rarer lines elsewhere. It goes by the clock, since a step may be long. */
export function createFitDisplay(stream: NodeJS.WriteStream = process.stderr): Display<FitProgress> {
  let latest: FitProgress;
  let timer: NodeJS.Timeout | undefined;
  let isDrawn = false;
  function showAfter(pause: number, began: number): void {
    timer = setTimeout(() => {
      const elapsed = performance.now() - began;
      isDrawn = stream.isTTY;
      if (isDrawn) {
        redraw(stream, fitLine(latest, elapsed));
      } else {
        stream.write(`${fitLine(latest, elapsed)}\n`);
      }
      showAfter(isDrawn ? REDRAW_MS : Math.min(Math.max(elapsed / 10, LOG_PAUSE.shortest), LOG_PAUSE.longest), began);
    }, pause).unref();
  }
  return {
    update(progress): void {
      latest = progress;
      if (!timer) {
        showAfter(stream.isTTY ? REDRAW_MS : LOG_PAUSE.first, performance.now() - 1000 * progress.seconds);
      }
    },
    clear(): void {
      clearTimeout(timer);
      if (isDrawn) {
        stream.write(CLEAR_LINE);
      }
      [timer, isDrawn] = [undefined, false];
    },
  };
}
